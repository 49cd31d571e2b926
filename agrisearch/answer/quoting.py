"""The answer: one page's passage, quoted. A wrong answer is worse than none, so each test here is strict."""

import datetime
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from agrisearch.answer.passages import OF_A_PROBLEM, Passage, ReadPage
from agrisearch.answer.results import LegalWarning, Quote, Span
from agrisearch.answer.snippets import Match
from agrisearch.answer.subject import Subject
from agrisearch.document import OLD_TEXT, Document, ScanState
from agrisearch.extract.blocks import GAP
from agrisearch.extract.sections import Sentence
from agrisearch.query import parameters
from agrisearch.query.intent import Intent, Question
from agrisearch.text.folding import fold

# A passage that only points elsewhere, as to 参见番茄早疫病, answers nothing.
_POINTERS = ("参见", "参照", "参考", "详见", "见附", "见下", "同上")
_ITEM = re.compile("[(（][0-9一二三四五六七八九十]{1,2}[)）]|[一二三四五六七八九十]、")
_CHAPTER = re.compile("[一二三四五六七八九十]{1,2}、")
_DILUTION = re.compile("[0-9] ?(?:倍|mg/|毫克/)")
_SHORTEST, _LONGEST_POINTER = 8, 40


class Candidate(NamedTuple):
    page: ReadPage
    warnings: Sequence[LegalWarning]
    forbidden: Sequence[Span]
    """Where its text names a substance whose warning applies."""
    refused: Sequence[Span] = ()
    """Where it has a product that the question rules out, or any dose if that rules out pesticides."""


def _around(page: ReadPage, sentences: Sequence[Sentence]) -> list[Match]:
    """In the sentences, the headings above them and the title."""
    return [*page.title_matches, *page.context_matches(sentences[0]), *page.matches_in(*sentences)]


def _is_about(subject: Subject, page: ReadPage, sentences: Sequence[Sentence]) -> bool:
    matches = _around(page, sentences)
    return subject.has_names(matches) and subject.coverage(matches) >= parameters.MIN_ANSWER_COVERAGE


def _rows(subject: Subject, page: ReadPage, best: Sentence) -> list[Sentence]:
    """The rows of that table that have all of the subject that its best has, as many as fit."""
    assert best.table
    if not _is_about(subject, page, [best]):
        return []
    # What the headings have is true of every row. The best row's own matches are what set it apart.
    headed = {it.part for it in (*page.title_matches, *page.context_matches(best))}
    wanted = {it.part for it in subject.telling(page.matches_in(best)) if it.is_marked} - headed
    room = parameters.ANSWER_LENGTH - (best.table.starts[best.table.header_rows] - best.table.starts[0])
    rows = []
    for row in (one for one in page.sentences if one.table is best.table):
        if {it.part for it in subject.telling(page.matches_in(row))} >= wanted:
            if (room := room - (row.end - row.start) - 1) < 0:
                break
            rows.append(row)
    return rows


def _own_section(subject: Subject, page: ReadPage, passage: Passage) -> Sequence[Sentence]:
    """On a page about several problems, what of the passage is about this one, up to the next."""
    text = page.document.text

    def is_own(one: Sentence) -> bool:
        return not subject.other_afflictions(fold(text[one.start : one.end]))

    named = (at for at, one in enumerate(passage.sentences) if subject.is_named_in(text[one.start : one.end]))
    start = next(named, 0)
    first, *later = passage.sentences[start:]
    in_section = takewhile(lambda one: not _CHAPTER.match(text, one.start), later)
    sentences = list(takewhile(is_own, [first, *in_section]))
    if not sentences or subject.other_afflictions(fold(" ".join(first.headings[-1:]))):
        return []
    if max(map(page.fit, sentences[:2])) < parameters.MIN_ANSWER_FIT:
        return []
    if page.question.intent == Intent.PESTICIDE and not any(map(page.has_figure, sentences)):
        return []
    # The name may stand a few sentences earlier in the paragraph, with no other name in between.
    earlier = [one for one in page.sentences if one.line == first.line and one.start < first.start]
    whole = [*reversed(list(takewhile(is_own, reversed(earlier)))), *sentences]
    is_named = subject.is_named_in("\n".join([*first.headings, text[whole[0].start : whole[-1].end]]))
    return sentences if is_named and _is_about(subject, page, whole) else []


def _answering(question: Question, subject: Subject, candidate: Candidate) -> tuple[int, Sequence[Sentence]]:
    """How sure it is, from 2 down, and the sentences. There are none if the page does not clearly answer."""
    page, of_a_problem = candidate.page, question.intent in OF_A_PROBLEM
    is_own_page = subject.is_title_of(page)
    is_long = of_a_problem or (is_own_page and question.intent == Intent.PROCEDURE)
    passage = page.best(
        parameters.ANSWER_LENGTH if is_long else parameters.SNIPPET_LENGTH,
        candidate.forbidden,
        candidate.refused,
    )
    needs_figure = question.expected or question.intent == Intent.PESTICIDE
    if passage is None or (needs_figure and not passage.has_figure):
        return 0, []
    if passage.sentences[0].table:
        is_asked = question.expected or question.intent in (Intent.TREATMENT, Intent.PESTICIDE)
        return 2, _rows(subject, page, passage.sentences[0]) if is_asked else []
    passage = passage._replace(sentences=passage.sentences[max(0, passage.lead - 1) :])
    if of_a_problem:
        if passage.fit < parameters.MIN_ANSWER_FIT or subject.is_only_hosts:
            return 0, []
        if is_own_page:
            return 2, passage.sentences
        if not subject.may_have_section(page):
            return 0, []
        title = page.title.text
        is_on_it_alone = subject.is_named_in(title) and not subject.other_afflictions(title)
        if is_on_it_alone and _is_about(subject, page, passage.sentences):
            return 1, passage.sentences
        return 1, _own_section(subject, page, passage)
    if subject.is_vague and question.intent != Intent.PRICE:
        return 0, []
    if question.intent == Intent.PROCEDURE and is_own_page and subject.is_all_of_title(page):
        return 2, passage.sentences
    for at, sentence in enumerate(passage.sentences):
        if _is_remark_on(question, subject, page, sentence):
            return 1 + is_own_page, passage.sentences[at if sentence.is_heading else max(0, at - 1) :]
    return 0, []


