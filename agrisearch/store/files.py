"""Telling a document that was read from a file from one that came as a row of text."""

from sqlalchemy import Connection, select

from agrisearch.store.tables.documents import documents, originals


def number_and_origin(connection: Connection, key: str) -> tuple[int, bool] | None:
    """The document's id, and whether it has original bytes."""
    query = select(documents.c.id, originals.c.document_id).outerjoin(
        originals, originals.c.document_id == documents.c.id
    )
    row = connection.execute(query.where(documents.c.key == key)).first()
    return (row[0], row[1] is not None) if row else None
