"""Pesticide warnings: the banned and restricted substances that a page names, by the current ontology."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from agrisearch.answer.page_crops import PageCrops
from agrisearch.answer.results import LegalWarning, Span
from agrisearch.answer.spotting import cue, spot
from agrisearch.ontology.concept import Concept, LegalStatus
from agrisearch.ontology.matching import Matcher
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.names import name_key
from agrisearch.ontology.restrictions import scope_of
from agrisearch.text.folding import HAN, Folded, fold

# A line break between two Chinese characters, or a space between a Latin letter and one, ends no name.
_BREAK_WITHIN_A_NAME = re.compile(f"[\r\n ](?:(?<=[A-Za-z] )|(?<=[{HAN}]\r)\n?|(?<=[{HAN}]\n))(?=[{HAN}])")


class SubstanceMention(NamedTuple):
    span: Span
    """In the original text."""
    written: str
    concept: Concept
    legal: LegalStatus


def _regulated(ontology: Ontology) -> Ontology:
    """The regulated substances alone, so that no other concept's name, such as 甲胺磷乳油, can hide one."""
    listed = [it for it in ontology.concepts.values() if it.legal]
    banned = {
        name_key(name) for it in listed if it.legal and it.legal.status == "banned" for name in it.names
    }
    enclosed = AhoCorasick([key for key in banned if not key.isascii()]).find_matches_as_strings

    def hides_a_ban(key: str) -> bool:
        """A prefix makes another compound, as in 乙酰甲胺磷. A suffix makes a product of the same one."""
        return any(not key.endswith(ban) for ban in enclosed(key))

    def alone(it: Concept) -> Concept:
        is_banned = it.legal and it.legal.status == "banned"
        names = tuple(name for name in it.names if is_banned or not hides_a_ban(name_key(name)))
        return replace(it, names=names, broader=(), relations=())

    return Ontology(map(alone, listed), lists=ontology.lists.values())


class PesticideScanner:
    """Scans for the few listed names, and runs the matcher only around each that it sees."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology, regulated = ontology, _regulated(ontology)
        self._matcher = Matcher(regulated)
        names = {fold(name) for it in regulated.concepts.values() for name in (*it.names, *it.shared_names)}
        self._automaton = AhoCorasick(filter(None, map(cue, names)))

    def warnings(self, *texts: Folded, crops: Collection[str] = ()) -> list[LegalWarning]:
        """One for each substance: those that apply first, and of them the banned ones.

        The first text is the page's title. `crops` are the IRIs of the hosts that the query names.
        """
        return self.warnings_for((it for text in texts for it in self.find(text)), texts, crops)

    def warnings_for(
        self, named: Iterable[SubstanceMention], texts: Sequence[Folded], crops: Collection[str]
    ) -> list[LegalWarning]:
        found: dict[str, LegalWarning] = {}
        page = PageCrops(self._ontology, texts, crops)
        for _, written, concept, legal in named:
            if concept.label not in found:
                applies = legal.status == "banned" or page.may_be_in(
                    scope_of(self._ontology, legal.forbidden_on)
                )
                found[concept.label] = LegalWarning(
                    concept.label,
                    legal.status,
                    written,
                    legal.forbidden_on,
                    legal.source,
                    legal.date,
                    applies,
                )
        return sorted(found.values(), key=lambda warning: (not warning.applies, warning.status))

    def mentions(self, text: Folded) -> list[tuple[Span, str]]:
        """Each place in the original that names a regulated substance, with its standard name.

        A name with two senses, such as a mixture's, gives its place twice.
        """
        return [(it.span, it.concept.label) for it in self.find(text)]

    def find(self, text: Folded) -> Iterator[SubstanceMention]:
        """In order."""
        breaks = [it.span() for it in _BREAK_WITHIN_A_NAME.finditer(text.original)]
        page = Folded(_BREAK_WITHIN_A_NAME.sub("", text.original)) if breaks else text
        removed = list(accumulate((end - start for start, end in breaks), initial=0))
        seams = [start - before for (start, _), before in zip(breaks, removed, strict=False)]
        cues = self._automaton.find_matches_as_indexes(page.text, overlapping=True)
        for mention in spot(page.text, (end for _, _, end in cues), self._matcher.find):
            start, end = page.span(mention.start, mention.end)
            span = start + removed[bisect_right(seams, start)], end + removed[bisect_right(seams, end - 1)]
            for concept in map(self._ontology.concepts.__getitem__, mention.senses):
                if concept.legal:
                    yield SubstanceMention(span, page.original[start:end], concept, concept.legal)


@per_version
def scanner_for(ontology: Ontology) -> PesticideScanner:
    return PesticideScanner(ontology)
