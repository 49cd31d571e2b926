"""One version of the ontology: an immutable table of concepts, with its hierarchy."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property, lru_cache, partial, wraps
from operator import attrgetter
from typing import Any, Concatenate, ParamSpec, TypeVar

from agrisearch.ontology.concept import Concept, Relation, Source, TermList
from agrisearch.ontology.names import name_key
from agrisearch.text.fingerprints import stable_hash

P = ParamSpec("P")
T = TypeVar("T")

_DERIVED_RESULTS = 256
_content = attrgetter(*(field.name for field in fields(Concept)))


def reach(start: str, step: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Breadth-first, nearest first, and safe on a cycle."""
    seen, queue = {start}, [start]
    for iri in queue:
        for other in step(iri):
            if other not in seen:
                seen.add(other)
                queue.append(other)
                yield other


def senses_of(concepts: Collection[Concept], key_of: Callable[[str], str]) -> dict[str, list[str]]:
    local: dict[str, list[str]] = defaultdict(list)
    imported: dict[str, list[str]] = defaultdict(list)
    for attribute in ("names", "shared_names"):
        for concept in concepts:
            for key in map(key_of, getattr(concept, attribute)):
                found = (imported if concept.imported else local)[key]
                if concept.iri not in found:
                    found.append(concept.iri)
    return {key: iris for key, iris in (imported | local).items() if key}


class Ontology:
    """Every IRI in a concept's `broader`, `relations`, `suits_only` and `harms` is in `concepts`."""

    def __init__(
        self, concepts: Iterable[Concept], sources: Iterable[Source] = (), lists: Iterable[TermList] = ()
    ) -> None:
        self.concepts: Mapping[str, Concept] = {concept.iri: concept for concept in concepts}
        self.sources = tuple(sources)
        self.lists: Mapping[str, TermList] = {one.iri: one for one in lists}
        self.derived: dict[object, Callable[..., Any]] = {}

    @cached_property
    def version(self) -> str:
        """Equal for two ontologies with the same content, in any process."""
        rows = [_content(concept) for concept in self.concepts.values()]
        return f"{stable_hash(json.dumps([rows, self.sources, self.lists], default=repr)) % 2**64:016x}"

    @cached_property
    def senses(self) -> Mapping[str, Sequence[str]]:
        """The concepts that each `name_key` means, those that own the name first."""
        return senses_of(self.concepts.values(), name_key)

    @cached_property
    def _narrower(self) -> Mapping[str, Sequence[str]]:
        found = defaultdict(list)
        for concept in self.concepts.values():
            for iri in concept.broader:
                found[iri].append(concept.iri)
        return dict(found)

    @cached_property
    def _referrers(self) -> Mapping[str, Sequence[tuple[Relation, str]]]:
        found = defaultdict(list)
        for concept in self.concepts.values():
            for relation, iri in concept.relations:
                found[iri].append((relation, concept.iri))
        return dict(found)

    def named(self, name: str) -> list[Concept]:
        return [self.concepts[iri] for iri in self.senses.get(name_key(name), ())]

    def narrower(self, iri: str) -> Sequence[str]:
        return self._narrower.get(iri, ())

    def referrers(self, iri: str) -> Sequence[tuple[Relation, str]]:
        """The concepts whose relations point here, such as the pests of a crop."""
        return self._referrers.get(iri, ())

    def ancestors(self, iri: str) -> Iterator[str]:
        return reach(iri, lambda other: self.concepts[other].broader)

    def descendants(self, iri: str) -> Iterator[str]:
        return reach(iri, self.narrower)

    def is_a(self, iri: str, upper: str) -> bool:
        return iri == upper or upper in self.ancestors(iri)

    def overlap(self, one: str, other: str) -> bool:
        """Either is the other, or a kind of it."""
        return self.is_a(one, other) or self.is_a(other, one)


def per_version(function: Callable[Concatenate[Ontology, P], T]) -> Callable[Concatenate[Ontology, P], T]:
    """Like `lru_cache`, but the results are kept in the ontology, so that an old version is let go whole."""

    @wraps(function)
    def kept(ontology: Ontology, /, *args: P.args, **kwargs: P.kwargs) -> T:
        own = ontology.derived.get(function) or ontology.derived.setdefault(
            function, lru_cache(_DERIVED_RESULTS)(partial(function, ontology))
        )
        found: T = own(*args, **kwargs)
        return found

    return kept
