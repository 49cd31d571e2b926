import json

import pytest

OVERVIEW = "黄瓜霜霉病俗称跑马干，是黄瓜的主要病害，各地均有发生，流行年份可减产三成以上。"
SYMPTOMS = "主要为害叶片。初为水浸状斑点，扩大后受叶脉限制呈多角形，潮湿时叶背生紫黑色霉层，严重时叶片干枯。"
OCCURRENCE = "气温16～24℃、相对湿度85%以上时易发病。连阴雨、通风不良、密度大的棚室发病重，5月中旬为盛期。"
TREATMENT = "选用抗病品种，及时摘除病叶。发病初期喷洒72%霜脲·锰锌可湿性粉剂600～800倍液，隔7天喷1次。"
SECTIONS = [OVERVIEW, SYMPTOMS, OCCURRENCE, TREATMENT]
PLAIN = "\n".join(SECTIONS)
HEADED = f"{OVERVIEW}\n一、症状\n{SYMPTOMS}\n二、发生规律\n{OCCURRENCE}\n三、防治方法\n{TREATMENT}"


def kinds(results):
    return [one.kind for one in results.advisories]


def page(title, text, **more):
    return {"title": title, "text": text, **more}


@pytest.mark.parametrize("text", [PLAIN, HEADED, "".join(SECTIONS)], ids=["plain", "headed", "one paragraph"])
def test_the_section_asked_for_is_the_snippet_and_the_answer(fill, text):
    workspace = fill(right=f"黄瓜霜霉病|{text}", other="甜瓜霜霉病|喷洒58%甲霜·锰锌可湿性粉剂500倍液。")
    for question, section in (
        ("黄瓜霜霉病怎么防治", TREATMENT),
        ("黄瓜得了霜霉病该咋整", TREATMENT),
        ("黄瓜霜霉病有哪些症状", SYMPTOMS),
        ("黄瓜霜霉病什么时候发生", OCCURRENCE),
    ):
        results = workspace.search(question)
        assert (results.answer.id, results.hits[0].id) == ("right", "right")
        assert results.answer.text == text[slice(*results.answer.passage)]
        for shown in (results.answer.text, results.hits[0].snippet):
            assert [one for one in SECTIONS if one in shown] == [section]
    assert workspace.search("黄瓜霜霉病").answer is None


def test_a_page_on_several_pests_answers_with_the_part_on_the_one_asked(fill):
    aphids, borers = (
        "玉米蚜可用10%吡虫啉可湿性粉剂2000倍液喷雾。",
        "玉米螟在心叶期用3%辛硫磷颗粒剂撒入心叶防治。",
    )
    answer = fill(a=f"玉米中期管理|{aphids}\n{borers}").search("玉米钻心虫用什么药").answer
    assert answer.text == borers


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("芒果炭疽病怎么防治", "番茄炭疽病|发病初期喷洒25%咪鲜胺乳油1000倍液。"),
        ("蚜虫打什么药", "枸杞蚜虫|发现蚜虫时喷洒10%吡虫啉可湿性粉剂1500倍液。"),
        ("稻飞虱怎么防治", "磷化铝能不能用于防治稻飞虱|磷化铝为熏蒸杀虫剂，可用于熏蒸防治仓库害虫。"),
        ("番茄晚疫病怎么防治", "番茄晚疫病|叶片生暗绿色水浸状病斑。\n防治方法参见番茄早疫病。"),
        ("葡萄一亩施多少尿素", "葡萄房枯病|秋季清除病枝，每亩施尿素10公斤，以增强树势。"),
        ("玉米浸种多长时间", "玉米增产窍门|用芸苔素500倍液浸种12小时。"),
        ("鸡一天喂多少", "伏天养鸡|每只鸡每天喂小苏打0.3克。"),
        ("黄瓜怎么嫁接", "黄瓜嫁接苗应适时断根|黄瓜嫁接后十天左右断根，方法是用刀片割断。"),
        ("猪瘟有哪些症状", "猪丹毒|病猪体温升高，皮肤出现方形疹块，症状易与猪瘟混淆。"),
    ],
)
def test_a_near_miss_is_never_quoted(fill, question, document):
    results = fill(a=document).search(question)
    assert (results.total, results.answer) == (1, None)


def test_it_says_when_no_page_covers_the_subject_and_whom_to_ask(fill):
    workspace = fill(
        tomato="番茄炭疽病|发病初期喷洒25%咪鲜胺乳油1000倍液防治。",
        rabbit="黑兔饲养|黑兔肉对高血压有预防作用。兔舍要注意天气预报。",
    )
    workspace.settings.change({"search.contact": "县植保站 12316"})
    for question in ("芒果炭疽病怎么防治", "高血压怎么防治", "北京天气预报", "番茄价格"):
        (advisory,) = workspace.search(question).advisories
        assert (advisory.kind, "县植保站 12316" in advisory.zh) == ("missing", True)
    for query in ("番茄炭疽病怎么防治", "咪鲜胺", "高血压", "芒果炭疽病 year:2020"):
        assert kinds(workspace.search(query)) == []


