"""Reading queries: BEIR's JSONL, TREC's topics, or a sheet."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.evaluation.judged import JudgedQuery
from agrisearch.evaluation.rows import COLUMNS, Row, bad_row, first, plain_text, read_rows

_COLUMNS = {name: COLUMNS[name] for name in ("query_id", "query", "id")} | {
    "number": ["num", "no", "序号"],
    "text": ["内容", "文本"],
    "title": ["标题"],
}
_ID, _TEXT = ("query_id", "id", "number"), ("query", "text", "title")
_TOPIC = re.compile(
    r"<num>\s*(?:Number:)?(?P<id>[^<]*).*?<title>\s*(?:Topic:)?(?P<query>.*?)(?=</?[a-z]+>|\Z)",
    re.IGNORECASE | re.DOTALL,
)


def _id_and_text(cells: Sequence[str]) -> Mapping[str, int] | None:
    fits = len(cells) > 1 and not any(cells[2:]) and re.fullmatch(r"[\w.:/-]+", cells[0])
    return {"id": 0, "query": 1} if fits else None


def _topics(text: str) -> Iterator[Row]:
    for topic in _TOPIC.finditer(text):
        row = {name: html.unescape(" ".join(value.split())) for name, value in topic.groupdict().items()}
        yield text.count("\n", 0, topic.start()) + 1, row


def distinct_queries(path: Path, rows: Sequence[tuple[int, str, str]]) -> list[JudgedQuery]:
    """From rows of line number, id and text, as yet without grades."""
    queries: dict[str, JudgedQuery] = {}
    for number, id, text in rows:
        query = JudgedQuery(text, {}, id or None)
        if re.search(r"\n.*\t", text):
            raise bad_row(
                path,
                number,
                "a quotation mark is not closed, so the rows below run into this one. Close or remove it.",
                "引号没有闭合，后面各行被并入了该行。请补全或删除引号。",
            )
        if query.name and queries.setdefault(query.name, query).text != text:
            raise bad_row(
                path,
                number,
                f"the id {id} already names another query. Give each query its own.",
                f"编号 {id} 已用于另一个查询。请给每个查询不同的编号。",
            )
    return list(queries.values())


def read_queries(path: Path) -> list[JudgedQuery]:
    text = plain_text(path)
    rows = list(_topics(text)) if text.lstrip().startswith("<") else None
    if rows is None:
        rows = read_rows(path, _COLUMNS, [_TEXT], _id_and_text)
    if not rows:
        raise InputError(
            f"{path} holds no queries. Give JSONL with _id and text, or a sheet headed query_id and query.",
            f"{path} 中没有查询。请提供含 _id 和 text 的 JSONL，或表头为“查询编号”“查询”的表格。",
        )
    return distinct_queries(path, [(number, first(row, _ID), first(row, _TEXT)) for number, row in rows])
