"""The highlighter: where a text has the query's words and concepts, under any of their names."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from agrisearch.answer.results import Span
from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Term
from agrisearch.ontology.concept import Upper
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.query import parameters
from agrisearch.query.analyzer import AnalyzedQuery, concept_term
from agrisearch.text.folding import Folded, fold
from agrisearch.text.tokens import LATIN_UNIT, Tokens, is_han, stem


class Match(NamedTuple):
    """Offsets are into the original text."""

    start: int
    end: int
    part: str
    """The part of the query that it answers."""
    weight: float
    is_marked: bool
    """Others are marked only in a text with nothing better: 牛 may be part of 蜗牛."""


# A page has hundreds, and this takes a third of the time of `Match._make`.
_new_match = partial(tuple.__new__, Match)


_Spotter = tuple[AhoCorasick, list[tuple[str, float, bool]]]


def _spotter(parts: Mapping[str, tuple[str, float, bool]]) -> _Spotter:
    automaton = AhoCorasick(parts, store_patterns=False, implementation=Implementation.NoncontiguousNFA)
    return automaton, list(parts.values())


class Searchable(Folded):
    """A text with its Latin names and words, which are found once for all queries."""

    def __init__(self, original: str, ontology: Ontology) -> None:
        super().__init__(original)
        self._ontology = ontology

    @cached_property
    def latin_mentions(self) -> list[Mention]:
        return matcher_for(self._ontology).latin_mentions(self.text)

    @cached_property
    def stems(self) -> list[tuple[int, int, str]]:
        return [(*word.span(), stem(word[0])) for word in LATIN_UNIT.finditer(self.text)]


class Highlighter:
    def __init__(self, query: AnalyzedQuery, ontology: Ontology) -> None:
        terms, rarity_of = query.subject, query.statistics.rarity
        words = terms.content_words or terms.words
        latin = (
            word
            for word in (*words, *terms.units)
            if not is_han(word) and (word in words or len(word) > 1 or word.isdigit())
        )
        self._stems = {
            word: rarity_of(Term(fields.WORDS if word in words else fields.UNITS, word)) for word in latin
        }
        self._matcher, self._ontology = matcher_for(ontology), ontology
        self._concepts: dict[str, tuple[str, float]] = {}
        chinese: dict[str, tuple[str, float, bool]] = {}
        for field, tokens, share in (
            (fields.UNITS, terms.units, parameters.PASSAGE_CHARACTER_WEIGHT),
            (fields.BIGRAMS, terms.bigrams, parameters.PASSAGE_BIGRAM_WEIGHT),
            (fields.WORDS, words, 1.0),
        ):
            chinese |= {
                it: (it, share * rarity_of(Term(field, it)), field == fields.WORDS)
                for it in tokens
                if is_han(it)
            }
        for group in reversed(query.subject_groups):
            rarity = rarity_of(concept_term(group.expansions[0]))
            for one in reversed(group.expansions):
                whole = one.reason != "part"
                if whole:
                    self._concepts[one.iri] = one.text, one.weight * rarity
                for name in (fold(name) for name in one.names if not name.isascii()):
                    if whole and len(name) > 1:
                        chinese[name] = one.text, one.weight * rarity, True
                    elif name not in words or not whole:
                        part = one.text if whole else one.label
                        weak = part, parameters.PASSAGE_CHARACTER_WEIGHT * rarity, False
                        chinese[name] = weak if whole else chinese.get(name, weak)
        for one in query.translations:
            chinese.setdefault(one.label, (one.label, one.weight, False))
        for number, names in enumerate(query.description.textbook if query.description else ()):
            chinese = dict.fromkeys(names, (f"sign {number}", parameters.PASSAGE_SIGN_WEIGHT, True)) | chinese
        self._chinese = chinese
        self._everything = _spotter(chinese)

    @cached_property
    def _without_characters(self) -> _Spotter:
        """In a book, a lone character is found thousands of times, and tells nothing."""
        return _spotter(
            {text: it for text, it in self._chinese.items() if len(text) > 1 or it[2] or len(it[0]) > 1}
        )

    def matches_in(self, text: str) -> list[Match]:
        return self.matches(Searchable(text, self._ontology)) if text else []

    def names_a_product(self, text: str) -> bool:
        named = (self._ontology.concepts[iri] for it in self._matcher.find(Tokens(text)) for iri in it.senses)
        products = (it.iri for it in named if not it.label.endswith(("剂", "药", "类")))
        return any(
            self._ontology.is_a(iri, it)
            for iri in products
            for it in (Upper.PESTICIDE, Upper.VETERINARY_DRUG)
        )

    def matches(self, page: Searchable) -> list[Match]:
        """In order."""
        automaton, parts = (
            self._without_characters if len(page.text) > parameters.LONG_PAGE else self._everything
        )
        spotted = automaton.find_matches_as_indexes(page.text, overlapping=True)
        found = [(start, end, *parts[index]) for index, start, end in spotted]
        for start, end, senses in page.latin_mentions if self._concepts else ():
            found += [(start, end, *self._concepts[iri], True) for iri in senses if iri in self._concepts]
        for start, end, key in page.stems if self._stems else ():
            if key in self._stems:
                found.append((start, end, key, self._stems[key], True))
        found.sort()
        if not page.is_even:
            found = [(*page.span(a, b), part, weight, marked) for a, b, part, weight, marked in found]
        return list(map(_new_match, found))


def marks(matches: Iterable[Match], *, characters: bool = True) -> list[Span]:
    """The best kind of match that there is, merged where they touch. The last resort is lone `characters`."""
    every = list(matches)
    merged: list[Span] = []
    pairs = [one for one in every if one.end - one.start > 1]
    for start, end, *_ in [one for one in every if one.is_marked] or pairs or (every if characters else ()):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
