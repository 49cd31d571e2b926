"""Changing documents, inside `Store.write`. Each change is noted for the change log."""

import re
import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select, update

from agrisearch.document import Document, Original, Status
from agrisearch.store import changes
from agrisearch.store.statements import batches, insert, upsert
from agrisearch.store.tables.documents import documents, originals
from agrisearch.text.fingerprints import fingerprint, stable_hash

# PostgreSQL stores no NUL, and neither database stores half a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Arrival:
    """A document on its way into the store."""

    document: Document
    original: Original | None = None
    status: Status = Status.KEPT
    topic_score: float | None = None
    subtopic: str | None = None


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    BLOCKED = "blocked"


def _row(arrival: Arrival) -> dict[str, Any]:
    row = {name: getattr(arrival.document, name) for name in Document.__slots__}
    row |= {name: _UNSTORABLE.sub("", value) for name, value in row.items() if isinstance(value, str)}
    row["fields"] = dict(sorted(arrival.document.fields.items()))
    row["digest"] = stable_hash("\0".join(map(str, row.values())))
    return row | {"status": arrival.status, "topic_score": arrival.topic_score, "subtopic": arrival.subtopic}


def put(connection: Connection, arrivals: Sequence[Arrival]) -> list[Outcome]:
    """Add or replace documents by key, up to a few thousand at once. Of two with one key, the later wins."""
    rows = [_row(arrival) for arrival in arrivals]
    columns = documents.c["key", "digest", "status", "fingerprint"]
    found = connection.execute(select(*columns).where(documents.c.key.in_([row["key"] for row in rows])))
    known = {row.key: row._asdict() for row in found}
    fingerprints = {row["fingerprint"] for row in known.values()}
    outcomes: list[Outcome] = []
    changed: dict[str, tuple[dict[str, Any], Original | None]] = {}
    for arrival, row in zip(arrivals, rows, strict=True):
        old = known.get(row["key"])
        if old and old["status"] == Status.BLOCKED:
            outcomes.append(Outcome.BLOCKED)
        elif old and (old["digest"], old["status"]) == (row["digest"], row["status"]):
            outcomes.append(Outcome.UNCHANGED)
        else:
            outcomes.append(Outcome.UPDATED if old else Outcome.ADDED)
            row |= {"fingerprint": fingerprint(row["title"], row["text"]), "updated_at": time.time()}
            known[row["key"]] = row
            changed[row["key"]] = row, arrival.original
    if changed:
        ids = _write(connection, [row for row, _ in changed.values()])
        _replace_originals(connection, {ids[key]: original for key, (_, original) in changed.items()})
        _regroup(connection, fingerprints | {row["fingerprint"] for row, _ in changed.values()})
        changes.note(connection, ids.values())
    return outcomes


def _write(connection: Connection, rows: list[dict[str, Any]]) -> dict[str, int]:
    statement = insert(connection, documents)
    values = {name: statement.excluded[name] for name in (*rows[0], "reprint_of")}
    connection.execute(statement.on_conflict_do_update(index_elements=["key"], set_=values), rows)
    keys = [row["key"] for row in rows]
    found = connection.execute(select(documents.c.key, documents.c.id).where(documents.c.key.in_(keys)))
    return {row.key: row.id for row in found}


def _replace_originals(connection: Connection, by_id: Mapping[int, Original | None]) -> None:
    connection.execute(delete(originals).where(originals.c.document_id.in_(list(by_id))))
    rows = [
        {"document_id": id, "content_type": original.content_type, "compressed": zlib.compress(original.body)}
        for id, original in by_id.items()
        if original
    ]
    upsert(connection, originals, rows)


def _regroup(connection: Connection, fingerprints: Collection[int | None]) -> None:
    """Point each kept document with one of these fingerprints at the earliest of its group."""
    rows = connection.execute(
        select(*documents.c["id", "fingerprint", "status", "reprint_of"])
        .where(documents.c.fingerprint.in_([value for value in fingerprints if value is not None]))
        .order_by(documents.c.date.asc().nulls_last(), documents.c.source.is_not(None), documents.c.id)
    )
    earliest: dict[int, int] = {}
    moves = []
    for row in rows.all():
        first = earliest.setdefault(row.fingerprint, row.id) if row.status == Status.KEPT else row.id
        if row.reprint_of != (original := None if first == row.id else first):
            moves.append({"moved": row.id, "reprint_of": original})
    if moves:
        connection.execute(update(documents).where(documents.c.id == bindparam("moved")), moves)
        changes.note(connection, (move["moved"] for move in moves))


def set_status(connection: Connection, ids: Collection[int], status: Status) -> None:
    for batch in batches(ids):
        statement = update(documents).where(documents.c.id.in_(batch)).values(status=status)
        _regroup(connection, connection.scalars(statement.returning(documents.c.fingerprint)).all())
    changes.note(connection, ids)


def set_subtopics(connection: Connection, subtopics: Mapping[int, str | None]) -> None:
    members = defaultdict(list)
    for id, subtopic in subtopics.items():
        members[subtopic].append(id)
    for subtopic, ids in members.items():
        for batch in batches(ids):
            differing = documents.c.id.in_(batch) & documents.c.subtopic.is_distinct_from(subtopic)
            statement = update(documents).where(differing).values(subtopic=subtopic)
            changes.note(connection, connection.scalars(statement.returning(documents.c.id)))


def remove(connection: Connection, ids: Collection[int]) -> None:
    for batch in batches(ids):
        statement = delete(documents).where(documents.c.id.in_(batch))
        _regroup(connection, connection.scalars(statement.returning(documents.c.fingerprint)).all())
    changes.note(connection, ids)
