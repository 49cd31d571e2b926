"""Opens a folder and wires the parts: the Python API."""

import logging
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from agrisearch.answer.results import Hit, Results
from agrisearch.document import Original, StoredDocument
from agrisearch.errors import AgrisearchError, InputError, ModelError, WorkspaceError, localise
from agrisearch.files.jsonl import OnError, refuse
from agrisearch.files.writing import write_whole
from agrisearch.index.keywords.factory import engine_for
from agrisearch.index.keywords.indexer import KeywordIndexer
from agrisearch.ontology.live import LiveOntology
from agrisearch.ontology.shared import ontology_for
from agrisearch.progress import Progress, silent
from agrisearch.query.terms import STOP_WORDS_FILE, default_stop_words
from agrisearch.ranker.request import Request
from agrisearch.ranker.throttle import Throttle
from agrisearch.settings.file import FILE_NAME, LiveSettings, read_settings, template
from agrisearch.store.opening import create_store, open_store
from agrisearch.upkeep.reextraction import reextract
from agrisearch.upkeep.secret import ensure_secret
from agrisearch.upkeep.swapping import refuse_half_restored

if TYPE_CHECKING:
    from rdflib import Graph

    from agrisearch.classify.topics import Topics
    from agrisearch.crawler.crawler import Crawler
    from agrisearch.crawler.plan import CrawlPlan, CrawlReport
    from agrisearch.evaluation.quality import Quality
    from agrisearch.index.vectors.semantic import Semantic
    from agrisearch.ontology.curator import Curator
    from agrisearch.ranker.browsing import Affliction
    from agrisearch.ranker.searcher import Searcher
    from agrisearch.upkeep.attention import Concern
    from agrisearch.upkeep.collection import Collection
    from agrisearch.upkeep.export import Format
    from agrisearch.upkeep.schedule import Backups

PathLike = str | os.PathLike[str]


def _log_notice(notice: AgrisearchError) -> None:
    logging.getLogger("agrisearch").warning("%s", notice)


def default_folder(folder: PathLike | None = None) -> Path:
    return Path(folder or os.environ.get("AGRISEARCH_WORKSPACE") or ".").expanduser().resolve()


