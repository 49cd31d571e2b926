"""From the names in a query to weighted concepts."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from agrisearch.ontology.concept import Concept, Relation
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key
from agrisearch.ranker.results import Expansion, Reason

_BORROWED_NAME = 0.6
"""The weight of a sense whose name belongs to another concept first."""
_PART = 0.5
_MOST_NARROWER = 40


class Group(NamedTuple):
    """Concepts of which a document scores only its best. The one that was asked for comes first."""

    expansions: list[Expansion]
    role: Literal["host", "affliction", "other"]


class Expander:
    def __init__(self, ontology: Ontology, narrower_weight: float, without: frozenset[str]) -> None:
        self._ontology, self._narrower_weight, self._without = ontology, narrower_weight, without
        self._composer = matcher_for(ontology).composer

    def _expansion(self, text: str, iri: str, reason: Reason, weight: float) -> Expansion:
        concept = self._ontology.concepts[iri]
        return Expansion(text, iri, concept.label, concept.names, reason, weight)

    def _group(self, expansions: list[Expansion]) -> Group:
        iri = expansions[0].iri
        if self._composer.is_host(iri):
            return Group(expansions, "host")
        return Group(expansions, "affliction" if self._composer.is_affliction(iri) else "other")

    def _senses(self, text: str, iris: Sequence[str]) -> list[Expansion]:
        if len(iris) == 1:
            return [self._expansion(text, iris[0], "name", 1.0)]
        owners = [iri for iri in iris if name_key(text) in map(name_key, self._ontology.concepts[iri].names)]
        return [
            self._expansion(text, iri, "sense", 1.0 if iri in (owners or iris) else _BORROWED_NAME)
            for iri in iris
        ]

    def _narrower(self, sense: Expansion) -> Iterator[Expansion]:
        weight = sense.weight * self._narrower_weight
        for iri in islice(self._ontology.descendants(sense.iri), 10 * _MOST_NARROWER if weight else 0):
            # A concept with this one as a part, as 番茄早疫病 has 早疫病, already carries its tag.
            if iri not in self._without and sense.iri not in self._composer.parts(iri):
                yield self._expansion(sense.text, iri, "narrower", weight)

    def _is_meant(self, part: Concept, sense: Expansion) -> bool:
        """Whoever types 小黄蓟马 has not asked about tea, though its standard name is 茶黄蓟马."""
        hosts = self._ontology.concepts[sense.iri].targets(Relation.AFFECTS)
        typed = name_key(sense.text)
        return part.iri not in hosts or len(hosts) == 1 or any(name_key(name) in typed for name in part.names)

    def expand(self, folded: str, mentions: Sequence[Mention]) -> list[Group]:
        named: dict[tuple[str, ...], list[Expansion]] = {}
        for mention in mentions:
            iris = tuple(iri for iri in mention.senses if iri not in self._without)
            if iris and iris not in named:
                named[iris] = self._senses(folded[mention.start : mention.end], iris)
        groups = []
        for senses in named.values():
            below = (one for sense in senses for one in self._narrower(sense))
            groups.append(self._group([*senses, *islice(below, _MOST_NARROWER)]))
        seen = {iri for iris in named for iri in iris} | self._without
        for senses in named.values():
            for sense in senses:
                for iri in self._composer.parts(sense.iri):
                    if iri not in seen and self._is_meant(self._ontology.concepts[iri], sense):
                        seen.add(iri)
                        weight = sense.weight * _PART / len(senses)
                        groups.append(self._group([self._expansion(sense.text, iri, "part", weight)]))
        return groups
