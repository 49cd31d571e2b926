"""Scrapy, on an asyncio loop in a thread of its own.

With no Twisted reactor it can start any number of times, from any thread, and it dies with its process.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from typing import Any, Self

import aiohttp
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import IgnoreRequest

from agrisearch import __version__
from agrisearch.crawler.addresses import site_of
from agrisearch.crawler.exchange import AGENT, Fetch, Reply
from agrisearch.crawler.reasons import Reason
from agrisearch.crawler.transport import GuardedHandler, PrivateAddressError, TooLargeError
from agrisearch.settings.crawl import CrawlSettings

# Failures are counted by reason. Without a handler, Python would print Scrapy's words for them as well.
logging.getLogger("scrapy").addHandler(logging.NullHandler())


def _scrapy_settings(settings: CrawlSettings) -> dict[str, Any]:
    """Retries, redirects, robots.txt and delays are left out: they must hold across workers and restarts."""
    contact = f" (+{settings.contact})" if settings.contact else ""
    return {
        "TWISTED_REACTOR_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "EXTENSIONS_BASE": {},
        "SPIDER_MIDDLEWARES_BASE": {},
        "DOWNLOADER_MIDDLEWARES_BASE": {
            "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
            "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
            "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
        },
        "DOWNLOAD_HANDLERS": {"http": GuardedHandler, "https": GuardedHandler}
        | dict.fromkeys(("data", "file", "ftp", "s3")),
        "DOWNLOAD_MAXSIZE": max(1, int(settings.max_megabytes * 2**20)),
        "DOWNLOAD_TIMEOUT": settings.timeout,
        "CONCURRENT_REQUESTS_PER_DOMAIN": settings.connections,
        "USER_AGENT": f"{AGENT}/{__version__}{contact}",
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,*/*;q=0.8", "Accept-Language": "zh-CN,zh;q=0.9"},
    }


def _failure(url: str, error: Exception) -> Reply:
    match error:
        case aiohttp.ClientConnectorError(os_error=PrivateAddressError()):
            return Reply(url, error=Reason.PRIVATE)
        case TooLargeError() | IgnoreRequest():  # The second is Scrapy's limit on decompression.
            return Reply(url, error=Reason.TOO_LARGE)
        case TimeoutError():
            return Reply(url, error=Reason.TIMEOUT)
        case aiohttp.ClientConnectorCertificateError():
            cause = getattr(error.certificate_error, "verify_message", "")
            return Reply(url, error=Reason.CERTIFICATE, cause=cause)
        case aiohttp.ClientConnectorError():
            return Reply(url, error=Reason.UNREACHABLE, cause=error.os_error.strerror or "")
    return Reply(url, error=Reason.UNREACHABLE, cause=type(error).__name__)


class _FrontierSpider(Spider):
    """It has no requests of its own, and stays open for those of the frontier."""

    name = AGENT
    serve: Callable[[Spider], Awaitable[list[Request]]]

    async def start(self) -> AsyncIterator[Request]:
        for request in await self.serve(self):
            yield request


class Fetcher:
    def __init__(self, settings: CrawlSettings, may_be_private: Callable[[str], bool]) -> None:
        self._settings, self._may_be_private = settings, may_be_private
        self._opened: Future[Spider] = Future()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run()), name="fetcher", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._engine = self._opened.result().crawler.engine
        return self

    def __exit__(self, *_: object) -> None:
        """Requests still under way are dropped."""
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    async def _run(self) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            await AsyncCrawlerRunner(_scrapy_settings(self._settings)).crawl(
                _FrontierSpider, serve=self._serve
            )
        except Exception as error:
            self._opened.set_exception(error)

    async def _serve(self, spider: Spider) -> list[Request]:
        before = asyncio.all_tasks()
        self._opened.set_result(spider)
        await self._closing.wait()
        for task in asyncio.all_tasks() - before:
            task.cancel()
        return []

    def send(self, fetch: Fetch) -> Future[Reply]:
        return asyncio.run_coroutine_threadsafe(self._download(fetch), self._loop)

    async def _download(self, fetch: Fetch) -> Reply:
        await asyncio.sleep(fetch.wait)
        site = site_of(fetch.url) or ""
        meta = {
            "verbatim_url": True,
            "private": self._may_be_private(site),
            "verify": site not in self._settings.unverified_sites,
        }
        try:
            response = await self._engine.download_async(Request(fetch.url, headers=fetch.headers, meta=meta))
        except Exception as error:  # Whatever a server sends must not end the crawl.
            return _failure(fetch.url, error)
        headers = {
            name.decode("latin-1").lower(): b", ".join(dict.fromkeys(values)).decode("latin-1")
            for name, values in response.headers.items()
        }
        return Reply(fetch.url, response.status, headers, response.body)
