"""The link graph, between tidied URLs."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, Row, bindparam, delete, insert, select

from agrisearch.store import changes
from agrisearch.store.tables.documents import links

# PageRank is computed afresh, so its log needs to say only that some link changed.
_WHOLE_GRAPH = 0
# PostgreSQL cannot index much more.
_LONGEST_PAIR = 2500
_DROP = delete(links).where(links.c.source == bindparam("source"))


def replace(connection: Connection, source: str, targets: Mapping[str, bool]) -> None:
    """Set a page's links. Each target maps to whether the link is navigation."""
    connection.execute(_DROP, {"source": source})
    changes.note(connection, [_WHOLE_GRAPH], changes.Log.LINKS)
    rows = [
        {"source": source, "target": target, "navigation": navigation}
        for target, navigation in targets.items()
        if target != source and len((source + target).encode()) <= _LONGEST_PAIR
    ]
    if rows:
        connection.execute(insert(links), rows)


def edges(connection: Connection) -> Iterable[Row[str, str, bool]]:
    return connection.execute(select(links).execution_options(yield_per=10_000))
