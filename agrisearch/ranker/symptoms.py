"""Ranking for a description: the index finds likely pages, and their symptom passages are then read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from sqlalchemy import Connection

from agrisearch.document import Document
from agrisearch.extract.sections import classify, sentences_of
from agrisearch.index.keywords import fields
from agrisearch.index.keywords.clauses import Bool, Clause, DisMax, OneOf, Should, Term, phrase
from agrisearch.index.keywords.tags import tag
from agrisearch.ontology.matching import matcher_for
from agrisearch.ontology.model import Ontology, per_version
from agrisearch.ontology.problems import Problems, Profile, problems_for
from agrisearch.query import parameters
from agrisearch.query.analyzer import AnalyzedQuery, title_term
from agrisearch.query.description import Description
from agrisearch.store import documents
from agrisearch.text.folding import Folded, fold
from agrisearch.text.tokens import Tokens


class PageSigns(NamedTuple):
    """What a page shows, whatever the question."""

    symptoms: Profile
    """Its title, and the sentences that describe."""
    rest: Profile
    """The other sentences, but for the treatment."""
    hosts: frozenset[str]
    """Those of its title."""
    problems: Sequence[str]
    """Likewise."""
    text: str
    """With its title, folded, as far as it was read."""


class Evidence(NamedTuple):
    """How well one page fits a description."""

    page: PageSigns
    signs: float
    """The weight of the signs that its text has."""
    known: float
    """The weight of those that the ontology has for its problem. If it has none, the page's stand in."""
    problem: str | None
    """Which that is."""
    is_host_named: bool
    is_host_titled: bool
    is_other_host: bool
    is_common: bool

    @property
    def fit(self) -> float:
        return (
            parameters.PAGE_SIGNS_WEIGHT * self.signs
            + parameters.KNOWN_SIGNS_WEIGHT * self.known
            + parameters.COMMON_PROBLEM_BONUS * self.is_common
        )

    @property
    def host_fit(self) -> float:
        """Never below 0, so that no page falls behind those that were not read."""
        return (
            parameters.NAMED_HOST_BONUS * self.is_host_named
            + parameters.TITLED_HOST_BONUS * self.is_host_titled
            + parameters.OTHER_HOST_LOSS * (not self.is_other_host)
        )


def read_page(document: Document, problems: Problems) -> PageSigns:
    text, reader, matcher = document.text, problems.reader, matcher_for(problems.ontology)
    sentences = [one for one in sentences_of(document) if one.end <= parameters.SYMPTOM_TEXT]
    page = Folded(text[: parameters.SYMPTOM_TEXT])
    classify(sentences, page)
    describing, other = [document.title], []
    for one in sentences:
        if one.aspects.get("symptoms", 0) + one.aspects.get("form", 0) >= parameters.MIN_SYMPTOM_SHARE:
            describing.append(text[one.start : one.end])
        elif one.aspects.get("treatment", 0) < parameters.MAX_TREATMENT_SHARE:
            other.append(text[one.start : one.end])

    def profile(texts: Sequence[str]) -> Profile:
        folded = fold("\n".join(texts))
        clauses = reader.clauses(folded, spoken=False)
        spans = ((it.words[0].start, max(word.end for word in it.words), it) for it in clauses)
        return Profile.of((folded[start:end], reader.signs(clause)) for start, end, clause in spans)

    titled = [iri for mention in matcher.find(Tokens(document.title)) for iri in mention.senses]
    hosts = filter(
        matcher.composer.is_host, (it for iri in titled for it in (iri, *matcher.composer.parts(iri)))
    )
    named = [iri for iri in titled if matcher.composer.is_affliction(iri) or problems.described(iri)]
    return PageSigns(
        profile(describing), profile(other), frozenset(hosts), named, f"{fold(document.title)}\n{page.text}"
    )


@per_version
def _page_reader(ontology: Ontology, *, animal: bool) -> Callable[[Document], PageSigns]:
    problems = problems_for(ontology, animal=animal)
    pages = LRUCache[object, PageSigns](parameters.PAGES_REMEMBERED)
    remembered = cached(pages, key=lambda it: (it.title, hash(it.text)), lock=Lock())
    return remembered(lambda document: read_page(document, problems))


