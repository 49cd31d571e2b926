"""The HTML report: one file, with no script and nothing remote."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files

from agrisearch.errors import Language, localise
from agrisearch.evaluation import tables
from agrisearch.evaluation.chart import curves_svg
from agrisearch.evaluation.comparison import Change, Comparison


def _table(table: tables.Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    body = "".join(row(cells, "td") for cells in table[1:])
    return f'<div class="table"><table><thead>{row(table[0], "th")}</thead>{body}</table></div>'


def _changes(heading: str, changes: Sequence[Change]) -> str:
    return _table([[heading, "nDCG"], *([query.label, f"{by:+.3f}"] for query, by in changes)])


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{body}</details>"


def _sections(comparison: Comparison, language: Language) -> Iterator[str]:
    def say(tag: str, en: str, zh: str) -> str:
        return f"<{tag}>{localise(en, zh, language)}</{tag}>"

    yield from (f'<p class="notice">{escape(one.message(language))}</p>' for one in comparison.notices)
    yield say("h2", "Overall", "总体结果")
    yield _table(tables.overall_table(comparison.evaluations, language))
    yield say(
        "p",
        "P is the share of the top places that hold a relevant document, and R the share of relevant "
        "documents found there. nDCG is 1 for the ideal order. Unjudged hits count as irrelevant, so "
        "where they are many, a system may be better than its scores.",
        "查准率是前几名中相关文档的比例，查全率是相关文档进入前几名的比例。排序最理想时 nDCG 为 1。"
        "未标注的结果按不相关计，因此未标注的较多时，实际效果可能好于得分。",
    )
    yield say("h2", "Precision and recall", "查准率与查全率")
    yield curves_svg(comparison.evaluations, language)
    if comparison.contrasts:
        yield say("h2", "Differences", "差异")
        yield _table(tables.contrast_table(comparison, language))
        yield say(
            "p",
            "p is how often chance alone gives so great a difference, by a paired randomisation test.",
            "p 是仅凭偶然就出现这么大差异的概率，由配对随机化检验得出。",
        )
    for contrast in comparison.contrasts:
        if contrast.helped or contrast.harmed:
            helped = _changes(localise("Helped", "变好的查询", language), contrast.helped)
            harmed = _changes(localise("Harmed", "变差的查询", language), contrast.harmed)
            sides = f'<div class="sides">{helped}{harmed}</div>'
            yield _folded(tables.contrast_name(contrast, language), sides)
    yield say("h2", "Each query, worst first", "各查询的结果（从差到好）")
    for evaluation in comparison.evaluations:
        table = _table(tables.query_table(evaluation, language))
        yield _folded(evaluation.system, table) if comparison.contrasts else table


def html_report(comparison: Comparison, language: Language) -> bytes:
    title = localise("Search quality", "搜索质量报告", language)
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    body = "\n".join(_sections(comparison, language))
    return f"""<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
{body}
</html>
""".encode()
