"""Faults that search engines for Chinese farming text are known for, with and without the real model."""

import pytest

from agrisearch.errors import InputError
from agrisearch.ranker.legality import lookout_for
from agrisearch.text.fingerprints import fingerprint
from agrisearch.text.folding import Folded
from tests.support import found

FILLER = {
    "soil": "土壤改良|增施有机肥可以改善土壤结构，提高保水保肥能力。",
    "tractor": "拖拉机保养|农机手应定期更换机油，检查机械各部件。",
    "tea": "茶园管理|春茶采摘后要及时修剪，并清理园内杂草。",
}


@pytest.fixture(params=["without vectors", "with vectors"])
def collect(request, workspace, fill):
    if request.param == "with vectors":
        workspace.settings.change({"model.names": [request.getfixturevalue("model").name]})
    return lambda **documents: fill(**documents, **FILLER)


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.marks]


def test_s1_a_hyphen_inside_a_name_excludes_nothing(collect):
    workspace = collect(a="除草剂药害|2,4-滴丁酯容易飘移，伤害阔叶作物。")
    for query in ("2,4-滴丁酯", "2，4-滴丁酯", "２，４－滴丁酯"):
        results = workspace.search(query)
        assert [hit.id for hit in results.hits] == ["a"]
        assert [one.label for one in results.expansions] == ["2,4-滴丁酯"]


def test_s2_short_queries_find_words_within_words(collect):
    workspace = collect(sow="母猪产后护理", roller="稻纵卷叶螟防治", snail="蜗牛危害白菜", beef="肉牛育肥")
    assert found(workspace, "猪") == ["sow"]
    assert found(workspace, "卷叶") == ["roller"]
    assert found(workspace, "牛") == ["beef", "snail"]
    assert found(workspace, "concept:牛") == ["beef"]


def test_s3_phrases_and_exclusions(collect):
    workspace = collect(stripe="小麦条锈病防治", leaf="小麦叶锈病防治", apart="种好小麦，条锈不来")
    assert found(workspace, '"小麦条锈"') == found(workspace, "“小麦条锈”") == ["stripe"]
    assert found(workspace, "锈病 -叶锈")[0] == "stripe"
    assert "leaf" not in found(workspace, "锈病 -叶锈")


def test_s4_other_names_reach_the_right_page(collect):
    workspace = collect(
        tomato="番茄晚疫病|番茄晚疫病在低温高湿时流行。",
        potato="马铃薯晚疫病|马铃薯晚疫病在低温高湿时流行。",
        recipe="西红柿怎么挑|西红柿要挑颜色均匀的，西红柿不宜冷藏。",
        worm="草地贪夜蛾防治|草地贪夜蛾主要危害玉米。",
        armyworm="黏虫防治|黏虫在秋季也会危害玉米。",
        meadow="草地管理|草地要轮牧，避免草地退化。",
        bacillus="苏云金杆菌的用法|苏云金杆菌宜在傍晚喷施。",
    )
    ranked = found(workspace, "西红柿晚疫病")
    assert ranked[0] == "tomato" and "potato" in ranked
    assert found(workspace, "tomato late blight")[0] == "tomato"
    ranked = found(workspace, "秋黏虫")
    assert ranked[0] == "worm" and "meadow" not in ranked
    assert found(workspace, "BT") == ["bacillus"]


def test_s5_both_senses_are_offered_and_one_can_be_chosen(collect):
    workspace = collect(sweet="甘薯育苗|甘薯要在春季育苗。", bean="豆薯搭架|豆薯要搭架摘花。")
    results = workspace.search("地瓜")
    senses = {one.label: one.iri for one in results.expansions if one.reason == "sense"}
    assert set(senses) == {"甘薯", "豆薯"}
    assert {hit.id for hit in results.hits} == {"sweet", "bean"}
    assert found(workspace, "地瓜", without=frozenset([senses["甘薯"]])) == ["bean"]


def test_s6_wrong_characters_pinyin_and_traditional_script(collect):
    workspace = collect(blast="稻瘟病防治", pear="梨树修剪", plough="犁的调整")
    assert workspace.search("稻温病").suggestion == "稻瘟病"
    assert workspace.search("daowenbing").suggestion == "稻瘟病"
    assert workspace.search("dao wen bing 防治").suggestion == "稻瘟病 防治"
    assert workspace.search("稻瘟病").suggestion is None
    assert workspace.search("小麦赤霉病").suggestion is None
    assert found(workspace, "梨樹") == ["pear"]


def test_s7_near_misses_never_beat_the_exact_one(collect):
    workspace = collect(
        glyphosate="草甘膦使用须知|草甘膦登记证号PD20160621。",
        glufosinate="草铵膦使用须知|草铵膦登记证号PD20160620。",
        film="地膜覆盖|人工或机械铺膜，手要压实膜边，地膜紧贴地面。",
    )
    assert found(workspace, "草铵膦")[0] == found(workspace, "PD20160620")[0] == "glufosinate"
    assert found(workspace, "草甘膦")[0] == found(workspace, "pd20160621")[0] == "glyphosate"
    assert workspace.search("手机贴膜").total == 0


def test_s8_the_end_of_a_long_page_is_found_once_and_shown(collect):
    wheat = "".join(f"第{n}块麦田的小麦长势良好，要注意浇水追肥。" for n in range(230))
    workspace = collect(long=f"小麦管理|{wheat}柑橘黄龙病由木虱传播，病树应挖除。")
    (hit,) = workspace.search("柑橘黄龙病").hits
    assert "柑橘黄龙病由木虱传播，病树应挖除。" in hit.snippet
    assert len(hit.snippet) < 250


