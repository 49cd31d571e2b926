"""What the index holds of one query's words and concepts."""

import math

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Clause, Term
from agrisearch.index.keywords.follower import View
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

    def may_occur(self, expansion: Expansion) -> bool:
        return bool(self.frequencies[concept_term(expansion)]) or expansion.iri in self._drift

    def tagged(self, expansion: Expansion, boost: float = 1.0, *, in_title: bool = False) -> Clause:
        return self._drift.tagged(expansion.iri, expansion.names, boost, in_title=in_title)
