"""Which documents count as results. Matching is narrower than scoring, so that totals mean something."""

import math
from collections.abc import Iterable

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Clause, OneOf, Sum, Term, Where
from agrisearch.index.keywords.engine import Reader
from agrisearch.ranker.reading import Reading
from agrisearch.ranker.tune import T
from agrisearch.ranker.vocabulary import Vocabulary
from agrisearch.text.tokens import is_dictionary_word

_SHORT_QUERY = 4


def _half(field: str, tokens: list[str], vocabulary: Vocabulary, fewest: int = 1) -> Sum:
    return Sum(_present(field, tokens, vocabulary), max(fewest, math.ceil(len(tokens) / 2)))


def _present(field: str, tokens: Iterable[str], vocabulary: Vocabulary) -> list[Term]:
    return [term for token in tokens if vocabulary.frequencies[term := Term(field, token)]]


def _asks_for_something_absent(reading: Reading, vocabulary: Vocabulary) -> bool:
    """If no page has 手机, then 手机贴膜 is not here, and pages on 地膜 are no answer."""
    named = " ".join(one.text for group in reading.groups for one in group.expansions[:1])
    return any(
        word not in named and is_dictionary_word(word)
        for word in reading.terms.telling_words
        if not vocabulary.frequencies.get(Term(fields.BIGRAMS, word[:2]), 1)
    )


def admission(reading: Reading, vocabulary: Vocabulary, near: list[int], reader: Reader) -> Clause:
    """A word, a concept, half of the bigrams, or a vector above the floor.

    Half of the characters do only for a query that finds next to nothing otherwise. That is judged
    without the filters, so that a filter never brings in results that were not there before.
    """
    terms = reading.terms
    options: list[Clause] = [*_present(fields.WORDS, terms.telling_words, vocabulary)]
    found = [one for group in reading.groups for one in group.expansions if vocabulary.may_occur(one)]
    wholes = [one for one in found if one.reason != "part"]
    options += map(vocabulary.tagged, wholes)
    for text in dict.fromkeys(one.text for one in found):
        # A page on rice is no result for "rice blast", unless it names a blast too or no page has that name.
        parts = [vocabulary.tagged(one) for one in found if one.text == text and one.reason == "part"]
        options.append(Sum(parts, 2 if T["parts"] and any(one.text == text for one in wholes) else 1))
    if terms.bigrams:
        options.append(_half(fields.BIGRAMS, terms.bigrams, vocabulary))
    elif not terms.telling_words:
        options += _present(fields.UNITS, terms.units, vocabulary)
    enough = 1 if reading.is_one_name or len(terms.units) <= _SHORT_QUERY else T["few"]
    plenty = any(
        isinstance(one, Term) and vocabulary.frequencies.get(one, 0) > 10 * enough for one in options
    )
    too_few = not plenty and len(reader.search(Where([Sum(options)]), enough).scores) < enough
    # A page that merely resembles a name is no result beside the pages that have it.
    if near and (too_few or not reading.is_one_name):
        options.append(OneOf(fields.ID, near))
    if too_few and not (T["guard"] and _asks_for_something_absent(reading, vocabulary)):
        options.append(_half(fields.UNITS, terms.units, vocabulary, 2))
    return Sum(options)
