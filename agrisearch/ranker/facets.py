"""Counts of the results by crop, pest, subtopic, region, site, year and file type."""

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Clause
from agrisearch.index.keywords.engine import Reader
from agrisearch.index.keywords.tags import tagger_for
from agrisearch.ontology.model import Ontology
from agrisearch.ranker.results import FacetValue

_VALUES = 12


def facets(reader: Reader, matching: Clause, ontology: Ontology) -> dict[str, list[FacetValue]]:
    tagger, found = tagger_for(ontology), {}
    for field, counts in reader.facets(matching, fields.FACETS, _VALUES).items():
        if field in (fields.CROP, fields.PEST):
            concepts = ((tagger.iri(tag), count) for tag, count in counts)
            found[field] = [
                FacetValue(iri, ontology.concepts[iri].label, count) for iri, count in concepts if iri
            ]
        else:
            ordered = sorted(counts, reverse=True) if field == fields.YEAR else counts
            found[field] = [FacetValue(value, value, count) for value, count in ordered]
    return found
