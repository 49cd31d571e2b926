"""A question that describes what the farmer sees: its crop or animal, its signs, and what they suggest."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice, product
from operator import or_

from agrisearch.ontology.concept import Upper
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import PEST_ENDINGS
from agrisearch.ontology.problems import Problems, problems_for
from agrisearch.ontology.signs import SignClause, SignKind, SignReader, Signs, SignWord, sign_reader_for
from agrisearch.query import parameters
from agrisearch.query.intent import Intent, Question
from agrisearch.text.folding import blanked, fold
from agrisearch.text.tokens import is_han

_SIMILE = re.compile("(?:[像跟]|好?似|如同|like (?:an? )?)[^,。]{0,2}$")
_A_NAME = re.compile(f"[^ ,\t]{{0,10}}[病症瘟{PEST_ENDINGS}](?<![啥么有生长了得小青毛肉的][病虫])")
_NOT_OF_SIGNS = (Intent.LEGALITY, Intent.PRICE, Intent.AMOUNT, Intent.TIME)
_ANIMALS = (Upper.LIVESTOCK, Upper.AQUATIC_ANIMAL)


@dataclass(frozen=True)
class Description:
    text: str
    """Folded."""
    problems: Problems
    hosts: frozenset[str]
    """Those named, with their varieties and what they are varieties of."""
    kin: frozenset[str]
    """Those, and the groups that they belong to, such as 蔬菜."""
    clauses: Sequence[SignClause]
    weights: Mapping[Signs, float]
    """Of each sign, and each pair such as mould on the leaf. They add up to 1."""
    strength: float
    """From 0 to 1: how much it describes."""
    suspects: Mapping[str, float]
    """Every problem of the ontology that has some of the signs, with their weight, best first."""

    host_names: Sequence[str]
    textbook: Sequence[Sequence[str]]
    """For each symptom, the bigrams by which handbooks name it: 腹泻 and 下痢 for 拉稀."""

    @cached_property
    def leading(self) -> list[str]:
        """The likeliest suspects that the crop or animal may have."""
        return list(islice(filter(self.may_have, self.suspects), parameters.SUSPECTS))

    @property
    def union(self) -> Signs:
        return reduce(or_, map(self.problems.reader.signs, self.clauses))

    @property
    def is_of_a_farm(self) -> bool:
        """With no crop or animal named, a fever or a rash may well be a person's."""
        has_part = any(clause.parts for clause in self.clauses)
        return bool(self.hosts) or (has_part and self.strength == 1 and not self.problems.is_of_animals)

    def may_have(self, problem: str) -> bool:
        hosts = self.problems.hosts(problem)
        return not self.hosts or self.is_general(problem) or not self.kin.isdisjoint(hosts)

    def is_general(self, problem: str) -> bool:
        """A kind that any crop may have, or a pest with more hosts than anyone lists."""
        hosts = self.problems.hosts(problem)
        return not hosts or (len(hosts) >= parameters.MANY_HOSTS and self.kin.isdisjoint(hosts))


def _weighed(clause: SignClause, reader: SignReader) -> Iterator[tuple[Signs, float]]:
    """A broader sign counts too, for less, so that 褐斑 is nearer to 黑斑 than to 流胶."""

    def kinds(*words: SignWord) -> list[tuple[Signs, float]]:
        lineages = (step for word in words for iri in word.senses for step in reader.lineage(iri))
        return [(sign, parameters.BROADER_SIGN_WEIGHT**steps) for sign, steps in lineages]

    def pairs(word: SignWord, others: Sequence[SignWord], weight: float) -> Iterator[tuple[Signs, float]]:
        return ((a | b, weight * x * y) for (a, x), (b, y) in product(kinds(word), kinds(*others)))

    for word in clause.words:
        weight = 1 if word.kind == SignKind.SYMPTOM else parameters.PART_OR_COLOUR_WEIGHT
        yield from ((sign, weight * share) for sign, share in kinds(word))
        if word.kind != SignKind.PART:
            yield from pairs(word, clause.parts, parameters.SIGN_ON_PART_WEIGHT)
        if word.kind == SignKind.SYMPTOM:
            near = range(word.start - parameters.COLOUR_REACH, word.end + 2)
            colours = [it for it in clause.words if it.kind == SignKind.COLOUR and it.start in near]
            yield from pairs(word, colours, parameters.COLOURED_SIGN_WEIGHT)


def _textbook(symptom: str, ontology: Ontology) -> list[str]:
    concept = ontology.concepts[symptom]
    words = (fold(word) for word in (*concept.names, *concept.words))
    return [word for word in dict.fromkeys(words) if len(word) == 2 and all(map(is_han, word))]


