"""The rows of a file of queries, judgments or results, under our names for its columns."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.files.decoding import read_text
from agrisearch.files.jsonl import read_jsonl
from agrisearch.files.sheets import Columns, as_text_cell, find_table, read_grids

Row = tuple[int, dict[str, str]]
"""With its line number."""
Layout = Callable[[Sequence[str]], Mapping[str, int] | None]
"""Where the columns stand in a row of a file with no header, or None if the row has no known form."""

_HEADINGS = {
    "query_id": "qid topic-id question-id 查询编号 查询id 问题编号 问题id",
    "query": "query-text question topic search-term 查询 查询词 查询内容 搜索词 检索词 关键词 问题",
    "document": "document-id doc doc-id docno corpus-id did pid key 文档 文档编号 文档id 文章编号",
    "url": "link address document-url 网址 链接 文档网址 页面",
    "id": "编号",
    "grade": "score relevance rel relevant label rating judgment 相关度 相关性 是否相关 等级 评分 分数",
    "rank": "position 排名 名次 位次",
}
COLUMNS: Columns = {name: others.split() for name, others in _HEADINGS.items()}
QUERY = ("query_id", "query")
DOCUMENT = ("document", "url", "id")


def first(row: Mapping[str, str], columns: Sequence[str]) -> str:
    return next(filter(None, map(row.get, columns)), "")


def document_of(row: Mapping[str, str]) -> str:
    """Beside a column of documents or URLs, one headed `id` only numbers the rows."""
    return row.get("document") or row.get("url", row.get("document", row.get("id", "")))


def bad_row(path: Path, number: int, en: str, zh: str) -> InputError:
    return InputError(f"{path}, line {number}: {en}", f"{path} 第 {number} 行：{zh}")


def _json_text(value: object) -> str:
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode("utf-8").strip()
    return "" if value is None else json.dumps(value).removesuffix(".0")


def _json_rows(path: Path, columns: Columns) -> list[Row]:
    def heading(key: str) -> str:
        return re.sub(r"[ _-]", "", key.lower())

    names = {heading(other): name for name, others in columns.items() for other in (name, *others)}
    return [
        (number, {names[heading(key)]: _json_text(row[key]) for key in row if heading(key) in names})
        for number, row in read_jsonl(path)
    ]


def _grids(path: Path, text: str) -> Iterator[list[list[str]]]:
    lines = text.split("\n")
    # TREC's files quote nothing, so a quotation mark in one is part of a query.
    if text and not text.startswith('"'):
        yield [[cell.strip() for cell in line.split("\t")] for line in lines]
    yield from read_grids(path)
    yield [line.split() for line in lines]
    yield [line.strip().split(None, 1) for line in lines]


def _headless(path: Path, text: str, layout: Layout) -> list[Row] | None:
    """Take the way of splitting that explains the most rows. Those above the first are a title."""

    def explained(grid: list[list[str]]) -> int:
        return sum(layout(cells) is not None for cells in grid)

    grid = max(_grids(path, text), key=explained, default=[])
    rows: list[Row] = []
    for number, cells in enumerate(grid, 1):
        if places := layout(cells):
            rows.append((number, {name: cells[at] for name, at in places.items()}))
        elif rows and any(cells) and not cells[0].startswith("#"):
            raise bad_row(
                path,
                number,
                "the row has not the columns of those above it. Correct it, or add a header row.",
                "该行的列与上面各行不符。请改正，或添加表头。",
            )
    return rows or None


def _as_typed(cell: str) -> str:
    """Undo `as_text_cell`, so that an exported sheet reads back."""
    return cell[1:] if as_text_cell(cell[1:]) == cell else cell


def plain_text(path: Path) -> str:
    """Empty for a workbook."""
    return "" if "\0" in (text := read_text(path)) else text


def read_rows(path: Path, columns: Columns, needed: Sequence[Sequence[str]], layout: Layout) -> list[Row]:
    """Empty unless the file has one column of each group in `needed`."""
    text = plain_text(path)
    if re.match(r"\s*\{", text):
        rows = _json_rows(path, columns)
        return rows if all(any(first(row, group) for _, row in rows) for group in needed) else []
    for required in product(*needed):
        if (table := find_table(path, columns, required)) is not None:
            return [(number, {name: _as_typed(cell) for name, cell in row.items()}) for number, row in table]
    return _headless(path, text, layout) or []


def filled_down(rows: Sequence[Row]) -> Iterator[Row]:
    """People write a query once, or merge its cells, beside all of its documents."""
    above: dict[str, str] = {}
    for number, row in rows:
        given = {name: row[name] for name in QUERY if row.get(name)}
        if not given.items() <= above.items():
            above = given
        yield number, row | above