def test_s9_marks_fall_on_the_original_text(collect):
    text = "25℃时，“稻瘟病”病斑<5毫米"
    (hit,) = collect(a=f"观察记录|{text}").search("稻瘟病").hits
    assert hit.snippet == text
    assert marked(hit) == ["稻瘟病"]


def test_s10_banned_and_restricted_substances_are_flagged(fill):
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


def test_s10_every_name_of_every_listed_substance_is_flagged(bundled):
    names = [(name, one.label) for one in bundled.concepts.values() if one.legal for name in one.names]
    assert len(names) > 300
    for template in ("可用50%{}乳油1000倍液喷雾。", "发病初期喷洒{}，隔七天一次。", "用{}拌种。"):
        texts = [(template.format(name), label) for name, label in names]
        missed = [
            t for t, label in texts if label not in [w.name for w in lookout_for(bundled).warnings(Folded(t))]
        ]
        assert not missed


def test_s11_politeness_does_not_decide_the_ranking(collect):
    workspace = collect(
        yellow="玉米叶片黄化的原因|玉米叶片黄化多因缺氮。",
        price="请问玉米卖不掉怎么办|请问玉米卖不掉怎么办？",
        phone="请问密码忘了怎么办|请问密码忘了怎么办？",
    )
    ranked = found(workspace, "请问玉米叶子发黄怎么办")
    assert ranked[0] == "yellow" and "phone" not in ranked


def test_s12_odd_queries(collect):
    workspace = collect(a="小麦条锈病防治")
    for query in ("", "  ", "？！…", '"', "-", '""', "site:", "-小麦"):
        assert workspace.search(query).total == 0
    assert found(workspace, '"小麦条锈') == ["a"]
    with pytest.raises(InputError, match="1,000"):
        workspace.search("麦" * 10_000)


def test_e10_odd_forms_are_found_and_shown_as_written(fill):
    text = "⽟⽶、⼩⻨和水 稻按ＧＢ２７６３执行，含量10⁸孢子/克。"
    workspace = fill(a=f"标准|{text}", b="数量|共108袋。")
    for query, written in (("玉米", "⽟⽶"), ("小麦", "⼩⻨"), ("水稻", "水 稻"), ("gb2763", "ＧＢ２７６３")):
        (hit,) = workspace.search(query, mode="keyword").hits
        assert (hit.snippet, marked(hit)) == (text, [written])
    assert found(workspace, "108") == ["b"]


def test_e11_reprints_fold_and_reports_that_differ_in_figures_stay(fill):
    article = "小麦赤霉病是气候型病害，扬花期遇雨最易流行。各地要抓住齐穗至扬花初期及时用药预防。"
    report = "本周全省生猪出栏价格为每公斤{}元，市场供应总体充足，预计短期内以稳为主。"
    workspace = fill(
        copy={
            "title": "赤霉病防控",
            "text": f"来源：某网\n{article}",
            "date": "2025-04-03",
            "url": "http://b.example/1",
        },
        first={"title": "赤霉病防控", "text": article, "date": "2025-04-01", "url": "http://a.example/1"},
        week1=f"生猪周报|{report.format('14.2')}",
        week2=f"生猪周报|{report.format('14.6')}",
    )
    results = workspace.search("赤霉病")
    assert (results.total, results.hits[0].id, [one.id for one in results.hits[0].reprints]) == (
        1,
        "first",
        ["copy"],
    )
    assert found(workspace, "赤霉病 site:b.example") == ["copy"]
    assert workspace.search("赤霉病", fold_reprints=False).total == 2
    assert workspace.search("生猪周报").total == 2
    workspace.remove("first")
    assert found(workspace, "赤霉病") == ["copy"]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("来源：市场处 白菜每公斤2.5元。", "来源：市场处 白菜每公斤3.1元。", False),
        ("每亩用三环唑30克。", "每亩用甲胺磷30克。", False),
        ("涨跌幅为-5%。", "涨跌幅为+5%。", False),
        ("每亩1.5升。", "每亩15升。", False),
        (
            "大豆花期要浇水。",
            "来源：某网 发布时间：2025-03-01 08:30\n大豆花期要浇水。（责任编辑：某某）",
            True,
        ),
    ],
)
def test_e11_only_credits_may_differ_in_a_reprint(first, second, same):
    rest = "各地要加强田间调查，抓住晴好天气，及时组织农户开展统防统治。" * 3
    assert (fingerprint("通知", first + rest) == fingerprint("通知", second + rest)) is same


def test_s10_short_names_are_told_from_prose(bundled):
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
    ]
    names = [
        "施林丹粉",
        "用1605防治",
        "可用1605、敌敌畏",
        "敌敌畏、1605",
        "3911浸种",
        "喷乐果",
        "过去常用西力生",
        "乐斯本能打在菜上吗",
        "每亩施乐果一公斤",
    ]
    assert [text for text in prose + names if lookout_for(bundled).warnings(Folded(text))] == names


def test_s7_a_name_beats_a_longer_word_that_holds_it(collect):
    workspace = collect(
        acephate="乙酰甲胺磷使用|乙酰甲胺磷是低毒药。",
        banned="禁用名单|甲胺磷已经禁用。",
        orchard="快乐果园|快乐果园采摘节",
        aphid="蚜虫|可用40%乐果乳油防治。",
    )
    assert found(workspace, "甲胺磷")[0] == "banned"
    assert found(workspace, "乐果")[0] == "aphid"


def test_s10_a_line_break_hides_no_name(bundled):
    text = "可用百草\n枯或乙酰\r\n甲胺磷，也可用2,4－D 丁酯。"
    names = [warning.name for warning in lookout_for(bundled).warnings(Folded(text))]
    assert names == ["百草枯", "2,4-滴丁酯", "乙酰甲胺磷"]
