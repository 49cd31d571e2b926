"""Searches to try next, from the ontology's relations."""

from collections.abc import Iterator, Sequence
from itertools import islice

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Term
from agrisearch.index.keywords.engine import Reader
from agrisearch.index.keywords.tags import tag
from agrisearch.ontology.concept import Relation
from agrisearch.ontology.model import Ontology
from agrisearch.ranker.results import Expansion

_SHOWN = 8
_CONSIDERED = 150


def _neighbours(iri: str, ontology: Ontology) -> Iterator[str]:
    concept = ontology.concepts[iri]
    yield from (other for _, other in (*concept.relations, *ontology.referrers(iri)))
    yield from ontology.narrower(iri)
    for host in concept.targets(Relation.AFFECTS)[:1]:
        yield from (other for _, other in ontology.referrers(host))


def related_searches(expansions: Sequence[Expansion], ontology: Ontology, reader: Reader) -> list[str]:
    """Only those that would find something, and never a banned or restricted substance."""
    asked = [expansion.iri for expansion in expansions if expansion.reason in ("name", "sense")]
    nearby = dict.fromkeys(
        other for iri in asked for other in islice(_neighbours(iri, ontology), _CONSIDERED)
    )
    iris = [iri for iri in nearby if iri not in asked and not ontology.concepts[iri].legal]
    counts = reader.frequencies([Term(fields.CONCEPTS, tag(iri)) for iri in iris])
    found = sorted(
        ((count, iri) for count, iri in zip(counts, iris, strict=True) if count), key=lambda pair: -pair[0]
    )
    return [ontology.concepts[iri].label for _, iri in found[:_SHOWN]]
