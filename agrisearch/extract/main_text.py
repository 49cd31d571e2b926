"""Which lines are the article: those of the box with the most prose and the fewest links."""

import re
from itertools import accumulate

from agrisearch.extract.attachments import is_attachment
from agrisearch.extract.lines import Box, Layout, Line
from agrisearch.extract.phrases import ends_article, is_byline, is_furniture, is_prose

_CONTENT_NAME = re.compile(
    r"trs_|zoom|article[-_]?(?:body|con|text)|artibody|(?:news|post|entry|detail|main)[-_]?(?:con|text|body)"
    r"|v_news|vsb_content|rich_media|ucap|zhengwen"
)
_ADDRESS = re.compile(r"https?://|www\.|\w@\w")
_ASIDE_SHARE = 0.1
_NEARLY_ALL = 0.85


def _is_navigation(line: Line) -> bool:
    """Attachments, spelt-out addresses and sentences with linked words belong to the text."""
    if not line.is_link or any(is_attachment(anchor.target, anchor.text) for anchor in line.anchors):
        return False
    return not (_ADDRESS.search(line.text) or ("。" in line.text and len(line.text) - line.linked > 12))


def _worth(line: Line) -> float:
    """How much the line looks like an article's (above zero) or like what surrounds one (below)."""
    text = line.text
    if not text:
        return 0
    if _is_navigation(line):
        return -min(len(text), 40) / 2 - 2
    if is_furniture(text) or ends_article(text):
        return -10
    if is_byline(text):
        return 0
    if line.is_row:
        return (len(text) - line.linked) * 0.5 + 1
    return (len(text) - line.linked) * (1 if is_prose(text) else 0.25) + 0.5


def _weights(layout: Layout, worths: list[float], title: int | None) -> list[float]:
    """Prose counts for less in an aside, above the title, and beyond a run of links below it."""
    weights, links = [], 0
    for index, (line, worth) in enumerate(zip(layout.lines, worths, strict=True)):
        aside = line.box.aside
        if worth > 0:
            if aside and (title is None or not aside.holds(title)):
                worth *= _ASIDE_SHARE
            if title is not None:
                worth *= 0 if index == title else 0.3 if index < title else max(0.2, 1 - links / 30)
        elif worth < 0 and title is not None and index > title:
            links += 1 if len(line.text) > 8 else 0
        weights.append(worth)
    return weights


def _best_box(layout: Layout, weights: list[float]) -> Box:
    gains = list(accumulate((max(weight, 0) for weight in weights), initial=0.0))
    losses = list(accumulate((max(-weight, 0) for weight in weights), initial=0.0))

    def gain(box: Box) -> float:
        return gains[box.end] - gains[box.start]

    def score(box: Box) -> float:
        purity = gain(box) / (gain(box) + losses[box.end] - losses[box.start] + 1)
        return gain(box) * purity * (1.25 if box.names and _CONTENT_NAME.search(box.names) else 1)

    boxes = [box for box in layout.boxes if gain(box) > 0] or layout.boxes[:1]
    best = max(boxes, key=score)
    # A wrapper that adds only scraps to a box inside it loses to that box.
    for box in boxes:
        if best.start <= box.start and box.end <= best.end and gain(box) >= _NEARLY_ALL * gain(best):
            rest = (*range(best.start, box.start), *range(box.end, best.end))
            if box.tag not in ("p", "table", "ul", "ol") and not any(
                weights[index] > 0 and _is_substance(layout.lines[index]) for index in rest
            ):
                best = box
    # A paragraph or table is part of an article, along with its neighbours.
    while best.parent and best.tag in ("p", "table", "ul", "ol", "li", "blockquote"):
        if best.tag == "table" and not any(line.is_row for line in layout.lines[best.start : best.end]):
            break
        best = best.parent
    return best


def _is_substance(line: Line) -> bool:
    return not line.box.aside and (line.is_row or "。" in line.text or bool(line.anchors and line.is_link))


def find_main_lines(layout: Layout, title: int | None) -> list[int]:
    lines = layout.lines
    worths = [_worth(line) for line in lines]
    weights = _weights(layout, worths, title)
    box = _best_box(layout, weights)
    total = sum(weight for weight in weights[box.start : box.end] if weight > 0)
    start = box.start
    if title is not None and box.holds(title):
        if sum(weight for weight in weights[start:title] if weight > 0) < 0.3 * total:
            start = title + 1
    kept: list[int] = []
    seen = 0.0
    for index in range(start, box.end):
        line, aside = lines[index], lines[index].box.aside
        if seen > 0.6 * total and ends_article(line.text):
            break
        if aside and not (aside.start <= start and box.end <= aside.end) and aside.end - aside.start:
            if sum(weights[aside.start : aside.end]) < 0.5 * total:
                continue
        if worths[index] > 0 and index != title:
            kept.append(index)
            seen += weights[index]
        elif kept and worths[index] == 0 and line.text and _is_inside(weights, index, box):
            kept.append(index)
    return kept


def _is_inside(weights: list[float], index: int, box: Box) -> bool:
    """A line like 时间：… with more of the article after it is no byline."""
    return any(weight > 15 for weight in weights[index + 1 : min(index + 8, box.end)])
