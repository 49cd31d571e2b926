"""A workspace's crawler: running crawls, starting and stopping them from afar, and what they have found."""

import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agrisearch.crawler.addresses import site_of
from agrisearch.crawler.health import SiteHealth, conclude, site_health
from agrisearch.crawler.hits import ProposedSource, propose
from agrisearch.crawler.plan import CrawlPlan, CrawlReport, RunState
from agrisearch.crawler.runs import LIVE, Run, RunRecord, Runs
from agrisearch.crawler.scope import Scope
from agrisearch.errors import InputError
from agrisearch.progress import Progress, silent
from agrisearch.settings import Settings
from agrisearch.store import frontier, runs
from agrisearch.store.database import Store

if TYPE_CHECKING:
    from agrisearch.classify.topics import Topics
    from agrisearch.ontology.live import LiveOntology

# A crawl that died is taken up again soon, but not so soon that a crash repeats every minute.
_RESUME_SECONDS = 600


def _detached() -> dict[str, Any]:
    """Keep Ctrl-C in the server's terminal from reaching the crawl."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


class Crawler:
    def __init__(
        self,
        folder: Path,
        store: Store,
        settings: Callable[[], Settings],
        ontology: "LiveOntology",
        topics: "Topics",
    ) -> None:
        self._folder, self._store, self._settings = folder, store, settings
        self._ontology, self._topics = ontology, topics

    @cached_property
    def _runs(self) -> Runs:
        return Runs(self._folder, self._store)

    def _scope(self, plan: CrawlPlan) -> Scope:
        return Scope(plan, self._settings().crawl, self._ontology.current())

    def run(self, plan: CrawlPlan, progress: Progress = silent) -> CrawlReport:
        """Crawl on this thread. The report's state is FAILED if nothing could be reached."""
        self._scope(plan)
        with frontier.turn(self._store) as connection:
            id = self._runs.announce(connection, plan)
        return self.carry_out(id, progress)

    def carry_out(self, id: int, progress: Progress = silent) -> CrawlReport:
        """Run the crawl that `start` has announced."""
        with Run(self._runs, id) as run:
            from agrisearch.crawler.worker import Worker

            scope = self._scope(run.plan)
            Worker(run, scope, self._settings(), self._topics).crawl(progress)
            conclude(run, scope)
        return run.report()

    def start(self, plan: CrawlPlan) -> int:
        """Crawl in a process of its own, which outlives this one. Returns the run's id."""
        self._scope(plan)
        with frontier.turn(self._store) as connection:
            id = self._runs.announce(connection, plan)
        self._spawn(id)
        return id

    def _spawn(self, id: int) -> None:
        # The server embeds what arrives, so a second copy of the model is not loaded.
        arguments = ["-w", str(self._folder), "crawl", "--no-vectors", "--announced", str(id)]
        with (self._folder / "crawl.log").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "agrisearch", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **_detached(),
            )
        threading.Thread(target=process.wait, name="crawl reaper", daemon=True).start()

    def start_if_due(self) -> int | None:
        """Repeat the crawl that has waited longest, if the schedule is on and none is under way."""
        settings = self._settings().crawl
        if not settings.schedule:
            return None
        with frontier.turn(self._store) as connection:
            if self._runs.live(connection):
                return None
            now, period = self._runs.now(), settings.schedule_hours * 3600
            due = (
                row
                for row in runs.last_of_each_job(connection)
                if now - row.started_at >= period
                or (row.state == RunState.DEAD and now - row.beat_at >= _RESUME_SECONDS)
            )
            if (row := next(due, None)) is None:
                return None
            plan = replace(CrawlPlan.from_json(row.plan), recheck=False, scheduled=True)
            id = self._runs.announce(connection, plan)
        self._spawn(id)
        return id

    def stop(self, id: int | None = None) -> int:
        """Ask one run, or all, to end within a second or two, on whichever machine. Returns how many."""
        with frontier.turn(self._store) as connection:
            ids = [row.id for row in self._runs.live(connection) if id in (None, row.id)]
            for live in ids:
                runs.change(connection, live, LIVE, stop_requested=True)
        return len(ids)

    def forget(self, id: int) -> None:
        """Take the run's seeds off the schedule, with the history of their runs. The documents stay."""
        with frontier.turn(self._store) as connection:
            live, row = self._runs.live(connection), runs.by_id(connection, id)
            if row is None or any(other.job == row.job for other in live):
                raise InputError(
                    f"Crawl {id} is unknown or still under way. Check the number, or stop it first.",
                    f"第 {id} 次抓取不存在或仍在进行。请核对编号，或先停止抓取。",
                )
            runs.remove_job(connection, row.job)

    def runs(self, limit: int = 20) -> list[RunRecord]:
        """The newest first."""
        with self._store.read() as connection:
            return [self._runs.record(connection, row) for row in runs.newest(connection, limit)]

    def sites(self) -> list[SiteHealth]:
        with self._store.read() as connection:
            return site_health(connection)

    def proposed_sources(self, limit: int = 20) -> list[ProposedSource]:
        """Sites that the crawled ones hold in regard, and that are neither sources nor seeds yet."""
        urls = [source.url for source in self._ontology.current().sources]
        with self._store.read() as connection:
            urls += [url for row in runs.last_of_each_job(connection) for url in row.plan["urls"]]
            known = {site_of(url if "://" in url else f"http://{url}") or "" for url in urls}
            return propose(connection, known, limit)
