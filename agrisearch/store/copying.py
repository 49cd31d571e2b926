"""Copying a whole store, in either direction between SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Table, delete, func, insert, literal, select, text

from agrisearch.errors import StoreError, localise
from agrisearch.progress import Progress, silent
from agrisearch.store.database import Store
from agrisearch.store.tables import metadata
from agrisearch.store.tables.documents import state
from agrisearch.text.fingerprints import stable_hash

_ROWS_AT_ONCE = 200  # An original may be tens of megabytes.


@contextmanager
def _snapshot(store: Store) -> Iterator[Connection]:
    """Sees every table as it stood at one moment, and holds up no writer."""
    with store.read() as connection:
        if store.embedded:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _rows(connection: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    """In batches. NUL is left out of text, as PostgreSQL cannot hold it."""
    with connection.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)) as result:
        for batch in result.mappings().partitions():
            yield [
                {
                    name: value.replace("\0", "") if isinstance(value, str) else value
                    for name, value in row.items()
                }
                for row in batch
            ]


def _last_id(connection: Connection, table: Table, column: str) -> int:
    """The highest id ever given out, which may belong to a deleted row."""
    if connection.dialect.name == "sqlite":
        counter = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    else:
        counter = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column))"
    counted = connection.scalar(text(counter), {"table": table.name, "column": column})
    return max(counted or 0, connection.scalar(select(func.max(table.c[column]))) or 0)


def _continue_after(connection: Connection, table: Table, column: str, last: int) -> None:
    values = {"table": table.name, "column": column, "last": last}
    if connection.dialect.name != "sqlite":
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"), values)
    elif table.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)


def _is_empty(connection: Connection) -> bool:
    tables = (table for table in metadata.sorted_tables if table is not state)
    return not any(connection.scalar(select(literal(1)).select_from(table).limit(1)) for table in tables)


def copy_store(source: Store, target: Store, progress: Progress = silent, *, overwrite: bool = False) -> None:
    """One transaction: a copy that is cut short leaves the target as it was. No id is given out again."""
    with _snapshot(source) as reading, target.write() as writing:
        if not target.embedded:
            names = ", ".join(f'"{name}"' for name in metadata.tables)
            writing.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
        if not overwrite and not _is_empty(writing):
            raise StoreError(
                "The target database already holds a collection, and was left as it is. Name an empty one.",
                "目标数据库中已有资料，未作任何改动。请指定一个空数据库。",
            )
        tables = metadata.sorted_tables
        for table in reversed(tables):
            writing.execute(delete(table))
        done, total = 0, sum(reading.scalar(select(func.count()).select_from(one)) or 0 for one in tables)
        for table in tables:
            for batch in _rows(reading, table):
                writing.execute(insert(table), batch)
                done += len(batch)
                progress(localise("Copying the store", "复制数据库"), done, total)
            column = table.autoincrement_column
            if column is not None and (last := _last_id(reading, table, column.name)):
                _continue_after(writing, table, column.name, last)


def checksums(store: Store) -> dict[str, tuple[int, int]]:
    """Each table's number of rows and a checksum of their values, whatever their order or database."""
    found = {}
    with _snapshot(store) as connection:
        for table in metadata.sorted_tables:
            count = checksum = 0
            for batch in _rows(connection, table):
                count += len(batch)
                checksum += sum(stable_hash(repr(row)) for row in batch)
            found[table.name] = count, checksum
    return found
