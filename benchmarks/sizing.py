"""Bytes and rates per page on PostgreSQL, OpenSearch and FAISS: python benchmarks/sizing.py DATA

No large crawl is to hand, so each sample page joins two real things: the bytes, links and text length of one
of the pages in pages/, and a title and text of its own from the pest collections.
"""

import argparse
import json
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import psutil
from opensearchpy import OpenSearch
from sqlalchemy import func, select

from agrisearch import Workspace
from agrisearch.crawler.addresses import section_of
from agrisearch.document import Original
from agrisearch.extract.reader import extract
from agrisearch.files.urls import canonicalize_url
from agrisearch.index.vectors.passages import passages
from agrisearch.settings.file import FILE_NAME, change_settings
from agrisearch.store import edits, embeddings, frontier, links
from agrisearch.store.statements import batches
from agrisearch.store.tables import metadata

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.cluster.servers import servers

PAGES = 10_000_000
SITE = "nyncj.example.gov.cn"
EMBEDDED_DOCUMENTS = 64


def sample(data):
    """Pages until the text runs out, so that none of it is used twice."""
    real = [path.read_bytes() for path in sorted((data / "pages").glob("*.html"))]
    models = cycle([(body, extract(body, key="", url=f"https://{SITE}/")) for body in real])
    rows = [
        json.loads(line)
        for name in ("pest-notices", "pest-english", "pest-aliases")
        for line in (data / "retrieval" / name / "corpus.jsonl").read_bytes().splitlines()
    ]
    text, start = "\n".join(row["text"] for row in rows), 0
    for number, (row, (body, page)) in enumerate(zip(rows, models, strict=False)):
        end = start + len(page.document.text)
        if end > len(text):
            return
        url = f"https://{SITE}/xwzx/tzgg/202503/t20250315_{number:07}.html"
        document = replace(
            page.document, key=url, url=url, title=row["title"], text=text[start:end], outline=()
        )
        yield edits.Arrival(document, Original(body, "text/html")), page.links
        start = end


def store_pages(workspace, pages):
    for batch in batches(pages, 50):
        with workspace.store.write() as connection:
            edits.put(connection, [arrival for arrival, _ in batch])
            for arrival, found in batch:
                url, title = arrival.document.key, arrival.document.title
                links.replace(
                    connection, url, {canonicalize_url(link.url): link.navigation for link in found}
                )
                frontier.add(connection, [frontier.Entry(url, url, SITE, section_of(url), title, digest=1)])


def processor_seconds(work):
    """This process's and the servers', which other work on the machine hardly changes."""

    def spent():
        servers = psutil.Process().children(recursive=True)
        return time.process_time(), sum(sum(one.cpu_times()[:4]) for one in servers)

    before = spent()
    work()
    return [after - earlier for earlier, after in zip(before, spent(), strict=True)]


def table_sizes(workspace):
    """Each table's rows, and its bytes with its indexes."""
    with workspace.store.read() as connection:
        return {
            name: connection.execute(
                select(func.count(), func.pg_total_relation_size(name)).select_from(table)
            ).one()
            for name, table in metadata.tables.items()
        }


def embed_some(workspace):
    """Bytes of FAISS for each passage, and processor seconds for each."""
    steps = workspace.vectors.steps(threads=1)
    next(steps)  # Loads the model.
    total, before = workspace.status()["documents"], table_sizes(workspace)["embeddings"][0]

    def work():
        for _ in steps:
            with workspace.store.read() as connection:
                if total - embeddings.waiting(connection) >= EMBEDDED_DOCUMENTS:
                    return

    seconds = processor_seconds(work)[0]
    workspace.vectors.space().indexer.checkpoint(rebuild=True)
    (snapshot,) = (workspace.folder / "index" / "vectors").glob("*.faiss")
    passages = table_sizes(workspace)["embeddings"][0]
    return snapshot.stat().st_size / passages, seconds / (passages - before)


def measure(workspace, client, pages):
    count = len(pages)
    workspace.keywords.update()
    storing = processor_seconds(lambda: store_pages(workspace, pages))
    workspace.keywords.update()  # Warms the JVM up.
    indexing = processor_seconds(lambda: workspace.keywords.update(rebuild=True))
    faiss_bytes, embedding = embed_some(workspace)

    # Until a merge after its lease expires, a shard also keeps each entry as it was sent.
    workspace.remove(pages[0][0].document.key)  # A lone segment without deletions would not be merged.
    client.indices.put_settings(index="sizing", body={"soft_deletes.retention_lease.period": "1s"})
    for _ in range(2):
        time.sleep(31)  # The leases move on every 30 seconds.
        client.indices.flush(index="sizing", force=True)
    client.indices.forcemerge(index="sizing", max_num_segments=1)
    client.indices.refresh(index="sizing")
    index_bytes = sum(
        int(row["size"]) for row in client.cat.segments(index="sizing", bytes="b", format="json")
    )

    tables, model = table_sizes(workspace), workspace.vectors.space().model
    per_page = sum(len(passages(arrival.document, model)) for arrival, _ in pages) / count
    sizes = {
        f"PostgreSQL {name}": tables[name][1] / count
        for name in ("documents", "originals", "links", "frontier", "changes")
    }
    sizes["PostgreSQL embeddings"] = per_page * tables["embeddings"][1] / tables["embeddings"][0]
    # The sample's index is exact, with two bytes a dimension. A large one keeps one.
    sizes |= {
        "OpenSearch, one copy": index_bytes / count,
        "FAISS": per_page * (faiss_bytes - model.dimensions),
    }

    characters = sum(len(arrival.document.text) for arrival, _ in pages) / count
    print(f"{count} pages, each with {characters:.0f} characters, {per_page:.1f} passages", end=" ")
    print(f"and {tables['links'][0] / count:.0f} links; model {workspace.status()['model']}")
    for name, size in sizes.items():
        print(f"{name:<28}{size:>9,.0f} bytes a page{size * PAGES / 1e9:>8,.0f} GB for 10 million")
    for name, seconds in {
        "Storing, agrisearch": storing[0] / count,
        "Storing, servers": storing[1] / count,
        "Indexing, agrisearch": indexing[0] / count,
        "Indexing, servers": indexing[1] / count,
        "Embedding": embedding * per_page,
    }.items():
        print(f"{name:<28}{seconds * 1e3:>9,.1f} core-ms a page{seconds * PAGES / 3600:>6,.0f} core-hours")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder, which holds pages/ and retrieval/")
    pages = list(sample(parser.parse_args().data))
    with servers(nodes=1, heap="1g") as running, tempfile.TemporaryDirectory() as folder:
        Workspace.create(folder).close()
        settings = {"store.url": running.new_database(), "opensearch.url": running.opensearch_url}
        settings |= {"opensearch.index": "sizing", "opensearch.shards": 1, "opensearch.replicas": 0}
        change_settings(Path(folder, FILE_NAME), settings)
        with Workspace(folder) as workspace:
            measure(workspace, OpenSearch(running.opensearch_urls, timeout=300), pages)


if __name__ == "__main__":
    main()
