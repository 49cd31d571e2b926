import pytest

from tests.support import write_jsonl

PAGE = "<title>小麦赤霉病防控</title><h1>小麦赤霉病防控</h1><p>小麦扬花期遇雨，要防赤霉病，不用噁霉灵。</p>"
ROWS = [
    {"_id": "potato", "title": "马铃薯", "text": "马铃薯播种\u2028前要切块。\n10⁸", "date": "2024-03-01"},
    {"_id": "rice", "title": "稻瘟病", "text": "稻瘟病的防治。", "url": "http://a.example/水稻?a=1"},
    {"_id": "spam", "title": "广告", "text": "马铃薯广告。"},
]


@pytest.fixture
def filled(workspace, tmp_path):
    (tmp_path / "小麦.html").write_bytes(PAGE.encode("gbk"))
    workspace.add(write_jsonl(tmp_path / "rows.jsonl", ROWS), tmp_path / "小麦.html")
    workspace.block("spam")
    return workspace
