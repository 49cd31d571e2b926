"""A request and its reply. A visit is a generator that yields the one and is sent the other."""

import time
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import TypeAlias, TypeVar
from urllib.parse import quote, urljoin

from agrisearch.crawler.reasons import Reason

AGENT = "agrisearch"

_REDIRECTS = {301, 302, 303, 307, 308}
_REASONS = {404: Reason.GONE, 410: Reason.GONE, 408: Reason.TIMEOUT, 429: Reason.THROTTLED}
_REASONS |= dict.fromkeys((412, 521), Reason.CHALLENGE)  # What the usual Chinese firewalls answer.
_UNESCAPED = "".join(map(chr, range(33, 127)))


@dataclass(frozen=True, slots=True)
class Fetch:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    wait: float = 0.0
    """Seconds to wait before sending."""


def _http_time(text: str) -> float | None:
    try:
        return mktime_tz(parts) if (parts := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None


@dataclass(frozen=True, slots=True)
class Reply:
    url: str
    status: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name, with the bytes read as Latin-1."""
    body: bytes = b""
    error: Reason | None = None
    """Why there is no status."""
    cause: str = ""

    @property
    def problem(self) -> Reason | None:
        if self.error or 200 <= self.status < 300 or self.status == 304 or self.location:
            return self.error
        return _REASONS.get(self.status, Reason.SERVER_ERROR if self.status >= 500 else Reason.REFUSED)

    @property
    def detail(self) -> str:
        return f"HTTP {self.status}" if self.status else self.cause

    @property
    def location(self) -> str | None:
        if self.status not in _REDIRECTS or "location" not in self.headers:
            return None
        # The bytes go back as they came, be they GBK or UTF-8.
        target = quote(self.headers["location"].strip(), _UNESCAPED, "latin-1").partition("#")[0]
        try:
            return urljoin(self.url, target)
        except ValueError:
            return None

    @property
    def retry_after(self) -> float:
        text = self.headers.get("retry-after", "").strip()
        if text.isdecimal():
            return float(text)
        return max(0.0, (_http_time(text) or 0) - self._sent_at)

    @property
    def _sent_at(self) -> float:
        return _http_time(self.headers.get("date", "")) or time.time()

    @property
    def etag(self) -> str | None:
        return self._validator("etag")

    @property
    def modified(self) -> str | None:
        """Not if it is this very second, within which the page may change again."""
        changed_at = _http_time(self.headers.get("last-modified", ""))
        return self._validator("last-modified") if changed_at and changed_at < self._sent_at - 1 else None

    def _validator(self, name: str) -> str | None:
        value = self.headers.get(name, "")
        return value if value and value.isascii() and value.isprintable() else None


T = TypeVar("T")
Exchange: TypeAlias = Generator[Fetch, Reply, T]
