import pytest

from agrisearch.answer.problems import problem_named
from agrisearch.ontology.signs import sign_reader_for
from agrisearch.text.folding import Folded
from tests.support import found

PAGES = {
    "navel": "番茄脐腐病|幼果顶端出现水浸状斑，后变黑褐色并凹陷。\n喷洒0.5%氯化钙溶液防治。",
    "stem": "番茄茎基腐病|主要为害茎基部，病部发黑缢缩，植株萎蔫。",
    "pepper": "辣椒脐腐病|果实脐部出现水浸状斑，后发黑凹陷。",
    "downy": "黄瓜霜霉病|叶片上出现多角形黄色病斑，潮湿时叶背生紫黑色霉层。",
    "angular": "黄瓜细菌性角斑病|叶片上出现多角形黄褐色病斑，后期穿孔，叶背溢出白色菌脓。",
    "unlisted": "黄瓜疱皮病|主要为害果实。果面出现瘤状突起，后开裂流胶。",
    "feed": "糖精喂猪好处多|猪不吃食时，在饲料里加点糖精。",
    "erysipelas": "猪丹毒的防治|病猪体温升高，食欲废绝，皮肤出现方形疹块。",
}


@pytest.fixture
def farm(fill):
    return fill(**PAGES)


def labels(results):
    return [one.label for one in results.diagnoses]


def test_spoken_words_find_the_handbooks_page_of_that_crop(farm):
    results = farm.search("西红柿屁股那里发黑，打什么药", explain=True)
    assert (results.hits[0].id, results.answer) == ("navel", None)
    assert results.hits[0].signals["signs"] > results.hits[1].signals["signs"]
    assert "变黑褐色并凹陷" in results.hits[0].snippet and "氯化钙" not in results.hits[0].snippet
    lead = results.to_json()["diagnoses"][0]
    assert (lead["label"], lead["id"], lead["signs"]) == ("番茄脐腐病", "navel", ["屁股那里发黑"])
    assert "辣椒脐腐病" not in labels(results)
    assert found(farm, "猪不吃食发烧")[0] == "erysipelas"


def test_a_problem_that_the_ontology_lacks_is_found_by_its_page(farm):
    assert labels(farm.search("黄瓜条上长疙瘩，裂了口子往外冒胶"))[0] == "黄瓜疱皮病"


def test_an_animal_named_in_passing_makes_no_candidate(fill):
    text = "病畜精神沉郁，腹泻，粪便带血。"
    workspace = fill(
        a=f"貂传染性肝炎|{text}{'本病四季均可发生。' * 25}该病毒能凝集鸡的红细胞。", b=f"鸡坏死性肠炎|{text}"
    )
    assert labels(workspace.search("鸡拉血便没精神")) == ["鸡坏死性肠炎"]


def test_a_telling_sign_narrows_the_candidates(farm):
    question = "黄瓜叶子上有黄斑"
    leads = farm.search(question).diagnoses
    assert {one.id for one in leads} == {"downy", "angular"}
    for lead in leads:
        assert labels(farm.search(f"{question}，{lead.telling_sign}"))[0] == lead.label


def test_a_name_a_practice_and_a_persons_illness_get_no_candidates(farm):
    for query in (
        "黄瓜霜霉病",
        "黄瓜霜霉病叶子发黄怎么办",
        "黄瓜黄斑病",
        "黄瓜什么时候浇水",
        "皮肤起红斑还发烧",
    ):
        assert labels(farm.search(query)) == [], query
    assert [one.kind for one in farm.search("孩子发烧不吃食怎么办").advisories] == ["missing"]


def test_a_sign_added_to_the_ontology_counts_in_the_next_search(farm, tmp_path):
    question = "黄瓜秧一股酒糟味，根也烂了"
    assert "黄瓜疱皮病" not in labels(farm.search(question))
    sheet = tmp_path / "特征.csv"
    sheet.write_text("名称,上位概念,识别特征\n黄瓜疱皮病,植物病害,有酒糟味；根部腐烂\n", encoding="gbk")
    farm.curator.import_file(sheet)
    farm.index(vectors=False)
    assert labels(farm.search(question))[0] == "黄瓜疱皮病"


def test_what_is_denied_is_no_sign(bundled):
    reader = sign_reader_for(bundled, animal=False)

    def read(text):
        return [text[word.start : word.end] for clause in reader.clauses(text) for word in clause.words]

    assert read("叶子发黄,没有白霉") == read("叶子发黄")
    assert read("水稻不结实") == ["不结实"]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("花生青枯病的发生与防治", "花生青枯病"),
        ("巧治羊耳朵血肿病", "羊耳朵血肿病"),
        ("猪蹄开裂症莫误为口蹄疫", "猪蹄开裂症"),
        ("如何判断仔猪缺硒症", "仔猪缺硒症"),
        ("奶牛常见病抓紧治", None),
        ("黄瓜夏季栽培技术", None),
    ],
)
def test_a_title_gives_the_problems_name(bundled, title, name):
    assert problem_named(Folded(title), bundled) == name