@pytest.mark.parametrize("sort", ["relevance", "date"])
def test_words_of_asking_admit_no_page(fill, sort):
    workspace = fill(
        old=page("稻瘟病", "水稻稻瘟病的防治要抓住破口期。", date="2020-01-01"),
        new=page("稻瘟病情报", "水稻稻瘟病将中等发生。", date="2024-01-01"),
        aphids=page("蚜虫怎么防治", "防治蚜虫的药剂价格不高。", date="2025-01-01"),
    )
    assert {hit.id for hit in workspace.search("稻瘟病怎么防治", sort=sort).hits} == {"old", "new"}
    assert workspace.search("糖尿病怎么防治", sort=sort).total == 0
    assert workspace.search("挖掘机价格", sort=sort).total == 0
    assert workspace.search("价格", sort=sort).total == 1


def test_by_date_a_question_lists_its_subjects_pages_alone(fill):
    workspace = fill(
        old=page("小麦赤霉病", "扬花期施药。", date="2020-01-01"),
        new=page("麦田情报", "小麦赤霉病将偏重发生。", date="2024-01-01"),
        sowing=page("小麦播种", "小麦宜适期播种。", date="2025-01-01"),
    )
    assert [hit.id for hit in workspace.search("小麦得了赤霉病怎么办", sort="date").hits] == ["new", "old"]


def test_a_table_answers_by_row_under_its_headings(workspace, tmp_path):
    (tmp_path / "价格.csv").write_text(
        "品种,产地,批发价（元/公斤）\n大蒜,金乡,9.60\n生姜,安丘,12.40\n大蒜,杞县,8.80\n", encoding="gbk"
    )
    (tmp_path / "登记.csv").write_text(
        "作物,防治对象,药剂,用量\n水稻,稻瘟病,75%三环唑,20~30克/亩\n水稻,纹枯病,5%井冈霉素,200~250毫升/亩\n"
        "小麦,纹枯病,24%噻呋酰胺,18~23毫升/亩\n",
        encoding="utf-8",
    )
    workspace.add(tmp_path / "价格.csv", tmp_path / "登记.csv")
    prices = workspace.search("大蒜多少钱一斤")
    assert prices.answer.text.splitlines() == [
        "品种 | 产地 | 批发价（元/公斤）",
        "大蒜 | 金乡 | 9.60",
        "大蒜 | 杞县 | 8.80",
    ]
    assert workspace.search("生姜价格").hits[0].snippet == "品种：生姜；产地：安丘；批发价（元/公斤）：12.40"
    assert workspace.search("水稻纹枯病打什么药").answer.text.splitlines()[1:] == [
        "水稻 | 纹枯病 | 5%井冈霉素 | 200~250毫升/亩"
    ]
    assert workspace.search("玉米纹枯病打什么药").answer is None


def test_a_law_answers_with_its_article_and_not_its_history(fill):
    article = "第四十五条 种子使用者买到假种子、劣种子而遭受损失的，可以向出售种子的经营者要求赔偿。"
    history = "（2000年7月8日通过，根据2004年8月28日关于修改种子法的决定第一次修正，2015年11月4日修订）"
    others = "\n".join(
        f"第{n}条 从事种子生产经营的，应当建立和保存种子生产经营档案。" for n in "一二三四五六七八九"
    )
    results = fill(law=f"种子法|{history}\n{others}\n{article}\n{others}").search("买到假种子找谁赔")
    assert article in results.hits[0].snippet
    assert article in results.answer.text


def test_a_figure_is_answered_by_the_sentence_that_has_one(fill):
    text = "环剥能促进坐果，是枣园的常用措施。刀具要先消毒。选晴天进行。环剥宽度一般在0.5～0.8厘米。"
    answer = fill(a=f"枣树环剥要点|{text}").search("枣树环剥宽度是多少").answer
    assert answer.text == "选晴天进行。环剥宽度一般在0.5～0.8厘米。"


def test_the_answer_prefers_no_banned_substance_then_home_then_the_recent(fill):
    def advice(product, **more):
        return page("棉铃虫防治", f"卵孵盛期喷洒{product}1000倍液，隔7天再喷雾1次。", **more)

    workspace = fill(banned=advice("50%甲胺磷乳油", date="2025-01-01"))
    answer = workspace.search("棉铃虫怎么防治").answer
    assert [answer.text[a:b] for a, b in answer.legal_marks] == ["甲胺磷"]
    assert [one.status for one in answer.warnings] == ["banned"]
    fill(old=advice("5%氟铃脲乳油", date="2015-01-01"), new=advice("15%茚虫威悬浮剂", date="2022-01-01"))
    assert workspace.search("棉铃虫怎么防治").answer.id == "new"
    fill(home=advice("10%虫螨腈悬浮剂", date="2018-01-01", url="https://nync.shandong.gov.cn/1.html"))
    workspace.settings.change({"crawl.home_province": "山东"})
    answer = json.loads(json.dumps(workspace.search("棉铃虫怎么防治").to_json()))["answer"]
    assert (answer["id"], answer["region"], answer["date"]) == ("home", "山东", "2018-01-01")


