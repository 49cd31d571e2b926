"""A seeded collection, a tiny model, and what must be the same after a fault."""

import random
import re

from agrisearch.demo import site
from agrisearch.store import documents
from tests.tiny_model import tiny_model

QUERIES = ("土豆", "rice blast", "小麦 病害", "母猪产后", '"防治"')

_TEXT = "".join(article["text"] for article in site.articles() if article["agriculture"])


def rows(count, seed=0):
    sentences, chance = re.findall(r"[^。\n]+。", _TEXT), random.Random(seed)
    return [
        {"_id": f"{seed}-{n}", "title": f"第{n}篇", "text": "".join(chance.sample(sentences, 3))}
        for n in range(count)
    ]


def model_folder(base, name, seed=0):
    """A model's folder, with its export in the cache."""
    (base / name).mkdir(exist_ok=True)
    (base / name / "weights.bin").write_bytes(b"0" * (seed + 1))
    return tiny_model(base, name, seed)


def found(workspace, query, mode="ontology"):
    """As a set, since scores differ a little until Tantivy merges away what was indexed twice."""
    results = workspace.search(query, k=10_000, mode=mode, snippets=False, fold_reprints=False)
    assert results.total == len(results.hits)
    return {hit.id for hit in results.hits}


def outcome(workspace):
    with workspace.store.read() as connection:
        stored = {
            one.document.key: (one.document, one.status, documents.original(connection, one.id))
            for one in documents.scan(connection)
        }
    status = workspace.status()
    return {
        "documents": stored,
        "waiting": (status["waiting_for_index"], status["waiting_for_vectors"]),
        "keywords": [found(workspace, query) for query in QUERIES],
        "vectors": [found(workspace, query, "vector") for query in QUERIES],
    }
