"""One walk over a parsed page, which turns it into lines and boxes."""

import re
from collections.abc import Mapping
from functools import lru_cache

from selectolax.lexbor import LexborNode

from agrisearch.extract import limits
from agrisearch.extract.blocks import GAP
from agrisearch.extract.html.lines import Anchor, Box, HtmlLine, HtmlPicture, Layout
from agrisearch.extract.html.nesting import too_complex
from agrisearch.extract.html.scripts import clicked_target
from agrisearch.extract.html.styles import STYLED_TAGS, Changes, restyled
from agrisearch.extract.html.tables import HtmlTable
from agrisearch.extract.runs import (
    LOWERED,
    PLAIN,
    RAISED,
    Kind,
    Run,
    Style,
    fraction,
    has_dingbats,
    visible_text,
)

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div",
    "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main",
    "marquee", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
    *_HEADINGS,
}  # fmt: skip
_UNSEEN = {
    "-comment", "annotation", "annotation-xml", "audio", "head", "noembed", "noframes", "noscript", "rp",
    "rt", "script", "select", "style", "template", "textarea", "title",
}  # fmt: skip
_PICTURES = frozenset(("canvas", "embed", "iframe", "img", "object", "svg", "video"))
_CONTROLS = frozenset(("button", "select", "textarea"))
_SECTIONS = frozenset(("thead", "tbody", "tfoot"))
_MATHS = frozenset(("mfrac", "msup", "msub", "msubsup", "msqrt", "mroot"))
_ASIDE_TAGS = frozenset(("aside", "footer", "marquee", "menu", "nav"))
_ASIDE_NAME = re.compile(
    r"foot|(?<![a-z])(?:sub|top|main|site|left)?nav|menu|side_?-?bar|crumb|comment|cmt|pinglun|share|copyright"
    r"|relat(?:ed|ive|ion)|recommend|tuijian|xgyd|advert|banner|disclaim|statement|mzsm|login|popup|modal|qrcode"
    r"|toolbar|friend|pagina|(?<![a-z])(?:ads?|side|aside|hot|rank|tags?|tools?|pager|ewm)(?![a-z])"
)
_PANEL_NAME = re.compile(r"tab(?!le)|pane|collaps|accordion|fold|toggle|more|page_?\d|con_?[a-z]*_?\d")
_FADES_IN = re.compile("^(?!.*display).*(?:visibility|opacity)", re.DOTALL)
_SPACE = re.compile("[ \t\r\n\f\xa0\u2002\u2003]+")
_LONGEST_ANCHOR = 200
_SHORTEST_HIDDEN_BOX = 60
_BLANK = " \u3000\u200b\ufeff"


@lru_cache(maxsize=4096)
def _is_aside(names: str) -> bool:
    return _ASIDE_NAME.search(names) is not None


def _target(tag: str, attributes: dict[str, str | None]) -> str | None:
    """Where a click on the element leads. Empty for a link that leads nowhere, and None for no link."""
    href = (attributes.get("href") or "").strip() if tag == "a" else ""
    if href[:1] not in ("", "#") and href[:11].lower() != "javascript:":
        return href
    onclick = attributes.get("onclick") or ""
    if (href or onclick) and (target := clicked_target(f"{href};{onclick}")):
        return target
    return "" if tag == "a" and ("href" in attributes or onclick) else None


def _names(node: LexborNode) -> str:
    get = node.attributes.get
    return f"{get('class') or ''} {get('id') or ''} {get('role') or ''}"[:200].lower()


def _is_closed_tab(node: LexborNode, box: Box) -> bool:
    """A reader opens it with a click. It is named so, or has a twin of its own class or numbered id."""
    names = _names(node)
    if node.tag in ("p", "td", "th", "tr") or box.tag in ("p", "td", "th"):
        return False
    if _PANEL_NAME.search(names) or _PANEL_NAME.search(box.names):
        return True
    stem, sibling = re.sub(r"\d+", "", names).split()[:1], node.prev
    while sibling and not sibling.is_element_node:
        sibling = sibling.prev
    return bool(
        stem
        and sibling
        and sibling.tag == node.tag
        and stem[0] in re.sub(r"\d+", "", _names(sibling)).split()
    )


def _is_passed_over(node: LexborNode, tag: str, box: Box) -> bool:
    """Of a hidden element. A large box is still walked, for its links or a text that a script reveals."""
    if tag in ("td", "th", "tr") or (tag not in _BLOCKS and node.css_first("div, p") is None):
        return True
    is_small = box.tag == "p" or len(node.text(strip=True)) < _SHORTEST_HIDDEN_BOX
    return is_small and node.css_first("a[href]") is None


