"""The text of an XLS or XLSX workbook: every visible sheet, a line a row."""

import datetime
import io
from collections.abc import Iterator

import python_calamine

from agrisearch.extract.problems import locked
from agrisearch.extract.writing import table_row


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # As many digits as Excel shows, so that 0.1 + 0.2 is 0.3.
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    return str(value)


def _rows(sheet: python_calamine.CalamineSheet) -> Iterator[str]:
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    first_column = sheet.start[1] if sheet.start else 0
    return filter(None, (table_row(map(_cell, row[first_column:])) for row in grid))


def read_workbook(body: bytes) -> str:
    try:
        book = python_calamine.load_workbook(io.BytesIO(body))
    except python_calamine.PasswordError as error:
        raise locked() from error
    return "\n".join(
        row
        for sheet in book.sheets_metadata
        if sheet.visible == python_calamine.SheetVisibleEnum.Visible
        and sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
        for row in _rows(book.get_sheet_by_name(sheet.name))
    )
