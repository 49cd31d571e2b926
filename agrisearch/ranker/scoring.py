"""The clauses that admit documents and score them. Matching is narrower than scoring."""

import math
from collections.abc import Iterable, Mapping, Sequence

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Best, Clause, Sum, Term
from agrisearch.index.keywords.follower import View
from agrisearch.index.keywords.phrases import phrase
from agrisearch.index.keywords.tags import tag
from agrisearch.ranker.expansion import Alternatives
from agrisearch.ranker.reading import Reading
from agrisearch.ranker.results import Expansion
from agrisearch.ranker.terms import Terms
from agrisearch.ranker.tune import T
from agrisearch.settings.search import Weights

Signals = dict[str, list[Clause]]
"""Clauses by the name of the signal that they score."""


def idf(frequency: int, size: int) -> float:
    return math.log(1 + (max(size - frequency, 0) + 0.5) / (frequency + 0.5))


def _both(field: str, weighted: Mapping[str, float], weight: float, title: float) -> list[Clause]:
    return [
        Term(name, token, boost)
        for name, scale in ((field, weight), (fields.IN_TITLE[field], weight * title))
        for token, share in weighted.items()
        if (boost := scale * share)
    ]


def signals(reading: Reading, view: View, weights: Weights) -> Signals:
    terms = reading.terms
    return {
        "concepts": _concept_signal(reading.groups, view, weights),
        "words": _both(fields.WORDS, terms.words, weights.words, weights.title),
        "bigrams": _both(fields.BIGRAMS, terms.bigrams, weights.bigrams, weights.title),
        "characters": _both(fields.UNITS, terms.units, weights.characters, weights.title),
    }


def _tagged(expansion: Expansion, view: View, boost: float = 1.0, *, in_title: bool = False) -> Clause:
    """A concept's tag, or its names while the tags lag behind an edit."""
    term = Term(fields.IN_TITLE[fields.CONCEPTS] if in_title else fields.CONCEPTS, tag(expansion.iri), boost)
    mistaken = expansion.iri in view.drift.mistaken
    if not mistaken and expansion.iri not in view.drift.incomplete:
        return term
    names = [phrase(name, boost, in_title=in_title) for name in expansion.names]
    return Best(names if mistaken else [term, *names])


def _concept_signal(groups: Sequence[Alternatives], view: View, weights: Weights) -> list[Clause]:
    iris = list({expansion.iri for group in groups for expansion in group})
    counts = dict(
        zip(iris, view.reader.frequencies([Term(fields.CONCEPTS, tag(iri)) for iri in iris]), strict=True)
    )
    size, drifting = view.reader.size(), view.drift.incomplete | view.drift.mistaken
    clauses: list[Clause] = []
    for group in groups:
        found = [one for one in group if counts[one.iri] or one.iri in drifting]
        # BM25 favours the rare, and a narrower concept must not outrank the one asked for by being rarer.
        ceiling = idf(counts[group[0].iri], size)
        boosts = [
            one.weight * weights.concepts * min(1, ceiling / idf(counts[one.iri], size)) for one in found
        ]
        for in_title, scale in ((False, 1.0), (True, T["ctitle"])):
            options = [
                _tagged(one, view, boost * scale, in_title=in_title)
                for one, boost in zip(found, boosts, strict=True)
            ]
            clauses += options if len(options) < 2 else [Best(options)]
    return clauses


def _any(field: str, tokens: Iterable[str], at_least: int = 1) -> Sum:
    return Sum([Term(field, token) for token in tokens], at_least)


def admission(terms: Terms, groups: Sequence[Alternatives], view: View) -> Clause:
    """A word, a concept, or half of the bigrams. Characters alone admit only for a very short query."""
    options: list[Clause] = [*_any(fields.WORDS, terms.telling_words).clauses]
    if terms.bigrams:
        options.append(_any(fields.BIGRAMS, terms.bigrams, math.ceil(len(terms.bigrams) / 2)))
    elif not options:
        options.append(_any(fields.UNITS, terms.units))
    options += (_tagged(expansion, view) for group in groups for expansion in group)
    return Sum(options)


def admission_by_characters(terms: Terms) -> Clause:
    """For a query that is found in no other way. 手机贴膜 still must not find 地膜."""
    return _any(fields.UNITS, terms.units, max(1, math.ceil(len(terms.units) * T["chars"])))
