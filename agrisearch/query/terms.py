"""The query's terms. Stop words are dropped from queries only, so editing them needs no reindexing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

from agrisearch.files.decoding import read_text
from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Term
from agrisearch.ontology.matching import Mention
from agrisearch.ontology.model import Ontology
from agrisearch.query import parameters
from agrisearch.query.numerals import numerals
from agrisearch.text.folding import HAN, blanked, fold
from agrisearch.text.tokens import BREAK, Tokens, is_dictionary_word

STOP_WORDS_FILE = "stopwords.txt"

_LONE_CHARACTERS = re.compile(rf"(?<![{HAN}])[{HAN}](?:\s+[{HAN}])+(?![{HAN}])")
_SPACE_BESIDE_HAN = re.compile(rf"(?<=[{HAN}])\s+(?=[{HAN}])")
_GAP = "\t"
"""Folding keeps it, where it drops a space."""


def with_gaps(text: str) -> str:
    """Of the same length, with the spaces between Chinese words such that folding keeps them."""
    return _SPACE_BESIDE_HAN.sub(lambda spaces: _GAP * len(spaces[0]), text)


def query_tokens(text: str, ontology: Ontology) -> Tokens:
    """Spaces separate the words of a query, as in 猪 牛, except within one word, as in 水 稻."""

    def closed(run: re.Match[str]) -> str:
        word = fold("".join(run[0].split()))
        return word if word in ontology.senses or is_dictionary_word(word) else run[0]

    return Tokens(_SPACE_BESIDE_HAN.sub(_GAP, _LONE_CHARACTERS.sub(closed, text)))


def spaced_runs(tokens: Tokens) -> list[list[str]]:
    """For 小麦 条锈病, the bigrams of 条锈病: those of each run that spaces set apart."""
    runs = tokens.folded.split(_GAP)
    return [list(dict.fromkeys(Tokens(run).bigrams)) for run in runs if len(run) > 2] if len(runs) > 1 else []


class Terms:
    def __init__(
        self,
        words: Sequence[str] = (),
        bigrams: Sequence[str] = (),
        units: Sequence[str] = (),
        numerals: Sequence[str] = (),
    ) -> None:
        self.numerals = list(numerals)
        """Each number with its counter, in both spellings: 3代 and 三代."""
        self.words, self.bigrams = list(dict.fromkeys(words)), list(dict.fromkeys(bigrams))
        self.units = [unit for unit in dict.fromkeys(units) if unit != BREAK]

    @property
    def content_words(self) -> list[str]:
        """Those that say enough to make a document a candidate: any but a lone character."""
        return [word for word in self.words if len(word) > 1]

    def all(self) -> list[Term]:
        by_field = {fields.WORDS: self.words, fields.BIGRAMS: self.bigrams, fields.UNITS: self.units}
        return [Term(field, token) for field, tokens in by_field.items() for token in tokens]


def default_stop_words() -> str:
    return files("agrisearch").joinpath("data", STOP_WORDS_FILE).read_text(encoding="utf-8")


@lru_cache(maxsize=8)
def _read_stop_words(path: Path | None, _stamp: object = None) -> frozenset[str]:
    lines = (read_text(path) if path else default_stop_words()).splitlines()
    listed = " ".join(line.partition("#")[0] for line in lines)
    return frozenset(map(fold, re.findall(r"[^\s,，、;；]+", listed)))


def stop_words(workspace: Path) -> frozenset[str]:
    path = workspace / STOP_WORDS_FILE
    try:
        status = path.stat()
    except FileNotFoundError:
        return _read_stop_words(None)
    return _read_stop_words(path, (status.st_mtime_ns, status.st_size))


def _stop_spans(tokens: Tokens, stop_words: frozenset[str]) -> list[tuple[int, int]]:
    """jieba may cut a stop word in two or three."""
    cuts, pieces = sorted(tokens.boundaries), parameters.STOP_PHRASE_PIECES
    spans = ((start, end) for n, start in enumerate(cuts) for end in cuts[n + 1 : n + 1 + pieces])
    return [(start, end) for start, end in spans if tokens.folded[start:end] in stop_words]


def _outside(names: Sequence[Mention], spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    return [
        (start, end) for start, end in spans if not any(it.start < end and start < it.end for it in names)
    ]


def _blanked(tokens: Tokens, spans: Sequence[tuple[int, int]]) -> Tokens:
    return Tokens(blanked(tokens.folded, spans, _GAP)) if spans else tokens


def terms_of(
    tokens: Tokens, stop_words: frozenset[str] = frozenset(), names: Sequence[Mention] = ()
) -> Terms:
    """Without the stop words, unless they are within a name or are all there is."""
    stops = _outside(names, _stop_spans(tokens, stop_words)) if stop_words else []
    kept = _blanked(tokens, stops)
    if not kept.words:
        return Terms(tokens.words, tokens.bigrams, tokens.units)
    # A particle still shows which words adjoin, as in 孔洞和缺刻.
    joined = _blanked(tokens, [(start, end) for start, end in stops if end - start > 1])
    counts = numerals(tokens, names)
    # The 3 of 第3代 is no word of its own, or a page with 3个县 would pass one with 第三代.
    figures = {it[0] for it in counts if it[0].isascii()}
    return Terms([word for word in kept.words if word not in figures], joined.bigrams, kept.units, counts)


def subject_terms(
    tokens: Tokens, asking: Sequence[tuple[int, int]], stop_words: frozenset[str], names: Sequence[Mention]
) -> Terms:
    """None at all for a question that only asks, such as 怎么防治."""
    rest = _blanked(tokens, [*asking, *_outside(names, _stop_spans(tokens, stop_words))])
    return Terms(rest.words, rest.bigrams, rest.units, numerals(tokens, names))
