"""Judgments and other engines name a document by its id or by its URL."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from sqlalchemy import Connection

from agrisearch.files.urls import tidy_url
from agrisearch.store import judgments

_URL = re.compile(r"https?://|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/|www\.", re.IGNORECASE)


def _address(url: str) -> str:
    """Without the scheme, as engines and browsers differ on http and https."""
    return tidy_url(url if "://" in url[:8] else f"http://{url}").partition("://")[2]


def keys_for(connection: Connection, names: Iterable[str]) -> dict[str, str]:
    """Each name's document key. Spellings of a URL outside the collection all get the first of them."""
    keys = {name: name for name in names}
    known = judgments.statuses(connection, {*keys, *map(unquote, keys)})
    urls = []
    for name in keys:
        if name not in known and unquote(name) in known:  # A TREC file cannot hold a space.
            keys[name] = unquote(name)
        elif name not in known and _URL.match(name):
            urls.append(name)
    if urls:
        by_address: dict[str, str] = {}
        for key, url in judgments.keys_and_urls(connection):
            for spelling in filter(_URL.match, (key, url)):
                by_address.setdefault(_address(spelling), key)
        keys |= {url: by_address.setdefault(_address(url), url) for url in urls}
    return keys
