"""Concept tags: the terms that stand for concepts in the index, whichever name a page uses."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from agrisearch.ontology.concept import NAMESPACE, Relation, Upper
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology, per_version


def tag(iri: str) -> str:
    return iri.removeprefix(NAMESPACE).replace(" ", "%20")


class Tagging(NamedTuple):
    """What one mention of a concept puts in the index."""

    tags: str
    """The concept, and the host and kinds within its name, set apart by spaces."""
    crops: tuple[str, ...] = ()
    animals: tuple[str, ...] = ()
    pests: tuple[str, ...] = ()


Recipe = Mapping[str, tuple[list[str], str]]
"""By concept: its names and its `Tagging`. Where two recipes agree, so do the tags made from them."""


class Tagger:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.matcher = matcher_for(ontology)
        self.tagging = cache(self._tagging)

    def _is_specific(self, iri: str) -> bool:
        """Worth a facet value: 水稻 is, and 粮食作物 is not."""
        concept = self.ontology.concepts[iri]
        return bool(concept.scientific or concept.targets(Relation.AFFECTS)) or not self.ontology.narrower(
            iri
        )

    def _is_animal(self, iri: str) -> bool:
        return any(self.ontology.is_a(iri, upper) for upper in (Upper.LIVESTOCK, Upper.AQUATIC_ANIMAL))

    def _tagging(self, iri: str) -> Tagging:
        composer = self.matcher.composer
        with_parts = (iri, *composer.parts(iri))
        if not (composer.is_host(iri) or composer.is_affliction(iri)):
            return Tagging(" ".join(map(tag, with_parts)))
        # With the ancestors, a facet's count is the number of results that choosing it gives.
        above = (other for part in with_parts for other in (part, *self.ontology.ancestors(part)))
        specific = sorted(filter(self._is_specific, set(above)))
        hosts = list(filter(composer.is_host, specific))
        return Tagging(
            " ".join(map(tag, with_parts)),
            tuple(tag(host) for host in hosts if not self._is_animal(host)),
            tuple(tag(host) for host in hosts if self._is_animal(host)),
            tuple(tag(other) for other in specific if composer.is_affliction(other)),
        )

    def taggings(self, mentions: Iterable[Mention]) -> list[Tagging]:
        return [self.tagging(iri) for mention in mentions for iri in mention.senses]

    def iri(self, tag: str) -> str | None:
        """The concept behind a tag, unless it has left the ontology."""
        return self._iris.get(tag)

    @cached_property
    def _iris(self) -> Mapping[str, str]:
        return {tag(iri): iri for iri in self.ontology.concepts}

    @cached_property
    def recipe(self) -> Recipe:
        names = defaultdict(list)
        for name, iris in self.ontology.senses.items():
            for iri in iris:
                names[iri].append(name)
        for word, form in self.matcher.composer.spoken_forms.items():
            for iri in (*form.hosts, *form.parts):
                names[iri].append(word)
        return {iri: (sorted(keys), repr(self.tagging(iri))) for iri, keys in names.items()}


@per_version
def tagger_for(ontology: Ontology) -> Tagger:
    return Tagger(ontology)
