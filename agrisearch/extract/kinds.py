"""Whether a page is an article, a list, or only stands in for one."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from agrisearch.extract.dates import is_date
from agrisearch.extract.head import Head
from agrisearch.extract.lines import Layout, Line
from agrisearch.extract.page import PageKind
from agrisearch.extract.phrases import is_byline, is_prose
from agrisearch.files.urls import tidy_url

_CHALLENGE = re.compile(
    r"(?:安全|人机|访问|滑动|滑块)(?:验证|校验|检查)(?![a-z\u4e00-\u9fff])|(?:完成|进行)(?:安全|人机)?验证|输入验证码.{0,6}访问"
    r"|拖动.{0,4}滑块|访问(?:过于|太)频繁|(?:访问|请求).{0,8}(?:拦截|阻断)|(?:网站|应用)防火墙|正在(?:检查|验证)您的"
    r"|just a moment|checking your browser|verify (?:that )?you are|access denied|attention required",
    re.IGNORECASE,
)
_CHALLENGE_SCRIPT = re.compile(r"__jsl_clearance|acw_sc__|\$_ts\b|_cf_chl|yunsuo_session|security_verify")
_GONE = re.compile(
    r"^\W*(?:http |error )?40[34](?![\w.])|404\s*(?:错误|页面|error)|not found|系统维护中|网站(?:正在)?(?:维护|建设)中"
    r"|(?:页面|网页|文章|内容|信息|稿件|栏目|资源)[^，。]{0,6}(?:不存在|未找到|没有?找到|找不到|被删除|已删除|已下线|走丢|已撤)"
    r"|(?:找不到|无法找到|未找到|没有找到)[^，。]{0,8}(?:页|文章)|^\W*(?:出错了|参数错误|暂无(?:内容|数据|信息))\W*$",
    re.IGNORECASE,
)
_WAITING = re.compile(
    r"加载中|正在加载|loading|(?:启用|开启|enable|支持)\s*javascript|\{\{.+\}\}", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"content|article|detail|zoom|(?<![a-z])(?:app|root|main|list)(?![a-z])")
_SHORT_DATE = re.compile(r"\d\d[-/.月]\d\d?(?!\d)")
_NOTICE = 150
_HEADLINE = 8


def _is_headline(line: Line) -> bool:
    return line.is_link and any(len(anchor.text.strip()) >= _HEADLINE for anchor in line.anchors[:4])


def _is_teasers(lines: Sequence[Line], main: Sequence[int]) -> bool:
    """Whether the text is many short summaries, each under its own link."""
    kept, runs = set(main), [0]
    for index in range(main[0], main[-1] + 1):
        if index in kept:
            runs[-1] += len(lines[index].text)
        if _is_headline(lines[index]) and runs[-1]:
            runs.append(0)
    return len(runs) >= 4 and max(runs) < min(400, 0.4 * sum(runs))


def _is_list(lines: Sequence[Line], main: Sequence[int], title: int | None, url: str | None) -> bool:
    """For a page with some text, but no byline."""
    length = sum(len(lines[index].text) for index in main)
    linked = sum(line.linked for line in lines)
    if url and tidy_url(url).count("/") == 3 and urlsplit(tidy_url(url))[2:4] == ("/", ""):
        if linked > length / 2:
            return True
    headlines = [index for index, line in enumerate(lines) if _is_headline(line) and not line.box.aside]
    titled = title is not None and title < main[0] and not any(title < index < main[0] for index in headlines)
    sentences = any(is_prose(lines[index].text) or lines[index].is_row for index in main)
    named = titled and title is not None and len(lines[title].text) >= _HEADLINE
    if named:
        return not sentences and len(headlines) >= 8 and length < linked / 4
    dated = sum(any(_SHORT_DATE.search(line.text) for line in lines[at : at + 2]) for at in headlines)
    if dated >= 5 and length < min(300, linked):
        return True
    if titled:
        return not sentences and length < 30 and len(headlines) >= 8
    return length < linked / 3 and length < (600 if len(headlines) >= 15 else 0 if sentences else 60)


def judge(layout: Layout, head: Head, title: int | None, main: Sequence[int], url: str | None) -> PageKind:
    lines = layout.lines
    text = " ".join(lines[index].text for index in main)
    heading = head.title if title is None else lines[title].text
    under = [] if title is None else [line for line in lines[title + 1 : title + 8] if line.text][:4]
    signed = bool(head.first("articletitle") and head.first("pubdate")) or (
        title is not None
        and not lines[title].is_link
        and not any(map(_is_headline, under[:1]))
        and any(is_byline(line.text) for line in under)
    )
    links = sum(len(line.anchors) for line in lines)
    headlines = sum(_is_headline(line) and not line.box.aside for line in lines)
    if len(text) < _NOTICE and not signed:
        if links < 8 and (_CHALLENGE.search(f"{heading} {text}") or _CHALLENGE_SCRIPT.search(head.scripts)):
            return PageKind.CHALLENGE
        if _GONE.search(heading) or (headlines < 5 and _GONE.search(text)):
            return PageKind.EMPTY
    waiting = len(text) < 60 and _WAITING.search(text)
    if (
        main
        and not waiting
        and (signed or is_prose(text) or len(text) > 15 or title is not None)
        and not is_date(text)
    ):
        listed = _is_teasers(lines, main) or (not signed and _is_list(lines, main, title, url))
        return PageKind.LIST if listed else PageKind.ARTICLE
    empty = [box for box in layout.boxes if box.start == box.end and not box.aside]
    if head.has_scripts and (waiting or any(box.tag == "h1" for box in empty)) and headlines < 5:
        return PageKind.NEEDS_SCRIPT
    unfilled = head.has_scripts and any(_PLACEHOLDER.search(box.names) for box in empty)
    if unfilled and not headlines:
        return PageKind.NEEDS_SCRIPT
    if signed:
        return PageKind.ARTICLE  # Only pictures, under a title that can be found.
    return PageKind.LIST if links else PageKind.EMPTY