def test_no_dose_is_quoted_where_the_use_is_forbidden(fill):
    results = fill(a="韭蛆防治|韭菜可用48%毒死蜱乳油1000倍液灌根。").search("毒死蜱在韭菜上用多少倍")
    assert (kinds(results), results.answer) == (["forbidden"], None)


def test_a_long_section_is_cut_between_products(fill):
    products = [f"{n}%第{n}号可湿性粉剂{n}00～{n + 1}00倍液" for n in range(10, 70)]
    results = fill(a=f"梨锈病|发病初期喷洒{'，或'.join(products)}。").search("梨锈病打什么药")
    for shown, longest in ((results.answer.text, 600), (results.hits[0].snippet, 200)):
        assert longest / 2 < len(shown) <= longest
        for product in products:
            shown = shown.replace(product, "")
        assert not any(map(str.isdigit, shown))


def test_a_product_with_no_dose_answers_what_to_spray(fill):
    advice = "防治要抓住三龄以前。可选用氯虫苯甲酰胺等登记药剂，按标签使用。"
    workspace = fill(a=f"玉米田草地贪夜蛾的防控|幼虫啃食叶肉，留下窗孔。\n{advice}")
    assert workspace.search("草地贪夜蛾用什么药").answer.text == advice.partition("。")[2]


def test_a_weeds_control_in_one_crop_is_no_answer_without_the_crop(fill):
    workspace = fill(a="玉米田马唐的防除|苗后每亩用4%烟嘧磺隆悬浮剂80毫升喷雾防治马唐。")
    assert workspace.search("马唐打什么药").answer is None
    assert workspace.search("大豆地里马唐打什么药").answer is None
    assert "烟嘧磺隆" in workspace.search("玉米地里马唐打什么药").answer.text


def test_a_handbook_answers_from_the_chapter_on_that_disease(fill):
    others = (
        f"一、{chr(0x5400 + n)}草叶斑病\n{SYMPTOMS}\n喷洒70%代森锰锌可湿性粉剂{n}00倍液。" for n in range(400)
    )
    chapters = [*others, f"一、黄瓜霜霉病\n{PLAIN}"]
    chapters.insert(200, chapters.pop())
    answer = fill(a="蔬菜植保手册|" + "\n".join(chapters)).search("黄瓜霜霉病怎么防治").answer
    assert (answer.text, answer.section) == (TREATMENT, "一、黄瓜霜霉病")


def test_a_pests_page_under_its_full_name_answers(fill):
    treatment = "心叶期喷洒25%杀虫双水剂500倍液防治。"
    workspace = fill(a=f"亚洲玉米螟|幼虫蛀食茎秆。\n{treatment}", b=f"桃蚜|为害嫩梢。\n{treatment}")
    assert workspace.search("玉米钻心虫用什么药").answer.text == treatment
    assert workspace.search("蚜虫用什么药").answer is None


def test_an_answer_ends_before_the_next_numbered_section(fill):
    treatment = "玉米螟发生时，用50%辛硫磷乳油1000倍液灌心防治。"
    text = f"三、治虫：{treatment}四、及时收获：收获后清除秸秆，减少虫源，并及时防治。"
    assert fill(a=f"玉米高产栽培|{text}").search("玉米螟怎么防治").answer.text.endswith(treatment)


def test_a_page_on_a_relative_does_not_cover_a_pest(fill):
    workspace = fill(a="扁豆夜蛾|扁豆夜蛾属夜蛾科。这种夜蛾的幼虫蛀食花蕾，可用灯光诱杀蛾类，蛾类有趋光性。")
    assert kinds(workspace.search("草地贪夜蛾")) == ["missing"]


def test_a_question_that_names_no_one_disease_gets_no_answer(fill):
    workspace = fill(a="生猪免疫注射|预防猪病应及时接种疫苗，注射前消毒，防治猪病要制定免疫程序。")
    results = workspace.search("猪病了怎么办")
    assert results.total == 1 and results.answer is None


def test_a_stray_character_is_not_marked_on_a_page_that_has_the_name(fill):
    hit = fill(a="玉米螟|心叶期喷洒90%敌百虫晶体1000倍液。").search("玉米钻心虫用什么药").hits[0]
    assert "敌百虫" in hit.snippet and hit.title_marks and not hit.marks
