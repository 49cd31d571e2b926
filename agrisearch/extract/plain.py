"""Documents with no markup to go by: their title, date and number are read from the text."""

import csv
import io
import re
from dataclasses import replace

from agrisearch.document import Document
from agrisearch.extract.dates import find_date, is_date
from agrisearch.extract.facts import find_number, find_source
from agrisearch.extract.phrases import is_byline
from agrisearch.extract.problems import damaged
from agrisearch.extract.regions import find_region
from agrisearch.extract.writing import CELL_SEPARATOR, table_row

# What stands above an official paper's title: 附件1, the letterhead, marks of urgency, a page number.
_ABOVE_TITLE = re.compile(
    r"附\s*[件表录]\s*[\d一二三四五六七八九十-]*[:：.、]?|.{2,30}[部厅局府室会院站司心央]\s*文\s*件|[\W\d]+|特\s*急|加\s*急|ICS.*"
)
_NOT_TITLE = re.compile(
    r"[。；]|[:：，]$|^(?:[一二三四五六七八九十]+、|第.{1,3}[章条]|[(（]|\d+[.、] ?\D|目\s*录)"
)
_TITLE_END = re.compile(
    r"(?:通知|通告|公告|意见|方案|办法|规定|报告|函|批复|决定|规程|规范|要点|技术|指南|表|[)）])$"
)
_TITLE_GOES_ON = re.compile(r"关于|[的和与及、]$|[部厅局院委室府会省市县]$|\d{4}\s*年度?$")
_MARKDOWN_HEADING = re.compile(r"#{1,3} +(.+)|title: *[\"']?(.+?)[\"']?$")
_OPENING_LINES = 12
_LONGEST_TITLE = 100


def read_delimited(text: str) -> str:
    separator = max("\t,;|", key=text[:4096].count)
    try:
        return "\n".join(filter(None, map(table_row, csv.reader(io.StringIO(text), delimiter=separator))))
    except csv.Error as error:
        raise damaged() from error


def _title(opening: list[str]) -> str:
    """A long title is set on several lines, which are joined."""
    for line in opening[:3]:
        if heading := _MARKDOWN_HEADING.match(line):
            return (heading[1] or heading[2])[:_LONGEST_TITLE]
    parts: list[str] = []
    for line in opening:
        above = _ABOVE_TITLE.fullmatch(line) or is_date(line) or is_byline(line) or find_number("", line)
        if above and not parts:
            continue
        if above or len(line) > _LONGEST_TITLE or CELL_SEPARATOR in line or _NOT_TITLE.search(line):
            break
        parts.append(line)
        if _TITLE_END.search(line) and "".join(parts).count("《") <= "".join(parts).count("》"):
            if len(parts) == 1 or _TITLE_GOES_ON.search(parts[0]) or "关于" in "".join(parts):
                return "".join(parts)
            break
        if len(parts) == 4:
            break
    return parts[0] if parts else ""


def describe(blank: Document, text: str) -> Document:
    """`blank` has the key, the URL, the file type, and the title of last resort."""
    text = text.strip()
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    opening = lines[:_OPENING_LINES]
    title = _title(opening) or blank.title or text[:30].partition("\n")[0]
    bylines = [line for line in opening if is_byline(line) or line.startswith("date:")]
    dated = [] if blank.file_type in ("csv", "xls", "xlsx") else [line for line in lines if is_date(line)]
    source, number = find_source("\n".join(bylines)), find_number(title, text)
    return replace(
        blank,
        title=" ".join(title.split()),
        text=text,
        date=next(filter(None, map(find_date, bylines + dated)), None),
        source=source,
        region=find_region(title, text, source or "", blank.site, number),
        fields={"number": number} if number else {},
        unreadable=not text and blank.file_type != "text",
    )