class Workspace:
    """A folder with settings, an ontology, a store and indexes. Safe to share between threads."""

    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = default_folder(folder)
        refuse_half_restored(self.folder)
        if not (self.folder / FILE_NAME).is_file():
            raise WorkspaceError(
                f"{self.folder} is not a workspace. Make one with `agrisearch init`, or name one with -w.",
                f"{self.folder} 不是工作区。请用 agrisearch init 创建，或用 -w 指定。",
            )
        self.settings = LiveSettings(self.folder / FILE_NAME)
        self.store = open_store(self.folder, self.settings)
        self.model_problem: ModelError | None = None
        """Why the last `index` made no vectors, if it made none."""
        self.ocr_problem: ModelError | None = None
        """Why scans still wait."""
        self._unextracted: list[InputError] = []
        self.throttle = Throttle(embedded=self.store.embedded)

    @classmethod
    def create(cls, folder: PathLike | None = None) -> Self:
        """Make a workspace, or complete one that exists. Nothing is overwritten."""
        path = default_folder(folder)
        refuse_half_restored(path)
        path.mkdir(parents=True, exist_ok=True)
        for name, text in ((STOP_WORDS_FILE, default_stop_words()), (FILE_NAME, template())):
            if not (path / name).exists():
                write_whole(path / name, text.encode("utf-8"))
        ensure_secret(path)
        create_store(path, read_settings(path / FILE_NAME))
        created = cls(path)
        created.ontology.current()
        return created

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    # The parts, each made when first used.

    @cached_property
    def ontology(self) -> LiveOntology:
        return ontology_for(self.folder, self.store)

    @cached_property
    def curator(self) -> "Curator":
        from agrisearch.answer.problems import problem_of
        from agrisearch.extract.symptom_sentences import symptom_sentences
        from agrisearch.ontology.curator import Curator
        from agrisearch.ontology.sign_mining import PageReader

        pages = PageReader(problem_of, symptom_sentences)
        return Curator(self.ontology, self.store, self.settings, pages)

    @cached_property
    def topics(self) -> "Topics":
        from agrisearch.classify.topics import Topics

        return Topics(self.store, self.settings, self.ontology.current)

    @cached_property
    def crawler(self) -> "Crawler":
        from agrisearch.crawler.crawler import Crawler

        return Crawler(self.folder, self.store, self.settings, self.ontology, self.topics)

    @cached_property
    def keywords(self) -> KeywordIndexer:
        engine = engine_for(self.folder, self.store, self.settings().opensearch.with_environment())
        return KeywordIndexer(self.store, engine, self.ontology.current)

    @cached_property
    def vectors(self) -> "Semantic":
        from agrisearch.index.vectors.semantic import Semantic

        return Semantic(self.store, self.settings, self.folder, self.searcher.most_asked_pages)

    @cached_property
    def searcher(self) -> "Searcher":
        from agrisearch.ranker.searcher import Searcher

        return Searcher(
            self.folder, self.store, self.settings, self.ontology.current, self.keywords, lambda: self.vectors
        )

    @cached_property
    def quality(self) -> "Quality":
        from agrisearch.evaluation.quality import Quality

        return Quality(self.searcher, self.store, self.settings, self.topics)

    @cached_property
    def collection(self) -> "Collection":
        from agrisearch.upkeep.collection import Collection

        return Collection(self.store, lambda: self.keywords.update())

    @property
    def backups(self) -> "Backups":
        """Under the settings as they are now, so that a change of folder never splits one backup's work."""
        from agrisearch.upkeep.schedule import Backups

        return Backups(self.folder, self.store, self.settings().backup)

    # Filling it.

    def add(
        self,
        *paths: PathLike,
        replace: bool = False,
        keep_missing: bool = False,
        uploaded: bool = False,
        vectors: bool = True,
        progress: Progress = silent,
        on_error: OnError = refuse,
        on_notice: OnError = _log_notice,
    ) -> dict[str, int]:
        """Take in files, follow folders, and index them. Counts the documents by outcome.

        An `uploaded` file is known by its name alone. The server indexes its vectors later.
        """
        from agrisearch.index.follower import Follower
        from agrisearch.index.ingest import Ingest

        self._reextract_all(progress)  # Files are compared with what is stored.
        with Follower(self.folder, self.store) as follower:
            ingest = Ingest(
                self.store,
                self.settings().extract,
                replace=replace,
                progress=progress,
                on_error=on_error,
                on_notice=on_notice,
                on_stored=follower.note,
            )
            for path in paths:
                (ingest.upload if uploaded else ingest.add)(Path(path))
            counts = ingest.finish(keep_missing=keep_missing)
            follower.wait(progress)
        if uploaded:
            self.keywords.update(progress)
        else:
            self.index(vectors=vectors, progress=progress)
        return counts

    def crawl(self, plan: "CrawlPlan", *, vectors: bool = True, progress: Progress = silent) -> "CrawlReport":
        report = self.crawler.run(plan, progress)
        self.index(vectors=vectors, progress=progress)
        return report

    def index(self, *, rebuild: bool = False, vectors: bool = True, progress: Progress = silent) -> None:
        """Bring the indexes and PageRank up to date. Keywords commit first, as OCR and embedding are slow."""
        from agrisearch.index.vectors.pruning import prune
        from agrisearch.ranker.pagerank import update_ranks

        self._reextract_all(progress, retry=rebuild)
        self.topics.assign_subtopics()
        self.keywords.update(progress, rebuild=rebuild, thorough=True)
        self._read_all_scans(progress, retry=rebuild)
        update_ranks(self.store, rebuild=rebuild)
        self.model_problem = None
        if vectors and self.settings().model.names:
            try:
                self.vectors.update(progress, rebuild=rebuild)
            except ModelError as problem:
                self.model_problem = problem
        if vectors:
            prune(self.store)

    def reextract(self, *, retry: bool = False) -> Iterator[tuple[int, int]]:
        """Mend what an earlier release extracted, a step at a time. `problems` names what could not be."""
        return reextract(self.store, self.settings().extract, self._unextracted.append, retry=retry)

    def _reextract_all(self, progress: Progress, *, retry: bool = False) -> None:
        for done, total in self.reextract(retry=retry):
            progress(localise("Extracting again", "重新提取正文"), done, total)

    def read_scans(self, *, retry: bool = False, threads: int = 0) -> Iterator[tuple[int, int]]:
        """Read the scanned pages that wait, a step at a time. `problems` names what could not be read."""
        from agrisearch.index.ocr import OcrWorker

        if self.settings().extract.ocr:
            try:
                yield from OcrWorker(self.store, self.topics, self._unextracted.append, threads).steps(
                    retry=retry
                )
                self.ocr_problem = None
            except ModelError as problem:
                self.ocr_problem = problem

    def _read_all_scans(self, progress: Progress, *, retry: bool) -> None:
        from agrisearch.extract.ocr.scans import reading_scans
        from agrisearch.index.ocr import prune_scans

        total = 0
        for done, total in self.read_scans(retry=retry):
            progress(reading_scans(), done, total)
        if total:
            self.topics.assign_subtopics()
            self.keywords.update(progress)
        prune_scans(self.store)

    def remove(self, *keys: str) -> int:
        """Into the recycle bin. A later crawl or `add` may bring them back; `block` prevents that."""
        return self.collection.remove(*keys)

    def block(self, *keys: str) -> int:
        return self.collection.block(*keys)

    def unblock(self, *keys: str) -> int:
        return self.collection.unblock(*keys)

    # Asking it.

    def search(self, query: str, **options: Any) -> Results:
        """The options are the fields of `Request`, such as `k`, `mode` and `filters`."""
        return self.answer(Request(query, **options))

    def answer(self, request: Request) -> Results:
        from agrisearch.answer.hits import answer

        with self.throttle:
            return answer(self.searcher.search(request), self.settings())

    def similar(self, key: str, k: int = 5) -> list[Hit]:
        from agrisearch.answer.hits import hits_of

        return hits_of(self.searcher.similar(key, k), self.ontology.current())

    def documented(self) -> Mapping[str, int]:
        """By IRI, the concepts that some current document names, itself or by a narrower concept."""
        return self.searcher.documented()

    def afflictions(self, host: str) -> list["Affliction"]:
        """The diseases and pests of the crop or animal with this IRI that have documents, most first."""
        return self.searcher.afflictions(host)

    def complete(self, beginning: str, limit: int = 8) -> list[str]:
        """Names in the ontology that begin so, or whose pinyin does."""
        from agrisearch.query.spelling import speller_for

        return speller_for(self.ontology.current()).complete(beginning, limit)

    def graph(self) -> "Graph":
        """What the ontology's files state, merged. It is a copy: changing it changes no file."""
        return self.ontology.graph()

    def document(self, key: str) -> StoredDocument | None:
        """Whatever its status. Only those in `SEARCHABLE` are for the public."""
        return self.collection.by_key(key)

    def original(self, stored: StoredDocument) -> Original | None:
        return self.collection.original_of(stored.id)

    def page_picture(self, stored: StoredDocument, page: int) -> bytes | None:
        """A scanned page as a JPEG, if its picture is stored."""
        from agrisearch.index.ocr import page_picture

        return page_picture(self.store, stored, page)

    def export(self, path: Path, format: "Format | None" = None, progress: Progress = silent) -> int:
        from agrisearch.upkeep.export import export

        return export(self.store, path, format, progress)

    def problems(self) -> list[AgrisearchError]:
        """What is amiss without stopping work: a broken ontology or settings file, or no model."""
        broken = [*self.ontology.problems, *self.ontology.warnings] if "ontology" in vars(self) else []
        others = self.settings.problem, self.model_problem, self.ocr_problem
        return [*broken, *self._unextracted, *filter(None, others)]

    def attention(self, *, thorough: bool = False) -> list["Concern"]:
        """What needs the operator. A `thorough` look reads the whole keyword index."""
        from agrisearch.upkeep.attention import Area, concerns

        self.settings(), self.ontology.current()  # Each notes its problems as it reads its files.
        return concerns(
            self.store,
            self.crawler,
            lambda query: self.search(query, mode="ontology").found,
            {
                Area.INDEX: [self.keywords.damage(thorough=thorough)],
                Area.BACKUP: [self.backups.trouble()],
                Area.SETTINGS: [self.settings.problem],
                Area.ONTOLOGY: [*self.ontology.problems, *self.ontology.warnings],
            },
        )

    def status(self, *, attention: bool = True) -> dict[str, Any]:
        from agrisearch.index.status import status

        found = {"workspace": str(self.folder)} | status(
            self.store, self.keywords, self.ontology, self.settings()
        )
        return found | (
            {"attention": [it.to_json() for it in self.attention(thorough=True)]} if attention else {}
        )
