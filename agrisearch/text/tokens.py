"""Cut folded text three ways: words, bigrams, and units (a Han character, a Latin word or a number)."""

import re
import sys
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

import numpy as np
import Stemmer
from numpy.typing import NDArray

from agrisearch.text.folding import HAN, fold, from_codes, to_codes

BREAK = "|"
"""The unit that stands for punctuation, so that no phrase matches across a comma."""

_LETTERS = "a-z\u03b1-\u03c9\u0430-\u044f\u3041-\u30ff\uac00-\ud7a3"
# Each pattern opens with a plain set, which `re` scans fastest.
_STOP_OUTSIDE_A_NUMBER = re.compile(r"\.(?:(?<![0-9]\.)|(?![0-9]))")
_STEMMABLE = re.compile("[a-z][a-z0-9]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
LATIN_UNIT = re.compile(rf"[{_LETTERS}0-9](?:(?<=[0-9])[0-9]*(?:\.[0-9]+)?|[{_LETTERS}]*)")
_AROUND_LATIN_UNITS = re.compile(f"({LATIN_UNIT.pattern})")
_GAP = "a"
"""Holds the place of a Latin unit, in a text that has no other letter left."""
_CUT, _APART = "\u200b", "\0"
"""Between jieba's pieces, and between texts that it cuts together. No folded text has either."""
_SPACE = ord(" ")
_LONGEST_TOKEN = 64

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def is_han(text: str) -> bool:
    """Whether the text begins with a Han character."""
    return _HAN_RUN.match(text) is not None


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    with _stemmer_lock:  # PyStemmer is not thread-safe.
        return str(_stemmer.stemWord(word[:_LONGEST_TOKEN]))


def _keeping(characters: str) -> NDArray[np.uint32]:
    """By code point: itself if it is in this set, and else 0. Tokens are cut by array, which is fastest."""
    table = np.zeros(sys.maxunicode + 1, np.uint32)
    for first, last in re.findall("(.)(?:-(.))?", characters):
        codes = np.arange(ord(first), ord(last or first) + 1)
        table[codes] = codes
    return table


_IN_WORDS = _keeping(f"{HAN}{_LETTERS}0-9.")
_UNITS = _keeping(HAN + _GAP)
_UNITS[to_codes(",;:!?。、\n")] = ord(BREAK)


def _cut(folded: str) -> str:
    import rjieba  # Loads its dictionary on import.

    return _CUT.join(rjieba.cut(folded))


class Tokens:
    """One text's tokens, each kind cut when first asked for: as a list, or set apart by spaces."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)

    @cached_property
    def cut(self) -> str:
        """The pieces in one string, which is cheaper to keep than their list."""
        return _cut(self.folded)

    @cached_property
    def pieces(self) -> list[str]:
        """jieba's cut, which joins back into the folded text."""
        return self.cut.split(_CUT) if self.cut else []

    @cached_property
    def boundaries(self) -> frozenset[int]:
        """The offsets in the folded text at which words begin and end."""
        return frozenset(accumulate(map(len, self.pieces), initial=0))

    @cached_property
    def is_boundary(self) -> bytes:
        """The same by offset, as 1 or 0, which is quicker to make for a page."""
        is_cut = to_codes(f"{_CUT}{self.cut}{_CUT}") == ord(_CUT)
        return bytes(is_cut[:-1][~is_cut[1:]].data) + b"\1"

    @cached_property
    def spaced_words(self) -> str:
        kept = from_codes(np.maximum(_IN_WORDS.take(to_codes(self.cut)), _SPACE))
        plain = _STOP_OUTSIDE_A_NUMBER.sub(" ", kept)
        return _STEMMABLE.sub(lambda word: stem(word[0]), plain)

    @cached_property
    def spaced_bigrams(self) -> str:
        codes = to_codes(self.folded)
        is_han = _UNITS.take(codes) > ord(BREAK)
        starts = (is_han[:-1] & is_han[1:]).nonzero()[0]
        rows = np.empty((len(starts), 3), np.uint32)
        rows[:, 0], rows[:, 1], rows[:, 2] = codes.take(starts), codes[1:].take(starts), _SPACE
        return from_codes(rows)

    @cached_property
    def spaced_units(self) -> str:
        parts = _AROUND_LATIN_UNITS.split(self.folded)
        units = _UNITS.take(to_codes(_GAP.join(parts[::2])))
        rows = np.empty((len(units), 2), np.uint32)
        rows[:, 0], rows[:, 1] = np.maximum(units, _SPACE), _SPACE
        parts[::2], parts[1::2] = from_codes(rows).split(_GAP), map(stem, parts[1::2])
        return "".join(parts)

    @property
    def words(self) -> list[str]:
        return self.spaced_words.split()

    @property
    def bigrams(self) -> list[str]:
        return self.spaced_bigrams.split()

    @property
    def units(self) -> list[str]:
        return self.spaced_units.split()


def cut_together(texts: Sequence[Tokens]) -> None:
    """One call of jieba, in which Python's other threads run on."""
    cuts = _cut(_APART.join([tokens.folded for tokens in texts])).split(_APART)
    for tokens, cut in zip(texts, cuts, strict=True):
        tokens.cut = cut.strip(_CUT)


def is_dictionary_word(word: str) -> bool:
    """Whether jieba knows the word, and has not merely guessed that the characters belong together."""
    import rjieba

    return bool(rjieba.has_word(word))


def parts_of_speech(folded: str) -> list[tuple[str, str]]:
    """jieba's words, each with its tag: n for a noun, v for a verb, d for an adverb, and so on."""
    import rjieba

    return list(rjieba.tag(folded))
