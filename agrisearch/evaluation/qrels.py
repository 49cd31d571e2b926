"""Reading judgments: BEIR's TSV, TREC's qrels, or a sheet, which may hold the queries too."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.evaluation.judged import JudgedQuery, JudgedSet, examples
from agrisearch.evaluation.queries import distinct_queries, read_queries
from agrisearch.evaluation.rows import (
    COLUMNS,
    DOCUMENT,
    QUERY,
    Row,
    bad_row,
    document_of,
    filled_down,
    first,
    read_rows,
)
from agrisearch.text.folding import fold

_WORDS = {
    **dict.fromkeys(("no", "n", "false", "irrelevant", "not relevant", "否", "不相关", "无关", "×"), 0),
    **dict.fromkeys(("yes", "y", "true", "relevant", "是", "相关", "√", "✓"), 1),
    **dict.fromkeys(("highly relevant", "很相关", "非常相关", "高度相关"), 2),
}
_WHOLE = re.compile(r"([-+]?\d{1,6})(?:[.,]0{1,2}|(?:\.0+)?e\+00)?")


def _layout(cells: Sequence[str]) -> Mapping[str, int] | None:
    if len(cells) not in (3, 4) or not _WHOLE.fullmatch(cells[-1]):
        return None
    if len(cells) == 4 and not re.fullmatch(r"Q?[\d.]+", cells[1], re.IGNORECASE):
        return None
    return {"query_id": 0, "document": -2, "grade": -1}


def _grade(path: Path, number: int, cell: str) -> int:
    text = fold(cell)
    if whole := _WHOLE.fullmatch(text):
        return max(0, int(whole[1]))  # TREC marks spam with -2.
    if text not in _WORDS:
        raise bad_row(
            path,
            number,
            f"{cell[:40]!r} is no grade. Write a whole number: 0 for irrelevant, 1 or more for relevant.",
            f"{cell[:40]!r} 不是相关度。请填整数：0 为不相关，1 及以上为相关。",
        )
    return _WORDS[text]


def _grades(path: Path, rows: Sequence[Row], names: Mapping[str, str]) -> dict[str, dict[str, int]]:
    """By the query's name. A row with an empty grade is not judged yet."""
    graded = any("grade" in row for _, row in rows)
    found: dict[str, dict[str, int]] = {}
    for number, row in rows:
        query, document = first(row, QUERY), document_of(row)
        if not document or (graded and not row.get("grade")):
            continue
        grade = _grade(path, number, row["grade"]) if graded else 1
        if found.setdefault(names.get(query, query), {}).setdefault(document, grade) != grade:
            raise bad_row(
                path,
                number,
                f"{document} already has another grade for the query {query}. Keep one of the two.",
                f"{document} 对查询 {query} 已有另一个相关度。请只保留一个。",
            )
    return found


def _notices(
    path: Path, rows: Sequence[Row], queries: Sequence[JudgedQuery], grades: Mapping[str, object]
) -> Iterator[InputError]:
    if not any("grade" in row for _, row in rows):
        yield InputError(
            f"{path} has no column headed grade, so every row counts as relevant.",
            f"{path} 没有“相关度”一列，每一行都按相关计。",
        )
    if unjudged := [query.name for query in queries if query.name not in grades]:
        yield InputError(
            f"Queries with no judgments are left out: {len(unjudged)} ({examples(unjudged)}).",
            f"{len(unjudged)} 个查询没有标注，未计入（{examples(unjudged)}）。",
        )
    if blank := [query.name for query in queries if query.name in grades and not query.text]:
        yield InputError(
            f"Queries with an empty text count as zero: {len(blank)} ({examples(blank)}).",
            f"{len(blank)} 个查询的文本为空，按零分计（{examples(blank)}）。",
        )
    if unknown := sorted(grades.keys() - {query.name for query in queries}):
        yield InputError(
            f"Judgments for unknown queries are left out: {len(unknown)} ({examples(unknown)}).",
            f"{len(unknown)} 个已标注的查询不在查询列表中，未计入（{examples(unknown)}）。",
        )


def read_judged(queries_file: Path, qrels_file: Path | None = None) -> JudgedSet:
    """With one file, each of its rows holds a query's text, a document and a grade."""
    path = qrels_file or queries_file
    rows = list(filled_down(read_rows(path, COLUMNS, [QUERY, DOCUMENT], _layout)))
    texts = [(number, row.get("query_id", ""), row["query"]) for number, row in rows if row.get("query")]
    if not (texts if path == queries_file else rows):
        raise InputError(
            f"{path} holds no judgments with their queries. Give QUERIES and then QRELS, "
            "or one sheet headed query, document (or url) and grade.",
            f"{path} 中没有查询及其标注。请依次给出查询文件和标注文件，"
            "或一张表头为“查询”“文档”（或“网址”）“相关度”的表格。",
        )
    queries = distinct_queries(path, texts) if path == queries_file else read_queries(queries_file)
    names = {query.text: query.name for query in queries} | {query.name: query.name for query in queries}
    grades = _grades(path, rows, names)
    judged = [replace(query, grades=grades[query.name]) for query in queries if query.name in grades]
    if not judged:
        asked, given = examples([query.name for query in queries]), examples(grades) or "-"
        raise InputError(
            f"No query has judgments: the queries are {asked}, and {path} grades {given}. Make them agree.",
            f"没有一个查询有标注：查询为 {asked}，而 {path} 标注的是 {given}。请使两者一致。",
        )
    return JudgedSet(judged, list(_notices(path, rows, queries, grades)))
