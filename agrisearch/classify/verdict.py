"""What the topic filter says of a text, and why."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agrisearch.classify.filter import Neighbour, Odds
from agrisearch.classify.reading import Reading
from agrisearch.ontology.model import Ontology

_SHOWN = 8


class Evidence(NamedTuple):
    label: str
    iri: str | None
    """None for a cue word, which is no concept."""
    weight: float
    """Negative where it speaks against farming."""


@dataclass(frozen=True, slots=True)
class Verdict:
    agriculture: bool
    score: float
    """From 0 to 1. Farming begins at 0.5."""
    subtopic: str | None
    concepts: Sequence[Evidence]
    neighbours: Sequence[Neighbour]
    odds: Odds


def probability(odds: Odds) -> float:
    return 0.5 + math.tanh(sum(odds) / 2) / 2


def evidence(ontology: Ontology, reading: Reading) -> list[Evidence]:
    """The weightiest concepts and cue words."""
    weights: dict[tuple[str, str | None], float] = {}
    for name, count in reading.names.items():
        key = ontology.concepts[name.iri].label if name.iri else name.text, name.iri
        weights[key] = weights.get(key, 0) + name.evidence(count)
    ranked = sorted(weights.items(), key=lambda item: -abs(item[1]))[:_SHOWN]
    return [Evidence(*key, round(weight, 2)) for key, weight in ranked if weight]
