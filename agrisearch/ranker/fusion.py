"""What the vectors add to a ranking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agrisearch.ranker.reading import Reading

if TYPE_CHECKING:
    from agrisearch.index.vectors.semantic import Space

PASSAGES, _PASSAGES_UNDER_FILTERS = 200, 2000
_MOST_ADMITTED = 50
_FLOOR = 0.55
"""How far from the model's cosine for unrelated texts towards 1 a passage must be, to be relevant."""
_FEW_DOCUMENTS = 30

# A model's share of the score. The usual one was measured with MiniLM. bge's is a guess from C-MTEB.
_SHARES = {"bge-small-zh": 0.3}
_USUAL_SHARE = 0.1
_GREATEST_SHARE = 0.9


@dataclass(frozen=True, slots=True)
class Neighbours:
    closeness: Mapping[int, float] = field(default_factory=dict)
    """From 0, for the farthest that FAISS returned, to 1. Best first."""
    admitted: list[int] = field(default_factory=list)
    """Those above the relevance floor, which are results even without a word in common."""
    share: float = 0.0
    """Of the final score."""


def neighbours(space: "Space", reading: Reading, multiplier: float, *, alone: bool) -> Neighbours:
    """With `alone`, vectors are the whole score, and every neighbour is kept."""
    depth = _PASSAGES_UNDER_FILTERS if reading.constraints.required else PASSAGES
    cosines = space.follower.nearest(space.encoder.query(reading.tokens.folded), depth)
    if alone:
        return Neighbours({id: (cosine + 1) / 2 for id, cosine in cosines.items()}, list(cosines), 1.0)
    unrelated = space.model.unrelated
    floor = unrelated + _FLOOR * (1 - unrelated)
    zero = unrelated if len(cosines) < _FEW_DOCUMENTS else max(unrelated, min(0.99, *cosines.values()))
    share = next((share for name, share in _SHARES.items() if name in space.model.name), _USUAL_SHARE)
    return Neighbours(
        {id: min(1, (cosine - zero) / (1 - zero)) for id, cosine in cosines.items() if cosine > zero},
        [id for id, cosine in cosines.items() if cosine >= floor][:_MOST_ADMITTED],
        min(share * multiplier, _GREATEST_SHARE),
    )
