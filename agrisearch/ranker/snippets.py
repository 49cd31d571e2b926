"""The best passage of a document, exactly as written, with the matches marked."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ranker.results import Expansion
from agrisearch.ranker.terms import Terms
from agrisearch.text.folding import Offsets, fold
from agrisearch.text.tokens import Tokens, is_han, stem

Span = tuple[int, int]

_CHINESE_LENGTH, _LATIN_LENGTH = 130, 280
_LONGEST_STRETCH = 60
_MOST_MATCHES = 400
_SENTENCE_ENDS = "。!?;\n"
_PAUSE = re.compile(r"[。!?;\n]|\. |,(?![0-9])")
_FAR_FROM_FIGURES = re.compile(r"[^0-9]{8}(?![a-z])")
_LATIN_WORD = re.compile(r"[a-z0-9]+(?:\.[0-9]+)?")


class _Match(NamedTuple):
    start: int
    end: int
    meaning: str
    """A passage is better for matching more of the query, not for matching one word more often."""
    weight: float


class Snippet(NamedTuple):
    text: str
    marks: list[Span]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


class Highlighter:
    def __init__(self, terms: Terms, expansions: Sequence[Expansion], ontology: Ontology) -> None:
        words = terms.telling_words or list(terms.words)
        self._stems = {word for word in words if not is_han(word)}
        self._chinese = {word: (word, float(len(word))) for word in words if is_han(word)}
        self._bigrams = list(terms.bigrams)
        self._matcher = matcher_for(ontology)
        self._latin_names: dict[str, tuple[str, float]] = {}
        for one in reversed(expansions):
            meaning = one.text, one.weight * (len(one.label) + 1)
            if one.reason in ("name", "sense", "narrower"):
                self._latin_names[one.iri] = meaning
                names = map(fold, one.names)
                self._chinese |= {name: meaning for name in names if len(name) > 1 and not name.isascii()}

    def _matches(self, folded: str) -> list[_Match]:
        found = [
            _Match(start, start + len(text), *meaning)
            for text, meaning in self._chinese.items()
            for start in _occurrences(text, folded)
        ]
        if not found:
            found = [
                _Match(at, at + 2, pair, 1) for pair in self._bigrams for at in _occurrences(pair, folded)
            ]
        if self._stems:
            words = _LATIN_WORD.finditer(folded)
            found += (_Match(*word.span(), key, 2) for word in words if (key := stem(word[0])) in self._stems)
        if self._latin_names and (not found or self._stems):
            for mention in self._matcher.find(Tokens(folded)):
                meanings = (self._latin_names[iri] for iri in mention.senses if iri in self._latin_names)
                found += (_Match(mention.start, mention.end, *meaning) for meaning in meanings)
        return sorted(found)

    def marks(self, text: str) -> list[Span]:
        spans = [match[:2] for match in self._matches(fold(text))]
        return _in_original(Offsets(text), spans) if spans else []

    def snippet(self, text: str, folded: str) -> Snippet:
        matches = self._matches(folded)
        length = _LATIN_LENGTH if folded[:200].isascii() else _CHINESE_LENGTH
        start, end = _best_window(folded, matches, length)
        inside = [match[:2] for match in matches if start <= match.start and match.end <= end]
        if not folded:
            return Snippet("", [])
        (first, last), *marks = _in_original(offsets := Offsets(text), [(start, end)]) + _in_original(
            offsets, inside
        )
        lead = "…" if start and folded[start - 1] not in _SENTENCE_ENDS else ""
        tail = "…" if end < len(folded) and folded[end - 1] not in _SENTENCE_ENDS else ""
        shift = len(lead) - first
        body = text[first:last].replace("\n", " ").replace("\r", " ").rstrip()
        return Snippet(lead + body + tail, [(a + shift, b + shift) for a, b in marks])


def _occurrences(part: str, text: str) -> list[int]:
    found: list[int] = []
    at = text.find(part)
    while at >= 0 and len(found) < _MOST_MATCHES:
        found.append(at)
        at = text.find(part, at + 1)
    return found


def _in_original(offsets: Offsets, spans: list[Span]) -> list[Span]:
    return [(offsets[start], offsets[end - 1] + 1) for start, end in _merged(spans)]


def _best_window(folded: str, matches: list[_Match], length: int) -> Span:
    """Begins at a sentence where it can and ends at a pause, so that no dose is cut in half."""
    best, anchor, starts = 0.0, 0, [match.start for match in matches]
    for index, match in enumerate(matches):
        nearby = matches[index : bisect_left(starts, match.start + length * 2 // 3)]
        worth = sum({other.meaning: other.weight for other in nearby}.values())
        if worth > best:
            best, anchor = worth, match.start
    earliest = max(0, anchor - length // 2)
    start = max(folded.rfind(mark, earliest, anchor) for mark in _SENTENCE_ENDS) + 1
    if not start and earliest:
        pause = _PAUSE.search(folded, earliest, anchor)
        start = pause.end() if pause else anchor
    while start < len(folded) - 1 and folded[start].isspace():
        start += 1
    end = max(start + length, anchor + length * 2 // 3)
    if pause := _PAUSE.search(folded, end - 1, end + _LONGEST_STRETCH):
        return start, pause.end()
    words = _FAR_FROM_FIGURES.search(folded, end, end + length)
    return start, words.end() if words else min(end + length, len(folded))
