"""What searchers asked, and how the operator graded the answers."""

from sqlalchemy import Column, Double, Integer, Table, Text

from agrisearch.store.tables.base import Id, metadata

queries = Table(
    "queries",
    metadata,
    Column("id", Id, primary_key=True),
    Column("text", Text, nullable=False),
    Column("total", Integer, nullable=False),
    Column("asked_at", Double, nullable=False, index=True),
)

judgments = Table(
    "judgments",
    metadata,
    Column("query", Text, primary_key=True),
    Column("document_key", Text, primary_key=True),
    Column("grade", Integer, nullable=False),
)
