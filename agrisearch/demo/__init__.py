"""The demo: a bundled site that is really crawled, with queries and judgments for `eval`."""

from collections.abc import Iterator
from contextlib import contextmanager

from agrisearch.crawler.plan import CrawlPlan, CrawlReport
from agrisearch.demo import site
from agrisearch.errors import WorkspaceError
from agrisearch.files.writing import write_whole
from agrisearch.progress import Progress
from agrisearch.store import demo, documents, state
from agrisearch.workspace import Workspace

QUERIES, JUDGMENTS = "demo-queries.jsonl", "demo-qrels.tsv"

_PORT = "demo port"


def _address(port: int) -> str:
    return f"http://127.0.0.1:{port}"


@contextmanager
def sample_site(workspace: Workspace) -> Iterator[str]:
    """Serve the site for this workspace, and yield its address.

    A page is known by its address, so the site keeps its port. If that is taken, the old pages are dropped.
    """
    with workspace.store.read() as connection:
        before = state.get(connection, _PORT)
        in_use = any(documents.counts(connection).values()) or workspace.crawler.runs(1)
    if before is None and in_use:
        raise WorkspaceError(
            f"{workspace.folder} holds your own collection, and sample pages must not mix with it."
            " Name a new folder: `agrisearch demo DIR`.",
            f"{workspace.folder} 中已有您的资料，不能混入示例页面。请用 agrisearch demo 新文件夹。",
        )
    with site.served(before or 0) as port:
        with workspace.store.write() as connection:
            if before not in (None, port):
                demo.forget_site(connection, f"{_address(before)}/")
            state.put(connection, _PORT, port)
        yield _address(port)


def fill(workspace: Workspace, address: str, progress: Progress) -> CrawlReport:
    """Crawl and index the site, and write the queries, with judgments that name its pages."""
    header, *rows = (line.split("\t") for line in site.data("qrels.tsv").splitlines())
    judgments = [header, *([query, address + site.path_of(id), grade] for query, id, grade in rows)]
    write_whole(
        workspace.folder / JUDGMENTS, "".join("\t".join(row) + "\n" for row in judgments).encode("utf-8")
    )
    write_whole(workspace.folder / QUERIES, site.data("queries.jsonl").encode("utf-8"))
    plan = CrawlPlan(
        [f"{address}/"], max_pages=500, delay=0, same_site=True, allow_private=True, recheck=True
    )
    return workspace.crawl(plan, progress=progress)
