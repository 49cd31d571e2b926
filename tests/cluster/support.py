"""Documents, a model and processes for the cluster tests."""

import json
import subprocess
import sys
from contextlib import contextmanager
from importlib.resources import files

import numpy as np

from agrisearch.document import Document
from agrisearch.index.vectors.models import _export_folder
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


def export_character_model(name, folder):
    """Into the model cache: a model that gives a text the sum of its characters' random vectors."""
    import onnx
    from tokenizers import Tokenizer, models

    characters = ["?", *map(chr, range(0x4E00, 0xA000)), *"0123456789"]
    table = np.random.default_rng(1).standard_normal((len(characters), 256), np.float32)
    graph = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        bag (int64[1, N] input_ids) => (float[1, 256] embedding) {
            each = Gather(table, input_ids)
            embedding = ReduceMean<axes = [1], keepdims = 0>(each)
        }""")
    graph.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
    target = _export_folder(name, folder)
    target.mkdir(parents=True)
    onnx.save(graph, target / "model.onnx")
    vocabulary = {character: n for n, character in enumerate(characters)}
    Tokenizer(models.BPE(vocabulary, [], unk_token="?")).save(str(target / "tokenizer.json"))
    card = {"id": "characters", "source": "", "dimensions": 256, "max_tokens": 128, "unrelated": 0.0}
    card |= {"query_prompt": "", "passage_prompt": ""}
    (target / "card.json").write_text(json.dumps(card), encoding="utf-8")
