"""The problems that have telling signs, and how rare each sign is among them."""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache, reduce
from operator import or_
from typing import NamedTuple

from agrisearch.ontology.concept import Relation
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.sign_phrases import giver_of_signs, is_of_animals
from agrisearch.ontology.signs import Signs, sign_reader_for
from agrisearch.text.folding import fold

_SMOOTHING = 2.5  # A sign that one problem has is hardly rarer than a sign that two have.


class Profile(NamedTuple):
    """What is to be seen of a problem, by the ontology or by one page."""

    phrases: Sequence[str]
    signs: Sequence[Signs]
    """Of each phrase."""
    union: Signs

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, Signs]]) -> "Profile":
        found = {signs: phrase for phrase, signs in pairs if signs}
        return cls(list(found.values()), list(found), reduce(or_, found, 0))

    def has(self, sign: Signs) -> bool:
        """All in one phrase: mould on the leaf, and not mould here and a leaf there."""
        return self.union & sign == sign and any(signs & sign == sign for signs in self.signs)


class Problems:
    def __init__(self, ontology: Ontology, *, animal: bool) -> None:
        self.ontology, self.reader = ontology, sign_reader_for(ontology, animal=animal)
        self.is_of_animals = animal
        self.profiles = {
            iri: Profile.of((phrase, self._read(phrase)) for phrase in concept.signs)
            for iri, concept in ontology.concepts.items()
            if concept.signs and is_of_animals(ontology, iri) == animal
        }
        self.having = lru_cache(maxsize=20_000)(self._having)
        self.hosts, self.described = cache(self._hosts), cache(self._described)

    def _read(self, phrase: str) -> Signs:
        return reduce(or_, map(self.reader.signs, self.reader.clauses(fold(phrase))), 0)

    def _having(self, sign: Signs) -> Collection[str]:
        if rest := sign & (sign - 1):
            both = set(self.having(rest)).intersection(self.having(sign ^ rest))
            return tuple(iri for iri in both if self.profiles[iri].has(sign))
        return tuple(iri for iri, profile in self.profiles.items() if profile.union & sign)

    def idf(self, sign: Signs) -> float:
        count = len(self.having(sign))
        return math.log(1 + (len(self.profiles) - count + 0.5) / (count + _SMOOTHING))

    def _hosts(self, iri: str) -> frozenset[str]:
        """None for a kind of problem that any crop may have."""
        lineage = map(self.ontology.concepts.__getitem__, (iri, *self.ontology.ancestors(iri)))
        return frozenset(next(filter(None, (it.targets(Relation.AFFECTS) for it in lineage)), ()))

    def _described(self, iri: str) -> str | None:
        """The problem itself if it has signs, or else the nearest kind that has."""
        giver = giver_of_signs(self.ontology, iri).iri
        return giver if giver in self.profiles else None


@per_version
def problems_for(ontology: Ontology, *, animal: bool) -> Problems:
    return Problems(ontology, animal=animal)
