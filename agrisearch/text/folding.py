"""Fold away the differences that a searcher does not mean: script, width, case and stray spaces."""

import re
import sys
import unicodedata
from array import array
from collections.abc import Iterable
from functools import cache, cached_property

import numpy as np
import opencc
from numpy.typing import NDArray

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"

# Unicode's Equivalent_Unified_Ideograph for the radicals that NFKC leaves alone. PDFs are full of them.
_RADICALS = (
    "⺁⺂⺃⺄⺅⺆⺈⺉⺊⺋⺌⺍⺎⺏⺐⺒⺓⺔⺖⺗⺘⺙⺛⺜⺝⺞⺟⺠⺡⺢⺣⺤⺥⺦⺧⺨⺩⺫⺬⺭"
    "⺯⺰⺱⺲⺳⺴⺶⺹⺺⺻⺼⺾⺿⻀⻁⻂⻃⻄⻅⻆⻈⻉⻋⻌⻍⻎⻏⻐⻑⻒⻓⻔⻖⻗⻘⻙⻚⻛⻜⻝"
    "⻟⻠⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳"
)
_IDEOGRAPHS = (
    "厂乛乚乙亻冂刀刂卜㔾小小兀尣尢巳幺彑忄心扌攵旡日月歺母民氵氺灬爫爫丬牛犭王目示礻"
    "糹纟罓罒㓁冗羊耂肀聿肉艹艹艹虎衤覀西见角讠贝车辶辶辶邑钅長镸长门阝雨青韦页风飞食"
    "飠饣马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟"
)
# Spellings that farming texts use interchangeably, and the many dashes.
_VARIANTS = dict(zip("黏𫫇蕃藷甙‐‑‒–—―−’‘", "粘恶番薯苷-------''", strict=True))
_EQUIVALENTS = dict(zip(_RADICALS, _IDEOGRAPHS, strict=True)) | _VARIANTS

_SPACE_WITHIN_HAN = re.compile(f" (?<=[{HAN}] ) *(?=[{HAN}])")


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Cs") or character == "\0":
        return ""
    if category == "No" and "SUBSCRIPT" not in unicodedata.name(character, ""):
        return character  # 10⁸ is not 108, and ①30 is not 130.
    plain = unicodedata.normalize("NFKD" if character < "\u0250" else "NFKC", character).casefold()
    folded = "".join(_EQUIVALENTS.get(part, part) for part in plain)
    if folded >= "\u3400":
        folded = _simplifier().convert(folded)
    return folded if folded == character else folded.translate(_TABLE)


class _Table(dict[int, str]):
    """Folds a character at a time, so that a word folds alike in a query and in any sentence."""

    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        return folded


_TABLE = _Table()
# The same table as an array, which is ten times faster over a page. 0 is a character not yet seen.
_CODES = np.zeros(sys.maxunicode + 1, np.uint32)
_UNEVEN = 0xFFFFFFFF
"""Folds to no character, or to several."""
_SHORT = 40


def to_codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def from_codes(codes: NDArray[np.uint32]) -> str:
    return codes.tobytes().decode("utf-32-le")


def _translate(text: str) -> tuple[str, list[int]]:
    """The text through the table, and the places of its uneven characters."""
    if len(text) < _SHORT:
        parts = [_TABLE[code] for code in map(ord, text)]
        return "".join(parts), [place for place, part in enumerate(parts) if len(part) != 1]
    codes = to_codes(text)
    folded = _CODES.take(codes)
    if not folded.all():
        for code in set(codes[folded == 0].tolist()):
            _CODES[code] = ord(_TABLE[code]) if len(_TABLE[code]) == 1 else _UNEVEN
        folded = _CODES.take(codes)
    uneven: list[int] = (folded == _UNEVEN).nonzero()[0].tolist()
    pieces: list[str] = []
    start = 0
    for place in uneven:
        pieces += from_codes(folded[start:place]), _TABLE[ord(text[place])]
        start = place + 1
    return "".join([*pieces, from_codes(folded[start:])]), uneven


def _closed_up(text: str) -> str:
    return _SPACE_WITHIN_HAN.sub("", text) if " " in text else text


def fold(text: str) -> str:
    return _closed_up(text.translate(_TABLE) if len(text) < _SHORT else _translate(text)[0])


def blanked(text: str, spans: Iterable[tuple[int, int]], filler: str = " ") -> str:
    """With `filler` for each character in the spans, so that offsets still hold."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)


class Folded:
    """A folded text that can point back into the original."""

    def __init__(self, original: str) -> None:
        self.original = original
        self._translated, self._uneven = _translate(original)
        self.text = _closed_up(self._translated)
        self.is_even = not self._uneven and len(self.text) == len(original)
        """Whether every character stands where it stood."""

    @cached_property
    def _origins(self) -> "array[int]":
        """For each folded character, its index in the original."""
        lengths = np.ones(len(self.original), np.intp)
        lengths[self._uneven] = [len(_TABLE[ord(self.original[place])]) for place in self._uneven]
        spaces = [at for run in _SPACE_WITHIN_HAN.finditer(self._translated) for at in range(*run.span())]
        return array("i", np.delete(np.arange(len(lengths), dtype=np.intc).repeat(lengths), spaces).tobytes())

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the folded text stands in the original."""
        if self.is_even:
            return start, end
        return self._origins[start], self._origins[end - 1] + 1
