import pytest

from agrisearch.document import Document, Status
from agrisearch.store import documents, edits


@pytest.fixture
def topics(workspace):
    return workspace.topics


@pytest.fixture
def put(workspace):
    """Store (title, text) pairs under their titles, and return their ids."""

    def store(pages, status=Status.KEPT, score=None):
        arrivals = [edits.Arrival(Document(title, title, text), None, status, score) for title, text in pages]
        with workspace.store.write() as connection:
            edits.put(connection, arrivals)
            return [documents.by_key(connection, title).id for title, _ in pages]

    return store


@pytest.fixture
def stored(workspace):
    def read(id):
        with workspace.store.read() as connection:
            return documents.by_ids(connection, [id])[id]

    return read
