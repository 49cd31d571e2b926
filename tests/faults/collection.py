"""A seeded collection, a tiny model, and what must be the same after a fault."""

import json
import random
import re

import numpy as np
import onnx
from onnx import helper, numpy_helper
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from agrisearch.demo import site
from agrisearch.index.vectors.models import _export_folder
from agrisearch.store import documents

QUERIES = ("土豆", "rice blast", "小麦 病害", "母猪产后", '"防治"')

_TEXT = "".join(article["text"] for article in site.articles() if article["agriculture"])


def rows(count, seed=0):
    sentences, chance = re.findall(r"[^。\n]+。", _TEXT), random.Random(seed)
    return [
        {"_id": f"{seed}-{n}", "title": f"第{n}篇", "text": "".join(chance.sample(sentences, 3))}
        for n in range(count)
    ]


def tiny_model(base, name, seed=0):
    """A model folder with its export in the cache: the mean of a random vector for each character."""
    (base / name).mkdir(exist_ok=True)
    (base / name / "weights.bin").write_bytes(b"0" * (seed + 1))
    (export := _export_folder(name, base)).mkdir(parents=True)
    vocabulary = {token: id for id, token in enumerate(["[UNK]", *sorted(set(_TEXT))])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    (export / "tokenizer.json").write_text(tokenizer.to_str(), encoding="utf-8")
    table = np.random.default_rng(seed).normal(size=(len(vocabulary), 64)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "input_ids"], ["tokens"]),
            helper.make_node("ReduceMean", ["tokens"], ["embedding"], axes=[1], keepdims=0),
        ],
        "mean",
        [helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, "length"])],
        [helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, [1, 64])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    (export / "model.onnx").write_bytes(model.SerializeToString())
    np.save(export / "ids.npy", np.arange(len(vocabulary)))
    card = {"id": f"tiny{seed}", "source": "", "dimensions": 64, "max_tokens": 128, "unrelated": -0.5}
    prompts = {"query_prompt": "", "passage_prompt": ""}
    (export / "card.json").write_text(json.dumps(card | prompts), encoding="utf-8")
    return export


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
