"""Opens a folder and wires the parts: the Python API."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from agrisearch.errors import WorkspaceError
from agrisearch.progress import Progress, silent
from agrisearch.settings.file import FILE_NAME, LiveSettings, template
from agrisearch.store.database import Store

if TYPE_CHECKING:
    from agrisearch.classify.topics import Topics
    from agrisearch.crawler.crawler import Crawler
    from agrisearch.crawler.plan import CrawlPlan, CrawlReport
    from agrisearch.ontology.curator import Curator
    from agrisearch.ontology.live import LiveOntology


class Workspace:
    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or os.environ.get("AGRISEARCH_WORKSPACE") or ".").resolve()
        if not (self.folder / FILE_NAME).is_file():
            raise WorkspaceError("No workspace here.", "这里没有工作区。")
        self.settings = LiveSettings(self.folder / FILE_NAME)
        self.store = Store(self.settings().store.url or self.folder / "store.sqlite")

    @classmethod
    def create(cls, folder: str | os.PathLike[str]) -> Self:
        Path(folder).mkdir(parents=True, exist_ok=True)
        (Path(folder) / FILE_NAME).write_text(template(), encoding="utf-8")
        return cls(folder)

    @cached_property
    def ontology(self) -> "LiveOntology":
        from agrisearch.ontology.live import LiveOntology

        return LiveOntology(self.folder / "ontology", self.folder / "cache")

    @cached_property
    def curator(self) -> "Curator":
        from agrisearch.ontology.curator import Curator

        return Curator(self.ontology, self.store, self.settings)

    @cached_property
    def topics(self) -> "Topics":
        from agrisearch.classify.topics import Topics

        return Topics(self.store, self.settings, self.ontology.current)

    @cached_property
    def crawler(self) -> "Crawler":
        from agrisearch.crawler.crawler import Crawler

        return Crawler(self.folder, self.store, self.settings, self.ontology, self.topics)

    def crawl(self, plan: "CrawlPlan", *, vectors: bool = True, progress: Progress = silent) -> "CrawlReport":
        report = self.crawler.run(plan, progress)
        self.index(vectors=vectors, progress=progress)
        return report

    def index(self, **options: Any) -> None:
        pass

    def close(self) -> None:
        self.store.close()
