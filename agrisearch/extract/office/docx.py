"""The text of a DOCX file's main part, with tracked changes accepted."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from agrisearch.extract.writing import subscript, superscript, table_row

_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A fallback repeats the drawing beside it.
_PASSED_OVER = {"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"}


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _property(element: Any, path: str) -> str | None:
    found = element.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return None if found is None else next(iter(found.attrib.values()), "")


def _rows(table: Any) -> Iterator[str]:
    above: dict[int, str] = {}
    for row in table.iter("{*}tr"):
        if next(row.iterancestors("{*}tbl")) is not table:
            continue
        column, cells = int(_property(row, "trPr/gridBefore") or 0), []
        for cell in row.iter("{*}tc"):
            if next(cell.iterancestors("{*}tr")) is not row:
                continue
            if _property(cell, "tcPr/vMerge") not in ("", "continue"):
                above[column] = _text(cell)
            cells.append(above.get(column, ""))
            column += int(_property(cell, "tcPr/gridSpan") or 1)
        yield table_row(cells)


def _text(element: Any) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    if name in _PASSED_OVER or name in _MARKS:
        return _MARKS.get(name, "")
    if name == "tbl":
        return "".join(f"{row}\n" for row in _rows(element))
    text = "".join(map(_text, element))
    if name == "r" and (position := _property(element, "rPr/vertAlign")) in ("superscript", "subscript"):
        return superscript(text) if position == "superscript" else subscript(text)
    return f"{text}\n" if name == "p" else text


def read_docx(xml: bytes) -> str:
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    return "\n".join(filter(None, map(str.strip, _text(root).split("\n"))))
