"""Scrapy's download handler. It checks the very address of each socket, so no DNS answer can slip past."""

import socket
from typing import Any

import aiohttp
import yarl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from agrisearch.crawler.addresses import is_public


class PrivateAddressError(OSError):
    pass


class TooLargeError(Exception):
    pass


def _public_socket(info: Any) -> socket.socket:
    family, kind, protocol, _, address = info
    if not is_public(address[0]):
        # aiohttp passes the exception on only if it reads the same for all of a host's addresses.
        raise PrivateAddressError("private address")
    return socket.socket(family, kind, protocol)


def _session(*, private: bool) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, socket_factory=None if private else _public_socket),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,  # Scrapy decompresses, within the limit.
    )


class GuardedHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._limit = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._timeout = aiohttp.ClientTimeout(total=crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
        # Two pools, so that a guarded request never reuses an unguarded connection.
        self._sessions = {private: _session(private=private) for private in (False, True)}

    async def download_request(self, request: Request) -> Response:
        async with self._sessions[request.meta["private"]].get(
            yarl.URL(request.url, encoded=True),
            headers=request.headers.to_tuple_list(),
            timeout=self._timeout,
            ssl=request.meta["verify"],
            allow_redirects=False,
        ) as response:
            if (response.content_length or 0) > self._limit:
                raise TooLargeError
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > self._limit:
                    raise TooLargeError
            headers = Headers()
            for name, value in response.raw_headers:
                headers.appendlist(name, value)
            return Response(request.url, response.status, headers, bytes(body))

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
