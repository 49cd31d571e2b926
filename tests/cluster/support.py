"""Documents, a model and processes for the cluster tests."""

import json
import subprocess
import sys
from contextlib import contextmanager
from importlib.resources import files

from agrisearch.document import Document
from agrisearch.store import edits


def _demo(name):
    lines = files("agrisearch").joinpath("data", "demo", name).read_text(encoding="utf-8").splitlines()
    return list(map(json.loads, lines))


ARTICLES = [Document(row["id"], row["title"], row["text"]) for row in _demo("articles.jsonl")]
QUERIES = [row["text"] for row in _demo("queries.jsonl")]


def put(workspace, documents):
    with workspace.store.write() as connection:
        edits.put(connection, list(map(edits.Arrival, documents)))


def filled(workspace, documents=ARTICLES):
    put(workspace, documents)
    workspace.index()
    return workspace


def notices(count):
    return [Document(f"n{n}", f"小麦赤霉病通知第{n}号", f"第{n}期。抢晴施药。") for n in range(count)]


def found(workspace, query, mode="ontology", **options):
    results = workspace.search(query, mode=mode, **options).to_json()
    return results["total"], [hit["id"] for hit in results["hits"]]


@contextmanager
def started(workspace, *arguments):
    """The real command, killed at the end if it still runs."""
    command = [sys.executable, "-m", "agrisearch", "--json", "-w", str(workspace.folder), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()
