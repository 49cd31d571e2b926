"""An article's title: the line that the tags, the byline and the markup agree on."""

import re
from collections.abc import Sequence

from agrisearch.extract.dates import is_date
from agrisearch.extract.head import Head
from agrisearch.extract.lines import Line
from agrisearch.extract.phrases import ends_article, is_byline, is_furniture

# A hyphen between figures or letters is part of a title: 2024-2026年, 2,4-滴.
_SEPARATOR = re.compile(
    r"\s*(?:[_|｜»>]+|::|--+|\s[-–—]+\s|(?<![0-9A-Za-z])-|-(?=[^-_|]{1,12}[网站局厅府]$))\s*"
)
_SITE_NAME = re.compile(
    r"(?!.*(?:关于|召开|成立|荣获|调研|走进|赴))"
    r".{0,22}(?:网|网站|门户|政府|[局厅部委院站]|委员会|中心|频道|论坛|博客|平台|首页|公司|大学|在线|\.(?:com|cn|net))"
)
_TITLE_NAME = re.compile(r"tit|headline|biaoti|subject|(?<![a-z])bt(?![a-z])")
_TITLE_LABEL = re.compile(r"(?:^|\| )(?:信息|公文|文件)?(?:标\s*题|名\s*称)\s*[:：|][\s|]*([^|]{6,})")
_NOT_WORD = re.compile(r"[\W_]+")
_LONGEST = 150
_CONVINCING = 3.0


def _bare(text: str) -> str:
    return _NOT_WORD.sub("", text)


def _declared(head: Head) -> str:
    return head.first("articletitle", "ogtitle", "twittertitle", "dctitle")[:500]


def _without_site(title: str, site: str) -> str:
    if site and title != site:
        title = re.sub(rf"^{re.escape(site)}\s*[-_|—]+\s*|\s*[-_|—]+\s*{re.escape(site)}$", "", title)
    parts = [part for part in _SEPARATOR.split(title) if part]
    return max(parts, key=lambda part: (not _SITE_NAME.fullmatch(part), len(part)), default="")


def find_title_line(lines: Sequence[Line], head: Head) -> int | None:
    tagged, declared, site = _bare(head.title), _bare(_declared(head)), _bare(head.site_name)
    expected = _bare(_without_site(head.title, head.site_name))
    filled = [index for index, line in enumerate(lines) if line.text]
    best, best_score = None, _CONVINCING - 0.01
    for place, index in enumerate(filled):
        line = lines[index]
        if not 2 <= len(line.text) <= _LONGEST or (line.is_link and len(line.anchors) > 1):
            continue
        bare, box, score = _bare(line.text), line.box, 0.0
        if len(bare) < 2:
            continue
        if bare == declared or bare == expected:
            score += 4
        elif len(bare) > 4 and (
            bare in tagged or bare in declared or (len(expected) > 7 and expected in bare)
        ):
            score += 3.5 if len(bare) >= 0.6 * len(expected) else 1
        elif line.linked or line.text.endswith(("。", "；", "：", ":")):
            if box.heading != 1:
                continue
        score += {0: 0, 1: 3, 2: 1.5}.get(box.heading, 1)
        score += 1 if _TITLE_NAME.search(box.names) else 0
        score -= (1.5 if line.is_link else 0) + (1 if box.aside else 0) + (1 if len(bare) < 6 else 0)
        if score + 3 <= best_score:
            continue
        if bare == site or _SITE_NAME.fullmatch(line.text):
            score -= 5 if bare == site or bare in tagged else 2
        after = [lines[later].text for later in filled[place + 1 : place + 4]]
        gap = next((gap for gap, text in enumerate(after) if is_byline(text) or is_date(text)), None)
        if gap is not None:
            score += 3 - 0.5 * gap
        elif any(len(text) > 40 and "。" in text for text in after):
            score += 0.5
        score -= place / (2 * len(filled))
        if score > best_score and not _is_stock(line.text, bare in tagged):
            best, best_score = index, score
    return best


def _is_stock(text: str, in_title_tag: bool) -> bool:
    return not in_title_tag and (is_byline(text) or is_furniture(text) or is_date(text) or ends_article(text))


def choose_title(lines: Sequence[Line], head: Head, title_line: int | None, text_start: int | None) -> str:
    declared = head.first("articletitle")[:500]
    if declared and declared != head.site_name:
        return declared
    if title_line is not None:
        line = lines[title_line]
        heading = line.box.heading and line.box.end - line.box.start <= 3 and line.box.holds(title_line)
        parts = lines[line.box.start : line.box.end] if heading else [line]
        return " ".join(part.text for part in parts if part is line or not is_byline(part.text)).strip()
    tagged = _without_site(_declared(head) or head.title, head.site_name)
    if text_start is not None and (not tagged or _SITE_NAME.fullmatch(tagged)):
        near = [line for line in lines[max(text_start - 8, 0) : text_start + 1] if not line.is_link]
        for line in near:
            if match := _TITLE_LABEL.search(line.text[:300]):
                return match[1].strip()
        fitting = [
            line
            for line in near[::-1]
            if 4 <= len(line.text) <= 60
            and not line.text.endswith(("。", "："))
            and not _is_stock(line.text, False)
        ]
        marked = [line for line in fitting if line.box.heading or _TITLE_NAME.search(line.box.names)]
        if fitting:
            return (marked or fitting)[0].text
    return tagged