def _is_remark_on(question: Question, subject: Subject, page: ReadPage, sentence: Sentence) -> bool:
    """Whether one sentence or heading plainly says it, on a page that is about more."""
    own = page.matches_in(sentence)
    if question.intent == Intent.PRICE:
        says_it = page.has_figure(sentence)
    elif question.expected:
        says_it = any(page.states_figure(it) for it in own if it.part not in subject.hosts)
        # How long to soak seed in some product is not how long to soak it.
        is_dosed = _DILUTION.search(page.document.text, sentence.start, sentence.end)
        says_it &= bool(not is_dosed or question.expected.search(is_dosed[0]))
    else:
        is_rule = not subject.hosts and sentence.aspects.get("procedure", 0) >= parameters.MIN_ANSWER_FIT
        says_it = question.intent == Intent.PROCEDURE and (sentence.is_heading or is_rule)
    if not (own and says_it and (question.intent == Intent.PRICE or subject.may_have_aside(page, sentence))):
        return False
    names = (*subject.hosts, *subject.afflictions)
    titled = [it for it in page.title_matches if question.expected or it.part in names]
    return subject.coverage([*titled, *own]) >= parameters.MIN_ANSWER_COVERAGE


def _section(page: ReadPage, sentences: Sequence[Sentence]) -> str:
    """The heading above, unless a numbered item that no one set as a heading may have ended its section."""
    above = [one for one in page.sentences if one.is_heading and one.start <= sentences[-1].start]
    if not above or above[-1].start >= sentences[0].start:
        return ""
    is_ended = _ITEM.search(page.document.text, above[-1].end, sentences[-1].end)
    return "" if is_ended and _ITEM.match(page.document.text, above[-1].start) else above[-1].headings[-1]


def _quote(candidate: Candidate, sentences: Sequence[Sentence]) -> Quote:
    document, first = candidate.page.document, sentences[0]
    spans, header_rows = [(first.start, sentences[-1].end)], 0
    if table := first.table:
        header_rows = table.header_rows
        header = [(start, document.text.index("\n", start)) for start in table.starts[:header_rows]]
        spans = [*header, *((one.start, one.end) for one in sentences)]
    text = "\n".join(document.text[start:end] for start, end in spans)
    marks, at = [], 0
    for start, end in spans:
        marks += [(a - start + at, b - start + at) for a, b in candidate.forbidden if start <= a and b <= end]
        at += end - start + 1
    named = candidate.page.analyzed.substances
    quoted = [name for (at, _), name in named if any(start <= at < end for start, end in spans)]
    return Quote(
        id=document.key,
        text=text,
        passage=(first.start, sentences[-1].end),
        title=document.title,
        url=document.url,
        site=document.site,
        source=document.source,
        date=document.date,
        region=document.region,
        section=_section(candidate.page, sentences),
        header_rows=header_rows,
        legal_marks=marks,
        warnings=[one for one in candidate.warnings if one.name in quoted],
        ocr_page=document.ocr_page(first.start, sentences[-1].end),
    )


def _says_something(text: str) -> bool:
    """A figure that could not be read would leave a dose unknown."""
    is_pointer = len(text) < _LONGEST_POINTER and any(word in text for word in _POINTERS)
    return len(text) >= _SHORTEST and not is_pointer and GAP not in text


def _has_unchecked_figure(document: Document, quote: Quote) -> bool:
    """Our own OCR leaves a gap for a doubtful figure. A scanner's hidden text does not tell them."""
    return any(
        scan.state == ScanState.BY_SCANNER and any(map(str.isdigit, quote.text))
        for scan in document.scans_at(*quote.passage)
    )


def best_quote(
    question: Question,
    subject: Subject,
    candidates: Sequence[Candidate],
    home: str | None,
) -> Quote | None:
    """Of equally sure ones: with no banned substance, of the home region, recent, and best ranked."""
    if question.intent in (None, Intent.LEGALITY):
        return None
    found = []
    for rank, candidate in enumerate(candidates):
        document = candidate.page.document
        if document.incomplete == OLD_TEXT or not subject.is_covered_by(candidate.page):
            continue
        sureness, sentences = _answering(question, subject, candidate)
        if any(one.start <= at < one.end for one in sentences for at, _ in candidate.refused):
            continue  # A table's other rows are added after the best is chosen.
        if sentences and _says_something((quote := _quote(candidate, sentences)).text):
            if _has_unchecked_figure(document, quote):
                continue
            place = 0 if home and document.region == home else 1 if document.region is None else 2
            day = (document.date or datetime.date.min).toordinal()
            found.append(((-sureness, bool(quote.legal_marks), place, -day, rank), quote))
    return min(found, key=lambda pair: pair[0])[1] if found else None
