"""When a page was published. Only a stated date counts: never the URL's, the footer's or today's."""

import datetime
import re
from collections.abc import Iterator, Sequence

from agrisearch.extract.boilerplate import is_byline, is_credit
from agrisearch.extract.dates import find_date
from agrisearch.extract.facts import signing_date
from agrisearch.extract.html.head import Head
from agrisearch.extract.html.lines import HtmlLine

_META = (
    "pubdate", "articlepublishedtime", "datepublished", "publishdate", "publishtime", "pubtime",
    "ogreleasedate", "ogpublishedtime", "bytedancepublishedtime", "firstpublishedtime", "dcdateissued",
    "dcdate", "citationpublicationdate",
)  # fmt: skip
_PUBLISHED = re.compile(
    r"(?:(?:[发發][布表佈稿]|公开|公布|添加|录入|加入|上传)(?:时间|日期|時間|于)"
    r"|(?i:release (?:time|date)|publi(?:sh|cation) (?:time|date)|(?:published|posted)(?: on)?))"
    r"[\s:：|】]*(.{6,24})"
)
_STAMP = re.compile(r"(?:^|[。\s])[发發][布表佈](?:时间|日期|時間)[:：](.{6,24})")
_IN_SCRIPT = re.compile(r"""(?:datePublished|pubDate|publish_?[tT]ime)["']?\s*[:=]\s*["']([^"']{8,30})""")
# WeChat's articles fill their byline by script, from a date or from Unix time.
_WECHAT = re.compile(
    r"""\b(?:var\s+(?:createTime|oriCreateTime|ct)\s*=|(?:ori_)?create_time\s*[:=])\s*(?:JsDecode\()?"""
    r"""["'](\d{4}-\d\d-\d\d|\d{10}(?!\d))"""
)
_BEIJING = datetime.timezone(datetime.timedelta(hours=8))
_NOT_PUBLICATION = re.compile(
    "今天是|今日是|当前时间|现在是|截止|有效期|注册|©|版权|copyright|星期.*农历", re.IGNORECASE
)
_DATELINE = re.compile(r"[\d年月日./-]{8,11} +\w{1,10}[报网社刊]")
_EVENT = re.compile(r"[^:：]{0,8}(?:时间|日期)[:：]")
_REACH = 12


def _stamps(lines: Sequence[HtmlLine]) -> Iterator[str]:
    """Lines that may be a date stamp: not sentences, headlines of other pages, or clocks."""
    for line in lines:
        text = line.text
        if _NOT_PUBLICATION.search(text) or line.box.heading == 1:
            continue
        plain = len(text) < 60 and not re.search("[。，；]", text) and not line.is_row
        if is_byline(text) or (plain and line.linked < 6):
            yield text


def _labelled(lines: Sequence[HtmlLine]) -> list[str]:
    text = " ".join(line.text[:200] for line in lines if "。" not in line.text and line.linked < 12)
    return _PUBLISHED.findall(text)


def _posted_on_wechat(lines: Sequence[HtmlLine], head: Head) -> Iterator[str]:
    if any("rich_media" in line.box.names for line in lines) and (found := _WECHAT.search(head.scripts)):
        yield (
            str(datetime.datetime.fromtimestamp(int(found[1]), _BEIJING)) if found[1].isdigit() else found[1]
        )


def _candidates(
    lines: Sequence[HtmlLine], head: Head, title: int | None, main: Sequence[int]
) -> Iterator[str]:
    """From the surest evidence to the weakest."""
    first = main[0] if main else title or 0
    top = title if title is not None and title <= first else first
    last = main[-1] if main else top
    skipped = top == title and not lines[top].is_row
    under = [line for line in lines[top + skipped : first + 3] if line.text][: 2 * _REACH]
    above = [line for line in lines[max(top - 2 * _REACH, 0) : top] if line.text][::-1]
    below = [line for line in lines[last + 1 : last + _REACH] if line.text]
    opening = [lines[index] for index in main[:_REACH]]
    just_above = [line for line in above[:4] if not line.box.aside]

    yield from _posted_on_wechat(lines, head)
    yield from _labelled(under)
    yield from (head.meta[name] for name in _META if name in head.meta)
    yield from _labelled(above[::-1])
    yield from _labelled(below)
    yield from _stamps([line for line in under if line not in opening[1:] or is_credit(line.text)])
    yield from filter(is_byline, _stamps(just_above))
    yield from _IN_SCRIPT.findall(head.scripts)[:1]
    yield from _stamps(just_above)
    yield from (line.text for line in opening if _DATELINE.fullmatch(line.text))
    # Within the text, 时间：… is more often a meeting's.
    yield from (
        text for text in _stamps(opening) if is_credit(text) or (is_byline(text) and not _EVENT.match(text))
    )
    yield from filter(is_byline, _stamps([*below, *above]))
    yield head.time
    # The stamp may share a line with the text.
    yield from (
        stamp for line in (*opening[:1], *lines[last : last + 1]) for stamp in _STAMP.findall(line.text)
    )


def find_published(
    lines: Sequence[HtmlLine], head: Head, title: int | None, main: Sequence[int]
) -> datetime.date | None:
    stated = next(filter(None, map(find_date, _candidates(lines, head, title, main))), None)
    return stated or signing_date([lines[index].text for index in main])
