"""Spell checking and completion from the ontology's names: homophones, pinyin and English typos."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agrisearch.index.keywords import fields
from agrisearch.index.keywords.indexer import View
from agrisearch.ontology.matching import Mention, matcher_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.query import parameters, sounds
from agrisearch.query.analyzer import AnalyzedQuery
from agrisearch.query.homophones import Homophones
from agrisearch.query.lexicon import ENGLISH_WORD, lexicon_for
from agrisearch.query.parser import ParsedQuery, ranked_in_place
from agrisearch.query.pinyin import Pinyin, is_pinyin
from agrisearch.query.terms import with_gaps
from agrisearch.query.vocabulary import Fix, Vocabulary
from agrisearch.text.folding import HAN, Folded, fold
from agrisearch.text.tokens import Tokens, is_han

_LETTERS = re.compile("[a-z]+")
_WORD = re.compile(r"(?<![a-z0-9./@_-])[a-z]+(?![a-z0-9/@_-]|\.[a-z])")
"""No part of a code or an address."""
_STRETCH = re.compile(f"[{HAN}a-z](?:[{HAN}a-z ']*[{HAN}a-z])?")


class Correction(NamedTuple):
    query: str
    is_sure: bool


class Speller:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology, self._vocabulary = ontology, Vocabulary(ontology)
        self._homophones, self._pinyin = Homophones(self._vocabulary), Pinyin(self._vocabulary)

    def _from_pinyin(self, folded: Folded, mentions: Sequence[Mention], view: View) -> Iterator[Fix]:
        text, lexicon = folded.text, lexicon_for(self._ontology)

        def is_plain(word: re.Match[str]) -> bool:
            """Capitals make a code, as in TY病毒, and the ontology's names stay."""
            typed = folded.original[slice(*folded.span(*word.span()))]
            is_named = any(it.start <= word.start() and word.end() <= it.end for it in mentions)
            return not is_named and typed[1:] == typed[1:].lower()

        def is_strange(word: re.Match[str]) -> bool:
            """In English, tan is a colour, but not in tan疽病."""
            touches = is_han(text[word.start() - 1 : word.start()]) or is_han(text[word.end() :])
            return len(word[0]) > 1 and (not lexicon.knows(word[0]) or (touches and len(word[0]) < 5))

        words = list(filter(is_plain, _WORD.finditer(text)))
        if not any(map(is_strange, words)):
            return
        spelt = [it for it in words if is_pinyin(it[0])]
        # Many an English word could be pinyin, so one that cannot be puts them all in doubt.
        is_english = any(len(it[0]) > 2 for it in words if it not in spelt)
        kept = {at for it in spelt for at in range(*it.span())}
        masked = _LETTERS.sub(lambda it: it[0] if it.start() in kept else "\t" * len(it[0]), text)
        for stretch in _STRETCH.finditer(masked):
            own = [it for it in spelt if stretch.start() <= it.start() < stretch.end()]
            strange = [it[0] for it in own if is_strange(it)]
            # A page may have wen or dao, in a name or an address, and still not 稻wen病 or dao wen bing.
            is_whole = len(own) > 1 or any(len(it) <= 4 for it in strange)
            is_unknown = strange and view.lacks(stretch[0] if is_whole else strange[0])
            if is_unknown and (fix := self._pinyin.fix(masked, *stretch.span(), view)):
                has_english = any(len(it[0]) > 5 and lexicon.knows(it[0]) for it in own)
                if not (is_english and len(fix.text) < 3):
                    yield fix._replace(is_sure=fix.is_sure and not is_english and not has_english)

    def _from_typos(self, text: str, view: View) -> Iterator[Fix]:
        """Never sure, since the ontology has few of the words of English."""
        for word in ENGLISH_WORD.finditer(text):
            if (better := lexicon_for(self._ontology).correct(word[0])) and view.lacks(word[0]):
                yield Fix(*word.span(), better, is_sure=False)

    def fixes(self, folded: Folded, tokens: Tokens, mentions: Sequence[Mention], view: View) -> list[Fix]:
        """In order, and none overlapping another."""
        found = self._homophones.fixes(tokens, mentions, view)
        if _LETTERS.search(folded.text):
            found = [*self._from_pinyin(folded, mentions, view), *found, *self._from_typos(folded.text, view)]
        kept: list[Fix] = []
        for fix in found:
            if all(fix.end <= other.start or other.end <= fix.start for other in kept):
                kept.append(fix)
        return sorted(kept)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._vocabulary.names)

    @cached_property
    def _by_pinyin(self) -> dict[str, str]:
        names = (name for name in reversed(self._vocabulary.chinese) if len(name) > 1)
        return {sounds.without_accent("".join(sounds.pronunciation(name))): name for name in names}

    def _prominence(self, name: str) -> tuple[int, int]:
        """What the ontology says most about comes first, under its standard name before its others."""
        facts = (
            (len(one.relations) + len(one.names) + len(self._ontology.referrers(one.iri)))
            * (parameters.LABEL_COMPLETION_BOOST if fold(one.label) == name else 1)
            for one in self._ontology.named(name)
        )
        return -max(facts, default=0), len(name)

    def complete(self, beginning: str, limit: int) -> list[str]:
        """Names that begin so; for Latin letters, also names whose pinyin does."""
        prefix = fold(beginning).strip()
        if not prefix:
            return []
        first, last = (bisect_left(self._sorted, text) for text in (prefix, prefix + "\U0010ffff"))
        names = self._sorted[first:last]
        if prefix.isascii() and len(names) < limit:
            typed = sounds.without_accent(prefix.replace(" ", ""))
            names += (name for pinyin, name in self._by_pinyin.items() if pinyin.startswith(typed))
        return [self._vocabulary.names[name] for name in sorted(names, key=self._prominence)[:limit]]


@per_version
def speller_for(ontology: Ontology) -> Speller:
    return Speller(ontology)


def correction(
    typed: str, parsed: ParsedQuery, query: AnalyzedQuery, ontology: Ontology, view: View
) -> Correction | None:
    """The query as it was typed, with its quotes and filters, but for its slips.

    Where some corrections are sure, it has only those. A long query is checked only if it has a token that
    no document has.
    """
    frequencies = query.statistics.frequencies.items()
    indexed = (count for term, count in frequencies if term.field in (fields.BIGRAMS, fields.UNITS))
    is_long = len(query.terms.units) > parameters.ALWAYS_SPELLCHECKED
    if is_long and all(indexed) and not query.negation and not _LETTERS.search(query.tokens.folded):
        return None
    folded = Folded(with_gaps(ranked_in_place(typed)))
    tokens = query.tokens if folded.text == query.tokens.folded else Tokens(folded.text)
    mentions = query.mentions if tokens is query.tokens else matcher_for(ontology).find(tokens)
    fixes = speller_for(ontology).fixes(folded, tokens, mentions, view)
    # Quotes ask for just that text.
    quoted = list(map(fold, parsed.phrases))
    sure = [it for it in fixes if it.is_sure and not any(folded.text[it.start : it.end] in q for q in quoted)]
    for fix in reversed(sure or fixes):
        start, end = folded.span(fix.start, fix.end)
        typed = typed[:start] + fix.text + typed[end:]
    return Correction(typed, bool(sure)) if fixes else None
