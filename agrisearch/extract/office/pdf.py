"""The text layer of a PDF, with wrapped lines joined into paragraphs."""

import re
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw

from agrisearch.extract import limits
from agrisearch.extract.problems import locked
from agrisearch.extract.writing import superscript

_PAGE_NUMBER = re.compile(r"[-—–\s]*\d{1,4}[-—–\s]*|第\s*\d+\s*页.{0,10}|\d+\s*/\s*\d+")
# Where a raised figure would change the meaning: 10⁸, 10⁻³, hm².
_MAYBE_RAISED = re.compile(r"(?:(?<=10)|(?<=[A-Za-z]))(\s{0,2})([-−]?\d{1,2})(\r\n)?")
_PARAGRAPH_END = ("。", "：", "！", "？", ":", "；")
_WORD = re.compile(r"[A-Za-z\u2e80-\u2fdf\u4e00-\u9fff]")
_FEWEST_LETTERS_A_PAGE = 15


def _page_text(layer: pypdfium2.PdfTextPage) -> str:
    def box(at: int) -> tuple[float, float, float, float]:
        index = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(layer, at)
        left, bottom, right, top = layer.get_charbox(max(index, 0))
        return left, bottom, right, top

    def raise_figure(match: re.Match[str]) -> str:
        _, base, end, top = box(match.start() - 1)
        left, bottom, _, _ = box(match.end(2) - 1)
        height = top - base
        raised = 0.3 * height < bottom - base < 1.5 * height and 0 <= left - end + 1 < 3 * height
        return superscript(match[2]) if raised else match[0]

    return _MAYBE_RAISED.sub(raise_figure, layer.get_text_range())


def _width(line: str) -> int:
    return len(line.encode("gb18030", "replace"))


def _paragraphs(lines: list[str]) -> Iterator[str]:
    """A line that fills the measure goes on in the next, so that no word is cut in two."""
    widths = sorted(map(_width, lines))
    full = max(0.85 * widths[len(widths) * 3 // 4], 30)
    paragraph = ""
    for line in lines:
        between_words = paragraph[-1:].isascii() and line[0].isascii()
        paragraph += f" {line}" if paragraph and between_words else line
        is_row = line.count(" ") > 1 and line[-1].isdigit()
        if _width(line) < full or line.endswith(_PARAGRAPH_END) or is_row:
            yield paragraph
            paragraph = ""
    yield paragraph


def read_pdf(body: bytes) -> str:
    """Empty for a scan."""
    try:
        document = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise locked() from error
        raise
    lines: list[str] = []
    length = 0
    for page in document:
        text = _page_text(page.get_textpage())
        page.close()
        limits.check_length(length := length + len(text))
        own = [line for line in map(str.strip, text.splitlines()) if line]
        edges = (0, len(own) - 1)
        lines += [line for at, line in enumerate(own) if not (at in edges and _PAGE_NUMBER.fullmatch(line))]
    letters = len(_WORD.findall("".join(lines)))
    # A scan may carry a stamp or a scanner's watermark as text.
    if not letters or (
        len(document) > 1 and len(set(lines)) < 3 and letters < _FEWEST_LETTERS_A_PAGE * len(document)
    ):
        return ""
    return "\n".join(_paragraphs(lines)).strip()
