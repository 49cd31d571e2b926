"""How the ontology has moved since the index was tagged, and which documents that touches."""

from collections.abc import Iterator
from dataclasses import dataclass

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Clause, OneOf, Sum, Where
from agrisearch.index.keywords.phrases import phrase
from agrisearch.index.keywords.tags import Recipe, tag
from agrisearch.ontology.concept import Concept
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key

_MOST_NAMES_TO_LOOK_UP = 300


@dataclass(frozen=True, slots=True)
class Drift:
    """Concepts whose tags cannot yet be relied on. Searches look for their names instead."""

    incomplete: frozenset[str] = frozenset()
    """Gained a name, so some documents lack the tag."""
    mistaken: frozenset[str] = frozenset()
    """Lost a name, so some documents carry the tag wrongly."""

    def __or__(self, other: "Drift") -> "Drift":
        return Drift(self.incomplete | other.incomplete, self.mistaken | other.mistaken)


def _names(recipe: Recipe, iri: str) -> set[str]:
    return set(recipe[iri][0]) if iri in recipe else set()


def _changed(old: Recipe, new: Recipe) -> list[str]:
    return [iri for iri in old.keys() | new.keys() if tuple(old.get(iri, ())) != new.get(iri, ())]


def drift(old: Recipe, new: Recipe) -> Drift:
    changed = _changed(old, new)
    return Drift(
        frozenset(iri for iri in changed if _names(new, iri) - _names(old, iri)),
        frozenset(iri for iri in changed if _names(old, iri) - _names(new, iri)),
    )


def _spellings(concept: Concept, keys: set[str]) -> Iterator[str]:
    return (name for name in (*concept.names, *concept.shared_names) if name_key(name) in keys)


def touched(old: Recipe, new: Recipe, ontology: Ontology) -> Clause:
    """At least the documents whose tags differ between the two recipes."""
    names: list[str] = []
    tagged: set[str] = set()
    for iri in _changed(old, new):
        gained = _names(new, iri) - _names(old, iri)
        if iri in new:
            concept = ontology.concepts[iri]
            names += _spellings(concept, gained)
            if iri not in old or old[iri][1] != new[iri][1]:
                # Its name may now be composed from a host's other name and its kind.
                tagged.update(map(tag, concept.broader if "," in new[iri][1].split(" ")[0] else ()))
        if iri in old and (
            _names(old, iri) - _names(new, iri) or iri not in new or old[iri][1] != new[iri][1]
        ):
            tagged.add(tag(iri))
    if len(names) > _MOST_NAMES_TO_LOOK_UP:
        return Where()
    return Sum([OneOf(fields.CONCEPTS, tagged), *map(phrase, names)])
