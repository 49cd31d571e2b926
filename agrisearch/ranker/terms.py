"""The query's tokens, each with its weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agrisearch.ontology.matching import Mention
from agrisearch.ranker.tune import T
from agrisearch.text.folding import HAN
from agrisearch.text.tokens import BREAK, Tokens

# Spaces part the words of a query, except in 水 稻.
_SPACE_BETWEEN_WORDS = re.compile(rf"(?<=[{HAN}]{{2}})\s+|\s+(?=[{HAN}]{{2}})")
_GAP = "\t"


def query_tokens(text: str) -> Tokens:
    return Tokens(_SPACE_BETWEEN_WORDS.sub(_GAP, text).replace(f"{_GAP} ", _GAP))


@dataclass(slots=True)
class Terms:
    words: dict[str, float] = field(default_factory=dict)
    bigrams: dict[str, float] = field(default_factory=dict)
    units: dict[str, float] = field(default_factory=dict)

    @property
    def telling_words(self) -> list[str]:
        """Those that say enough to admit a document: any but a lone character."""
        return [word for word in self.words if len(word) > 1]


def _without_stop_words(tokens: Tokens, stop_words: frozenset[str], names: Sequence[Mention]) -> str:
    """The folded query with its stop words blanked. A name keeps every character."""
    pieces, kept, start, index = tokens.pieces, [], 0, 0
    while index < len(pieces):
        # jieba may cut a stop word in two or three.
        runs = ("".join(pieces[index : index + count]) for count in (3, 2, 1))
        run, count = next(((r, 3 - n) for n, r in enumerate(runs) if r in stop_words), (None, 1))
        piece = run or pieces[index]
        end = start + len(piece)
        dropped = run and not any(name.start < end and start < name.end for name in names)
        kept.append(_GAP * len(piece) if dropped else piece)
        start, index = end, index + count
    return "".join(kept)


def terms_of(tokens: Tokens, stop_words: frozenset[str], names: Sequence[Mention]) -> Terms:
    meaningful = Tokens(_without_stop_words(tokens, stop_words, names))
    if not meaningful.words:
        meaningful = tokens
    terms = Terms(
        dict.fromkeys(meaningful.words, 1.0),
        dict.fromkeys(meaningful.bigrams, 1.0),
        {unit: 1.0 for unit in meaningful.units if unit != BREAK},
    )
    for name in names:
        within = Tokens(tokens.folded[name.start : name.end])
        for weights, found in (
            (terms.words, within.words),
            (terms.bigrams, within.bigrams),
            (terms.units, within.units),
        ):
            weights.update((token, T["named"]) for token in found if token in weights)
    return terms
