T = dict(
    named=1.0, part=0.5, sense=0.6, near=0.0, vw=0.2, floor=0.55, ctitle=1.0, vnorm=0, few=10, chars=0.75
)
