"""`agrisearch topics`: train the topic filter, try it, review its verdicts and group the collection."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agrisearch.cli.invocation import Invocation, command
from agrisearch.errors import InputError, localise

if TYPE_CHECKING:
    from agrisearch.classify.verdict import Verdict
    from agrisearch.document import StoredDocument

app = typer.Typer(help="Train and review the topic filter, and find subtopics.", no_args_is_help=True)

_STATUSES = {"kept": "已收录", "rejected": "已排除", "archived": "已归档", "blocked": "已屏蔽"}

Numbers = Annotated[list[int], typer.Argument(metavar="NUMBER", help="As `topics review` shows them.")]


@command(app)
def train(
    invocation: Invocation,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="JSONL, CSV or Excel rows: title, text, and agriculture or label."
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Forget the rows of earlier files.")] = False,
) -> None:
    """Learn from a file's labels, earlier files', and the pages that you restored or rejected."""
    workspace = invocation.workspace
    with invocation.progress() as progress:
        done = workspace.topics.train(file, replace=replace, on_error=invocation.report, progress=progress)
        workspace.index(vectors=False)
    count = len(done.subtopics)
    invocation.emit(
        asdict(done),
        localise(
            f"Trained on {done.agriculture} farming texts, {done.other} others and {count} subtopics.",
            f"训练完成：农业文本 {done.agriculture} 条，其他文本 {done.other} 条，子主题 {count} 个。",
        ),
    )
    if count == 1:
        invocation.tell(
            localise(
                "One subtopic cannot be told from another. Label texts of a second.",
                "只有一个子主题，无法区分。请再标注另一个子主题的文本。",
            )
        )


@command(app)
def predict(
    invocation: Invocation,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="JSONL, CSV or Excel rows with title and text.")
    ],
    explain: Annotated[bool, typer.Option("--explain", help="Show the concepts and neighbours.")] = False,
) -> None:
    """Say whether each row is about farming, and its subtopic."""
    for id, title, verdict in invocation.workspace.topics.predict(file, invocation.report):
        value = {
            "_id": id,
            "agriculture": verdict.agriculture,
            "label": verdict.subtopic,
            "score": verdict.score,
        }
        text = f"{id}\t{_side(verdict.agriculture)}\t{verdict.score:.2f}\t{verdict.subtopic or '-'}\t{title}"
        if explain:
            value, text = value | _reasons(verdict), f"{text}\n{_explanation(verdict)}"
        invocation.emit(value, text)


@command(app)
def cluster(invocation: Invocation) -> None:
    """Group the collection into named subtopics by k-means."""
    workspace = invocation.workspace
    with invocation.progress() as progress:
        subtopics = workspace.topics.cluster(progress)
        workspace.index(vectors=False)
    for subtopic in subtopics:
        invocation.emit(
            asdict(subtopic), "\n    ".join([f"{subtopic.name} ({subtopic.size})", *subtopic.titles])
        )
    if not subtopics:
        invocation.tell(
            localise("Nothing to group. Crawl or add documents.", "没有可分组的文档。请先采集或添加。")
        )
    elif workspace.topics.has_classes:
        invocation.tell(
            localise(
                "Your trained subtopics outrank clusters. `topics train --replace` forgets them.",
                "以上是训练所得的子主题，优先于聚类结果。可用 topics train --replace 清除。",
            )
        )


@command(app)
def review(
    invocation: Invocation,
    limit: Annotated[int, typer.Option("--limit", "-k", min=1, max=100_000, help="How many to list.")] = 20,
    rejected: Annotated[bool, typer.Option("--rejected", help="List only rejected pages.")] = False,
) -> None:
    """List the crawled pages that the filter was least sure of."""
    pages = invocation.workspace.topics.borderline(limit, rejected_only=rejected)
    for page in pages:
        _show(invocation, page)
    if not pages:
        invocation.tell(localise("No pages await review.", "没有待复核的页面。"))


@command(app)
def restore(invocation: Invocation, numbers: Numbers) -> None:
    """Label pages as farming, and make them searchable with no new fetch."""
    _label(invocation, numbers, agriculture=True)


@command(app)
def reject(invocation: Invocation, numbers: Numbers) -> None:
    """Label pages as off-topic, and take them out of the results."""
    _label(invocation, numbers, agriculture=False)


def _label(invocation: Invocation, numbers: list[int], *, agriculture: bool) -> None:
    for number in numbers:
        try:
            _show(invocation, invocation.workspace.topics.label(number, agriculture))
        except InputError as error:
            invocation.report(error)
    invocation.workspace.index(vectors=False)
    if len(invocation.problems) < len(numbers):
        invocation.tell(
            localise(
                "`agrisearch topics train` learns from your labels.",
                "运行 agrisearch topics train 可学习这些标注。",
            )
        )


def _show(invocation: Invocation, page: "StoredDocument") -> None:
    key, title, score = page.document.key, page.document.title, page.topic_score
    status = localise(page.status, _STATUSES[page.status])
    invocation.emit(
        {"number": page.id, "id": key, "title": title, "status": page.status, "score": score},
        f"{page.id}\t{status}\t{'-' if score is None else f'{score:.2f}'}\t{title}\t{key}",
    )


def _side(agriculture: bool) -> str:
    return localise("farming", "农业") if agriculture else localise("other", "非农业")


def _reasons(verdict: "Verdict") -> dict[str, Any]:
    return {
        "concepts": [concept._asdict() for concept in verdict.concepts],
        "neighbours": [neighbour._asdict() for neighbour in verdict.neighbours],
        "odds": verdict.odds._asdict(),
    }


def _explanation(verdict: "Verdict") -> str:
    concepts = ", ".join(f"{concept.label} {concept.weight:+.1f}" for concept in verdict.concepts) or "-"
    neighbours = "; ".join(
        f"{near.title} ({_side(near.agriculture)} {near.similarity:.2f})" for near in verdict.neighbours[:3]
    )
    return localise(
        "    concepts: {}\n    neighbours: {}\n"
        "    log-odds: ontology {:+.1f}, neighbours {:+.1f}, prototypes {:+.1f}, training {:+.1f}",
        "    概念：{}\n    近邻：{}\n    对数几率：本体 {:+.1f}，近邻 {:+.1f}，原型 {:+.1f}，训练 {:+.1f}",
    ).format(concepts, neighbours or "-", *verdict.odds)
