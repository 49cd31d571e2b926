"""An engine's results for a set of queries: TREC runs, and sheets of queries and URLs."""

import contextlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from agrisearch.errors import InputError
from agrisearch.evaluation.rows import (
    COLUMNS,
    DOCUMENT,
    QUERY,
    bad_row,
    document_of,
    filled_down,
    first,
    read_rows,
)
from agrisearch.text.folding import fold

Run = Mapping[str, Sequence[str]]
"""Each query's documents, best first."""

_COLUMNS = {name: COLUMNS[name] for name in (*QUERY, *DOCUMENT, "rank")} | {"score": ["得分", "分数"]}


def trec_name(name: str) -> str:
    """TREC's columns end at white space, so that is percent-encoded."""
    return re.sub(r"\s", lambda space: quote(space[0]), name)


def trec_run(rankings: Iterable[tuple[str, Sequence[str]]], tag: str) -> bytes:
    """Scores count down, since tools sort by score and would reorder the engine's ties."""
    return "".join(
        f"{trec_name(query)} Q0 {trec_name(key)} {rank} {len(keys) + 1 - rank} {trec_name(tag)}\n"
        for query, keys in rankings
        for rank, key in enumerate(keys, 1)
    ).encode("utf-8")


def _layout(cells: Sequence[str]) -> Mapping[str, int] | None:
    if len(cells) in (5, 6) and cells[1].upper() in ("Q0", "0"):
        return {"query_id": 0, "document": 2, "score": 4, "tie": 3}
    return {"query": 0, "url": 1} if len(cells) == 2 and cells[1].startswith("http") else None


def _number(path: Path, line: int, cell: str, empty: float) -> float:
    with contextlib.suppress(ValueError):
        if not math.isnan(number := float(fold(cell)) if cell else empty):
            return number
    raise bad_row(
        path,
        line,
        f"{cell[:40]!r} is no rank or score. Write a plain number.",
        f"{cell[:40]!r} 不是排名或得分。请填数字。",
    )


def read_run(path: Path) -> Run:
    """A TREC run goes by score, and its ties by rank. A sheet goes by rank, or score, or row."""
    placed: dict[str, list[tuple[float, float, float, int, str]]] = {}
    for line, row in filled_down(read_rows(path, _COLUMNS, [QUERY, DOCUMENT], _layout)):
        if document := document_of(row):
            rank, tie = (_number(path, line, row.get(name, ""), math.inf) for name in ("rank", "tie"))
            score = _number(path, line, row.get("score", ""), -math.inf)
            placed.setdefault(first(row, QUERY), []).append((rank, -score, tie, line, document))
    if not placed:
        raise InputError(
            f"{path} holds no results. Give a TREC run, or a sheet headed query and url.",
            f"{path} 中没有搜索结果。请提供 TREC 格式的结果，或表头为“查询”“网址”的表格。",
        )
    return {query: [document for *_, document in sorted(rows)] for query, rows in placed.items()}
