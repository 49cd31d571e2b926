"""robots.txt as in RFC 9309, read once a crawl for all its workers, and again after a day."""

import math
from dataclasses import replace
from urllib.parse import urljoin

from protego import Protego

from agrisearch.crawler.addresses import site_of
from agrisearch.crawler.exchange import AGENT, Exchange, Fetch, Reply
from agrisearch.crawler.reasons import Reason
from agrisearch.crawler.runs import Run
from agrisearch.store import sites

_FRESH_SECONDS = 86400
_MOST_BYTES = 512 * 1024
_MOST_REDIRECTS = 5


def robots_url(url: str) -> str:
    return urljoin(url, "/robots.txt")


def by_other_scheme(url: str) -> str:
    scheme, _, rest = url.partition(":")
    return f"{'http' if scheme == 'https' else 'https'}:{rest}"


class Rules:
    def __init__(self, body: bytes, fetched_at: float) -> None:
        self._parsed = Protego.parse(body.decode("utf-8-sig", errors="replace"))
        self.fetched_at = fetched_at
        self.sitemaps = list(self._parsed.sitemaps)
        delay = self._parsed.crawl_delay(AGENT) or 0.0
        self.delay = 0.0 if math.isnan(delay) else min(delay, _FRESH_SECONDS)

    def allow(self, url: str) -> bool:
        return self._parsed.can_fetch(url, AGENT)


def download(url: str, delay: float) -> Exchange[Reply]:
    """The file, with an empty body if the site has none. With a problem, nothing may be fetched."""
    reply = yield Fetch(url)
    for _ in range(_MOST_REDIRECTS):
        if reply.location and site_of(reply.location):
            reply = yield Fetch(reply.location, wait=delay)
    if reply.status >= 500 or reply.status in (408, 429) or reply.error == Reason.TOO_LARGE:
        return replace(reply, error=Reason.ROBOTS_FAILED)
    if reply.error:
        return reply
    return Reply(url, 200, body=reply.body[:_MOST_BYTES] if reply.status < 300 else b"")


class Robots:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._rules: dict[str, Rules] = {}

    def rules(self, url: str) -> Rules | None:
        """None until the file that governs the URL has been fetched."""
        url, since = robots_url(url), max(self._run.since, self._run.now() - _FRESH_SECONDS)
        if url not in self._rules or self._rules[url].fetched_at < since:
            with self._run.store.read() as connection:
                stored = sites.robots_file(connection, url, since)
            if stored is None:
                return None
            self._rules[url] = Rules(*stored)
        return self._rules[url]
