"""Read a description as signs: 叶子背面长白毛 is the part 叶背, the colour 白色 and the growth 霉层."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from agrisearch.ontology.concept import Upper
from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.wordlists import Words, any_word, words_of
from agrisearch.text.folding import fold

_CLAUSE_END = re.compile("[,;。!?\n\t]")
_DENIAL = re.compile(r"(?:没有?[啥什么见看到发现]*|[不未][见是]?|无|\b(?:not?|without) )(?:明显的?|长|起)?$")
_ROOTS = frozenset(Upper)

Signs = int
"""A set of parts, colours and symptoms, one bit each. A page's clause has a sign if it has all its bits."""


def bits_of(signs: Signs) -> Iterator[Signs]:
    while signs:
        yield (lowest := signs & -signs)
        signs ^= lowest


class SignKind(StrEnum):
    PART = "part"
    COLOUR = "colour"
    SYMPTOM = "symptom"


class SignWord(NamedTuple):
    """Offsets are into the folded text."""

    start: int
    end: int
    kind: SignKind
    senses: Sequence[str]


class SignClause(NamedTuple):
    """One observation. Where it names no part, it is of the part before it."""

    words: Sequence[SignWord]
    parts: Sequence[SignWord]


class _Words:
    """The words of one kind. The longest wins, and it may be one that is no sign, as 黄瓜 is no colour."""

    def __init__(
        self, kind: SignKind, iris: Sequence[str], others: Sequence[str], ontology: Ontology
    ) -> None:
        senses: dict[str, list[str]] = defaultdict(list)
        for concept in map(ontology.concepts.__getitem__, iris):
            for word in dict.fromkeys(map(fold, (*concept.names, *concept.shared_names, *concept.words))):
                senses[word].append(concept.iri)
        self.senses: Mapping[str, Sequence[str]] = dict(senses)
        self._kind = kind
        self._keys = [word for word in dict.fromkeys([*senses, *others]) if word and "*" not in word]
        self._automaton = AhoCorasick(self._keys, matchkind=MatchKind.LeftmostLongest)
        self._loose = [(word.strip("*").partition("*")[0], word) for word in senses if "*" in word]

    def find(self, text: str, *, spoken: bool) -> Iterator[SignWord]:
        for index, start, end in self._automaton.find_matches_as_indexes(text):
            key = self._keys[index]
            if key in self.senses and (not key.isascii() or _is_whole(text, start, end)):
                yield SignWord(start, end, self._kind, self.senses[key])
        for opening, word in self._loose if spoken else ():
            if opening in text and (match := any_word([word]).search(text)):
                yield SignWord(*match.span(), self._kind, self.senses[word])


def _is_whole(text: str, start: int, end: int) -> bool:
    return not re.match("[a-z]", text[start - 1 : start]) and not re.match("(?!e?s\\b)[a-z]", text[end:][:3])


class SignReader:
    """For plants or for animals, whose words differ: a 心 is a growing point or a heart."""

    def __init__(self, ontology: Ontology, *, animal: bool) -> None:
        def below(upper: str) -> list[str]:
            return list(ontology.descendants(upper))

        colours, clinical = below(Upper.COLOUR), below(Upper.ANIMAL_SYMPTOM)
        groups = sorted(set(ontology.narrower(Upper.SYMPTOM)) - {Upper.COLOUR, Upper.ANIMAL_SYMPTOM})
        of_plants = dict.fromkeys(iri for group in groups for iri in (group, *below(group)))
        kinds = {
            SignKind.PART: below(Upper.ANIMAL_PART if animal else Upper.PLANT_PART),
            SignKind.COLOUR: colours,
            SignKind.SYMPTOM: clinical if animal else [it for it in of_plants if it not in colours],
        }
        composer = matcher_for(ontology).composer
        names = (
            name
            for name, (iri, *_) in ontology.senses.items()
            if len(name) > 1 and not name.isascii() and (composer.is_host(iri) or name.endswith("病"))
        )
        others = [*names, *map(fold, words_of(ontology, Words.NO_CLINICAL_SIGN if animal else Words.NO_SIGN))]
        self._kinds = [_Words(kind, iris, others, ontology) for kind, iris in kinds.items()]
        self._ontology = ontology
        every = dict.fromkeys(iri for iris in kinds.values() for iri in iris)
        self._bits = {iri: 1 << number for number, iri in enumerate(every)}
        self.telling = sum(self._bits[iri] for iri in every if iri not in kinds[SignKind.PART])
        """The colours and symptoms."""
        self.lineage, self._closure = cache(self._lineage), cache(self._with_broader)

    def _lineage(self, iri: str) -> list[tuple[Signs, int]]:
        """It, first, and each kind that it is of, with the steps up to that."""
        found, level = {iri: 0}, [iri]
        for steps in (1, 2):
            level = [up for it in level for up in self._ontology.concepts[it].broader if up not in _ROOTS]
            found |= {it: steps for it in level if it not in found}
        return [(self._bits[it], steps) for it, steps in found.items() if it in self._bits]

    def _with_broader(self, iri: str) -> Signs:
        return sum(bit for bit, _ in self.lineage(iri))

    def signs(self, clause: SignClause) -> Signs:
        found = 0
        for word in (*clause.words, *clause.parts):
            for iri in word.senses:
                found |= self._closure(iri)
        return found

    def clauses(self, folded: str, *, spoken: bool = True) -> list[SignClause]:
        """Without what is denied: 没有霉 is no mould, though 不结实 is a sign."""
        ends = [it.end() for it in _CLAUSE_END.finditer(folded)]
        grouped: dict[int, list[SignWord]] = defaultdict(list)
        denied = -1
        for word in self.find(folded, spoken=spoken):
            if word.start <= denied or _DENIAL.search(folded, max(0, word.start - 8), word.start):
                denied = word.end if word.kind != SignKind.PART else denied
            else:
                grouped[bisect_right(ends, word.start)].append(word)
        found: list[SignClause] = []
        for words in grouped.values():
            parts = [word for word in words if word.kind == SignKind.PART]
            found.append(SignClause(words, parts or (found[-1].parts if found else ())))
        return found

    def find(self, folded: str, *, spoken: bool = True) -> list[SignWord]:
        """In order. Kinds may overlap: 烂根 is a symptom, and has a part. Only speech has words with gaps."""
        return sorted(word for words in self._kinds for word in words.find(folded, spoken=spoken))


@per_version
def sign_reader_for(ontology: Ontology, *, animal: bool) -> SignReader:
    return SignReader(ontology, animal=animal)
