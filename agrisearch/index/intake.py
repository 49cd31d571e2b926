"""Taking files into the store, without the topic filter."""

from collections import Counter
from collections.abc import Iterable, Iterator

from agrisearch.document import Document, Original
from agrisearch.errors import localise
from agrisearch.progress import Progress
from agrisearch.store import edits
from agrisearch.store.database import Store
from agrisearch.store.edits import Arrival, Outcome

_BATCH_DOCUMENTS = 1000
_BATCH_BYTES = 16_000_000


def _batches(found: Iterable[tuple[Document, Original | None]]) -> Iterator[list[Arrival]]:
    batch: list[Arrival] = []
    size = 0
    for document, original in found:
        batch.append(Arrival(document, original))
        size += len(document.text) + (len(original.body) if original else 0)
        if len(batch) >= _BATCH_DOCUMENTS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def take_in(
    store: Store, found: Iterable[tuple[Document, Original | None]], progress: Progress
) -> dict[str, int]:
    """Commits in short batches, so that other writers get their turn. Counts the documents by outcome."""
    counts: Counter[Outcome] = Counter()
    for batch in _batches(found):
        with store.write() as connection:
            counts.update(edits.put(connection, batch))
        progress(localise("Reading", "读取"), counts.total(), None)
    return {outcome.value: counts[outcome] for outcome in Outcome}
