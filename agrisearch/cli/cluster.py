"""Going beyond one machine."""

from dataclasses import asdict
from typing import Annotated

import typer

from agrisearch.cli.invocation import Invocation, command
from agrisearch.errors import InputError, localise

app = typer.Typer()


@command(app)
def move(
    invocation: Invocation,
    store: Annotated[
        str, typer.Option(metavar="URL", help="An empty PostgreSQL database. Default: AGRISEARCH_STORE_URL.")
    ] = "",
    opensearch: Annotated[
        str, typer.Option(metavar="URL,...", help="OpenSearch's nodes. Default: AGRISEARCH_OPENSEARCH_URL.")
    ] = "",
) -> None:
    """Move the store to PostgreSQL, the keyword index to OpenSearch, or both."""
    from agrisearch.upkeep import moving
    from agrisearch.workspace import default_folder

    with invocation.progress() as progress:
        moved = moving.move(default_folder(invocation.folder), store, opensearch, progress)
    invocation.emit(
        asdict(moved),
        localise(
            f"The workspace has moved: {moved.rows:,} rows copied, {moved.documents:,} documents indexed."
            " The old files are still in its folder. Start `serve` again to use the new settings.",
            f"迁移完成：复制了 {moved.rows} 行数据，索引中有 {moved.documents} 篇文档。"
            "原有文件仍在工作区中。请重新启动 serve 以使用新设置。",
        ),
    )


@command(app)
def publish(invocation: Invocation) -> None:
    """Put this workspace's ontology in force on every machine that shares its PostgreSQL store."""
    from agrisearch.ontology.shared import SharedOntology

    workspace = invocation.workspace
    if not isinstance(workspace.ontology, SharedOntology):
        raise InputError(
            "This workspace shares its store with no other, so its ontology is already in force.",
            "本工作区没有与其他机器共用数据库，它的本体已经生效。",
        )
    concepts = len(workspace.ontology.publish().concepts)
    with invocation.progress() as progress:
        workspace.keywords.update(progress)
    invocation.emit(
        {"concepts": concepts},
        localise(
            f"This ontology of {concepts:,} concepts is now in force.", f"本体已生效，共 {concepts} 个概念。"
        ),
    )
