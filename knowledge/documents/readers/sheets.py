"""CSV, TSV, XLSX and XLS files as rows of cells."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from knowledge.documents.document import Unreadable
from knowledge.documents.readers import limits
from knowledge.documents.readers.cells import shown
from knowledge.documents.readers.containers import (
    NEEDS_PASSWORD,
    OLD_OFFICE,
    ZIP,
    parsing,
    refuse_if_encrypted,
    text_of,
)

# On a tie the first wins: commas are the likeliest to be part of the text.
_SEPARATORS = "\t;,|"
_END = "\uffff"


@dataclass(frozen=True)
class Sheet:
    name: str
    """Empty for a CSV file."""
    rows: list[list[str]]
    """All equally long. Empty rows are kept, so `rows[0]` is row 1. A merged cell's text is in each cell it covers."""
    merged: frozenset[tuple[int, int]] = frozenset()
    """The row and column of each cell that only repeats a merged one."""


def read_sheets(path: Path) -> list[Sheet]:
    """The sheets that are not hidden. Raises `Unreadable` with the cause."""
    return sheets_in(limits.contents(path))


def sheets_in(data: bytes) -> list[Sheet]:
    """The content decides the format, because exports often have the wrong suffix."""
    refuse_if_encrypted(data)
    with parsing("spreadsheet"):
        if data.startswith(ZIP):
            return list(_xlsx(data))
        if data.startswith(OLD_OFFICE):
            return list(_xls(data))
        return [_csv(text_of(data))]


def _csv(text: str) -> Sheet:
    csv.field_size_limit(limits.MOST_CHARACTERS)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text)
    *rows, last = _rows(f"{text}\n{_END}", separator)
    if last != [_END]:
        raise Unreadable(f'row {len(rows) + 1} opens a quotation mark (") that is never closed')
    return _sheet("", {(r, c): cell.strip() for r, row in enumerate(rows) for c, cell in enumerate(row)}, [])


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
            yield _sheet(sheet.title, cells, merges)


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
            raise Unreadable(NEEDS_PASSWORD) from error
        raise
    for sheet in book.sheets():
        if not sheet.visibility:
            cells = {(r, c): text(cell) for r, row in enumerate(sheet.get_rows()) for c, cell in enumerate(row)}
            yield _sheet(sheet.name, cells, sheet.merged_cells)


def _sheet(name: str, cells: dict[tuple[int, int], str], merges: Iterable[tuple[int, int, int, int]]) -> Sheet:
    filled = {place: text for place, text in cells.items() if text}
    height = max((r + 1 for r, _ in filled), default=0)
    width = max((c + 1 for _, c in filled), default=0)
    limits.check_count(height * width, limits.MOST_CELLS, "cells in one sheet")
    repeats = {
        (r, c): filled[top, left]
        for top, bottom, left, right in merges
        if (top, left) in filled
        for r in range(top, min(bottom, height))
        for c in range(left, min(right, width))
        if (r, c) != (top, left)
    }
    filled |= repeats
    return Sheet(name, [[filled.get((r, c), "") for c in range(width)] for r in range(height)], frozenset(repeats))
