"""Each document's PageRank, as a multiple of the typical document's."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, insert, select

from agrisearch.store.statements import among
from agrisearch.store.tables.documents import documents, ranks

_RANKS = select(ranks).where(among(ranks.c.document_id))
_ANY = select(ranks.c.document_id).limit(1)


def of(connection: Connection, ids: Collection[int]) -> dict[int, float]:
    """A document outside the link graph has none."""
    if connection.scalar(_ANY) is None:
        return {}
    return {id: rank for id, rank in connection.execute(_RANKS, {"values": list(ids)})}


def replace(connection: Connection, by_id: Mapping[int, float]) -> None:
    connection.execute(delete(ranks))
    if by_id:
        connection.execute(insert(ranks), [{"document_id": id, "rank": rank} for id, rank in by_id.items()])


def ids_by_key(connection: Connection) -> dict[str, int]:
    return {key: id for key, id in connection.execute(select(documents.c.key, documents.c.id))}
