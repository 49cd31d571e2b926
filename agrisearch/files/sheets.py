"""Tables from CSV, TSV and Excel files, with the header found wherever it stands."""

import csv
import datetime
import io
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from agrisearch.errors import InputError
from agrisearch.files.decoding import read_bytes, read_text
from agrisearch.text.folding import fold

Columns = Mapping[str, Collection[str]]
"""Each column's name, and the other headings that people give it."""

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_SEPARATORS = "\t,;|，"
_ROWS_ABOVE_HEADER = 20


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    return str(value).strip()


def read_grids(path: Path) -> Iterator[list[list[str]]]:
    """Each way to read the file as rows of cells: one per worksheet, or one per separator."""
    if path.suffix.lower() in _WORKBOOKS:
        import python_calamine

        try:
            book = python_calamine.load_workbook(io.BytesIO(read_bytes(path)))
            sheets = [
                book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
                for name in book.sheet_names
            ]
        except python_calamine.CalamineError as error:
            raise InputError(
                f"{path} is not a readable workbook ({error}). Save it again as XLSX or CSV.",
                f"{path} 不是可读的工作簿（{error}）。请另存为 XLSX 或 CSV。",
            ) from error
        for sheet in sheets:
            yield [[_cell_text(cell) for cell in row] for row in sheet]
        return
    text = read_text(path)
    for separator in sorted(_SEPARATORS, key=lambda separator: separator not in text):
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            yield [[cell.strip() for cell in row] for row in reader]
        except csv.Error:
            continue


def _heading(cell: str) -> str:
    return "".join(filter(str.isalnum, fold(cell)))


def find_table(
    path: Path, columns: Columns, required: Collection[str]
) -> list[tuple[int, dict[str, str]]] | None:
    """The rows under the first header with the required columns, each with its row number."""
    names = {_heading(other): name for name, others in columns.items() for other in (name, *others)}
    for grid in read_grids(path):
        for top, header in enumerate(grid[:_ROWS_ABOVE_HEADER]):
            places = {names[key]: at for at, key in enumerate(map(_heading, header)) if key in names}
            if all(name in places for name in required):
                return [
                    (number, {name: row[at] if at < len(row) else "" for name, at in places.items()})
                    for number, row in enumerate(grid[top + 1 :], top + 2)
                    if any(row) and row != header
                ]
    return None


def read_table(path: Path, columns: Columns, required: Collection[str]) -> list[tuple[int, dict[str, str]]]:
    rows = find_table(path, columns, required)
    if rows is None:
        wanted = ", ".join(required)
        raise InputError(
            f"{path} has no header row with the columns {wanted}. Add one.",
            f"{path} 缺少包含 {wanted} 各列的表头。请添加表头。",
        )
    return rows


def as_text_cell(value: str) -> str:
    """Keep a spreadsheet from running the value as a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
