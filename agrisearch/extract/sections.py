"""A document as sentences and rows, each with what it is about: a treatment, symptoms, and so on."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from agrisearch.document import Document
from agrisearch.extract.blocks import Heading, Table
from agrisearch.extract.outline import blocks_of
from agrisearch.text.folding import Folded, fold

# The index depends on these, so they stand apart from those of a search, in query/parameters.py.
LONGEST_SENTENCE = 150  # A longer one is cut at a clause, to fit a snippet with some context. Judged.
PARAGRAPH_CUES = 6  # A paragraph's words count for a sentence in full up to this many sentences. Fitted.
PURITY_POWER = 3  # The higher, the less a paragraph of mixed aspects counts. Fitted.
ASPECT_DOUBT = 3  # Cue weight that speaks for no aspect, so that one word decides nothing. Judged.
LABEL_WEIGHT = 1.0  # Of a label in the paragraph, beside 1 for all the cue words together. Fitted.
HEADING_WEIGHT = 0.5  # Of a heading above, whose section may have ended unmarked. Fitted.

# Not "?", which often stands for a lost · in a mixture's name. Nor the marks in "1. 5" and "1, 000".
_SENTENCE = re.compile(r"\S(?:[^。！？；!;.]+|(?<=[0-9])\.|\.(?! ))*+(?:[。！？；!;]+[”’）)]*|\.)?")
_CLAUSE_ENDS = [
    re.compile(pattern)
    for pattern in (
        "[，,](?=或|也可|还可|亦可)",
        r"[，,、](?:(?<![0-9].)|(?! ?[0-9]))",
        r"(?<=[^0-9]{10})(?![A-Za-z])(?=[^0-9]{6})",
    )
]
_NUMBER = r"(?:[(（]?[0-9一二三四五六七八九十]{1,2}[)）、.．]|[①-⑳])"
_LABEL = re.compile(
    rf"{_NUMBER} ?([^\d，,。：:]{{1,10}})[。：:]|[\[【]([^\]】]{{2,10}})[\]】]|([^\d，,。：:]{{2,8}})[：:]"
)


@dataclass(slots=True)
class Sentence:
    """Or a heading, a table's row, or a part of a sentence too long for a snippet."""

    start: int
    end: int
    line: int
    """Equal within a paragraph."""
    headings: tuple[str, ...] = ()
    """Those that it stands under, the nearest last."""
    is_heading: bool = False
    is_cut: bool = False
    """The sentence goes on in the next."""
    table: Table | None = None
    row: int = 0
    aspects: dict[str, float] = field(default_factory=dict)
    """Shares that add up to less than 1. `classify` sets them."""


class _Cues(NamedTuple):
    automaton: AhoCorasick
    weights: list[list[tuple[str, float]]]
    headings: re.Pattern[str]
    aspect_of_heading: dict[str, str]


@cache
def _cues() -> _Cues:
    weights, headings = defaultdict(list), {}
    for line in (files("agrisearch") / "data" / "aspects.txt").read_text(encoding="utf-8").splitlines():
        aspect, weight, *words = line.split() if line and line[0] != "#" else ("", "")
        for word in map(fold, words):
            if weight == "heading":
                headings[word] = aspect
            else:
                weights[word].append((aspect, float(weight)))
    automaton = AhoCorasick(weights, matchkind=MatchKind.LeftmostLongest)
    pattern = re.compile("|".join(sorted(headings, key=len, reverse=True)))
    return _Cues(automaton, list(weights.values()), pattern, headings)


