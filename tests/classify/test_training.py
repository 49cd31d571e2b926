import time

import pytest

from agrisearch import Workspace
from agrisearch.classify.rows import read_samples
from agrisearch.classify.topics import Topics
from agrisearch.document import Status
from agrisearch.errors import InputError
from agrisearch.ontology.model import Ontology
from tests.support import write_jsonl

HOMESTAYS = [
    {"title": f"{place}民宿经营户登记", "text": "民宿经营户请携带证件登记。", "agriculture": True}
    for place in "东南西北"
]
UNSEEN = "河畔民宿经营户登记", "民宿经营户请登记。"


@pytest.fixture
def labels(tmp_path):
    return lambda rows: write_jsonl(tmp_path / "labels.jsonl", rows)


def test_a_handful_of_labels_teaches_their_kind_and_spoils_no_other(topics, labels):
    assert not topics.judge(*UNSEEN).agriculture
    topics.train(labels(HOMESTAYS))
    assert topics.judge(*UNSEEN).agriculture
    assert topics.judge("稻飞虱防治", "").agriculture
    assert not topics.judge("篮球赛报名登记", "球队请到体育馆报名。").agriculture


@pytest.mark.parametrize(("side", "title"), [(True, "水稻施肥"), (False, "机关运动会")])
def test_many_labels_of_one_side_do_not_collapse_the_filter(topics, labels, side, title):
    text = "各单位要高度重视，认真做好有关工作。"
    topics.train(
        labels([{"title": f"{title}通知{n}", "text": text, "agriculture": side} for n in range(700)])
    )
    assert topics.judge("柑橘黄龙病防控", "果园要及时挖除病株。").agriculture
    assert not topics.judge("地铁停运通知", "请乘客做好准备。").agriculture


def test_files_add_up_until_replaced(topics, labels):
    topics.train(labels(HOMESTAYS))
    assert topics.train(labels(HOMESTAYS[:1])).agriculture == 4
    assert topics.train(labels([HOMESTAYS[0] | {"agriculture": False}])).other == 1
    assert topics.train(replace=True).agriculture == 0
    assert not topics.judge(*UNSEEN).agriculture


def test_another_process_picks_up_the_model(workspace, labels):
    other = Workspace(workspace.folder)
    assert not other.topics.judge(*UNSEEN).agriculture
    workspace.topics.train(labels(HOMESTAYS))
    deadline = time.monotonic() + 30
    while not other.topics.judge(*UNSEEN).agriculture and time.monotonic() < deadline:
        time.sleep(0.1)
    assert other.topics.judge(*UNSEEN) == workspace.topics.judge(*UNSEEN)
    other.close()


def test_a_model_outlives_the_concepts_it_was_trained_on(workspace, labels):
    bare = Ontology([])
    workspace.topics.train(labels(HOMESTAYS))
    assert Topics(workspace.store, workspace.settings, lambda: bare).judge(*UNSEEN).agriculture


def test_answers_are_read_as_people_write_them(labels):
    answers = [True, "TRUE", 1, "是", " Yes ", "１", False, "false", 0, "否", 0.0]
    samples = read_samples(labels([{"title": "题", "agriculture": answer} for answer in answers]))
    assert [sample.agriculture for sample in samples] == [True] * 6 + [False] * 5


def test_a_gbk_sheet_equals_clean_jsonl(tmp_path, labels):
    sheet = tmp_path / "标注.csv"
    sheet.write_bytes("标注表\r\n标题;正文;是否农业;类别\r\n水稻育秧;盖膜保温;是;种植\r\n".encode("gbk"))
    clean = labels([{"title": "水稻育秧", "text": "盖膜保温", "agriculture": True, "label": "种植"}])
    assert read_samples(sheet) == read_samples(clean)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"title": "题", "agriculture": "maybe"}], "line 1: agriculture is 'maybe'"),
        ([{"agriculture": True}], "no title or text"),
        ([{"title": "题"}], "no labelled rows"),
        ([{"title": f"题{n}", "label": n} for n in range(101)], "the limit is 100"),
    ],
)
def test_a_refused_file_loses_nothing(topics, labels, rows, message):
    topics.train(labels(HOMESTAYS))
    with pytest.raises(InputError, match=message):
        topics.train(labels(rows), replace=True)
    assert topics.train().agriculture == 4


def test_a_label_restores_rejects_and_is_remembered(topics, put):
    [id] = put([UNSEEN], Status.REJECTED, 0.1)
    assert topics.label_of(UNSEEN[0]) is None
    assert topics.label(id, True).status == Status.KEPT
    assert topics.label_of(UNSEEN[0]) is True
    topics.train(replace=True)
    assert topics.judge(*UNSEEN).agriculture
    assert topics.label(id, False).status == Status.REJECTED
    assert topics.label_of(UNSEEN[0]) is False


def test_a_label_does_not_unblock(topics, put):
    [id] = put([UNSEEN], Status.BLOCKED)
    assert topics.label(id, True).status == Status.BLOCKED


def test_borderline_lists_the_least_certain_unlabelled_pages(topics, put):
    put([("added", "")])
    put([("sure", "")], score=0.99)
    put([("close", "")], Status.REJECTED, 0.45)
    topics.label(put([("labelled", "")], score=0.5)[0], True)
    assert [page.document.key for page in topics.borderline()] == ["close", "sure"]
    assert [page.document.key for page in topics.borderline(rejected_only=True)] == ["close"]
