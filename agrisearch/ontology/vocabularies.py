"""Fit imported vocabularies around the local concepts, which win every clash."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from agrisearch.ontology.concept import Concept
from agrisearch.ontology.facts import Fact, Facts
from agrisearch.ontology.names import name_key

_SHORTEST_LATIN_NAME = 4


def _unambiguous(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    owners = defaultdict(set)
    for name, iri in pairs:
        owners[name_key(name)].add(iri)
    return {key: iris.pop() for key, iris in owners.items() if key and len(iris) == 1}


def _is_distinctive(key: str) -> bool:
    """One character, a number or a short abbreviation would match text that means something else."""
    return len(key) >= _SHORTEST_LATIN_NAME and not key.isdigit() if key.isascii() else len(key) > 1


def _twins(
    concepts: Mapping[str, Concept], foreign: Mapping[str, Concept], local: Facts, keys: Mapping[str, str]
) -> dict[str, str]:
    """The local concept that an imported one is: by IRI, by Chinese standard name or by Latin name."""
    by_label = _unambiguous((it.label, iri) for iri, it in concepts.items() if not it.label.isascii())
    by_latin = _unambiguous((name, iri) for iri in concepts for name in local[iri].get(Fact.SCIENTIFIC, ()))
    twins = {other: iri for iri in concepts for other in local[iri].get(Fact.SAME, ()) if other in foreign}
    for iri, concept in foreign.items():
        if iri in concepts:
            twins[iri] = iri
        elif iri not in twins:
            # A thesaurus gives the Latin name as the English one.
            latin = by_latin.get(keys.get(concept.scientific or concept.english, ""))
            chinese = by_label.get(keys.get(concept.label, ""))
            if (twin := chinese or latin) and latin in (None, twin):
                twins[iri] = twin
    return twins


def adopt(
    concepts: dict[str, Concept], foreign: Mapping[str, Concept], local: Facts, imported: Facts
) -> dict[str, str]:
    """Add the foreign concepts to `concepts`, and return those that became a local one.

    Such a twin gives its local concept only the names that no other concept has.
    """
    keys = {name: name_key(name) for it in foreign.values() for name in (*it.names, *it.shared_names)}
    taken = {name_key(name) for it in concepts.values() for name in (*it.names, *it.shared_names)}
    twins = _twins(concepts, foreign, local, keys)
    for iri in foreign.keys() - twins.keys():
        if stated := [other for other in imported[iri].get(Fact.SAME, ()) if other in concepts]:
            twins[iri] = stated[0]
    claims = defaultdict(set)
    for iri, concept in foreign.items():
        for name in concept.names:
            claims[keys[name]].add(twins.get(iri, iri))

    for iri, concept in foreign.items():
        twin = twins.get(iri)
        stated_off = (local.get(owner, {}).get(Fact.SWITCHED_OFF_NAME, ()) for owner in (iri, twin or iri))
        off = {name_key(name) for names in stated_off for name in names}
        names, shared = (
            tuple(
                n for n in group if (key := keys[n]) not in taken and key not in off and _is_distinctive(key)
            )
            for group in (concept.names, concept.shared_names)
        )
        if twin:
            own = concepts[twin]
            gained = (name for name in names if len(claims[keys[name]]) == 1)
            names = tuple(dict.fromkeys((*own.names, *gained)))
            concepts[twin] = replace(own, names=names, legal=own.legal or concept.legal)
        else:
            label = concept.label if concept.label in names or not names else names[0]
            concepts[iri] = replace(concept, label=label, names=names, shared_names=shared, imported=True)
    return twins
