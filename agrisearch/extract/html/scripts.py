"""Links that only a script names. Scripts are read, never run."""

import html
import re
from collections.abc import Iterator

_STRING = r"""\s*(?P<quote>["'])(?P<target>[^"'<>\n]{1,2000})(?P=quote)(?!\s*\+)"""
_GO = re.compile(rf"(?:\blocation(?:\.href)?\s*=|\blocation\.(?:replace|assign)\(|\.navigate\(){_STRING}")
_OPEN = re.compile(rf"\bopen\({_STRING}")
_PAGE_ARGUMENT = re.compile(
    r"""[(,]\s*["']([^"'\s<>]{1,500}\.(?:s?html?|pdf|docx?|xlsx?|pptx|rtf|ofd|zip|rar|7z|jsp|php|aspx?)"""
    r"""(?:\?[^"']*)?)["']\s*[,)]"""
)
_WRITTEN_ANCHOR = re.compile(
    r"""<a\s[^<>]{0,300}?href=\\?(["'])([^"'<>\\+{}$\s]{2,500})\\?\1(?!\s*\+)[^<>]{0,500}>([^<>]{0,200})""",
    re.IGNORECASE,
)
_PAGER_CALL = re.compile(
    r"""\b(?:create|show|get)Page\w{0,10}\(\s*(?P<box>["'][#a-z_][\w-]{0,40}["']\s*,\s*)?["']?(?P<count>\d{1,6})["']?\s*,"""
    r"""\s*["']?(?P<current>\d{1,6})["']?\s*,\s*["'](?P<stem>[\w./-]+)["']\s*,\s*["']\.?(?P<suffix>[a-z]{3,5})["']""",
    re.IGNORECASE,
)
_COUNT = re.compile(r"""\b(?:countPage|_?n?PageCount)\s*=\s*["']?(\d{1,6})""")
_CURRENT = re.compile(r"""\b(?:currentPage|_?n?CurrIndex)\s*=\s*["']?(\d{1,6})""")
_STEM = re.compile(
    r"""(?<!\w)(\w{1,60})(?:\\?["']\s*\+\s*["'])?_["']\s*\+[^\n;]{1,60}?\.(?:["']\s*\+\s*["'])?(s?html?)"""
)
_PAGER_NAMES = ("createpage", "showpage", "getpage", "countpage", "pagecount")
_PAGES_AHEAD = 100


def clicked_target(code: str) -> str | None:
    """Where an `onclick` or a `javascript:` link leads."""
    if match := _GO.search(code) or _OPEN.search(code):
        return match["target"]
    argument = _PAGE_ARGUMENT.search(code)
    return argument[1] if argument else None


def redirect_target(scripts: str) -> str | None:
    match = _GO.search(scripts)
    return match["target"] if match else None


def written_links(scripts: str) -> Iterator[tuple[str, str]]:
    """Targets and texts of the anchors that `document.write` prints, or that a list's data island holds."""
    for _, target, text in _WRITTEN_ANCHOR.findall(scripts):
        yield html.unescape(target), html.unescape(text)


def later_pages(scripts: str) -> list[str]:
    """The pages after this one, in order, as a content management system's pager would name them."""
    if not any(map(scripts.lower().__contains__, _PAGER_NAMES)):  # Far quicker than the patterns.
        return []
    if call := _PAGER_CALL.search(scripts):
        stem, suffix, current = call["stem"], call["suffix"], int(call["current"])
        # The pager that takes its box's id counts from 1: index, index_2. The other: index, index_1.
        end = int(call["count"]) + bool(call["box"])
    elif (
        (count := _COUNT.search(scripts))
        and (now := _CURRENT.search(scripts))
        and (name := _STEM.search(scripts))
    ):
        stem, suffix, current, end = name[1], name[2], int(now[1]), int(count[1])
    else:
        return []
    return [f"{stem}_{number}.{suffix}" for number in range(current + 1, end)[:_PAGES_AHEAD]]
