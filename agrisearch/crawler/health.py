"""Each site's health record, and the warnings that a crawl ends with."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from agrisearch.crawler.addresses import site_of
from agrisearch.crawler.plan import RunState
from agrisearch.crawler.reasons import HOLLOW, READ, SITE_TROUBLE, Reason
from agrisearch.crawler.runs import Run
from agrisearch.crawler.scope import Scope
from agrisearch.crawler.traps import MOST_REDIRECTS
from agrisearch.errors import AgrisearchError, Language, localise
from agrisearch.files.urls import tidy_url
from agrisearch.store import frontier, sites

_CHECK_ADDRESS = "Check the address in a browser.", "请在浏览器中检查该网址。"
_LATER = "The next crawl will try again.", "下次抓取时会再试。"
_REMEDIES = {
    Reason.PRIVATE: (
        "If it is your own, crawl with --allow-private.",
        "如果是自己的网站，请加上 --allow-private。",
    ),
    Reason.CERTIFICATE: (
        "If you trust the site, list it in crawl.unverified_sites.",
        "如果信任该网站，请把它列入 crawl.unverified_sites。",
    ),
    Reason.OFF_SITE: ("Crawl that address instead.", "请改为抓取该网址。"),
    Reason.DENIED: ("Change crawl.deny.", "请修改 crawl.deny。"),
    Reason.TOO_LARGE: ("Raise crawl.max_megabytes.", "请调大 crawl.max_megabytes。"),
    Reason.NEEDS_SCRIPT: ("Give the site's sitemap or feed instead.", "请改用该网站的站点地图或订阅源。"),
    **dict.fromkeys(
        (Reason.ROBOTS, Reason.CHALLENGE, Reason.REFUSED),
        ("Ask the site's owner for access.", "请联系网站管理员。"),
    ),
    **dict.fromkeys((Reason.THROTTLED, Reason.SERVER_ERROR, Reason.ROBOTS_FAILED), _LATER),
}


def _when(timestamp: float) -> str:
    return f"{datetime.datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


@dataclass(frozen=True, slots=True)
class SiteHealth:
    site: str
    pages: Mapping[Reason, int]
    """By how each page's last visit ended."""
    queued: int
    last_success: float | None
    problem: Reason | None
    """What is wrong now: the site or one of its seeds is failing, or it has pages that need JavaScript."""
    detail: str
    failures: int
    """In a row."""
    next_request_at: float

    @property
    def kept(self) -> int:
        return self.pages.get(Reason.KEPT, 0)

    def summary(self, language: Language | None = None) -> str:
        if self.problem is None:
            return localise("healthy", "正常", language)
        return self.problem.label(language) + (f" ({self.detail})" if self.detail else "")

    def to_json(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        return values | {"kept": self.kept, "summary": self.summary()}


def site_health(connection: Connection) -> list[SiteHealth]:
    """Every site that has been asked for anything, those with a problem first."""
    census, records = frontier.census(connection), []
    lapsed = {
        seed.site: (Reason(seed.problem), seed.url)
        for seed in frontier.lapsed_seeds(connection)
        if seed.problem
    }
    for site in sites.visited(connection):
        pages = {Reason(reason): count for reason, count in census[site.name].items() if reason}
        problem, detail = lapsed.get(site.name, (None, ""))
        if site.failures and site.problem:
            problem, detail = Reason(site.problem), site.detail
        if problem is None and Reason.NEEDS_SCRIPT in pages:
            problem, detail = Reason.NEEDS_SCRIPT, f"{pages[Reason.NEEDS_SCRIPT]}/{sum(pages.values())}"
        queued = census[site.name].get(None, 0)
        records.append(
            SiteHealth(
                site.name, pages, queued, site.succeeded_at, problem, detail, site.failures, site.next_at
            )
        )
    return sorted(records, key=lambda record: (record.problem is None, -record.kept))


def _seed_problem(
    connection: Connection, url: str, run: Run, scope: Scope
) -> tuple[Reason, str, float | None] | None:
    """Why the seed, or the page that it redirects to, gave nothing; and when it last gave something."""
    key = tidy_url(url)
    for _ in range(MOST_REDIRECTS + 1):
        entry = frontier.by_keys(connection, [key]).get(key)
        if entry is None:
            return Reason.DENIED if site_of(key) else Reason.UNREACHABLE, key, None
        if entry.site not in scope.sites:
            return Reason.OFF_SITE, entry.url, None
        if (entry.fetched_at or 0) < run.since:
            site = sites.named(connection, entry.site)
            return (
                (Reason(site.problem), site.detail, entry.succeeded_at)
                if site.failures and site.problem
                else None
            )
        if entry.problem:
            return Reason(entry.problem), entry.detail, entry.succeeded_at
        if entry.redirect is None:
            return None
        key = entry.redirect
    return Reason.REDIRECT_LOOP, "", None


def _warning(subject: str, reason: Reason, detail: str, succeeded_at: float | None) -> AgrisearchError:
    en, zh = _REMEDIES.get(reason, _CHECK_ADDRESS)
    if succeeded_at:
        en, zh = f"Last success: {_when(succeeded_at)}. {en}", f"上次成功：{_when(succeeded_at)}。{zh}"
    return AgrisearchError(
        f"{subject}: {reason.en}{f' ({detail})' if detail else ''}. {en}",
        f"{subject}：{reason.zh}{f'（{detail}）' if detail else ''}。{zh}",
    )


def conclude(run: Run, scope: Scope) -> None:
    """Warn of seeds and their sites in trouble. The run failed if all seeds did, and nothing was read."""
    with run.store.read() as connection:
        problems = {
            url: problem for url in scope.seeds if (problem := _seed_problem(connection, url, run, scope))
        }
        run.warnings += [_warning(url, *problem) for url, problem in problems.items()]
        for site, _ in sites.waiting(connection, sorted(scope.home_sites - set(map(site_of, problems)))):
            if site.failures and site.problem in SITE_TROUBLE:
                run.warnings.append(_warning(site.name, Reason(site.problem), site.detail, site.succeeded_at))
    failed = [reason for reason, _, _ in problems.values() if reason not in HOLLOW]
    if len(failed) == len(scope.seeds) and not READ & run.counts.keys() and run.state == RunState.RUNNING:
        run.state = RunState.FAILED
