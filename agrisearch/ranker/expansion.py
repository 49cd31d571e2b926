"""From the names in a query to weighted concepts."""

from collections.abc import Sequence
from itertools import islice

from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key
from agrisearch.ranker.results import Expansion, Reason
from agrisearch.ranker.tune import T

Alternatives = list[Expansion]
"""Concepts of which a document scores only its best, the one that was asked for first."""

_MOST_NARROWER = 40


class Expander:
    def __init__(self, ontology: Ontology, narrower_weight: float, without: frozenset[str]) -> None:
        self._ontology, self._narrower_weight, self._without = ontology, narrower_weight, without
        self._composer = matcher_for(ontology).composer

    def _expansion(self, text: str, iri: str, reason: Reason, weight: float) -> Expansion:
        concept = self._ontology.concepts[iri]
        return Expansion(text, iri, concept.label, concept.names, reason, weight)

    def _narrower(self, text: str, iri: str, weight: float) -> Alternatives:
        # A concept that has this one as a part, as 番茄早疫病 has 早疫病, already carries its tag.
        below = islice(self._ontology.descendants(iri), 10 * _MOST_NARROWER)
        others = (
            other for other in below if other not in self._without and iri not in self._composer.parts(other)
        )
        weight *= self._narrower_weight
        return [
            self._expansion(text, other, "narrower", weight)
            for other in islice(others, _MOST_NARROWER)
            if weight
        ]

    def expand(self, folded: str, mentions: Sequence[Mention]) -> list[Alternatives]:
        groups: dict[tuple[str, ...], Alternatives] = {}
        parts: list[tuple[str, str, float]] = []
        for mention in mentions:
            text = folded[mention.start : mention.end]
            senses = tuple(iri for iri in mention.senses if iri not in self._without)
            if not senses or senses in groups:
                continue
            key = name_key(text)
            owners = [iri for iri in senses if key in map(name_key, self._ontology.concepts[iri].names)]
            group = groups[senses] = []
            for iri in senses:
                weight = 1.0 if iri in owners or not owners else T["sense"]
                group.append(self._expansion(text, iri, "name" if len(senses) == 1 else "sense", weight))
                parts += (
                    (text, part, weight * T["part"] / len(senses)) for part in self._composer.parts(iri)
                )
            for sense in list(group):
                group += self._narrower(text, sense.iri, sense.weight)
        named = {iri for senses in groups for iri in senses} | self._without
        for text, iri, weight in parts:
            if iri not in named:
                groups.setdefault((iri,), [self._expansion(text, iri, "part", weight)])
        return list(groups.values())
