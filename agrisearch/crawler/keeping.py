"""What a visit means for the collection of documents."""

from sqlalchemy import Connection

from agrisearch.classify.topics import Topics
from agrisearch.crawler.reasons import Reason
from agrisearch.crawler.visit import Visit
from agrisearch.document import Status
from agrisearch.files.urls import tidy_url
from agrisearch.store import documents, edits
from agrisearch.store.edits import Arrival, Outcome
from agrisearch.store.frontier import Entry


def judge(entry: Entry, visit: Visit, topics: Topics) -> Arrival | None:
    """The operator's label wins, then the page that the file is attached to, then the topic filter."""
    if visit.reason != Reason.KEPT or visit.page is None:
        return None
    document = visit.page.document
    verdict = topics.judge(document.title, document.text, visit.page.headings)
    label = topics.label_of(entry.key)
    attached = entry.vouched and document.file_type != "html"  # Not the login page served in its place.
    keep = (attached or verdict.agriculture) if label is None else label
    status = Status.KEPT if keep else Status.REJECTED
    return Arrival(document, visit.original, status, verdict.score, verdict.subtopic)


def put(connection: Connection, arrival: Arrival, visit: Visit) -> Reason:
    old = documents.by_key(connection, arrival.document.key)
    if old and visit.interruption:
        return visit.interruption.reason  # Half an article must not replace a whole one.
    if old and old.status == Status.KEPT and old.topic_score is None:
        arrival = Arrival(arrival.document, arrival.original, subtopic=arrival.subtopic)  # It came by `add`.
    for url in visit.parts:
        _remove(connection, tidy_url(url))
    [outcome] = edits.put(connection, [arrival])
    if outcome == Outcome.BLOCKED:
        return Reason.BLOCKED
    if outcome == Outcome.UNCHANGED:
        return Reason.UNCHANGED
    if arrival.status == Status.REJECTED:
        return Reason.REJECTED
    return Reason.UPDATED if old and old.status == Status.KEPT else Reason.KEPT


def retire(connection: Connection, key: str, visit: Visit) -> None:
    """Deal with the document of a page that is no article now. A failure leaves it as it is."""
    if visit.reason == Reason.NOINDEX:
        _remove(connection, key)
    elif visit.reason in (Reason.GONE, Reason.EMPTY, Reason.LIST) or visit.reply.status in (301, 308):
        old = documents.by_key(connection, key)
        if old and old.status == Status.KEPT:
            edits.set_status(connection, [old.id], Status.ARCHIVED)


def _remove(connection: Connection, key: str) -> None:
    old = documents.by_key(connection, key)
    if old and old.status != Status.BLOCKED:
        edits.remove(connection, [old.id])