class _Walk:
    def __init__(self, styled: Mapping[int, Changes]) -> None:
        self.styled = styled
        self.box = Box("", "", None, 0)
        self.lines: list[HtmlLine] = []
        self.boxes = [self.box]
        self.tables: list[HtmlTable] = []
        self.pictures: list[HtmlPicture] = []
        self.pieces: list[str | Run] = []
        self.style = PLAIN
        self.outer_styles: list[tuple[int, Style]] = []
        self.anchors: list[Anchor] = []
        self.anchor: Anchor | None = None
        self.linked = self.preformatted = self.length = self.depth = self.anchor_depth = self.bold = 0
        self.is_plain = self.is_bold = True

    def write(self, text: str) -> None:
        if self.style is PLAIN:
            self.pieces.append(text)
        else:
            self.add(Run(text, self.style))
        if self.is_bold and not self.bold and not text.isspace():
            self.is_bold = False
        if self.anchor and not self.style.struck and (visible := text.strip()):
            if not self.anchor.text:
                self.anchors.append(self.anchor)
            self.anchor.text = self.anchor.text[:_LONGEST_ANCHOR] + text
            self.linked += len(visible)

    def add(self, run: Run) -> None:
        self.pieces.append(run)
        self.is_plain = False

    def end_anchor(self) -> None:
        if self.anchor and not self.anchor.text:
            self.anchors.append(self.anchor)
        self.anchor = None

    def _line_text(self) -> str:
        if self.is_plain and not has_dingbats(text := "".join(self.pieces)):  # type: ignore[arg-type]
            return text
        runs = (Run(piece.replace("\n", " ")) if isinstance(piece, str) else piece for piece in self.pieces)
        return visible_text(runs, in_cell=self._is_under_a_heading())

    def _is_under_a_heading(self) -> bool:
        """In a table's cell with text before it and above it. There a picture alone leaves a gap."""
        rows = self.tables[-1].rows[-2:] if self.tables and not self.anchors and not self.anchor else []
        if len(rows) < 2 or not 1 < len(rows[1].cells) <= len(rows[0].cells):
            return False
        neighbours = rows[1].cells[-2][0], rows[0].cells[len(rows[1].cells) - 1][0]
        return all(box.start < box.end and not self.lines[box.start].linked for box in neighbours)

    def end_line(self) -> None:
        if not (self.pieces or self.anchors):
            return
        text = _SPACE.sub(" ", self._line_text()).strip(_BLANK) if self.pieces else ""
        if text or self.anchors:
            self.lines.append(
                HtmlLine(text, self.box, min(self.linked, len(text)), self.anchors, False, self.is_bold)
            )
            self.anchors = []
        self.pieces, self.linked, self.is_plain, self.is_bold = [], 0, True, True

    def open_box(self, tag: str, attributes: dict[str, str | None], *, hidden: bool) -> None:
        self.end_line()
        outer = self.box
        names = (
            f"{attributes.get('class') or ''} {attributes.get('id') or ''}"[:200].lower()
            if attributes
            else ""
        )
        box = self.box = Box(
            tag, names, outer, len(self.lines), 0, outer.aside, _HEADINGS.get(tag, outer.heading)
        )
        self.boxes.append(box)
        box.hidden = hidden or outer.hidden
        masthead = tag == "header" and outer.tag == "body"
        if tag in _ASIDE_TAGS or hidden or masthead or (names and tag != "body" and _is_aside(names)):
            box.aside = box
        if tag == "table":
            self.tables.append(HtmlTable(box, len(self.boxes)))
        elif tag == "pre":
            self.preformatted += 1
        elif self.tables:
            self.tables[-1].add(box, attributes)

    def close_box(self) -> None:
        self.end_line()
        box = self.box
        if box.tag == "table":
            table = self.tables.pop()
            if self.tables and len(self.lines) > box.start:
                self.tables[-1].nests = True
            if table.holds_data(self.lines):
                rows = self.lines[box.start :] = table.joined(self.lines)
                limits.check_length(length := self.length + sum(len(row.text) for row in rows))
                self.length = length
                del self.boxes[table.first_box :]
                for row in rows:
                    row.box = box
        elif box.tag == "pre":
            self.preformatted -= 1
        box.end = len(self.lines)
        if box.pictured and box.parent:
            box.parent.pictured = True
        self.box = box.parent or box

    def enter(self, node: LexborNode, tag: str) -> bool:
        """Whether to go on inside the element."""
        if tag in _CONTROLS and self.pieces:  # It is left out, but still parts the figures around it.
            self.add(Run(" ", Style(struck=True)))
        if tag in _UNSEEN:
            return False
        if tag == "br":
            self.end_line()
            return False
        attributes, style, hidden = node.attributes, self.style, False
        by_sheet = self.styled.get(node.mem_id, {}) if self.styled else {}
        if (
            by_sheet
            or tag in STYLED_TAGS
            or "style" in attributes
            or "hidden" in attributes
            or "face" in attributes
        ):
            style = restyled(style, node, attributes, by_sheet)
            if style.hidden:
                hidden, style = (
                    not _is_closed_tab(node, self.box) or tag not in _BLOCKS,
                    style._replace(hidden=False),
                )
                if hidden and _is_passed_over(node, tag, self.box):
                    return False
                # A large box that keeps its room is about to fade in, as WeChat's articles do.
                hidden = hidden and not _FADES_IN.search(attributes.get("style") or "")
        if tag in _BLOCKS:
            self.open_box(tag, attributes, hidden=hidden)
            if style is not self.style:  # A box is placed, not raised.
                style = Style(struck=style.struck, font=style.font)
        elif tag in _PICTURES:
            self.picture(tag, attributes.get("alt") or "", style)
            if tag == "img":
                link = self.anchor.target if self.anchor else ""
                self.pictures.append(HtmlPicture(attributes, self.box, len(self.lines), link))
            return False
        elif tag in _MATHS:
            self.maths(node, tag)
            return False
        elif tag in _SECTIONS and self.tables:
            self.tables[-1].begin_section(tag)
        target = _target(tag, attributes) if attributes else None
        if tag == "button" and target is None:
            return False
        self.depth += 1
        self.bold += tag in ("b", "strong")
        if style is not self.style and style != self.style:
            self.outer_styles.append((self.depth, self.style))
            self.style = style
        if target is not None:
            self.end_anchor()
            self.anchor = Anchor(target, attributes.get("title") or attributes.get("value") or "")
            self.anchor_depth = self.depth
        return True

    def picture(self, tag: str, description: str, style: Style) -> None:
        self.box.pictured = self.box.pictured or tag != "svg"
        if self.anchor:
            self.anchor.title = self.anchor.title or description
        else:
            self.add(Run(description, style, Kind.PICTURE))

    def maths(self, node: LexborNode, tag: str) -> None:
        """MathML. A root, or a part that is itself stacked, is left as a gap."""
        parts = (GAP if part.css_first(",".join(_MATHS)) else part.text(strip=True) for part in node.iter())
        first, second, third = [*parts, "", "", ""][:3]
        raised, lowered = (self.style._replace(script=script) for script in (RAISED, LOWERED))
        runs = {
            "mfrac": [fraction(first, second, self.style)],
            "msup": [Run(first, self.style), Run(second, raised)],
            "msub": [Run(first, self.style), Run(second, lowered)],
            "msubsup": [Run(first, self.style), Run(second, lowered), Run(third, raised)],
        }
        for run in runs.get(tag, [Run(GAP, self.style)]):
            self.add(run)

    def leave(self, tag: str) -> None:
        if self.depth == self.anchor_depth:
            self.end_anchor()
        if self.outer_styles and self.outer_styles[-1][0] == self.depth:
            self.style = self.outer_styles.pop()[1]
        self.depth -= 1
        self.bold -= tag in ("b", "strong")
        if tag in _BLOCKS:
            self.close_box()

    def text(self, text: str) -> None:
        if self.preformatted:
            if len(self.lines) + text.count("\n") > limits.TAGS:
                raise too_complex()
            *whole, text = text.split("\n")
            for line in whole:
                self.write(line)
                self.end_line()
        if self.pieces or not text.isspace():
            self.write(text)


def lay_out(root: LexborNode, styled: Mapping[int, Changes]) -> Layout:
    """Lines with no text are kept only for their links."""
    walk = _Walk(styled)
    # No recursion, since unclosed tags nest deeper than Python's stack.
    opened: list[tuple[LexborNode, str]] = []
    node: LexborNode | None = root
    while node is not None or opened:
        if node is None:
            node, tag = opened.pop()
            walk.leave(tag)
        elif (tag := node.tag or "-comment") == "-text":
            walk.text(node.text_content or "")
        elif walk.enter(node, tag):
            opened.append((node, tag))
            node = node.first_child
            continue
        node = node.next if opened else None
    walk.close_box()
    return Layout(walk.lines, walk.boxes, walk.pictures)


def lines_in(node: LexborNode, styled: Mapping[int, Changes]) -> list[HtmlLine]:
    """Those with text. Hidden ones count only where there are no others."""
    lines = [line for line in lay_out(node, styled).lines if line.text]
    return [line for line in lines if not line.box.hidden] or lines
