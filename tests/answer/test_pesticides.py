import pytest

from agrisearch.answer.pesticides import PesticideScanner, scanner_for
from agrisearch.ontology.concept import NAMESPACE, Concept, LegalStatus
from agrisearch.ontology.model import Ontology
from agrisearch.text.folding import Folded


def test_banned_and_restricted_substances_are_flagged(fill):
    workspace = fill(
        a="旧方|可喷甲胺磷。",
        b="旧方|用1605乳油喷雾。",
        c="旧方|用西力生拌种。",
        d="旧方|可喷乙酰甲胺磷。",
        e="旧方|快乐果园收购价1605元，注意农田安全。",
        f="旧方 呋喃丹|撒在沟内。",
        g="旧方|" + "先清园。" * 100 + "再喷Methyl-parathion或甲 胺 磷。",
    )
    hits = {hit.id: hit.warnings for hit in workspace.search("旧方").hits}
    assert {key: [(one.name, one.status) for one in warnings] for key, warnings in hits.items()} == {
        "a": [("甲胺磷", "banned")],
        "b": [("对硫磷", "banned")],
        "c": [("氯化乙基汞", "banned")],
        "d": [("乙酰甲胺磷", "restricted")],
        "e": [],
        "f": [("克百威", "banned")],
        "g": [("甲基对硫磷", "banned"), ("甲胺磷", "banned")],
    }
    assert "蔬菜" in hits["d"][0].forbidden_on and hits["d"][0].date


def test_every_name_of_every_listed_substance_is_flagged(bundled):
    names = [(name, one.label) for one in bundled.concepts.values() if one.legal for name in one.names]
    assert len(names) > 300
    for template in ("可用50%{}乳油1000倍液喷雾。", "发病初期喷洒{}，隔七天一次。", "用{}拌种。"):
        texts = [(template.format(name), label) for name, label in names]
        missed = [
            t for t, label in texts if label not in [w.name for w in scanner_for(bundled).warnings(Folded(t))]
        ]
        assert not missed


def test_short_names_are_told_from_prose(bundled):
    prose = [
        "雷雨大风雷电预警",
        "加大灭虫力度",
        "提升汞含量",
        "施磷胺肥",
        "富民隆重开幕",
        "万灵山",
        "喷666平方米",
        "每公顷喷1605千克",
        "1605年",
        "3911灌区",
        "田安村用无人机打药",
        "林丹同志指导防治",
        "通讯员：林丹",
        "农药不是万灵药",
        "快乐果园喷药",
        "维生素B9",
    ]
    names = [
        "施林丹粉",
        "用1605防治",
        "可用1605、敌敌畏",
        "敌敌畏、1605",
        "3911浸种",
        "3911灌韭菜",
        "1605治蚜虫",
        "喷乐果",
        "过去常用西力生",
        "乐斯本能打在菜上吗",
        "每亩施乐果一公斤",
        "万灵药液喷雾",
        "乐果说明书",
    ]
    assert [text for text in prose + names if scanner_for(bundled).warnings(Folded(text))] == names


def test_a_line_break_hides_no_name(bundled):
    text = "可用百草\n枯或乙酰\r\n甲胺磷，也可用2,4－D 丁酯。"
    names = [warning.name for warning in scanner_for(bundled).warnings(Folded(text))]
    assert names == ["百草枯", "2,4-滴丁酯", "乙酰甲胺磷"]


def flagged(scanner, text):
    return [warning.name for warning in scanner.warnings(Folded(text))]


@pytest.mark.parametrize(
    ("title", "text", "crops", "applies"),
    [
        ("韭菜地下害虫", "用毒死蜱灌根。", "", True),
        ("番茄早疫病", "用毒死蜱。", "", True),
        ("小菜蛾", "用毒死蜱。", "", True),
        ("水稻二化螟", "用毒死蜱，作物长势好。", "", False),
        ("水稻二化螟", "用毒死蜱。", "韭菜", True),
        ("水稻二化螟", "用毒死蜱。" + "注意水层。" * 60 + "也为害茭白。", "", True),
        ("Rice borers", "Spray chlorpyrifos, as on tomatoes.", "", True),
        ("用药须知", "用毒死蜱。", "", True),
        ("用药须知", "用毒死蜱。", "棉花", False),
        ("用药须知", "棉田用毒死蜱。", "", False),
        ("苹果蚜虫", "用乐果。", "", True),
        ("棉铃虫", "幼虫茶褐色，也为害油茶，用氰戊菊酯。", "", False),
        ("经济作物害虫", "用氰戊菊酯。", "", True),
        ("水稻仓储", "用磷化铝。", "", True),
        ("水稻二化螟", "用甲胺磷。", "", True),
    ],
)
def test_a_restriction_applies_where_its_crop_may_be_in_question(bundled, title, text, crops, applies):
    asked = [NAMESPACE + crop for crop in crops.split()]
    (warning,) = scanner_for(bundled).warnings(Folded(title), Folded(text), crops=asked)
    assert warning.applies is applies


def test_warnings_that_apply_come_first(bundled):
    warnings = scanner_for(bundled).warnings(Folded("黄瓜蚜虫"), Folded("氰戊菊酯、毒死蜱或甲胺磷。"))
    assert [(it.name, it.applies) for it in warnings] == [
        ("甲胺磷", True),
        ("毒死蜱", True),
        ("氰戊菊酯", False),
    ]


def test_mentions_point_into_the_original(bundled):
    text = "ﬁ 先用百草\r\n枯，再用甲 胺 磷或ＤＤＴ，最后还是百草枯。"
    assert [(text[slice(*span)], name) for span, name in scanner_for(bundled).mentions(Folded(text))] == [
        ("百草\r\n枯", "百草枯"),
        ("甲 胺 磷", "甲胺磷"),
        ("ＤＤＴ", "滴滴涕"),
        ("百草枯", "百草枯"),
    ]


def test_no_longer_name_hides_a_ban(bundled):
    added = [
        Concept("x:1", "甲胺磷乳油", names=("甲胺磷乳油", "绿丰甲胺磷")),
        Concept("x:2", "久效磷合剂", names=("久效磷合剂",), legal=LegalStatus("restricted", "花生")),
    ]
    scanner = PesticideScanner(Ontology([*bundled.concepts.values(), *added], lists=bundled.lists.values()))
    texts = ["喷甲胺磷乳油", "喷绿丰甲胺磷", "喷久效磷合剂", "喷乙酰甲胺磷乳油"]
    assert [flagged(scanner, text) for text in texts] == [["甲胺磷"], ["甲胺磷"], ["久效磷"], ["乙酰甲胺磷"]]


def test_no_name_of_an_unregulated_concept_is_flagged(bundled):
    names = [name for it in bundled.concepts.values() if not it.legal for name in it.names]
    assert flagged(scanner_for(bundled), "。".join(names)) == []


def test_a_mixture_is_flagged_for_each_regulated_ingredient(bundled):
    texts = ["21%灭杀毙乳油", "农地乐1000倍", "撒甲六粉"]
    found = [sorted(flagged(scanner_for(bundled), text)) for text in texts]
    assert found == [["氰戊菊酯"], ["毒死蜱"], ["六六六", "甲基对硫磷"]]


def test_a_ban_has_its_own_date_or_none(bundled):
    dates = [bundled.named(name)[0].legal.date for name in ("甲胺磷", "氯磺隆", "六六六", "杀扑磷")]
    assert dates == ["2007-01-01", "2015-12-31", "", ""]
