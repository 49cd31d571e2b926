"""The change logs that the indexes follow.

A transaction takes its sequence numbers last, from a row that stays locked until it commits. So numbers
become visible in order, on PostgreSQL too, and a cursor never skips a change that commits late.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import cache

from sqlalchemy import Connection, Executable, bindparam, func, select

from agrisearch.store.statements import dialect_insert, upsert
from agrisearch.store.tables.documents import change_heads, changes


class Log(StrEnum):
    DOCUMENTS = "documents"
    VECTORS = "vectors"
    LINKS = "links"


_HEAD = select(change_heads.c.sequence).where(change_heads.c.log == bindparam("log"))


@contextmanager
def recording(connection: Connection) -> Iterator[None]:
    noted: dict[Log, set[int]] = {log: set() for log in Log}
    connection.info["changes"] = noted
    try:
        yield
    finally:
        if not connection.invalidated:
            del connection.info["changes"]
    for log, ids in noted.items():
        if ids:
            _append(connection, log, sorted(ids))


def note(connection: Connection, ids: Iterable[int], log: Log = Log.DOCUMENTS) -> None:
    """Mark documents as changed by the `Store.write` transaction under way."""
    connection.info["changes"][log].update(ids)


@cache
def _advance(dialect: str) -> Executable:
    statement = dialect_insert(dialect, change_heads)
    further = {"sequence": change_heads.c.sequence + statement.excluded.sequence}
    return statement.on_conflict_do_update(index_elements=["log"], set_=further).returning(
        change_heads.c.sequence
    )


def _append(connection: Connection, log: Log, ids: list[int]) -> None:
    last = connection.execute(
        _advance(connection.dialect.name), {"log": log, "sequence": len(ids)}
    ).scalar_one()
    numbered = enumerate(ids, last - len(ids) + 1)
    upsert(connection, changes, [{"log": log, "document_id": id, "sequence": n} for n, id in numbered])


def head(connection: Connection, log: Log = Log.DOCUMENTS) -> int:
    return connection.scalar(_HEAD, {"log": log}) or 0


def since(connection: Connection, cursor: int, limit: int, log: Log = Log.DOCUMENTS) -> tuple[list[int], int]:
    """The next documents changed after `cursor`, and the cursor that follows them."""
    rows = connection.execute(
        select(changes.c.document_id, changes.c.sequence)
        .where(changes.c.log == log, changes.c.sequence > cursor)
        .order_by(changes.c.sequence)
        .limit(limit)
    ).all()
    return [row.document_id for row in rows], rows[-1].sequence if rows else cursor


def count_since(connection: Connection, cursor: int, log: Log = Log.DOCUMENTS) -> int:
    return (
        connection.scalar(select(func.count()).where(changes.c.log == log, changes.c.sequence > cursor)) or 0
    )
