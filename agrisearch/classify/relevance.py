"""Ontology relevance: how far a text's vector points along the ontology's."""

import math
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from agrisearch.classify.cues import bundled_cues
from agrisearch.ontology.concept import NAMESPACE, Relation
from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.text.tokens import Tokens

_ROOT_WEIGHT = 0.5
# A pest's name is proof of farming. A crop's may be a meal, and a symptom's a patient's.
_BRANCH_WEIGHTS = {
    NAMESPACE + name: weight
    for weight, names in {
        1.0: "农业 病虫害 农药 肥料 农事措施 农业机械 林业 畜牧业 渔业",
        0.7: "土壤 生育期 农业政策 农产品市场 天敌 动物疫病",
        0.58: "作物 林木 畜禽 水产动物 杂草",
        0.3: "农产品 病原物 兽药 症状 植物部位 动物部位 气象灾害",
    }.items()
    for name in names.split()
}
_UNPLACED_WEIGHT = 0.7
_IMPORTED_WEIGHT = 0.1
# The shorter a name, the more else it means.
_LENGTH_FACTORS = {1: 0.6, 2: 0.8}
STRONG = 0.6
_WEAK_CEILING = 0.25
_SHORTEST_TEXT = 8


class Name(NamedTuple):
    """A concept's name or a cue word, as found in a text."""

    text: str
    iri: str | None
    weight: float

    def evidence(self, count: float) -> float:
        return self.weight * math.sqrt(count)


class OntologyVector:
    """The ontology's vector: what each name counts for."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.lineage = cache(self._lineage)
        self.weight = cache(self._concept_weight)
        self._name = lru_cache(maxsize=16384)(self._concept_name)
        self._colours = self._branches("颜色")
        self._bodily = self._branches("动物症状", "动物部位")
        self._signs = self._colours | self._bodily
        self._animals = self._branches("畜禽", "水产动物")
        self.within = lru_cache(maxsize=8)(self._within)

    def _lineage(self, iri: str) -> tuple[str, ...]:
        return (iri, *self.ontology.ancestors(iri))

    def _concept_weight(self, iri: str) -> float:
        unplaced = _IMPORTED_WEIGHT if self.ontology.concepts[iri].imported else _UNPLACED_WEIGHT
        branches = (_BRANCH_WEIGHTS[upper] for upper in self.lineage(iri) if upper in _BRANCH_WEIGHTS)
        return next(branches, unplaced)

    def _concept_name(self, text: str, weight: float | None, *senses: str) -> Name:
        """`weight` is that of a cue word spelt the same."""
        if weight is None:
            weight = min(map(self.weight, senses)) * _LENGTH_FACTORS.get(_length(text), 1)
        return Name(text, senses[0], weight)

    def _branches(self, *labels: str) -> frozenset[str]:
        tops = [top for label in labels if (top := NAMESPACE + label) in self.ontology.concepts]
        return frozenset(tops).union(*map(self.ontology.descendants, tops))

    def _within(self, topic: tuple[str, ...]) -> frozenset[str]:
        """A topic's concepts, the narrower ones, and their pests and diseases."""
        ontology = self.ontology
        found = {
            iri for top in topic if top in ontology.concepts for iri in (top, *ontology.descendants(top))
        }
        referrers = (referrer for iri in found for referrer in ontology.referrers(iri))
        return frozenset(found.union([iri for relation, iri in referrers if relation == Relation.AFFECTS]))

    def names(self, tokens: Tokens) -> list[Name]:
        """The concepts and cue words in a text. Where one lies inside the other, the longer counts."""
        text = tokens.folded
        cues, roots = bundled_cues().find(tokens), bundled_cues().roots
        spans = []
        for start, end, senses in matcher_for(self.ontology).find(tokens):
            spans.append((start, -end, self._name(text[start:end], cues.pop((start, end), None), *senses)))
        spans += [(start, -end, Name(text[start:end], None, weight)) for (start, end), weight in cues.items()]
        spans += [
            (root.start(), -root.end(), Name(root[0], None, _ROOT_WEIGHT)) for root in roots.finditer(text)
        ]
        found, reached = [], 0
        for _, negative_end, name in sorted(spans, key=itemgetter(0, 1)):
            if -negative_end > reached:
                found.append(name)
                reached = -negative_end
        return found

    def telling(self, names: list[Name], earlier: Iterable[Name]) -> list[Name]:
        """Anything has a colour, and people cough too: signs and limbs count only once an animal is named."""
        if self._signs.isdisjoint([name.iri for name in names]):
            return names
        has_animal = any(name.iri in self._animals for name in chain(names, earlier))
        return [
            it for it in names if it.iri not in self._colours and (has_animal or it.iri not in self._bodily)
        ]


def _length(name: str) -> int:
    """In Han characters, of which one English word is worth about two."""
    return 2 * len(name.split()) if name.isascii() else len(name)


@per_version
def vocabulary_for(ontology: Ontology) -> OntologyVector:
    return OntologyVector(ontology)


def relevance(counts: Mapping[Name, float], words: float) -> float:
    """The weighted names' projection on the ontology's vector, over the length of the text's own.

    Weak names alone saturate, so that ten vegetables still make only a recipe.
    """
    strong = weak = against = 0.0
    for name, count in counts.items():
        evidence = name.evidence(count)
        if name.weight >= STRONG:
            strong += evidence
        elif name.weight > 0:
            weak += evidence
        else:
            against -= evidence
    length = math.sqrt(words + _SHORTEST_TEXT)
    ceiling = _WEAK_CEILING * length + strong
    return (strong + ceiling * math.tanh(weak / ceiling) - against) / length
