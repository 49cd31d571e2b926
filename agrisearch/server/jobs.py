"""The background jobs that keep state between their turns."""

import gc
import logging
import threading
import time
from collections import deque
from contextlib import suppress

from agrisearch.errors import AgrisearchError, ModelError, SearchIndexError, localise
from agrisearch.extract.ocr.scans import reading_scans
from agrisearch.ontology.model import Ontology
from agrisearch.settings.tables import ModelSettings
from agrisearch.store import embeddings, query_log
from agrisearch.workspace import Workspace

_log = logging.getLogger("agrisearch")

_SECONDS_BETWEEN_LINES = 30
_MOST_UNWRITTEN_QUERIES = 10_000
_LONGEST_LOGGED_QUERY = 200
_MODEL_RETRY_SECONDS = 3600
_SECONDS_BETWEEN_THOROUGH_CHECKS = 3600
_SAMPLE_QUERY = "水稻病虫害防治"
_LONGEST_PAUSE_SECONDS = 20


class QueryLog:
    """Holds queries until they can be written, so that a search never waits for the store's writer."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._unwritten: deque[tuple[str, int]] = deque(maxlen=_MOST_UNWRITTEN_QUERIES)

    def add(self, text: str, total: int) -> None:
        text = " ".join(text.replace("\0", " ").split())[:_LONGEST_LOGGED_QUERY]
        if text and self._workspace.settings().search.log_queries:
            self._unwritten.append((text, total))

    def write(self) -> None:
        if self._unwritten:
            with self._workspace.store.write() as connection:
                query_log.record(connection, [self._unwritten.popleft() for _ in range(len(self._unwritten))])


class WarmUp:
    """Notices an edit of the ontology, and builds its matcher and speller before a visitor needs them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._warm: Ontology | None = None

    def __call__(self) -> None:
        if (ontology := self._workspace.ontology.current()) is not self._warm:
            is_first, self._warm = self._warm is None, ontology
            with suppress(SearchIndexError):  # The keyword job mends that.
                self._workspace.search(_SAMPLE_QUERY, mode="ontology", facets=True, guidance=True)
            self._workspace.complete(_SAMPLE_QUERY)
            if is_first:
                self._workspace.ontology.expect_edits(self._prepare)
            else:
                gc.collect()  # The old version, and all that was derived from it, is in a cycle.

    def _prepare(self, ontology: Ontology) -> None:
        """Once, instead of in every thread that meets the new version first."""
        with suppress(AgrisearchError):
            self._workspace.keywords.open(ontology)


def update_keywords(workspace: Workspace) -> None:
    """Index what has arrived, tag again what an edit touches, and rebuild an index that will not open."""
    try:
        workspace.keywords.open()
        due = workspace.keywords.is_behind()
    except SearchIndexError:
        due = True
    if due:
        workspace.keywords.update(wait=False)


class IndexCheck:
    """Mends a keyword index that was damaged while it was open. Every hour, all of it is read."""

    def __init__(self, workspace: Workspace) -> None:
        self._keywords = workspace.keywords
        self._thorough_at = time.monotonic()

    def __call__(self) -> None:
        thorough = time.monotonic() >= self._thorough_at
        if self._keywords.damage(thorough=thorough):
            self._keywords.update(wait=False, thorough=thorough)
        if thorough:
            self._thorough_at = time.monotonic() + _SECONDS_BETWEEN_THOROUGH_CHECKS


class Reextraction:
    """Mends what an earlier release extracted. Meanwhile searches find each document as it stands."""

    def __init__(self, workspace: Workspace, stopping: threading.Event) -> None:
        self._workspace, self._stopping = workspace, stopping
        self._is_first = True

    def __call__(self) -> None:
        told = 0.0
        for done, total in self._workspace.reextract(retry=self._is_first):
            if self._stopping.is_set():
                return
            if done == total or time.monotonic() - told > _SECONDS_BETWEEN_LINES:
                told = time.monotonic()
                _log.warning("%s: %d/%d", localise("Extracting again", "重新提取正文"), done, total)
        self._is_first = False


def give_way(workspace: Workspace, stopping: threading.Event) -> None:
    """Leave the core to searches while they queue, but not for ever, or a busy server would never finish."""
    deadline = time.monotonic() + _LONGEST_PAUSE_SECONDS
    while workspace.throttle.is_crowded and time.monotonic() < deadline:
        if stopping.wait(0.1):
            return


class Ocr:
    """Reads the scanned pages that wait, on one core."""

    def __init__(self, workspace: Workspace, stopping: threading.Event) -> None:
        self._workspace, self._stopping = workspace, stopping

    def __call__(self) -> None:
        told = 0.0
        for done, total in self._workspace.read_scans(threads=1):
            give_way(self._workspace, self._stopping)
            if self._stopping.is_set() or not self._workspace.settings().extract.ocr:
                return
            if time.monotonic() - told > _SECONDS_BETWEEN_LINES:
                told = time.monotonic()
                _log.warning("%s: %d/%d", reading_scans(), done, total)
        if self._workspace.ocr_problem:
            self._stopping.wait(_MODEL_RETRY_SECONDS)


class Embedding:
    """Embeds what waits on one core, and keeps this process's FAISS index in step."""

    def __init__(self, workspace: Workspace, stopping: threading.Event) -> None:
        self._workspace, self._stopping = workspace, stopping
        self._tried: ModelSettings | None = None
        self._retry_at = 0.0

    def __call__(self) -> None:
        workspace, settings = self._workspace, self._workspace.settings().model
        if not settings.names:
            self._tried = workspace.model_problem = None
            return
        if settings != self._tried or self._is_due():
            try:
                self._embed(settings)
                workspace.model_problem = None
            except ModelError as problem:
                workspace.model_problem = problem
                self._retry_at = time.monotonic() + _MODEL_RETRY_SECONDS
            self._tried = settings
        with suppress(ModelError):  # Another process may have made vectors, whether or not this one can.
            indexer = workspace.vectors.space().indexer
            indexer.catch_up()
            indexer.checkpoint()

    def _is_due(self) -> bool:
        if self._workspace.model_problem:  # Looking for a hub that is out of reach is slow.
            return time.monotonic() >= self._retry_at
        with self._workspace.store.read() as connection:
            return embeddings.has_work(connection)

    def _embed(self, settings: ModelSettings) -> None:
        for _ in self._workspace.vectors.steps(threads=1):
            give_way(self._workspace, self._stopping)
            if self._stopping.is_set() or self._workspace.settings().model != settings:
                return
        _ = self._workspace.vectors.space().encoder  # Loaded before a visitor needs it.
