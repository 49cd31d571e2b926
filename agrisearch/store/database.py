"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from agrisearch.errors import StoreError
from agrisearch.store import changes
from agrisearch.store.schema import migrate

_WAIT_FOR_WRITER_SECONDS = 60


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # `Store.write` begins transactions itself.
    connection.executescript(
        "PRAGMA foreign_keys=ON; PRAGMA synchronous=NORMAL; PRAGMA journal_size_limit=67108864"
    )


def _server_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError(
            "The store's URL must look like postgresql://user@host/database. Correct store.url.",
            "数据库地址应形如 postgresql://user@host/database。请改正 store.url。",
        )
    return url.set(drivername="postgresql+psycopg")


class Store:
    """A SQLite file, given as a path, or a PostgreSQL database, given as a URL. Opening migrates it."""

    def __init__(self, location: Path | str) -> None:
        self.embedded = isinstance(location, Path)
        if isinstance(location, Path):
            self.engine = create_engine(
                URL.create("sqlite", database=str(location)),
                connect_args={"timeout": _WAIT_FOR_WRITER_SECONDS},
                max_overflow=-1,
            )
            event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            try:
                self.engine = create_engine(
                    _server_url(location), pool_pre_ping=True, connect_args={"connect_timeout": 10}
                )
            except ImportError as error:
                raise StoreError(
                    'PostgreSQL needs its driver. Run pip install ".[cluster]" in the source folder.',
                    '使用 PostgreSQL 需要驱动。请在源码目录运行 pip install ".[cluster]"。',
                ) from error
        with self.read() as connection:
            migrate(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection that never waits for a writer."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except (IntegrityError, ProgrammingError):
            raise
        except DBAPIError as error:
            raise _explain(error) from error

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. The changes noted in it reach the change log as it commits."""
        with self.read() as connection, connection.begin():
            if self.embedded:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            with changes.recording(connection):
                yield connection

    def close(self) -> None:
        self.engine.dispose()


def _explain(error: DBAPIError) -> StoreError:
    cause = str(error.orig).strip().splitlines()[0]
    name = getattr(error.orig, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        remedy = "The disk may be full: free some space and try again.", "磁盘可能已满，请腾出空间后重试。"
    elif name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        remedy = "Restore a backup with `agrisearch restore`.", "请用 agrisearch restore 恢复备份。"
    elif name.startswith("SQLITE_BUSY"):
        remedy = "Another command is writing: try again when it ends.", "另一条命令正在写入，请稍后重试。"
    else:
        remedy = "Check that it is within reach, and try again.", "请确认数据库可以访问后重试。"
    return StoreError(f"The store failed ({cause}). {remedy[0]}", f"数据库出错（{cause}）。{remedy[1]}")
