"""What the index holds of one query's words and concepts."""

import math

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Best, Clause, Term
from agrisearch.index.keywords.follower import View
from agrisearch.index.keywords.phrases import phrase
from agrisearch.index.keywords.tags import tag
from agrisearch.ranker.reading import Reading
from agrisearch.ranker.results import Expansion


def idf(frequency: int, size: int) -> float:
    return math.log(1 + (max(size - frequency, 0) + 0.5) / (frequency + 0.5))


def concept_term(expansion: Expansion) -> Term:
    return Term(fields.CONCEPTS, tag(expansion.iri))


class Vocabulary:
    """Asks the index once for every frequency that ranking needs."""

    def __init__(self, reading: Reading, view: View) -> None:
        terms = [
            *reading.terms.all(),
            *(concept_term(one) for group in reading.groups for one in group.expansions),
        ]
        self.frequencies = dict(zip(terms, view.reader.frequencies(terms), strict=True))
        self.size = view.reader.size()
        self._drift = view.drift

    def idf(self, term: Term) -> float:
        return idf(self.frequencies[term], self.size)

    def _is_drifting(self, expansion: Expansion) -> bool:
        return expansion.iri in self._drift.incomplete or expansion.iri in self._drift.mistaken

    def may_occur(self, expansion: Expansion) -> bool:
        return bool(self.frequencies[concept_term(expansion)]) or self._is_drifting(expansion)

    def tagged(self, expansion: Expansion, boost: float = 1.0, *, in_title: bool = False) -> Clause:
        """A concept's tag, or its names while the tags lag behind an edit."""
        term = Term(
            fields.IN_TITLE[fields.CONCEPTS] if in_title else fields.CONCEPTS, tag(expansion.iri), boost
        )
        if not self._is_drifting(expansion):
            return term
        names = [phrase(name, boost, in_title=in_title) for name in expansion.names]
        return Best(names if expansion.iri in self._drift.mistaken else [term, *names])
