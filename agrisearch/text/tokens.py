"""Cut folded text three ways: words, bigrams, and units (a Han character, a Latin word or a number)."""

import re
import sys
import threading
from functools import cache, cached_property, lru_cache
from itertools import accumulate

import numpy as np
import Stemmer
from numpy.typing import NDArray

from agrisearch.text.folding import HAN, fold, from_codes, to_codes

BREAK = "|"
"""The unit that stands for punctuation, so that no phrase matches across a comma."""

_LETTERS = "a-z\u03b1-\u03c9\u0430-\u044f\u3041-\u30ff\uac00-\ud7a3"
# A full stop is a part only between digits. Each pattern opens with a plain set, which `re` scans fastest.
_NO_PART_OF_A_WORD = re.compile(rf"[^ {HAN}{_LETTERS}0-9](?:(?<![0-9]\.)|(?![0-9]))")
_STEMMABLE = re.compile("[a-z][a-z0-9]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
LATIN_UNIT = re.compile(rf"[{_LETTERS}0-9](?:(?<=[0-9])[0-9]*(?:\.[0-9]+)?|[{_LETTERS}]*)")
_HAN, _PAUSE = 1, 2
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


@cache
def _classes() -> NDArray[np.uint8]:
    """By code point. Bigrams and units are cut by array, as they are most of the work of indexing."""
    classes = np.zeros(sys.maxunicode + 1, np.uint8)
    for first, last in re.findall("(.)(?:-(.))?", HAN):
        classes[ord(first) : ord(last or first) + 1] = _HAN
    classes[to_codes(",;:!?。、\n")] = _PAUSE
    return classes


class Tokens:
    """One text's tokens, each kind cut when first asked for: as a list, or set apart by spaces."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)

    @cached_property
    def pieces(self) -> list[str]:
        """jieba's cut, which joins back into the folded text."""
        import rjieba  # Loads its dictionary on import.

        return rjieba.cut(self.folded)

    @cached_property
    def boundaries(self) -> frozenset[int]:
        """The offsets in the folded text at which words begin and end."""
        return frozenset(accumulate(map(len, self.pieces), initial=0))

    @cached_property
    def spaced_words(self) -> str:
        plain = _NO_PART_OF_A_WORD.sub(" ", " ".join(self.pieces))
        return _STEMMABLE.sub(lambda word: stem(word[0]), plain)

    @cached_property
    def _codes(self) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
        codes = to_codes(self.folded)
        return codes, _classes().take(codes)

    @cached_property
    def spaced_bigrams(self) -> str:
        codes, classes = self._codes
        starts = ((classes[:-1] == _HAN) & (classes[1:] == _HAN)).nonzero()[0]
        rows = np.full((len(starts), 3), _SPACE, np.uint32)
        rows[:, 0], rows[:, 1] = codes[starts], codes[starts + 1]
        return from_codes(rows)

    @cached_property
    def spaced_units(self) -> str:
        codes, classes = self._codes
        rows = np.full((len(codes), 2), _SPACE, np.uint32)
        rows[:, 0] = np.where(classes == _HAN, codes, np.where(classes == _PAUSE, ord(BREAK), _SPACE))
        spaced, start = from_codes(rows), 0
        pieces: list[str] = []
        for word in LATIN_UNIT.finditer(self.folded):
            pieces += spaced[start : 2 * word.start()], stem(word[0]), " "
            start = 2 * word.end()
        return "".join([*pieces, spaced[start:]])

    @property
    def words(self) -> list[str]:
        return self.spaced_words.split()

    @property
    def bigrams(self) -> list[str]:
        return self.spaced_bigrams.split()

    @property
    def units(self) -> list[str]:
        return self.spaced_units.split()


def is_dictionary_word(word: str) -> bool:
    """Whether jieba knows the word, and has not merely guessed that the characters belong together."""
    import rjieba

    return bool(rjieba.has_word(word))
