"""Names compose: 番茄早疫病 is a host, 番茄, and a kind of disease, 早疫病."""

from collections.abc import Sequence
from functools import cache, cached_property

from agrisearch.ontology.concept import Relation, Upper
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key

_HOSTS = (Upper.CROP, Upper.TREE, Upper.LIVESTOCK, Upper.AQUATIC_ANIMAL)


class Composer:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self.parts = cache(self._parts)

    @cached_property
    def _hosts(self) -> frozenset[str]:
        return frozenset(iri for upper in _HOSTS for iri in self._ontology.descendants(upper))

    @cached_property
    def _afflictions(self) -> frozenset[str]:
        return frozenset(self._ontology.descendants(Upper.PEST_OR_DISEASE))

    def is_host(self, iri: str) -> bool:
        return iri in self._hosts

    def is_affliction(self, iri: str) -> bool:
        return iri in self._afflictions

    def _named_by(self, text: str, candidates: Sequence[str]) -> list[str]:
        return [iri for iri in self._ontology.senses.get(text, ()) if iri in candidates]

    def _parts(self, iri: str) -> tuple[str, ...]:
        """The host that begins the concept's standard name, and the kinds that end it.

        Only what the ontology bears out: 草地贪夜蛾 is a 夜蛾, but 草地 is not its host.
        """
        concept = self._ontology.concepts[iri]
        label = name_key(concept.label)
        if iri not in self._afflictions or label.isascii():
            return ()
        hosts, kinds = concept.targets(Relation.AFFECTS), list(self._ontology.ancestors(iri))
        cuts = range(1, len(label))
        host = next(filter(None, (self._named_by(label[:cut], hosts) for cut in reversed(cuts))), [])
        endings = (kind for cut in cuts for kind in self._named_by(label[cut:], kinds)[:1])
        return tuple(dict.fromkeys((*host[:1], *endings)))

    @cached_property
    def _wholes(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        senses = self._ontology.senses
        for iri in sorted(self._afflictions):
            concept = self._ontology.concepts[iri]
            hosts = concept.targets(Relation.AFFECTS)
            label = name_key(concept.label) if hosts else ""
            for cut in range(1, len(label)):
                for host in self._named_by(label[:cut], hosts):
                    for kind in senses.get(label[cut:], ()):
                        found.setdefault((host, kind), []).append(iri)
        return found

    def wholes(self, hosts: Sequence[str], kinds: Sequence[str]) -> list[str]:
        """The concepts whose standard name is just one of these hosts and then one of these kinds."""
        if hosts[0] not in self._hosts:
            return []
        pairs = ((host, kind) for host in hosts for kind in kinds)
        return list(dict.fromkeys(iri for pair in pairs for iri in self._wholes.get(pair, ())))
