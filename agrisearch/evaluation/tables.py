"""Results and judgments as rows of text, for the terminal, the HTML report and CSV."""

import csv
import io
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from agrisearch.errors import Language, localise
from agrisearch.evaluation.comparison import SIGNIFICANT, Comparison, Contrast
from agrisearch.evaluation.judged import JudgedSet
from agrisearch.evaluation.scores import Evaluation, Scores
from agrisearch.files.sheets import as_text_cell

Table = list[list[str]]
"""The first row is the header, and the first column names the row."""

_MEASURES = {
    "precision": ("P", "查准率"),
    "recall": ("R", "查全率"),
    "f1": ("F1", "F1"),
    "map": ("MAP", "MAP"),
    "mrr": ("MRR", "MRR"),
    "ndcg": ("nDCG", "nDCG"),
    "agricultural": ("Agricultural", "农业占比"),
    "unjudged": ("Unjudged", "未标注"),
}


def _headings(scores: Scores, language: Language | None) -> list[str]:
    parts = (name.partition("@") for name in scores)
    return [localise(*_MEASURES[name], language) + at + k for name, at, k in parts]


def _figures(scores: Scores) -> list[str]:
    return ["-" if score is None else f"{score:.3f}" for score in scores.values()]


def overall_table(evaluations: Sequence[Evaluation], language: Language | None = None) -> Table:
    scores = [evaluation.overall() for evaluation in evaluations]
    header = [localise("System", "系统", language), localise("Queries", "查询数", language)]
    return [header + _headings(scores[0], language)] + [
        [evaluation.system, str(len(evaluation.answers)), *_figures(overall)]
        for evaluation, overall in zip(evaluations, scores, strict=True)
    ]


def query_table(evaluation: Evaluation, language: Language | None = None) -> Table:
    """The worst query first."""
    rows = sorted(evaluation.per_query(), key=lambda row: row[0].ndcg(evaluation.k))
    header = [localise("Query", "查询", language), localise("Hits", "结果数", language)]
    return [header + _headings(rows[0][1], language)] + [
        [answer.query.label, str(len(answer.ranking)), *_figures(scores)] for answer, scores in rows
    ]


def contrast_name(contrast: Contrast, language: Language | None = None) -> str:
    system, baseline = contrast.system, contrast.baseline
    return localise(f"{system} against {baseline}", f"{system} 对比 {baseline}", language)


def contrast_table(comparison: Comparison, language: Language | None = None) -> Table:
    k = comparison.evaluations[0].k
    header = localise(
        f"Comparison|nDCG@{k} change|p|Significant|Helped|Harmed",
        f"比较|nDCG@{k} 变化|p|是否显著|变好|变差",
        language,
    )
    return [header.split("|")] + [
        [
            contrast_name(one, language),
            f"{one.difference:+.3f}",
            f"{one.p:.4f}",
            localise("yes", "是", language) if one.p < SIGNIFICANT else localise("no", "否", language),
            str(len(one.helped)),
            str(len(one.harmed)),
        ]
        for one in comparison.contrasts
    ]


def aligned(table: Table) -> str:
    """For a terminal, where a Chinese character is two cells wide."""
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    lines = []
    for row in table:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        lines.append("  ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]))
    return "\n".join(lines)


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """With the byte-order mark that Excel needs to read Chinese."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode("utf-8-sig")


def judgments_csv(judged: JudgedSet) -> bytes:
    rows = [(query.text, key, grade) for query in judged.queries for key, grade in query.grades.items()]
    return _csv([("query", "document", "grade"), *rows])


def results_csv(comparison: Comparison) -> bytes:
    """A row with no query holds the mean. A row with a baseline holds a difference in nDCG."""
    rows: list[dict[str, object]] = []
    for evaluation in comparison.evaluations:
        system = {"system": evaluation.system}
        rows.append({**system, **evaluation.overall()})
        rows += (
            {**system, "query_id": one.query.id, "query": one.query.text, "hits": len(one.ranking), **scores}
            for one, scores in evaluation.per_query()
        )
    for contrast in comparison.contrasts:
        pair = {"system": contrast.system, "baseline": contrast.baseline}
        rows.append({**pair, "difference": contrast.difference, "p": contrast.p})
        rows += (
            {**pair, "query_id": query.id, "query": query.text, "difference": difference}
            for query, difference in (*contrast.helped, *contrast.harmed)
        )
    columns = list(dict.fromkeys(["system", "query_id", "query", *(name for row in rows for name in row)]))
    return _csv([columns, *([row.get(name) for name in columns] for row in rows)])
