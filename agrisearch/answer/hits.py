"""A ranking as results: each document becomes a hit, with its snippet and its warnings."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agrisearch.answer.advisories import advisories
from agrisearch.answer.diagnosis import diagnoses
from agrisearch.answer.pages import analyzed
from agrisearch.answer.passages import DOSE, Passage, ReadPage
from agrisearch.answer.pesticides import scanner_for
from agrisearch.answer.quoting import Candidate, best_quote
from agrisearch.answer.results import Advisory, Diagnosis, Hit, LegalWarning, Reprint, Results, Span
from agrisearch.answer.snippets import Highlighter, marks
from agrisearch.answer.subject import Subject
from agrisearch.document import StoredDocument
from agrisearch.extract.blocks import Table
from agrisearch.extract.regions import province
from agrisearch.extract.sections import cut
from agrisearch.ontology.model import Ontology
from agrisearch.query import parameters
from agrisearch.query.analyzer import AnalyzedQuery
from agrisearch.query.intent import Intent, Question
from agrisearch.query.negation import Negation
from agrisearch.ranker.collapse import RankedDocument
from agrisearch.ranker.request import Mode
from agrisearch.ranker.searcher import Ranking
from agrisearch.settings import Settings
from agrisearch.text.folding import Folded


def _hit(ranked: RankedDocument, **shown: Any) -> Hit:
    document, reprints = ranked.stored.document, (one.document for one in ranked.reprints)
    return Hit(
        id=document.key,
        url=document.url,
        title=document.title,
        date=document.date,
        score=ranked.score,
        site=document.site,
        file_type=document.file_type,
        unreadable=document.unreadable,
        incomplete=document.incomplete,
        region=document.region,
        reprints=[Reprint(one.key, one.url, one.site, one.date) for one in reprints] or (),
        signals=ranked.signals,
        **shown,
    )


def _row(table: Table, row: int) -> str:
    """Each cell after its heading. Cells that do not fit are left out whole, those with no figure first."""
    headings = table.headings or [""] * len(table.rows[row])
    pairs = dict.fromkeys(zip(headings, table.rows[row], strict=True))
    cells = [f"{name}：{text}" if name and name != text else text for name, text in pairs if text]
    room, is_whole = parameters.SNIPPET_LENGTH - 1, True
    while len(cells) > 1 and len("；".join(cells)) > room:
        cells.remove(max(cells, key=lambda cell: (len(cell) > room / 3, not DOSE.search(cell), len(cell))))
        is_whole = False
    text = "；".join(cells)
    end = next(cut(text, 0, len(text), room))[1]
    return text[:end] + ("" if is_whole and end == len(text) else "…")


def _excerpt(
    page: ReadPage, passage: Passage, forbidden: Sequence[Span]
) -> tuple[str, list[Span], list[Span]]:
    """The snippet, with its matches and its forbidden substances."""
    (start, end), first = passage.span, passage.sentences[0]
    before = bisect_left(page.analyzed.starts, start) - 1
    is_within = before >= 0 and page.sentences[before].is_cut and page.sentences[before].end == first.start
    whole = page.document.text[start:end].replace("\n", " ").replace("\r", " ").rstrip()
    body = whole.lstrip()
    start, end = start + len(whole) - len(body), start + len(whole)
    shift = is_within - start
    # A lone character, such as the 虫 of 敌百虫, is marked only where the page has nothing better.
    has_better = any(it.is_marked for it in (*page.title_matches, *page.matches))
    shown = (it for it in page.matches_in(*passage.sentences) if it.end <= end)
    matched = marks(shown, characters=not has_better)
    return (
        "…" * is_within + body + "…" * passage.sentences[-1].is_cut,
        [(a + shift, b + shift) for a, b in matched],
        [(max(a, start) + shift, min(b, end) + shift) for a, b in forbidden if a < end and start < b],
    )


def _ocr_page(page: ReadPage, passage: Passage) -> int | None:
    """A passage may run over two pages, and then its best sentence's counts."""
    lead = passage.sentences[passage.lead]
    return page.document.ocr_page(lead.start, lead.end) or page.document.ocr_page(*passage.span)


def _forbidden(substances: Sequence[tuple[Span, str]], warnings: Sequence[LegalWarning]) -> list[Span]:
    names = {one.name for one in warnings if one.applies}
    return sorted({span for span, name in substances if name in names})


