"""The topic filter and the subtopics of one workspace."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agrisearch.classify.filter import Filter, Neighbour, Odds
from agrisearch.classify.grouping import Grouping, Subtopic
from agrisearch.classify.reading import BODY_LIMIT, TITLE_LIMIT, Gist, Reading
from agrisearch.classify.relevance import Vocabulary, vocabulary_for
from agrisearch.classify.rows import read_rows, read_samples
from agrisearch.classify.shelf import Shelf
from agrisearch.classify.subtopics import train_classes
from agrisearch.classify.training import starter_filter, train_filter
from agrisearch.classify.verdict import Verdict, evidence, probability
from agrisearch.document import SEARCHABLE, Status, StoredDocument
from agrisearch.errors import InputError
from agrisearch.files.jsonl import OnError, refuse
from agrisearch.ontology.model import Ontology
from agrisearch.progress import Progress, silent
from agrisearch.settings import Settings
from agrisearch.store import documents, edits, topic_documents, topic_labels
from agrisearch.store.database import Store
from agrisearch.store.topic_labels import Sample

_MOST_SUBTOPICS = 100
_OTHER_FARMING = 0.55
"""What farming counts for when the crawl is after another part of it."""


@dataclass(frozen=True, slots=True)
class Training:
    """The labels that the models now rest on."""

    agriculture: int
    other: int
    subtopics: Sequence[str]


class Topics:
    def __init__(
        self, store: Store, settings: Callable[[], Settings], ontology: Callable[[], Ontology]
    ) -> None:
        self._store, self._ontology = store, ontology
        self._filter = Shelf(store, Filter)
        self._grouping = Grouping(store, settings, self._vocabulary)

    def _vocabulary(self) -> Vocabulary:
        return vocabulary_for(self._ontology())

    def _weigh(self, vocabulary: Vocabulary, reading: Reading) -> tuple[Odds, list[Neighbour]]:
        model = self._filter.current() or starter_filter(vocabulary)
        return model.weigh(model.space.vector(reading.terms), reading.relevance)

    def judge(self, title: str, text: str, headings: Sequence[str] = ()) -> Verdict:
        vocabulary = self._vocabulary()
        reading = Reading(vocabulary, title, text, headings)
        odds, neighbours = self._weigh(vocabulary, reading)
        score = probability(odds)
        # Clusters are of farming alone, while trained classes may include one for everything else.
        model = self._grouping.classes.current() or (
            self._grouping.clusters.current() if score >= 0.5 else None
        )
        subtopic = model.assign(Gist(vocabulary, title, text)) if model else None
        return Verdict(
            score >= 0.5, score, subtopic, evidence(vocabulary.ontology, reading), neighbours, odds
        )

    def score_text(self, text: str, topic: Sequence[str] = ()) -> float:
        """From 0 to 1, for an anchor text or headline. `topic` holds the IRIs of concepts to favour."""
        vocabulary = self._vocabulary()
        reading = Reading(vocabulary, text, "")
        score = probability(self._weigh(vocabulary, reading)[0])
        if not topic:
            return score
        wanted = vocabulary.within(tuple(topic))
        if any(name.iri in wanted for name in reading.names):
            return _OTHER_FARMING + (1 - _OTHER_FARMING) * score
        return _OTHER_FARMING * score

    def predict(self, path: Path, on_error: OnError = refuse) -> Iterator[tuple[Any, str, Verdict]]:
        """Each row's id, title and verdict."""
        return ((row.id, row.title, self.judge(row.title, row.text)) for row in read_rows(path, on_error))

    def label_of(self, key: str) -> bool | None:
        """The operator's own verdict on a document, which outranks the filter's."""
        with self._store.read() as connection:
            return topic_labels.verdict(connection, key)

    def label(self, id: int, agriculture: bool) -> StoredDocument:
        """Record the operator's verdict, and restore or reject the document. A blocked one stays blocked."""
        with self._store.write() as connection:
            stored = documents.by_ids(connection, [id] if 0 < id < 2**63 else []).get(id)
            if stored is None:
                raise InputError(
                    f"There is no document {id}. `agrisearch topics review` lists the numbers.",
                    f"没有编号为 {id} 的文档。可用 agrisearch topics review 查看编号。",
                )
            page = stored.document
            sample = Sample(page.key, page.title[:TITLE_LIMIT], page.text[:BODY_LIMIT], agriculture)
            topic_labels.put(connection, [sample], from_file=False)
            if agriculture and stored.status == Status.REJECTED:
                edits.set_status(connection, [id], Status.KEPT)
                edits.set_subtopics(connection, {id: None})  # It may date from an earlier model.
            elif not agriculture and stored.status in SEARCHABLE:
                edits.set_status(connection, [id], Status.REJECTED)
            return documents.by_ids(connection, [id])[id]

    def borderline(self, limit: int = 20, *, rejected_only: bool = False) -> list[StoredDocument]:
        """The unlabelled pages that the filter was least sure of."""
        statuses = [Status.REJECTED] if rejected_only else [Status.REJECTED, Status.KEPT]
        with self._store.read() as connection:
            return topic_documents.borderline(connection, statuses, limit)

    def train(
        self,
        path: Path | None = None,
        *,
        replace: bool = False,
        on_error: OnError = refuse,
        progress: Progress = silent,
    ) -> Training:
        """Add a file's labels to the stored ones, and train on them all. `replace` forgets earlier files."""
        arrivals = read_samples(path, on_error) if path else []
        with self._store.write() as connection:
            if replace:
                topic_labels.forget_files(connection)
            topic_labels.put(connection, arrivals, from_file=True)
            samples = topic_labels.samples(connection)
            names = sorted({sample.subtopic for sample in samples if sample.subtopic})
            if len(names) > _MOST_SUBTOPICS:
                raise InputError(
                    f"The labels name {len(names)} subtopics; the limit is {_MOST_SUBTOPICS}. Merge some.",
                    f"标注中有 {len(names)} 个子主题，上限为 {_MOST_SUBTOPICS} 个。请合并一些。",
                )
        vocabulary = self._vocabulary()
        judged = [sample for sample in samples if sample.agriculture is not None]
        self._filter.put(train_filter(vocabulary, judged, progress) if judged else None)
        classed = [sample for sample in samples if sample.subtopic]
        self._grouping.classes.put(train_classes(vocabulary, classed) if len(names) > 1 else None)
        self.assign_subtopics(progress)
        farming = sum(bool(sample.agriculture) for sample in judged)
        return Training(farming, len(judged) - farming, names)

    @property
    def has_classes(self) -> bool:
        """Whether subtopics come from trained labels, which outrank clusters."""
        return self._grouping.classes.latest() is not None

    def cluster(self, progress: Progress = silent) -> list[Subtopic]:
        """Group the collection afresh."""
        self._grouping.cluster(asked=True)
        self.assign_subtopics(progress)
        return self.subtopics()

    def subtopics(self, titles: int = 3) -> list[Subtopic]:
        """The largest first."""
        return self._grouping.subtopics(titles)

    def assign_subtopics(self, progress: Progress = silent) -> int:
        """Give a subtopic to the documents that need one, and count them. Call it before indexing."""
        return self._grouping.assign(progress)
