"""Embeddings, and the work of making them."""

from sqlalchemy import BigInteger, Column, Double, LargeBinary, Table, Text

from agrisearch.store.tables.base import Id, metadata

embeddings = Table(
    "embeddings",
    metadata,
    Column("model", Text, primary_key=True),
    Column("passage_hash", BigInteger, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

# The hashes of a document's passages, in order, once all of them are embedded.
passages = Table(
    "passages",
    metadata,
    Column("document_id", Id, primary_key=True, autoincrement=False),
    Column("hashes", LargeBinary, nullable=False),
)

embedding_queue = Table(
    "embedding_queue",
    metadata,
    Column("document_id", Id, primary_key=True, autoincrement=False),
    Column("sequence", BigInteger, nullable=False),
    Column("leased_at", Double, nullable=False, index=True),
)