class _PageReader:
    """Reads each of a ranking's documents once, for its hit and for the answer."""

    def __init__(self, ontology: Ontology, query: AnalyzedQuery | None) -> None:
        self._ontology = ontology
        self.question = query.question if query else Question()
        self._highlighter = Highlighter(query, ontology) if query else None
        self.subject = Subject(query, ontology) if query else None
        self._crops = frozenset(self.subject.crops if self.subject else ())
        self._negation = query.negation if query else Negation()
        self._read: dict[int, Candidate] = {}

    def ask(self, question: Question) -> None:
        self.question = question
        for candidate in self._read.values():
            candidate.page.ask(question)

    def read(self, stored: StoredDocument) -> Candidate:
        if stored.id not in self._read:
            known = analyzed(stored.document, self._ontology)
            page = ReadPage(stored.document, known, self.question, self._highlighter)
            warnings = known.warnings(self._crops)
            forbidden = _forbidden(known.substances, warnings) if warnings else []
            refused = self._refused(page.text) if self._negation else []
            self._read[stored.id] = Candidate(page, warnings, forbidden, refused)
        return self._read[stored.id]

    def _refused(self, text: Folded) -> list[Span]:
        spans = self._negation.products_in(text.text, self._ontology)
        spans += (it.span() for it in DOSE.finditer(text.text)) if self._negation.without_pesticides else ()
        return [text.span(*it) for it in spans]

    def hit(self, ranked: RankedDocument) -> Hit:
        page, warnings, forbidden, refused = self.read(ranked.stored)
        longest = parameters.SNIPPET_LENGTH - 2
        passage = page.best(longest, forbidden, refused) or page.best(longest, forbidden)
        if passage and (table := passage.sentences[0].table):
            snippet = _row(table, passage.sentences[0].row)
            matched = marks(self._highlighter.matches_in(snippet)) if self._highlighter else []
            outlawed = _forbidden(scanner_for(self._ontology).mentions(Folded(snippet)), warnings)
        else:
            snippet, matched, outlawed = _excerpt(page, passage, forbidden) if passage else ("", [], [])
        return _hit(
            ranked,
            snippet=snippet,
            passage=passage.span if passage else (0, 0),
            ocr_page=_ocr_page(page, passage) if passage and page.document.scans else None,
            marks=matched,
            title_marks=marks(page.title_matches),
            legal_marks=outlawed,
            warnings=warnings,
            problem=page.analyzed.problem,
        )


def hits_of(page: Sequence[RankedDocument], ontology: Ontology) -> list[Hit]:
    """For documents that no query found. Each snippet is the document's opening."""
    return list(map(_PageReader(ontology, None).hit, page))


def _missing(contact: str) -> Advisory:
    en, zh = (f" You can ask: {contact}", f"可以咨询：{contact}") if contact else ("", "")
    return Advisory("missing", f"No page here covers this subject.{en}", f"本站还没有讲这个问题的资料。{zh}")


def _may_be_covered(ranking: Ranking, query: AnalyzedQuery) -> bool:
    """Outside a filter, under a synonym that was not searched, or by a page on the crop described."""
    is_filtered = query.filter.required or (query.filter.excluded[1:] and not query.negation)
    is_literal = ranking.request.mode in (Mode.KEYWORD, Mode.VECTOR) or ranking.request.without
    return bool(is_filtered or is_literal) or any(one.is_host_named for one in ranking.evidence.values())


def _advisories(ranking: Ranking) -> list[Advisory]:
    """A slip must hide no warning, and nor must its correction. A guess is enough for a poisoning."""
    said = advisories(ranking.request.query, ranking.ontology)
    if ranking.suggestion:
        others = advisories(ranking.suggestion, ranking.ontology)
        said += (it for it in others if ranking.corrected or it.kind == "poisoning")
    kinds = ["poisoning", "notifiable", "forbidden"]
    return sorted(dict.fromkeys(said), key=lambda it: kinds.index(it.kind))


def answer(ranking: Ranking, settings: Settings) -> Results:
    request, query = ranking.request, ranking.query
    results = Results(
        query=request.query,
        total=ranking.total,
        suggestion=ranking.suggestion,
        corrected=ranking.corrected,
        expansions=query.expansions if query else (),
        related=ranking.related,
        facets=ranking.facets,
        notices=ranking.notices,
    )
    if not request.snippets:
        return replace(results, hits=list(map(_hit, ranking.documents)))
    reader, said = _PageReader(ranking.ontology, query), _advisories(ranking)
    quote, is_settled = None, any(one.kind in ("poisoning", "forbidden") for one in said)
    leads: list[Diagnosis] = []
    if query and (subject := reader.subject) and query.subject.units and not is_settled:
        if query.question.intent and not request.offset:
            candidates = [reader.read(one.stored) for one in ranking.leaders]
            home = province(settings.crawl.home_province)
            quote = best_quote(query.question, subject, candidates, home)
        first = (reader.read(one.stored).page for one in ranking.leaders[:1] if query.question.intent)
        if query.description and not quote and not any(map(subject.is_title_of, first)):
            leads = diagnoses(query.description, ranking.leaders, ranking.evidence)
        pages = (reader.read(one.stored).page for one in ranking.leaders)
        if not (quote or leads or _may_be_covered(ranking, query) or any(map(subject.is_covered_by, pages))):
            said.append(_missing(settings.search.contact))
        if leads:
            # Whatever else he asks, the farmer must first compare the symptoms.
            reader.ask(Question(Intent.SYMPTOMS))
    hits = list(map(reader.hit, ranking.documents))
    return replace(results, hits=hits, answer=quote, advisories=said, diagnoses=leads)
