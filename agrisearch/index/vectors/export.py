"""Turn a sentence-transformers folder into an int8 ONNX model, once.

Run as `python -m agrisearch.index.vectors.export SOURCE TARGET`, so that PyTorch's memory is given back.
"""

import hashlib
import json
import platform
import re
import sys
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from agrisearch.text.folding import HAN

_USEFUL_PIECE = re.compile(rf"▁?(?:.|[ -@\[-~\u2000-\u206f\u3001-\u303f{HAN}]*)")

# How alike a model finds these is its zero: models differ widely in that.
_UNRELATED = (
    "小麦返青后要及时追肥",
    "这部电影下周在全国上映",
    "母猪产后的护理方法",
    "银行下调了存款利率",
    "拖拉机发动机冒黑烟",
    "明天有小到中雨",
    "唐诗的格律与意境",
    "池塘养鱼怎样调节水质",
)


class _Sentences(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any) -> Any:
        features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        return self.model(features)["sentence_embedding"]


def _weights_digest(source: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(source.glob("*.safetensors")) or sorted(source.glob("*.bin")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _write_tokenizer(tokenizer: Any, target: Path) -> None:
    """A multilingual vocabulary takes a second to load, so it keeps only what folded Chinese and English use.

    Other words are spelt out letter by letter. `ids.npy` maps the remaining tokens to the model's ids.
    """
    spec = json.loads(tokenizer.to_str())
    ids = list(range(tokenizer.get_vocab_size()))
    if spec["model"]["type"] == "Unigram" and all(token["special"] for token in spec["added_tokens"]):
        vocabulary = spec["model"]["vocab"]
        ids = [id for id, (piece, _) in enumerate(vocabulary) if _USEFUL_PIECE.fullmatch(piece)]
        spec["model"]["vocab"] = [vocabulary[id] for id in ids]
        spec["added_tokens"] = [
            token for token in spec["added_tokens"] if ids[token["id"] : token["id"] + 1] == [token["id"]]
        ]
    text = json.dumps(spec, ensure_ascii=False)
    if [ids[id] for id in Tokenizer.from_str(text).encode(_UNRELATED[0]).ids] != tokenizer.encode(
        _UNRELATED[0]
    ).ids:
        text, ids = tokenizer.to_str(), list(range(tokenizer.get_vocab_size()))  # Its special tokens moved.
    (target / "tokenizer.json").write_text(text, encoding="utf-8")
    np.save(target / "ids.npy", np.array(ids, np.int64))


def export(source: Path, target: Path) -> None:
    model = SentenceTransformer(str(source), device="cpu", model_kwargs={"attn_implementation": "eager"})
    full = target / "full.onnx"
    torch.onnx.export(
        _Sentences(model).eval(),
        (torch.tensor([model.tokenizer(_UNRELATED[0])["input_ids"]]),),
        str(full),
        input_names=["input_ids"],
        output_names=["embedding"],
        dynamic_axes={"input_ids": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    # Eight-bit weights overflow on x86 processors that lack VNNI.
    seven_bits = platform.machine().lower() not in ("aarch64", "arm64")
    quantize_dynamic(full, target / "model.onnx", per_channel=True, reduce_range=seven_bits)
    full.unlink()
    _write_tokenizer(model.tokenizer.backend_tokenizer, target)
    vectors = model.encode(list(_UNRELATED), normalize_embeddings=True)
    similarities = [float(a @ b) for a, b in combinations(vectors, 2)]
    card = {
        "id": _weights_digest(source),
        "source": str(source),
        "dimensions": vectors.shape[1],
        "max_tokens": min(model.max_seq_length, 256),
        "unrelated": sum(similarities) / len(similarities),
        "query_prompt": model.prompts.get("query") or "",
        "passage_prompt": model.prompts.get("document") or "",
    }
    (target / "card.json").write_text(json.dumps(card), encoding="utf-8")


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
