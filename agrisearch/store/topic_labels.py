"""The operator's labels: verdicts on documents, and rows from training files."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from sqlalchemy import Connection, bindparam, delete, select

from agrisearch.store.statements import upsert
from agrisearch.store.tables.topics import topic_labels

_VERDICT = select(topic_labels.c.agriculture).where(topic_labels.c.key == bindparam("key"))
_COLUMNS = topic_labels.c["key", "title", "text", "agriculture", "subtopic"]


@dataclass(frozen=True, slots=True)
class Sample:
    """A text, with whatever is known of its topic."""

    key: str
    title: str
    text: str
    agriculture: bool | None = None
    subtopic: str | None = None


def put(connection: Connection, samples: Iterable[Sample], *, from_file: bool) -> None:
    """Of two labels of one kind on one key, the later wins. A label of the other kind stays."""
    rows = [asdict(sample) | {"from_file": from_file} for sample in samples]
    for kind, other in (("agriculture", "subtopic"), ("subtopic", "agriculture")):
        latest = {row["key"]: row for row in rows if row[kind] is not None}
        upsert(connection, topic_labels, [{k: row[k] for k in row if k != other} for row in latest.values()])


def verdict(connection: Connection, key: str) -> bool | None:
    found: bool | None = connection.scalar(_VERDICT, {"key": key})
    return found


def samples(connection: Connection) -> list[Sample]:
    """Verdicts on documents first."""
    query = select(*_COLUMNS).order_by(topic_labels.c.from_file, topic_labels.c.key)
    return [Sample(*row) for row in connection.execute(query)]


def forget_files(connection: Connection) -> None:
    connection.execute(delete(topic_labels).where(topic_labels.c.from_file))
