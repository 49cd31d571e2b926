"""Whether a question names an animal disease or a quarantine pest that must be reported."""

from agrisearch.answer.results import Advisory
from agrisearch.answer.wording import Wording
from agrisearch.ontology.concept import ListKind, TermList, Upper
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.wordlists import any_word

_WHAT_TO_DO = {
    ListKind.ANIMAL_DISEASES: (
        "If you suspect it, isolate the animals and report it at once to the township veterinary station, or"
        " to the county's agriculture bureau or animal disease control centre. Do not move, sell, slaughter"
        " or dump sick or dead animals.",
        "怀疑发病时，请立即隔离，并向乡镇畜牧兽医站、县农业农村局或动物疫病预防控制中心报告。"
        "不要转运、出售、屠宰或丢弃发病和死亡的动物。",
    ),
    ListKind.CROP_QUARANTINE: (
        "If you suspect it, isolate the site and report it at once to the county agriculture bureau's plant"
        " protection and quarantine station. Move no seed, plants, produce or soil from there.",
        "发现疑似情况，请隔离现场，并立即向县农业农村局的植保植检站报告。不要把种苗、产品和土壤运出。",
    ),
    ListKind.FOREST_QUARANTINE: (
        "If you suspect it, isolate the site and report it at once to the county forestry bureau's pest"
        " control and quarantine station. Move no plants or wood from there.",
        "发现疑似情况，请隔离现场，并立即向县林业局的森防检疫站报告。不要把苗木和木材运出。",
    ),
}


@per_version
def _listed(ontology: Ontology) -> dict[str, TermList]:
    """By the IRI of each concept covered. A list that names a concept wins over one that names its class."""
    lists = [one for one in ontology.lists.values() if one.kind in _WHAT_TO_DO]
    lists.sort(key=lambda one: list(_WHAT_TO_DO).index(one.kind), reverse=True)
    below = {heir: one for one in lists for iri in one.covers for heir in ontology.descendants(iri)}
    return below | {iri: one for one in lists for iri in one.covers}


def _advisory(kind: ListKind, facts: list[tuple[str, str]]) -> Advisory:
    en, zh = _WHAT_TO_DO[kind]
    return Advisory(
        "notifiable", " ".join([*(it[0] for it in facts), en]), "".join(it[1] for it in facts) + zh
    )


def _cited(listed: TermList) -> tuple[str, str]:
    en, zh = (f" ({listed.source})", f"（{listed.source}）") if listed.source else ("", "")
    return f"{listed.english or listed.label}{en}.", f"{listed.label}{zh}。"


def _suspected(wording: Wording) -> list[tuple[str, str]]:
    """By signs, such as many deaths at once, where no disease is named."""
    if not any(wording.ontology.is_a(iri, Upper.LIVESTOCK) for iri in wording.hosts):
        return []
    for listed in wording.ontology.lists.values():
        if listed.kind == ListKind.ANIMAL_DISEASES and any_word(listed.words).search(wording.text):
            en, zh = _cited(listed)
            return [(f"This may be {en}", f"这可能是{zh}")]
    return []


def notifiable(wording: Wording) -> list[Advisory]:
    """One for each office to report to."""
    listed = _listed(wording.ontology)
    facts: dict[ListKind, list[tuple[str, str]]] = {kind: [] for kind in _WHAT_TO_DO}
    for iri in dict.fromkeys(iri for name in wording.names for iri in name.senses if iri in listed):
        concept, (en, zh) = wording.ontology.concepts[iri], _cited(listed[iri])
        name = concept.english or concept.label
        facts[listed[iri].kind].append((f"{name[0].upper()}{name[1:]} is {en}", f"{concept.label}属于{zh}"))
    facts[ListKind.ANIMAL_DISEASES] = facts[ListKind.ANIMAL_DISEASES] or _suspected(wording)
    return [_advisory(kind, found) for kind, found in facts.items() if found]
