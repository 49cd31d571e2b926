"""What the ontology's names teach about English words: their spelling, and their Chinese translations."""

import re
from collections import Counter, defaultdict
from functools import cache

from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.names import LATIN_WORD, singular
from agrisearch.query import parameters
from agrisearch.text.folding import fold

ENGLISH_WORD = re.compile(r"(?<![a-z0-9])[a-z]{3,}(?![a-z0-9])")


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
        self.translations = cache(self._translations)

    def knows(self, word: str) -> bool:
        return singular(word) in self._uses

    def correct(self, word: str) -> str | None:
        """The commonest word of any name that is one edit away."""
        from rapidfuzz import distance, process

        if len(word) < parameters.MIN_FUZZY_LENGTH or self.knows(word):
            return None
        near = process.extractOne(word, self._words, scorer=distance.OSA.distance, score_cutoff=1)
        return near[0] if near else None

    def _translations(self, word: str) -> dict[str, float]:
        """The characters that go with the word in the names of pests and diseases, by Dice's coefficient."""
        labels = self._labels.get(singular(word), [])
        together = Counter(character for label in labels for character in sorted(label))
        dice = Counter({one: 2 * n / (len(labels) + self._characters[one]) for one, n in together.items()})
        best = dice.most_common(parameters.MAX_TRANSLATIONS)
        return {one: value for one, value in best if value >= parameters.MIN_TRANSLATION_DICE}


@per_version
def lexicon_for(ontology: Ontology) -> Lexicon:
    return Lexicon(ontology)
