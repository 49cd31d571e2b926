"""Ontology relevance: how far a text's vector points along the ontology's."""

import math
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from agrisearch.ontology.concept import NAMESPACE, Concept
from agrisearch.ontology.matching import Matcher, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.text.tokens import Tokens

_CUE_WEIGHTS = {"farming": 1.0, "leaning": 0.5, "everyday": 0.1, "misleading": 0.0, "elsewhere": -0.5}
# A pest's name is proof of farming. A crop's may be a meal, and a symptom's a patient's.
_BRANCH_WEIGHTS = {
    NAMESPACE + name: weight
    for weight, names in {
        1.0: "农业 病虫害 农药 肥料 农事措施 农业机械 林业 畜牧业 渔业",
        0.7: "土壤 生育期 农业政策 天敌 动物疫病",
        0.45: "作物 林木 畜禽 水产动物 杂草",
        0.3: "农产品 农产品市场 病原物 兽药 症状 植物部位 气象灾害",
    }.items()
    for name in names.split()
}
_UNPLACED_WEIGHT = 0.7
_IMPORTED_WEIGHT = 0.1
_STRONG = 0.6


@dataclass(frozen=True, slots=True)
class Name:
    """A concept's name or a cue word, as found in a text."""

    text: str
    iri: str | None
    weight: float


@cache
def _cues() -> Matcher:
    """Each group of cue words is matched as if it were one concept."""
    groups = tomllib.loads((files("agrisearch") / "data/topics/cues.toml").read_text(encoding="utf-8"))
    return Matcher(Ontology(Concept(name, name, names=tuple(groups[name].split())) for name in groups))


class Vocabulary:
    """The ontology's vector: what each name counts for."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._weight = cache(self._concept_weight)

    def _concept_weight(self, iri: str) -> float:
        lineage = (iri, *self.ontology.ancestors(iri))
        unplaced = _IMPORTED_WEIGHT if self.ontology.concepts[iri].imported else _UNPLACED_WEIGHT
        return next((_BRANCH_WEIGHTS[upper] for upper in lineage if upper in _BRANCH_WEIGHTS), unplaced)

    def names(self, tokens: Tokens) -> Iterator[Name]:
        cues = {(start, end): _CUE_WEIGHTS[groups[0]] for start, end, groups in _cues().find(tokens)}
        for start, end, senses in matcher_for(self.ontology).find(tokens):
            yield Name(tokens.folded[start:end], senses[0], cues.pop((start, end), self._weight(senses[0])))
        for (start, end), weight in cues.items():
            yield Name(tokens.folded[start:end], None, weight)


@lru_cache(maxsize=2)
def vocabulary_for(ontology: Ontology) -> Vocabulary:
    return Vocabulary(ontology)


def relevance(vocabulary: Vocabulary, zones: Sequence[tuple[Tokens, float]]) -> float:
    counts: Counter[Name] = Counter()
    for tokens, weight in zones:
        for name in vocabulary.names(tokens):
            counts[name] += int(weight)
    total = sum(name.weight * (1 + math.log(count)) for name, count in counts.items())
    return total / math.sqrt(4 + sum(len(tokens.words) * weight for tokens, weight in zones))
