"""A page's links, each with its kind and the text around it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from urllib.parse import quote

from ada_url import join_url
from selectolax.lexbor import LexborHTMLParser

from agrisearch.extract import limits
from agrisearch.extract.html import scripts
from agrisearch.extract.html.attachments import is_attachment
from agrisearch.extract.html.head import Head
from agrisearch.extract.html.lines import Anchor, HtmlLine
from agrisearch.extract.html.viewers import viewed_file
from agrisearch.extract.page import Link, LinkKind, PageKind

_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_ROUTE = re.compile(r"#!?/[^#]+")
_LONGEST = 2048


def route_of(url: str) -> str:
    """A fragment such as `#/news/12`, by which a script tells one page from another. Others are empty."""
    fragment = url.partition("#")[2]
    return f"#{fragment}" if fragment and _ROUTE.fullmatch(f"#{fragment}") else ""


class Resolver:
    def __init__(self, url: str | None, base: str | None, encoding: str) -> None:
        self.encoding = "utf-8" if encoding.startswith("utf") else encoding
        self.base = url
        self.base = (self.resolve(base) if base else None) or url

    def _escape(self, match: re.Match[str]) -> str:
        return quote(match[0].encode(self.encoding, "xmlcharrefreplace"), safe="")

    def resolve(self, target: str) -> str | None:
        """The path is escaped as UTF-8 and the query in the page's own encoding. Only http and https pass."""
        target, route = target.partition("#")[0].strip(), route_of(target.strip())
        if not target or len(target) + len(route) > _LONGEST:
            return None
        if not target.isascii():
            path, mark, query = target.partition("?")
            target = path + mark + _NOT_ASCII.sub(self._escape, query)
        try:
            url = join_url(self.base or target, target + route)
        except ValueError:
            return None
        return url if url.startswith(("http://", "https://")) else None


_NEXT = re.compile(r"\W*(?:[下后]一?[页頁]|next(?: page)?)\W*", re.IGNORECASE)
_PAGER = re.compile(
    r"\W*(?:[上前]一?[页頁]|[尾末][页頁]|最后一页|第?\d{1,3}页?|last)\W*|[>›»]{1,2}", re.IGNORECASE
)
_MENU_NAME = re.compile(r"nav|menu|foot|crumb|friend|copyright")
_TRAIL = re.compile(
    r"位置\s*[:：]|^\W*(?:网站)?首\s*页|^返回|版权所有|ICP[备证]|^(?:关于|联系)我们|^网站地图"
)
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_PAGE_ADDRESS = re.compile(r"^https?://|\.(?:s?html?|jsp|php|aspx?)(?:$|\?)|/$")
_LONG_NUMBER = re.compile(r"\d{3,}")
_OTHER_LINKS = "frame[src], iframe[src], area[href], option[value], link[rel][href]"
_CONTEXT = 60


def _label(anchor: Anchor) -> str:
    """Lists often cut a headline short, and give it whole as the link's title."""
    text, title = " ".join(anchor.text.split()), " ".join(anchor.title.split())
    return (title if title.startswith(text.rstrip(".… ")) else text)[:200]


def _context(lines: Sequence[HtmlLine], index: int, label: str) -> str:
    text = lines[index].text
    at = max(text.find(label[:10], 0, 5000), 0)
    context = text[max(at - _CONTEXT, 0) : at + len(label) + _CONTEXT]
    # A headline's summary follows it, and that of a link like 详细 comes before.
    other = index + 1 if len(label) > 6 else index - 1
    if len(context) - len(label) < 20 and _is_neighbour(lines, index, other):
        context = f"{context} {lines[other].text[: 2 * _CONTEXT]}"
    return context.strip()


def _is_neighbour(lines: Sequence[HtmlLine], index: int, other: int) -> bool:
    """Whether `other` is plain text in the same small item."""
    box = lines[index].box
    item = box if box.holds(other) else box.parent or box
    return (
        item.holds(other)
        and item.end - item.start < 6
        and not (lines[other].linked or lines[other].box.aside)
    )


def _in_menu(line: HtmlLine) -> bool:
    aside = line.box.aside
    if aside and (aside.tag in ("nav", "footer", "menu") or _MENU_NAME.search(aside.names)):
        return True
    return bool(_TRAIL.search(line.text, 0, 40)) or (
        len(line.anchors) > 3 and line.linked < 6 * len(line.anchors)
    )


def _kind(url: str, label: str) -> LinkKind:
    if is_attachment(url, label):
        return LinkKind.ATTACHMENT
    return LinkKind.PAGING if _NEXT.fullmatch(label) or _PAGER.fullmatch(label) else LinkKind.PLAIN