def _names(text: str, name: str) -> bool:
    """One 鸡 deep in a page is a word in passing."""
    return name in text[: None if len(name) > 1 else parameters.SNIPPET_LENGTH] or text.count(name) > 1


def weigh(page: PageSigns, description: Description) -> Evidence:
    problems, hosts = description.problems, description.hosts
    signs = sum(
        weight if page.symptoms.has(sign) else weight * parameters.OUTSIDE_SYMPTOMS * page.rest.has(sign)
        for sign, weight in description.weights.items()
    )
    described = (
        (description.suspects.get(it, 0), it) for it in filter(None, map(problems.described, page.problems))
    )
    known, problem = max(described, default=(parameters.UNKNOWN_PROBLEM_SHARE * signs, None))
    is_attacked = any(description.kin & problems.hosts(iri) for iri in page.problems)
    is_titled = bool(page.hosts & hosts) or (is_attacked and page.hosts <= description.kin)
    is_named = is_titled or any(_names(page.text, name) for name in description.host_names)
    is_other = bool(hosts and page.hosts) and not (page.hosts & description.kin or is_attacked)
    is_common = any(problems.ontology.concepts[iri].common for iri in page.problems)
    return Evidence(page, signs, known, problem, is_named, is_titled, is_other, is_common)


class Rescored(NamedTuple):
    evidence: Mapping[int, Evidence]
    scores: Mapping[int, float]
    reliance: float
    """From 0 to 1: how far the ranking rests on signs, as it does for speech."""


def rescore(
    ids: Sequence[int], query: AnalyzedQuery, description: Description, connection: Connection
) -> Rescored:
    """The evidence and the score of the best pages by keywords.

    Where the first has the very words, as for a handbook's wording, signs add little and fewer are read.
    """
    problems, bigrams = description.problems, query.terms.bigrams
    read = _page_reader(problems.ontology, animal=problems.is_of_animals)
    first = documents.by_ids(connection, ids[: parameters.ANSWER_CANDIDATES])
    text = next((read(first[id].document).text for id in ids if id in first), "")
    literal = sum(bigram in text for bigram in bigrams) / (len(bigrams) or 1)
    spoken = float(np.interp(literal, parameters.LITERAL_SHARES, (1, 0)))
    need = spoken + (1 - spoken) * parameters.SIGNS_BESIDE_WORDS
    rest = documents.by_ids(
        connection, ids[parameters.ANSWER_CANDIDATES : round(need * parameters.SIGNS_WINDOW)]
    )
    evidence = {id: weigh(read(stored.document), description) for id, stored in (first | rest).items()}
    scores = {id: description.strength * need * (one.fit + one.host_fit) for id, one in evidence.items()}
    return Rescored(evidence, scores, description.strength * spoken)


def suspected(query: AnalyzedQuery) -> list[Clause]:
    """The pages on the ontology's likeliest problems. Of a general kind, only those that name the crop."""
    if not (description := query.description):
        return []
    statistics, found = query.statistics, list[Clause]()
    tags = OneOf(fields.CONCEPTS, list(map(tag, description.hosts)))
    on_host = Should([tags, *map(phrase, description.host_names[:1])])
    for iri in description.leading:
        if statistics.frequencies[term := title_term(iri)]:
            fit = description.strength * description.suspects[iri]
            boosted = term._replace(boost=parameters.SUSPECT_BOOST * fit / statistics.idf(term))
            is_general = description.hosts and description.is_general(iri)
            found.append(Bool([term, on_host], scoring=[boosted]) if is_general else boosted)
    return found


def sign_clauses(query: AnalyzedQuery, description: Description) -> Iterator[Clause]:
    """They lift pages that share no word with the farmer, by their problem and by their signs."""
    yield DisMax(suspected(query))
    boost = description.strength * parameters.TEXTBOOK_WORD_BOOST
    for words in description.textbook:
        indexed = (word for word in words if query.statistics.frequencies[Term(fields.BIGRAMS, word)])
        yield DisMax([Term(fields.BIGRAMS, word, boost) for word in indexed])
