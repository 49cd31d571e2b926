"""The clauses that score a document: BM25 over words, bigrams, characters and concepts."""

from collections.abc import Iterable, Sequence

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Best, Clause, Sum, Term
from agrisearch.ranker.expansion import Group
from agrisearch.ranker.reading import Reading
from agrisearch.ranker.terms import terms_of
from agrisearch.ranker.tune import T
from agrisearch.ranker.vocabulary import Vocabulary, concept_term
from agrisearch.settings.search import Weights
from agrisearch.text.tokens import Tokens

SIGNALS = {fields.WORDS: "words", fields.BIGRAMS: "bigrams", fields.UNITS: "characters"}

_TRANSLATION, _TRANSLATION_IN_TITLE = 1.5, 6


def _best(clauses: Sequence[Clause]) -> Sequence[Clause]:
    return clauses if len(clauses) < 2 else [Best(clauses)]


class Scoring:
    """`clauses` give the score. `literal` is the part of it that the query's own text earns, by signal."""

    def __init__(self, reading: Reading, vocabulary: Vocabulary, weights: Weights) -> None:
        self._vocabulary = vocabulary
        # A short query is a name, and looks for a title. A long one is a description, in which the
        # few names would drown among the other words.
        length = max(1, len(reading.terms.units) / T["pivot"])
        self._title = weights.title / length ** T["decay"]
        self._concepts = weights.concepts
        grow = length ** T["grow"]
        self.literal: dict[str, list[Clause]] = {name: [] for name in SIGNALS.values()}
        self.clauses: list[Clause] = []
        boosts = {
            term: boost
            for term in reading.terms.all()
            if vocabulary.frequencies[term] and (boost := getattr(weights, SIGNALS[term.field]))
        }
        named = any(g.emphasis == T["pest"] for g in reading.groups)
        for group in reading.groups:
            asked = group.expansions[0]
            if self._concepts and any(map(vocabulary.may_occur, group.expansions)):
                self.clauses += self._tags(
                    group,
                    self._concepts
                    * group.emphasis
                    * (
                        grow
                        if group.emphasis == T["pest"]
                        else (grow ** T["dp"] if named else grow ** T["hd"])
                        if group.emphasis > 1
                        else grow ** T["gs"]
                    ),
                    T["ctitle"],
                )
                if asked.reason != "part" and T["equal"]:
                    spelling = terms_of(Tokens(asked.text)).all()
                    self.clauses += self._any_name(group, {t: boosts.pop(t) for t in spelling if t in boosts})
        self.clauses += self._text(boosts.items())
        if T["phrase"]:
            import re
            from agrisearch.index.keywords.phrases import phrase

            self.clauses += [
                phrase(c, T["phrase"]) for c in re.findall("[\u4e00-\u9fff]{3,12}", reading.tokens.folded)
            ]
        for one in reading.translations:
            boost = one.weight * weights.concepts * _TRANSLATION
            in_title = Term(
                fields.IN_TITLE[fields.UNITS], one.label, boost * self._title * _TRANSLATION_IN_TITLE
            )
            self.clauses += (Term(fields.UNITS, one.label, boost), in_title)

    def _text(self, boosts: Iterable[tuple[Term, float]]) -> list[Clause]:
        clauses: list[Clause] = []
        for (field, text, _), boost in boosts:
            both = [Term(field, text, boost), Term(fields.IN_TITLE[field], text, boost * self._title)]
            self.literal[SIGNALS[field]] += both
            clauses += both
        return clauses

    def _tags(self, group: Group, boost: float, title_emphasis: float = 1.0) -> list[Clause]:
        vocabulary = self._vocabulary
        # BM25 favours the rare, and a narrower concept must not outrank the one asked for by being rarer.
        ceiling = vocabulary.idf(concept_term(group.expansions[0]))
        boosts = [
            (one, boost * one.weight * min(1, ceiling / vocabulary.idf(concept_term(one))))
            for one in group.expansions
            if vocabulary.may_occur(one)
        ]
        title = self._title * title_emphasis
        return [
            *_best([vocabulary.tagged(one, boost) for one, boost in boosts]),
            *_best([vocabulary.tagged(one, boost * title, in_title=True) for one, boost in boosts]),
        ]

    def _any_name(self, group: Group, boosts: dict[Term, float]) -> list[Clause]:
        """A page under another name scores as one with the name typed: 草地贪夜蛾 beats 黏虫 for 秋黏虫."""
        if not boosts:
            return []
        idf = self._vocabulary.idf
        meaning = idf(concept_term(group.expansions[0]))
        spelt = self._text((term, boost * min(1, meaning / idf(term))) for term, boost in boosts.items())
        worth = sum(boost * min(idf(term), meaning) for term, boost in boosts.items())
        senses = group._replace(expansions=[one for one in group.expansions if one.reason != "narrower"])
        return [Best([Sum(spelt), Sum(self._tags(senses, T["equal"] * worth / meaning))])]
