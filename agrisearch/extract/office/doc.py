"""The text of a Word 97–2003 file. Names of structures are those of Microsoft's [MS-DOC]."""

import re
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator

from agrisearch.extract.problems import locked, unsupported
from agrisearch.extract.writing import subscript, superscript, table_row

_WORD_97 = 0xC1
_ENCRYPTED, _SECOND_TABLE, _COMPRESSED = 0x100, 0x200, 0x40000000
# Offsets in the file information block.
_TEXT_LENGTH, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _PIECES = 0x4C, 0xFA, 0x102, 0x1A2
# Properties (sprms).
_DELETED, _POSITION, _IN_TABLE, _ROW_END, _TABLE_DEFINITION = 0x0800, 0x2A48, 0x2416, 0x2417, 0xD608
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_PAGE = 512
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")
_BREAKS = str.maketrans({"\x0b": "\n", "\x0c": "\n", "\x1e": "-"})

Properties = dict[int, bytes]


def _number(data: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size], "little")


def _properties(data: bytes) -> Properties:
    found, at = {}, 0
    while at + 2 < len(data):
        code, at = _number(data, at, 2), at + 2
        size = _OPERAND_SIZES[code >> 13] or 1 + _number(data, at, 2 if code == _TABLE_DEFINITION else 1)
        found[code], at = data[at : at + size], at + size
    return found


class _Runs:
    """The properties of characters or of paragraphs, by offset in the main stream."""

    def __init__(self, stream: bytes, index: bytes, *, paragraphs: bool) -> None:
        self.ends: list[int] = []
        self.properties: list[Properties] = []
        for entry in range(len(index) // 8 * 4 + 4, len(index), 4):
            page = stream[(_number(index, entry) & 0x3FFFFF) * _PAGE :][:_PAGE]
            for run in range(count := page[-1]):
                at = 2 * page[4 * (count + 1) + run * (13 if paragraphs else 1)]
                if not paragraphs:
                    data = page[at + 1 : at + 1 + page[at]]
                elif page[at]:
                    data = page[at + 3 : at + 2 * page[at]]
                else:
                    data = page[at + 4 : at + 2 + 2 * page[at + 1]]
                self.ends.append(_number(page, 4 * (run + 1)))
                self.properties.append(_properties(data) if at else {})

    def at(self, offset: int) -> Properties:
        run = bisect_right(self.ends, offset)
        return self.properties[run] if run < len(self.ends) else {}


def _characters(stream: bytes, pieces: bytes) -> Iterator[tuple[str, int]]:
    """Each UTF-16 unit of the main text, with its offset."""
    while pieces[0] == 1:
        pieces = pieces[3 + _number(pieces, 1, 2) :]
    count = (_number(pieces, 1) - 4) // 12
    starts = struct.unpack_from(f"<{count + 1}I", pieces, 5)
    for piece in range(count):
        length = max(min(starts[piece + 1], _number(stream, _TEXT_LENGTH)) - starts[piece], 0)
        at = _number(pieces, 5 + 4 * (count + 1) + 8 * piece + 2)
        if at & _COMPRESSED:
            at = (at - _COMPRESSED) // 2
            yield from zip(
                stream[at : at + length].decode("cp1252", "replace"), range(at, at + length), strict=True
            )
        else:
            units = struct.unpack_from(f"<{length}H", stream, at)
            yield from zip(map(chr, units), range(at, at + 2 * length, 2), strict=True)


def _continued(definition: bytes) -> Iterator[bool]:
    """For each cell of a row, whether it is merged with the one above."""
    count = _number(definition, 2, 1)
    return (_number(definition, 5 + 2 * count + 20 * cell, 2) >> 5 & 3 == 1 for cell in range(count))


def _without_field_codes(text: str) -> str:
    while (shorter := _FIELD_CODE.sub("", text)) != text:
        text = shorter
    return text.translate(_BREAKS)


def read_doc(open_stream: Callable[[str], bytes]) -> str:
    stream = open_stream("WordDocument")
    flags = _number(stream, 0x0A, 2)
    if flags & _ENCRYPTED:
        raise locked()
    if _number(stream, 2, 2) < _WORD_97 - 1:
        raise unsupported()
    table = open_stream("1Table" if flags & _SECOND_TABLE else "0Table")

    def part(at: int) -> bytes:
        return table[_number(stream, at) :][: _number(stream, at + 4)]

    styles = _Runs(stream, part(_CHARACTER_PAGES), paragraphs=False)
    paragraphs = _Runs(stream, part(_PARAGRAPH_PAGES), paragraphs=True)
    lines: list[str] = []
    cells: list[str] = []
    above: dict[int, str] = {}
    written: list[str] = []
    for character, offset in _characters(stream, part(_PIECES)):
        if character not in "\r\x07":
            style = styles.at(offset)
            if not _number(style.get(_DELETED, b""), 0) & 1:
                shift = {b"\1": superscript, b"\2": subscript}.get(style.get(_POSITION, b""), str)
                written.append(shift(character))
            continue
        paragraph = paragraphs.at(offset)
        if character == "\r" and paragraph.get(_IN_TABLE) == b"\1":
            written.append(" ")
            continue
        text, written = _without_field_codes("".join(written)), []
        if character == "\r":
            lines += [table_row(cells), text.strip()]
            cells = []
        elif paragraph.get(_ROW_END) == b"\1":
            merged = dict(enumerate(_continued(paragraph.get(_TABLE_DEFINITION, b""))))
            above = {at: above.get(at, "") if merged.get(at) else cell for at, cell in enumerate(cells)}
            lines.append(table_row(above.values()))
            cells = []
        else:
            cells.append(text)
    return "\n".join(filter(None, lines)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
