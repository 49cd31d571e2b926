import openpyxl
import pytest

from agrisearch.errors import InputError
from agrisearch.evaluation.qrels import read_judged
from agrisearch.evaluation.runs import read_run

QUERIES = '{"_id": 1, "text": "稻瘟病 防治"}\n{"_id": "2", "text": "土豆播种"}\n'
QRELS = "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb\t0\n2\tc\t1\n"
RIGHT = {"稻瘟病 防治": {"a": 2, "b": 0}, "土豆播种": {"c": 1}}


def grades(judged):
    return {query.text: query.grades for query in judged.queries}


@pytest.mark.parametrize(
    "queries",
    [
        QUERIES,
        "1\t稻瘟病 防治\r\n2\t土豆播种\r\n",
        "1 稻瘟病 防治\n2 土豆播种\n",
        "1,稻瘟病 防治\n2,土豆播种\n",
        "测试查询\n\n编号;查询词\n1;稻瘟病 防治\n2;土豆播种\n",
        "<top>\n<num> Number: 1\n<title> 稻瘟病\n防治\n<desc> x\n</top>\n"
        "<top><num>2</num><title>土豆播种</title></top>",
    ],
)
def test_queries_are_read_in_every_form(file, queries):
    assert grades(read_judged(file("queries.txt", queries), file("qrels.tsv", QRELS))) == RIGHT


@pytest.mark.parametrize(
    "qrels",
    [
        "1 0 a 2\n1  0  b -2\n2 Q0 c 1\n",
        "1\t0\ta\t2\n1\t0\tb\t0\n2\t0\tc\t1\n",
        "1,a,2.0\n1,b,0\n\n2,c,1\n",
        "相关度，查询编号，文档编号\n很相关，1，a\n不相关，1，b\n１，2，c\n，2，not judged yet\n",
        "query,doc,grade\n稻瘟病 防治,a,2\n1,b,0\n土豆播种,c,1\n",
        '{"query-id": 1, "corpus-id": "a", "score": 2.0}\n{"query-id": 1, "corpus-id": "b", "score": 0}\n'
        '{"query-id": 2, "corpus-id": "c", "score": true}',
    ],
)
def test_judgments_are_read_in_every_form(file, qrels):
    judged = read_judged(file("queries.jsonl", QUERIES), file("qrels.txt", qrels))
    assert (grades(judged), judged.notices) == (RIGHT, [])


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_one_sheet_holds_both_and_names_a_query_once(file, encoding):
    text = "评测表\r\n编号,查询,网址,相关度\r\n1,稻瘟病 防治,a,2\r\n2,,b,0\r\n3,土豆播种,c,1\r\n4,,,1\r\n"
    sheet = file("评测.csv", text, encoding)
    assert grades(read_judged(sheet)) == grades(read_judged(sheet, sheet)) == RIGHT


def test_a_workbook_with_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("标注")
    for row in [("查询", "文档", "相关度"), ("稻瘟病 防治", "a", 2), (None, "b", 0), ("土豆播种", "c", 1.0)]:
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    book.save(tmp_path / "评测.xlsx")
    assert grades(read_judged(tmp_path / "评测.xlsx")) == RIGHT


def test_quotes_in_a_trec_query_file_belong_to_the_query(file):
    judged = read_judged(file("q.tsv", '1\t"小麦条锈" 防治\n2\t"土豆\n'), file("qrels.tsv", QRELS))
    assert list(grades(judged)) == ['"小麦条锈" 防治', '"土豆']


def test_what_is_left_out_or_assumed_is_said(file):
    judged = read_judged(file("q.jsonl", QUERIES + '{"_id": 3}'), file("r.csv", "qid,doc\n1,a\n3,a\n9,b\n"))
    assert grades(judged) == {"稻瘟病 防治": {"a": 1}, "": {"a": 1}}
    assumed, unjudged, blank, unknown = map(str, judged.notices)
    assert "empty text count as zero: 1 (3)" in blank
    assert "every row counts as relevant" in assumed
    assert "no judgments are left out: 1 (2)" in unjudged
    assert "unknown queries are left out: 1 (9)" in unknown


@pytest.mark.parametrize(
    ("queries", "qrels", "message"),
    [
        ("", QRELS, "holds no queries"),
        (QUERIES, "", "holds no judgments"),
        (QRELS, QUERIES, "Give QUERIES and then QRELS"),
        (QUERIES, "Q1 0 a 1\n", "No query has judgments: the queries are 1, 2, and .* grades Q1"),
        (QUERIES, QRELS + "2\td\t0.5\n", "line 5: '0.5' is no grade"),
        (QUERIES, QRELS + "1\ta\t1\n", "line 5: a already has another grade"),
        (QUERIES, "1 0 a 1\n2 0\n", "line 2: the row has not the columns"),
        (QUERIES + '{"_id": 1, "text": "玉米"}', QRELS, "line 3: the id 1 already names another query"),
        ('id\tquery\n1\t"稻瘟病\n2\t土豆\n', QRELS, "line 2: a quotation mark is not closed"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(file, queries, qrels, message):
    with pytest.raises(InputError, match=message):
        read_judged(file("queries.txt", queries), file("qrels.txt", qrels))


@pytest.mark.parametrize(
    "run",
    [
        "q Q0 http://c 0 -1.5 x\nq Q0 http://b 2 7 x\nq Q0 http://a 1 7 x\n",
        "查询,排名,链接\nq,10,http://c\n,1,http://a\n,2,http://b\n",
        "query,url,score\nq,http://c,0.1\nq,http://a,0.9\nq,http://b,0.5\n",
        "q\thttp://a\nq\thttp://b\nq\thttp://c\n",
    ],
)
def test_another_engines_results_keep_their_order(file, run):
    assert read_run(file("run.txt", run)) == {"q": ["http://a", "http://b", "http://c"]}
