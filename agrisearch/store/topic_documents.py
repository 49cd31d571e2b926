"""Documents as the topic filter and the subtopics see them."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, Row, func, select

from agrisearch.document import SEARCHABLE, Status, StoredDocument
from agrisearch.store.changes import Log
from agrisearch.store.documents import by_ids
from agrisearch.store.tables.documents import changes, documents
from agrisearch.store.tables.topics import topic_labels

_KEPT = documents.c.status == Status.KEPT
_SEARCHABLE = documents.c.status.in_(SEARCHABLE)


def borderline(connection: Connection, statuses: Collection[Status], limit: int) -> list[StoredDocument]:
    """The unlabelled documents whose scores lie nearest the threshold."""
    labelled = select(topic_labels.c.key).where(topic_labels.c.key == documents.c.key).exists()
    ids = connection.scalars(
        select(documents.c.id)
        .where(documents.c.status.in_(statuses), documents.c.topic_score.is_not(None), ~labelled)
        .order_by(func.abs(documents.c.topic_score - 0.5), documents.c.id)
        .limit(limit)
    ).all()
    found = by_ids(connection, ids)
    return [found[id] for id in ids if id in found]


def kept_counts(connection: Connection) -> tuple[int, int]:
    """How many documents are kept, and how many of those the filter judged."""
    kept, judged = connection.execute(
        select(func.count(), func.count(documents.c.topic_score)).where(_KEPT)
    ).one()
    return kept, judged


def searchable_ids(connection: Connection) -> Sequence[int]:
    return connection.scalars(select(documents.c.id).where(_SEARCHABLE).order_by(documents.c.id)).all()


def lacking_subtopic(connection: Connection, cursor: int) -> Sequence[int]:
    """Among the searchable documents changed after `cursor`."""
    return connection.scalars(
        select(documents.c.id)
        .join(changes, changes.c.document_id == documents.c.id)
        .where(changes.c.log == Log.DOCUMENTS, changes.c.sequence > cursor)
        .where(_SEARCHABLE, documents.c.subtopic.is_(None))
    ).all()


def openings(connection: Connection, ids: Collection[int], length: int) -> Sequence[Row[int, str, str]]:
    """Each document's id, title and first characters."""
    query = select(documents.c.id, documents.c.title, func.substr(documents.c.text, 1, length))
    return connection.execute(query.where(documents.c.id.in_(ids)).order_by(documents.c.id)).all()


def subtopic_sizes(connection: Connection) -> Sequence[Row[str, int]]:
    """The largest first."""
    query = select(documents.c.subtopic, func.count()).where(_KEPT, documents.c.subtopic.is_not(None))
    query = query.group_by(documents.c.subtopic).order_by(func.count().desc(), documents.c.subtopic)
    return connection.execute(query).all()


def newest_titles(connection: Connection, subtopic: str, limit: int) -> list[str]:
    query = select(documents.c.title).where(_KEPT, documents.c.subtopic == subtopic)
    return list(connection.scalars(query.order_by(documents.c.id.desc()).limit(limit)))
