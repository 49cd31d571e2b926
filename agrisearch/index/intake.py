"""Taking files into the store, without the topic filter."""

from collections import Counter
from collections.abc import Iterable, Iterator

from agrisearch.document import Document, Original
from agrisearch.errors import InputError, localise
from agrisearch.files.jsonl import OnError
from agrisearch.progress import Progress
from agrisearch.store import edits
from agrisearch.store.database import Store
from agrisearch.store.edits import Arrival, Outcome

_BATCH_DOCUMENTS = 1000
_BATCH_BYTES = 16_000_000
# PostgreSQL cannot index much more.
_LONGEST_KEY = 2000


def _batches(found: Iterable[tuple[Document, Original | None]], on_error: OnError) -> Iterator[list[Arrival]]:
    batch: list[Arrival] = []
    size = 0
    for document, original in found:
        if len(document.key.encode(errors="replace")) > _LONGEST_KEY:
            on_error(
                InputError(
                    f"The id {document.key[:60]}… is over {_LONGEST_KEY:,} bytes long. Shorten it.",
                    f"编号 {document.key[:60]}… 超过 {_LONGEST_KEY} 字节。请缩短。",
                )
            )
            continue
        batch.append(Arrival(document, original))
        size += len(document.text) + (len(original.body) if original else 0)
        if len(batch) >= _BATCH_DOCUMENTS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def take_in(
    store: Store, found: Iterable[tuple[Document, Original | None]], progress: Progress, on_error: OnError
) -> dict[str, int]:
    """Commits in short batches, so that other writers get their turn. Counts the documents by outcome."""
    counts: Counter[Outcome] = Counter()
    for batch in _batches(found, on_error):
        with store.write() as connection:
            counts.update(edits.put(connection, batch))
        progress(localise("Reading", "读取"), counts.total(), None)
    return {outcome.value: counts[outcome] for outcome in Outcome}
