"""What the models see of a text: its names and terms, with title, headings and body weighted."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from agrisearch.classify.relevance import Name, Vocabulary, relevance
from agrisearch.text.tokens import Tokens

TITLE_LIMIT = 200
BODY_LIMIT = 1000
GIST_LIMIT = 160
"""A subtopic shows in the title and the opening lines."""

_TITLE_WEIGHT, _HEADING_WEIGHT = 3, 2
_TITLE_SHARE = 0.4


class Reading:
    """Concepts are terms under their IRIs, so a model stays valid when the ontology is edited."""

    def __init__(self, vocabulary: Vocabulary, title: str, text: str, headings: Sequence[str] = ()) -> None:
        self._vocabulary = vocabulary
        zones = (
            (title[:TITLE_LIMIT], _TITLE_WEIGHT),
            ("\n".join(headings)[:TITLE_LIMIT], _HEADING_WEIGHT),
            (text[:BODY_LIMIT], 1),
        )
        self._zones = [(Tokens(zone), weight) for zone, weight in zones if zone]
        self.names: Counter[Name] = Counter()
        self.words: Counter[str] = Counter()
        self._title: tuple[Counter[Name], int] = Counter(), 0
        for at, (tokens, weight) in enumerate(self._zones):
            self.names.update(vocabulary.names(tokens) * weight)
            self.words.update([word for word in tokens.words if word >= "a"] * weight)
            if title and not at:
                self._title = self.names.copy(), self.words.total()

    @cached_property
    def relevance(self) -> float:
        """The title counts once more on its own, so that a long body cannot drown it."""
        return relevance(self.names, self.words.total()) + _TITLE_SHARE * relevance(*self._title)

    @cached_property
    def terms(self) -> dict[str, int]:
        """Words, and concepts with all that is broader: a page on one moth is near a page on another."""
        terms = dict(self.words)
        for name, count in self.names.items():
            if name.iri:
                for iri in self._vocabulary.lineage(name.iri):
                    terms[iri] = terms.get(iri, 0) + count
        return terms

    @cached_property
    def fine_terms(self) -> dict[str, int]:
        """With characters and their pairs too, since a headline has too few words to go by."""
        pieces: Counter[str] = Counter()
        for tokens, weight in self._zones:
            pieces.update((tokens.units + tokens.bigrams) * weight)
        return self.terms | {"+" + piece: count for piece, count in pieces.items()}


def gist(vocabulary: Vocabulary, title: str, text: str) -> Reading:
    return Reading(vocabulary, title, text[:GIST_LIMIT])
