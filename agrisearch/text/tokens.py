"""Cut folded text three ways: words, bigrams, and units (a Han character, a Latin word or a number)."""

import re
import threading
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import add

import Stemmer

from agrisearch.text.folding import HAN, fold

BREAK = "|"
"""The unit that stands for punctuation, so that no phrase matches across a comma."""

_LETTERS = "a-z\u03b1-\u03c9\u0430-\u044f\u3041-\u30ff\uac00-\ud7a3"
_WORD = re.compile(rf"[{HAN}]+|[{_LETTERS}0-9]+(?:\.[0-9]+)?")
_HAN_RUN = re.compile(f"[{HAN}]+")
_UNIT_RUN = re.compile(rf"([{HAN}]+)|([{_LETTERS}]+|[0-9]+(?:\.[0-9]+)?)|[,;:!?。、\n]+")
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


class Tokens:
    """One text's tokens, each kind cut when first asked for."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)

    @cached_property
    def pieces(self) -> list[str]:
        """jieba's cut, which joins back into the folded text."""
        import rjieba  # Loads its dictionary on import.

        return list(rjieba.cut(self.folded))

    @cached_property
    def boundaries(self) -> frozenset[int]:
        """The offsets in the folded text at which words begin and end."""
        return frozenset(accumulate(map(len, self.pieces), initial=0))

    @cached_property
    def words(self) -> list[str]:
        found = _WORD.findall(" ".join(self.pieces))
        return [word if word >= "\u3400" else stem(word) for word in found]

    @cached_property
    def bigrams(self) -> list[str]:
        found: list[str] = []
        for run in _HAN_RUN.findall(self.folded):
            found += map(add, run, run[1:])
        return found

    @cached_property
    def units(self) -> list[str]:
        found: list[str] = []
        for han, other in _UNIT_RUN.findall(self.folded):
            if han:
                found += han
            else:
                found.append(stem(other) if other else BREAK)
        return found


def is_dictionary_word(word: str) -> bool:
    """Whether jieba knows the word, and has not merely guessed that the characters belong together."""
    import rjieba

    return bool(rjieba.has_word(word))
