"""Locks among all the processes that share a store. A killed holder gives its lock up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import BigInteger, cast, func, select

from agrisearch.store.database import Store
from agrisearch.text.fingerprints import stable_hash

Confirm = Callable[[], object]
"""Raises StoreError if the lock has been lost."""

_WHILE_LOCKED = {
    # The server notices within a minute that the holder's machine has gone.
    "tcp_keepalives_idle": "30",
    "tcp_keepalives_interval": "10",
    "tcp_keepalives_count": "3",
    "idle_in_transaction_session_timeout": "0",
}


@contextmanager
def file_lock(path: Path, *, wait: bool) -> Iterator[bool]:
    """Yields False if it is taken and not waited for."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        acquired = FileLock(path).acquire(blocking=wait)
    except Timeout:
        yield False
        return
    with acquired:
        yield True


@contextmanager
def store_lock(store: Store, name: str, *, wait: bool) -> Iterator[Confirm | None]:
    """Yields None if it is taken and not waited for."""
    if store.embedded:
        with file_lock(Path(f"{store.engine.url.database}.{name}.lock"), wait=wait) as held:
            yield (lambda: None) if held else None
        return
    key = cast(stable_hash(name), BigInteger)
    with store.read() as connection:  # The lock ends with this connection's transaction.
        connection.execute(select(*(func.set_config(*pair, True) for pair in _WHILE_LOCKED.items())))
        if wait:
            connection.execute(select(func.pg_advisory_xact_lock(key)))
        held = wait or bool(connection.scalar(select(func.pg_try_advisory_xact_lock(key))))
        yield (lambda: connection.scalar(select(1))) if held else None
