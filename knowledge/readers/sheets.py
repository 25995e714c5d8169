"""CSV, TSV, XLSX and XLS files as rows of cells."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from knowledge.readers import limits
from knowledge.readers.cells import shown
from knowledge.readers.containers import (
    OLD_OFFICE,
    ZIP,
    office_date,
    parsing,
    refuse_if_encrypted,
    text_of,
)
from knowledge.readers.document import Document, Unreadable
from knowledge.readers.grid import Grid, Place, Table, grid_of
from knowledge.readers.outline import Outline

# On a tie the first wins: commas are the likeliest to be part of the text.
_SEPARATORS = "\t;,|"
_END = "\uffff"


@dataclass(frozen=True)
class Sheet(Grid):
    name: str = ""
    """Empty for a CSV file."""


def read_spreadsheet(data: bytes, name: str) -> Document:
    outline = Outline()
    for sheet in sheets_in(data):
        if sheet.rows:
            outline.heading(1, sheet.name)
            outline.add(*Table(sheet).lines())
    return outline.document(name, office_date(limits.open_zip(data)) if data.startswith(ZIP) else None)


def read_sheets(path: Path) -> list[Sheet]:
    """The sheets that are not hidden. Raises `Unreadable` with the cause."""
    return sheets_in(limits.contents(path))


def sheets_in(data: bytes) -> list[Sheet]:
    """The content decides the format, because exports often have the wrong suffix."""
    refuse_if_encrypted(data)
    with parsing("not_spreadsheet"):
        if data.startswith(ZIP):
            return list(_xlsx(data))
        if data.startswith(OLD_OFFICE):
            return list(_xls(data))
        text = text_of(data).replace("\x00", "").removesuffix("\x1a")
        if re.match(r"\s*<(!doctype|html|table|meta|\?xml)", text, re.IGNORECASE):
            from knowledge.readers.html import html_grids

            if grids := html_grids(text):
                return [_sheet("", grid) for grid in grids]
            raise Unreadable("no_table")
        return [_csv(text)]


def _csv(text: str) -> Sheet:
    csv.field_size_limit(limits.MOST_CHARACTERS)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text)
    limits.check_count(text.count(separator), limits.MOST_CELLS, "too_many_cells")
    *rows, last = _rows(f"{text}\n{_END}", separator)
    if last != [_END]:
        raise Unreadable("open_quote", row=len(rows) + 1)
    cells = {(r, c): cell.strip() for r, row in enumerate(rows) for c, cell in enumerate(row)}
    return _sheet("", grid_of(cells))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _separator(text: str) -> str:
    """The one that gives the most rows of one width. `csv.Sniffer` is misled by titles and decimal commas."""

    def fit(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in islice(filter(None, _rows(text[:200_000], separator)), 200)]
        split = Counter(width for width in widths if width > 1)
        if not split or (widths[0] == 1 and split.total() < max(2, min(len(widths) / 2, 10))):
            return 0, 0
        return max((count + split.total(), width) for width, count in split.items())

    best = max(_SEPARATORS, key=fit)
    return best if any(fit(best)) else "\x1f"  # One column, whose commas are text.


def _xlsx(data: bytes) -> Iterator[Sheet]:
    import openpyxl

    limits.open_zip(data).close()
    with warnings.catch_warnings(action="ignore"):  # About features that would be lost on saving.
        book: Any = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            # `iter_rows` would make every cell up to the last that has a colour, which may be billions.
            cells = {(r - 1, c - 1): shown(cell.value, cell.number_format) for (r, c), cell in sheet._cells.items()}
            merges = [(m.min_row - 1, m.max_row, m.min_col - 1, m.max_col) for m in sheet.merged_cells.ranges]
            bold = {(r - 1, c - 1) for (r, c), cell in sheet._cells.items() if cell.value and cell.font.b}
            yield _sheet(sheet.title, grid_of(cells, merges, _bold_rows(cells, bold)))


def _xls(data: bytes) -> Iterator[Sheet]:
    import xlrd

    def text(cell: Any) -> str:
        match cell.ctype:
            case xlrd.XL_CELL_DATE if 0 <= cell.value < 2_958_466:  # Excel's last day.
                moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
                return shown(moment.time() if cell.value < 1 else moment)
            case xlrd.XL_CELL_NUMBER:
                number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
                return shown(cell.value, getattr(number_format, "format_str", None) or "General")
            case xlrd.XL_CELL_BOOLEAN:
                return shown(bool(cell.value))
            case xlrd.XL_CELL_ERROR:
                return shown(xlrd.error_text_from_code.get(cell.value))
            case _:
                return shown(cell.value)

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable("password") from error
        raise
    for sheet in book.sheets():
        if not sheet.visibility:
            cells = {(r, c): text(cell) for r, row in enumerate(sheet.get_rows()) for c, cell in enumerate(row)}
            fonts = {place: book.xf_list[sheet.cell_xf_index(*place)].font_index for place in cells}
            bold = {place for place, font in fonts.items() if book.font_list[font].weight > 400}
            yield _sheet(sheet.name, grid_of(cells, sheet.merged_cells, _bold_rows(cells, bold)))


def _sheet(name: str, grid: Grid) -> Sheet:
    return Sheet(grid.rows, grid.merged, grid.marked, name)


def _bold_rows(cells: dict[Place, str], bold: set[Place]) -> set[int]:
    return {r for r, _ in cells} - {r for (r, c), text in cells.items() if text and (r, c) not in bold}