def cut(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    """Between two products if it can be, else at a comma, else far from any figure."""
    while end - start > longest:
        places = (
            [it.end() for it in ends.finditer(text, start + longest // 4, start + longest + 8)]
            for ends in _CLAUSE_ENDS
        )
        fitting = ([at for at in found if at <= start + longest] for found in places)
        at = next((found[-1] for found in fitting if found), 0)
        if not at:
            spaces = [it.start() for it in re.finditer(r"\s", text[start : start + longest]) if it.start()]
            at = start + (spaces[-1] if spaces else longest)
        yield start, at
        start = at
    yield start, end


def sentences_of(document: Document) -> list[Sentence]:
    text, found = document.text, list[Sentence]()
    above: list[Heading] = []
    line = 0
    for block in blocks_of(document):
        start = block.starts[0] if isinstance(block, Table) else block.start
        line += not found or "\n" in text[found[-1].end : start]
        if isinstance(block, Heading):
            above = [*(one for one in above if one.level < block.level), block]
        headings = tuple(one.text for one in above)
        if isinstance(block, Heading):
            found.append(Sentence(start, start + len(block.text), line, headings, is_heading=True))
        elif isinstance(block, Table):
            for row, start in enumerate(block.starts[block.header_rows :], block.header_rows):
                end = at if (at := text.find("\n", start)) >= 0 else len(text)
                found.append(Sentence(start, end, line, headings, table=block, row=row))
        else:
            for whole in _SENTENCE.finditer(text, start, start + len(block.text)):
                first, last = whole.span()
                for a, b in cut(text, first, last, LONGEST_SENTENCE):
                    found.append(Sentence(a, b, line, headings, False, b < last))
    return found


@lru_cache(maxsize=4096)
def _aspects_of_heading(heading: str) -> list[str]:
    cues = _cues()
    named = list(dict.fromkeys(map(cues.aspect_of_heading.__getitem__, cues.headings.findall(fold(heading)))))
    # In 防治方法 or 幼虫防治, the other word only qualifies. 发生与防治 is both.
    return ["treatment"] if "treatment" in named and not re.search("[与和及]", heading) else named


@lru_cache(maxsize=4096)
def _inherited(headings: tuple[str, ...]) -> list[str]:
    """A treatment's own subheadings may name anything, as 越冬期 does."""
    named = [found for found in map(_aspects_of_heading, headings) if len(found) == 1]
    return ["treatment"] if ["treatment"] in named else named[-1] if named else []


def _cue_weights(sentences: list[Sentence], page: Folded) -> list[dict[str, float]]:
    """For each sentence, by aspect."""
    automaton, weights, *_ = _cues()
    starts = [one.start for one in sentences]
    found: list[dict[str, float]] = [{} for _ in sentences]
    for index, start, end in automaton.find_matches_as_indexes(page.text) if sentences else ():
        own = found[bisect_right(starts, start if page.is_even else page.span(start, end)[0], 1) - 1]
        for aspect, weight in weights[index]:
            own[aspect] = own.get(aspect, 0) + weight
    return found


def _of_paragraph(own: Sequence[dict[str, float]]) -> dict[str, float]:
    """A paragraph that is all of one aspect speaks for its sentences, and a mixed one does not."""
    summed: dict[str, float] = {}
    for weights in own:
        for aspect, weight in weights.items():
            summed[aspect] = summed.get(aspect, 0) + weight
    purity = max(summed.values()) / sum(summed.values()) if summed else 0
    share = min(1, PARAGRAPH_CUES / len(own)) * purity**PURITY_POWER
    return {aspect: share * weight for aspect, weight in summed.items()}


def _label(sentence: Sentence, text: str, before: list[str]) -> list[str]:
    """The aspects that a heading or a label such as 防治： names. They hold for the rest of its paragraph."""
    opening = _LABEL.match(text, sentence.start, sentence.end)
    if not (sentence.is_heading or opening):
        return before
    named = _aspects_of_heading("".join(filter(None, opening.groups())) if opening else sentence.headings[-1])
    return before if before == ["treatment"] and named in ([], ["form"], ["procedure"]) else named or before


def classify(sentences: list[Sentence], page: Folded) -> None:
    """By a sentence's own words, its neighbours' and its paragraph's, and the heading or label above it."""
    weights = iter(_cue_weights(sentences, page))
    for _, group in groupby(sentences, attrgetter("line")):
        paragraph = list(group)
        own = list(islice(weights, len(paragraph)))
        around, label = _of_paragraph(own), list[str]()
        for sentence, before, its, after in zip(paragraph, [{}, *own], own, [*own[1:], {}], strict=False):
            label, scores = _label(sentence, page.original, label), around.copy()
            for cued, share in ((before, 0.5), (its, 1), (after, 0.5)):
                for aspect in cued:
                    scores[aspect] += share * cued[aspect]
            total = evidence = sum(scores.values()) + ASPECT_DOUBT
            for named, weight in ((label, LABEL_WEIGHT), (_inherited(sentence.headings), HEADING_WEIGHT)):
                for aspect in named:
                    scores[aspect] = scores.get(aspect, 0) + (added := weight * evidence / len(named))
                    total += added
            sentence.aspects = {aspect: score / total for aspect, score in scores.items()}