def _characters(clauses: Sequence[SignClause]) -> int:
    return len({at for clause in clauses for word in clause.words for at in range(word.start, word.end)})


def _hosts(folded: str, mentions: Sequence[Mention], ontology: Ontology) -> dict[bool, list[str]]:
    """By whether they are animals. Not those that only describe, as in 像棉花 and 芝麻大."""
    is_host, found = matcher_for(ontology).composer.is_host, dict[bool, list[str]]({False: [], True: []})
    words = [it for it in sign_reader_for(ontology, animal=False).find(folded) if it.kind == SignKind.SYMPTOM]
    named = [
        iri
        for start, end, senses in mentions
        if not _SIMILE.search(folded, 0, start)
        and not any(it.start <= start and end < it.end for it in words)
        for iri in filter(is_host, senses)
    ]
    # An animal and any of its parts compose, as in 猪脚壳.
    parts = [it for it in sign_reader_for(ontology, animal=True).find(folded) if it.kind == SignKind.PART]
    is_bare = not any(it.start == 0 for it in mentions) and any(it.start == 1 for it in parts)
    for iri in named or filter(is_host, ontology.senses.get(folded[0], ()) if is_bare else ()):
        found[any(ontology.is_a(iri, upper) for upper in _ANIMALS)].append(iri)
    return found


def _names_a_problem(mentions: Sequence[Mention], clauses: Sequence[SignClause], ontology: Ontology) -> bool:
    """Then there is no need of a guess. 裂果 and 黑虫 are names, but are also what is seen."""
    words = [word for clause in clauses for word in clause.words]
    seen = {at for word in words if word.kind == SignKind.SYMPTOM for at in range(word.start, word.end)}
    colours = {word.start for word in words if word.kind == SignKind.COLOUR}
    return any(
        matcher_for(ontology).composer.is_affliction(senses[0])
        and not (seen.issuperset(range(start, end)) or (end - start == 2 and start in colours))
        for start, end, senses in mentions
    )


def describe(
    folded: str, mentions: Sequence[Mention], question: Question, ontology: Ontology
) -> Description | None:
    """None for a name, or a question that gives no sign."""
    composer = matcher_for(ontology).composer
    if question.intent in _NOT_OF_SIGNS or len(folded) < parameters.SHORTEST_DESCRIPTION:
        return None
    if _A_NAME.fullmatch(blanked(folded, question.asking).strip(" ,。?的了是吗呢")):
        return None
    hosts = _hosts(folded, mentions, ontology)
    kinds = [animal for animal in hosts if hosts[animal]] or hosts
    readings = {animal: sign_reader_for(ontology, animal=animal).clauses(folded) for animal in kinds}
    animal = max(readings, key=lambda it: _characters(readings[it]))
    clauses, named = readings[animal], hosts[animal]
    if _names_a_problem(mentions, clauses, ontology):
        return None
    seen = {word.kind for clause in clauses for word in clause.words}
    if not (seen - {SignKind.PART} if named else SignKind.SYMPTOM in seen and len(seen) > 1):
        return None
    problems, weights = problems_for(ontology, animal=animal), dict[Signs, float]()
    for sign, weight in (it for clause in clauses for it in _weighed(clause, problems.reader)):
        weights[sign] = max(weights.get(sign, 0), weight * problems.idf(sign))
    if not (total := sum(weights.values())):
        return None
    weights = {sign: weight / total for sign, weight in weights.items()}
    suspects: Counter[str] = Counter()
    for sign, weight in weights.items():
        suspects.update(dict.fromkeys(problems.having(sign), weight))
    above = [[it for it in ontology.ancestors(iri) if composer.is_host(it)] for iri in named]
    species = [it for found in above for it in found if ontology.concepts[it].scientific]
    own = frozenset(it for iri in (*named, *species) for it in (iri, *ontology.descendants(iri)))
    strength = min(1, total / parameters.FULL_DESCRIPTION)
    ranked = dict(sorted(suspects.items(), key=lambda it: (-it[1], it[0])))
    names = [
        fold(name)
        for iri in (*named, *species)
        for name in (ontology.concepts[iri].label, *ontology.concepts[iri].names)
    ]
    symptoms = (it for clause in clauses for it in clause.words if it.kind == SignKind.SYMPTOM)
    textbook = [
        _textbook(iri, ontology) for iri in dict.fromkeys(iri for it in symptoms for iri in it.senses)
    ]
    return Description(
        folded, problems, own, own.union(*above), clauses, weights, strength, ranked, names, textbook
    )
