"""One score from keywords, vectors and PageRank."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agrisearch.ranker.reading import Reading
from agrisearch.ranker.tune import T

if TYPE_CHECKING:
    from agrisearch.index.vectors.semantic import Space

PASSAGES, _PASSAGES_UNDER_FILTERS = 300, 2000
_MOST_ADMITTED = 100

# A model's share of the score. MiniLM's is measured; bge's follows from its published C-MTEB score.
_SHARES = {"bge-small-zh": 0.35}
_USUAL_SHARE = 0.2


def _share(model_name: str, multiplier: float) -> float:
    share = next((share for name, share in _SHARES.items() if name in model_name), T["vw"])
    return min(share * multiplier, 0.9)


@dataclass(frozen=True, slots=True)
class Neighbours:
    closeness: Mapping[int, float] = field(default_factory=dict)
    """From 0, for the farthest that FAISS returned, to 1. Best first."""
    admitted: list[int] = field(default_factory=list)
    """Those above the relevance floor, which are results even without a word in common."""
    share: float = 0.0
    """Of the final score."""


def neighbours(space: "Space", reading: Reading, multiplier: float) -> Neighbours:
    text, filtered = reading.tokens.folded, bool(reading.constraints.required)
    depth = _PASSAGES_UNDER_FILTERS if filtered else PASSAGES
    cosines = space.follower.nearest(space.encoder.query(text), depth)
    if not cosines:
        return Neighbours()
    unrelated = space.model.unrelated
    floor = unrelated + T["floor"] * (1 - unrelated)
    zero = unrelated if len(cosines) < 30 else max(unrelated, min(cosines.values()))
    top = (
        1 if T["vnorm"] == 0 else max(max(cosines.values()), floor) if T["vnorm"] == 1 else zero + T["vnorm"]
    )
    closeness = {
        id: min(1.0, (cosine - zero) / (top - zero)) for id, cosine in cosines.items() if cosine > zero
    }
    return Neighbours(
        closeness,
        [id for id, cosine in cosines.items() if cosine >= floor][: None if filtered else _MOST_ADMITTED],
        _share(space.model.name, multiplier),
    )
