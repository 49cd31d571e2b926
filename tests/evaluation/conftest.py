import pytest

from tests.support import write_jsonl

PAGES = [
    (
        "blast",
        "稻瘟病防治",
        "水稻稻瘟病在破口期喷药防治，注意田间排水。",
        "https://nj.example.cn/技术/index.html",
    ),
    ("blast notes", "稻瘟病的症状", "稻瘟病的叶片有梭形病斑，穗颈变褐。", None),
    ("potato", "马铃薯播种", "马铃薯切块催芽后起垄播种，覆盖地膜。", "http://nj.example.cn/potato.html"),
    ("rust", "小麦条锈病", "小麦条锈病春季流行，要及时喷药防治。", None),
    ("phone", "手机病毒防治", "手机中了病毒，应升级操作系统并安装杀毒软件，不要下载来历不明的游戏。", None),
]


@pytest.fixture
def quality(workspace, tmp_path):
    rows = [dict(zip(("_id", "title", "text", "url"), page, strict=True)) for page in PAGES]
    workspace.add(write_jsonl(tmp_path / "pages.jsonl", rows))
    return workspace.quality


@pytest.fixture
def file(tmp_path):
    def write(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write
