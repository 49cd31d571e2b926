"""The suggestions that wait for a decision, and the memory of those rejected."""

from dataclasses import asdict
from itertools import islice

from agrisearch.document import Status
from agrisearch.errors import localise
from agrisearch.ontology.mining import Evidence, Miner, Suggestion
from agrisearch.ontology.model import Ontology
from agrisearch.ontology.names import name_key
from agrisearch.progress import Progress
from agrisearch.store import documents, query_log, state
from agrisearch.store.database import Store

_PENDING = "ontology.suggestions"
_REJECTED = "ontology.rejected"
_PAGES_FOR_TERMS = 3000
_KEPT_OF_EACH_KIND = 300
_LONGEST_QUERY = 30


class Suggestions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def mine(self, ontology: Ontology, progress: Progress) -> None:
        """Other names come from every page; terms, which cost more to find, from the newest."""
        miner, task = Miner(ontology), localise("Reading pages", "阅读页面")
        with self._store.read() as connection:
            total = documents.counts(connection)[Status.KEPT]
            for done, stored in enumerate(documents.scan(connection, [Status.KEPT]), 1):
                if stored.reprint_of is None:
                    miner.read_names(stored.document)
                    if total - done < _PAGES_FOR_TERMS:
                        miner.read_terms(stored.document)
                progress(task, done, total)
            failed = query_log.most_asked(connection, 10 * _KEPT_OF_EACH_KIND, failed=True)
            rejected = set(state.get(connection, _REJECTED) or ())
        queries = (
            Suggestion(text, "query", count=count, evidence=[Evidence(text)])
            for text, count in failed
            if name_key(text) and len(text) <= _LONGEST_QUERY and not miner.senses(text)
        )
        found: dict[str, Suggestion] = {}
        for kind in (miner.names(), queries, miner.terms()):
            for suggestion in islice(
                (it for it in kind if name_key(it.name) not in rejected), _KEPT_OF_EACH_KIND
            ):
                found.setdefault(name_key(suggestion.name), suggestion)
        with self._store.write() as connection:
            state.put(connection, _PENDING, [asdict(suggestion) for suggestion in found.values()])

    def pending(self, ontology: Ontology) -> list[Suggestion]:
        with self._store.read() as connection:
            rows, rejected = (
                state.get(connection, _PENDING) or (),
                set(state.get(connection, _REJECTED) or ()),
            )
        return [
            Suggestion(**row | {"evidence": [Evidence(*evidence) for evidence in row["evidence"]]})
            for row in rows
            if (key := name_key(row["name"])) not in rejected and key not in ontology.senses
        ]

    def reject(self, name: str) -> None:
        with self._store.write() as connection:
            state.put(
                connection, _REJECTED, sorted({*(state.get(connection, _REJECTED) or ()), name_key(name)})
            )
