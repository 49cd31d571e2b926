"""Making a restored store one of its own."""

import secrets

from sqlalchemy import Connection, delete, or_

from agrisearch.store import state
from agrisearch.store.tables.documents import state as table


def part_from_original(connection: Connection) -> None:
    """Forget the original's indexes and identity, so that the copy never writes to or drops a live one."""
    connection.execute(delete(table).where(or_(table.c.name.like("keywords %"), table.c.name.like("tags %"))))
    state.put(connection, "identity", f"s{secrets.token_hex(6)}")
