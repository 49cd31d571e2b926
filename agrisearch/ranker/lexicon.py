"""What the ontology's names teach about English words: their spelling, and their Chinese counterparts."""

from collections import Counter, defaultdict
from functools import cache, lru_cache

from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import LATIN_WORD, singular
from agrisearch.text.folding import fold

_SHORTEST_RESPELT = 5
_LEAST_AGREEMENT = 0.15
_MOST_COUNTERPARTS = 3


class Lexicon:
    def __init__(self, ontology: Ontology) -> None:
        composer = matcher_for(ontology).composer
        self._uses: Counter[str] = Counter()
        self._labels: dict[str, list[set[str]]] = defaultdict(list)
        self._characters: Counter[str] = Counter()
        for concept in ontology.concepts.values():
            if concept.imported:
                continue
            names = " ".join(name for name in (*concept.names, *concept.shared_names) if name.isascii())
            words = set(map(singular, LATIN_WORD.findall(names.lower())))
            self._uses.update(words)
            if composer.is_affliction(concept.iri):
                characters = set(fold(concept.label))
                self._characters.update(characters)
                for word in words:
                    self._labels[word].append(characters)
        self._words = [word for word, _ in self._uses.most_common()]
        self.counterparts = cache(self._counterparts)

    def knows(self, word: str) -> bool:
        return singular(word) in self._uses

    def respell(self, word: str) -> str | None:
        """The commonest word of any name that is one slip away."""
        from rapidfuzz import distance, process

        if len(word) < _SHORTEST_RESPELT or self.knows(word):
            return None
        near = process.extractOne(word, self._words, scorer=distance.OSA.distance, score_cutoff=1)
        return near[0] if near else None

    def _counterparts(self, word: str) -> dict[str, float]:
        """The characters that go with the word in the names of pests and diseases, by Dice's coefficient."""
        labels = self._labels.get(singular(word), [])
        together = Counter(character for label in labels for character in sorted(label))
        dice = Counter({one: 2 * n / (len(labels) + self._characters[one]) for one, n in together.items()})
        return {
            one: value for one, value in dice.most_common(_MOST_COUNTERPARTS) if value >= _LEAST_AGREEMENT
        }


@lru_cache(maxsize=2)
def lexicon_for(ontology: Ontology) -> Lexicon:
    return Lexicon(ontology)
