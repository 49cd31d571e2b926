"""Fit imported vocabularies around the local concepts, which win every clash."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from ahocorasick_rs import AhoCorasick

from agrisearch.ontology.concept import Concept
from agrisearch.ontology.facts import Fact, Facts

_LONGEST_ABBREVIATION = 4

KeyOf = Callable[[str], str]
"""`name_key`, remembering its answers."""


def _unambiguous(pairs: Iterable[tuple[str, str]], key_of: KeyOf) -> dict[str, str]:
    owners = defaultdict(set)
    for name, iri in pairs:
        owners[key_of(name)].add(iri)
    return {key: iris.pop() for key, iris in owners.items() if key and len(iris) == 1}


def _is_distinctive(name: str, key: str) -> bool:
    """One character, a number or a short abbreviation would match text that means something else."""
    if not key.isascii():
        return len(key) > 1
    return len(key) > (_LONGEST_ABBREVIATION if name.isupper() else 2) and not key.isdigit()


def _twins(
    concepts: Mapping[str, Concept], foreign: Mapping[str, Concept], local: Facts, key_of: KeyOf
) -> dict[str, str]:
    """The local concept that an imported one is: by IRI, by Chinese standard name or by Latin name."""
    by_label = _unambiguous(
        ((it.label, iri) for iri, it in concepts.items() if not it.label.isascii()), key_of
    )
    by_latin = _unambiguous(
        ((name, iri) for iri in concepts for name in local[iri].get(Fact.SCIENTIFIC, ())), key_of
    )
    twins = {other: iri for iri in concepts for other in local[iri].get(Fact.SAME, ()) if other in foreign}
    for iri, concept in foreign.items():
        if iri in concepts:
            twins[iri] = iri
        elif iri not in twins:
            # A thesaurus gives the Latin name as the English one.
            latin = by_latin.get(key_of(concept.scientific or concept.english))
            chinese = by_label.get(key_of(concept.label))
            if (twin := chinese or latin) and latin in (None, twin):
                twins[iri] = twin
    return twins


def _usable_names(concepts: Mapping[str, Concept], foreign: Mapping[str, Concept], key_of: KeyOf) -> set[str]:
    """Those that no local concept has, and that would hide no banned substance's name in a text."""
    taken = {key_of(name) for it in concepts.values() for name in (*it.names, *it.shared_names)}
    regulated = {key_of(name) for it in concepts.values() if it.legal for name in it.names}
    hides = AhoCorasick([key for key in regulated if not key.isascii()]).find_matches_as_indexes
    return {
        name
        for concept in foreign.values()
        for name in concept.names + concept.shared_names
        if (key := key_of(name)) not in taken
        and _is_distinctive(name, key)
        and (concept.legal or key.isascii() or not hides(key))
    }


def adopt(
    concepts: dict[str, Concept], foreign: Mapping[str, Concept], local: Facts, key_of: KeyOf
) -> dict[str, str]:
    """Add the foreign concepts to `concepts`, and return those that became a local one.

    Such a twin gives its local concept only the names that no other concept has.
    """
    usable = _usable_names(concepts, foreign, key_of)
    twins = _twins(concepts, foreign, local, key_of)
    rivals = {key_of(name) for iri, it in foreign.items() if iri not in twins for name in it.names}
    claims = _unambiguous(
        ((name, twin) for iri, twin in twins.items() for name in foreign[iri].names), key_of
    )
    for iri, concept in foreign.items():
        twin = twins.get(iri)
        names = tuple(filter(usable.__contains__, concept.names))
        if twin:
            own = concepts[twin]
            off = set(map(key_of, local[twin].get(Fact.SWITCHED_OFF_NAME, ())))
            gained = (
                n for n in names if (key := key_of(n)) in claims and key not in rivals and key not in off
            )
            names = tuple(dict.fromkeys((*own.names, *gained)))
            concepts[twin] = replace(own, names=names, legal=own.legal or concept.legal)
        elif names == concept.names and not concept.shared_names:
            concepts[iri] = concept
        else:
            shared = tuple(filter(usable.__contains__, concept.shared_names))
            label = concept.label if concept.label in names or not names else names[0]
            concepts[iri] = replace(concept, label=label, names=names, shared_names=shared)
    return twins