def _visible(lines: Sequence[HtmlLine], resolver: Resolver) -> Iterator[Link]:
    for index, line in enumerate(lines):
        in_menu = bool(line.anchors) and _in_menu(line)
        for anchor in line.anchors:
            if url := resolver.resolve(anchor.target):
                label = _label(anchor)
                kind = _kind(url, label)
                yield Link(
                    url, label, _context(lines, index, label), in_menu and kind is LinkKind.PLAIN, kind
                )


def _unseen(tree: LexborHTMLParser, head: Head, *, bare: bool) -> Iterator[tuple[str, str, LinkKind | None]]:
    if refresh := _REFRESH.match(head.first("refresh")):
        yield refresh[1], "", LinkKind.REDIRECT
    elif bare and (target := scripts.redirect_target(head.scripts)):
        yield target, "", LinkKind.REDIRECT
    for place, target in enumerate(scripts.later_pages(head.scripts)):
        yield target, "" if place else "下一页", LinkKind.PAGING
    for target, text in scripts.written_links(head.scripts):
        yield target, text.strip(), None
    for node in tree.css(_OTHER_LINKS):
        get = node.attributes.get
        target = get("src") or get("href") or get("value") or ""
        if node.tag == "option":
            if _PAGE_ADDRESS.search(target):
                yield target, node.text().strip()[:200], None
        elif node.tag != "link":
            yield target, get("alt") or get("title") or "", None
        elif (get("type") or "").lower() in ("application/rss+xml", "application/atom+xml"):
            yield target, get("title") or "", LinkKind.FEED


def _past_viewer(link: Link, resolver: Resolver) -> Link:
    file = resolver.resolve(viewed_file(link.url) or "") if "?" in link.url else None
    return replace(link, url=file, kind=LinkKind.ATTACHMENT) if file else link


def _continuation(links: Sequence[Link], url: str) -> Link | None:
    """Some sites say 下一页 for the next article, so the address must keep this article's number."""
    path = url.split("/", 3)[-1]
    numbers = set(_LONG_NUMBER.findall(path))
    pagers = [link for link in links if link.kind is LinkKind.PAGING]
    pagers = [link for link in pagers if numbers <= set(_LONG_NUMBER.findall(link.url))]
    if following := next((link for link in pagers if _NEXT.fullmatch(link.anchor)), None):
        return following
    # With only numbered pages, the next is the one that this address names with its number raised.
    page = re.search(r"(?:[_-]|page=)(\d\d?)(?=\.\w+$|$)", url)
    stem, dot, suffix = url.rpartition(".")
    names = {f"{stem}{mark}{number}{dot}{suffix}" for mark in "_-" for number in (1, 2)}
    names |= {f"{url}{mark}page=2" for mark in "?&"}
    if page:
        names = {*names, f"{url[: page.start(1)]}{int(page[1]) + 1}{url[page.end(1) :]}"}
    return next((link for link in pagers if link.url in names and link.anchor.strip("[]第页") != "1"), None)


def find_links(
    tree: LexborHTMLParser,
    head: Head,
    lines: Sequence[HtmlLine],
    kind: PageKind,
    url: str | None,
    resolver: Resolver,
    shown: Mapping[str, str],
) -> list[Link]:
    """`shown` has the files that the page shows in place, each with a name."""
    found = list(islice(_visible(lines, resolver), 4 * limits.LINKS))
    # On a page with content or menus, a script that sets the location serves a form or a button.
    bare = kind is not PageKind.ARTICLE and len(found) < 3
    for target, label, known in islice(_unseen(tree, head, bare=bare), limits.LINKS):
        if address := resolver.resolve(target):
            found.append(Link(address, label, label, False, known or _kind(address, label)))
    for target, label in shown.items():
        if address := resolver.resolve(target):
            found.append(Link(address, label, label, False, LinkKind.ATTACHMENT))
    found = [_past_viewer(link, resolver) for link in found if link.url != url]
    if kind is PageKind.ARTICLE:
        following = _continuation(found, url) if url else None
        found = [
            replace(link, kind=LinkKind.PLAIN) if link.kind is LinkKind.PAGING else link for link in found
        ]
        found += [replace(following, kind=LinkKind.CONTINUATION)] if following else []
    best: dict[str, Link] = {}
    for link in found:
        if link.url not in best or _rank(link) > _rank(best[link.url]):
            best[link.url] = link
    return list(best.values())[: limits.LINKS]


def _rank(link: Link) -> tuple[bool, bool, int]:
    """Of several links to one address, the one that says most is kept."""
    return link.kind is not LinkKind.PLAIN, not link.navigation, len(link.anchor)
