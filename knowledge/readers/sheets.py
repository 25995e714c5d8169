"""CSV and TSV files, and any spreadsheet as rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

from knowledge.readers import limits
from knowledge.readers.containers import parsing, stated_encoding, text_of
from knowledge.readers.document import Unreadable
from knowledge.readers.grid import Grid
from knowledge.readers.kinds import kind_of
from knowledge.readers.model import Block, Content, Table
from knowledge.readers.outline import cell_lines
from knowledge.readers.tables import seen_grid
from knowledge.readers.workbook import Worksheet, sheet_blocks

# On a tie the first wins: commas are the likeliest to be part of the text.
_SEPARATORS = "\t;,|"
_END = "\uffff"
_WORKBOOKS = {"xlsx": "ooxml.xlsx:xlsx_sheets", "xls": "legacy.xls:xls_sheets", "odf": "odf.documents:ods_sheets"}


@dataclass(frozen=True)
class Sheet(Grid):
    name: str = ""
    """Empty for a CSV file."""


def read_csv(data: bytes) -> Content:
    return Content(sheet_blocks(_from_text(data)))


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """The sheets that are not hidden. Raises `Unreadable` with the cause."""
    return sheets_in(limits.contents(path), encoding)


def sheets_in(data: bytes, encoding: str | None = None) -> list[Sheet]:
    """For a list that is worked from, not quoted. So hidden rows count: a filter left on must not shorten it."""
    before = stated_encoding.set(encoding)
    try:
        with parsing("not_spreadsheet"):
            reader = _WORKBOOKS.get(kind_of(data) or "")
            found: Iterable[Worksheet] = resolve_name(f"{__package__}.{reader}")(data) if reader else _from_text(data)
            return list(map(_sheet, found))
    finally:
        stated_encoding.reset(before)


def _sheet(found: Worksheet) -> Sheet:
    grid = seen_grid(replace(found.table, hidden_rows=set(), hidden_columns=set()), cell_lines, keeps_numbers=True)
    if damaged := next((at for at, row in enumerate(grid.rows, 1) if "\ufffd" in "".join(row)), None):
        raise Unreadable("stray_byte", row=damaged)
    return Sheet(grid.rows, grid.merged, grid.marked, name=found.name)


def _from_text(data: bytes) -> list[Worksheet]:
    if kind_of(data) not in (None, "html", "web_archive"):
        raise Unreadable("not_spreadsheet")
    if kind_of(data) == "html":  # Many systems export "Excel" files that are web pages.
        from knowledge.readers.html import html_blocks, html_text

        if sheets := list(_tables(html_blocks(html_text(data)))):
            return sheets
        raise Unreadable("no_table")
    text = text_of(data).replace("\x00", "").removesuffix("\x1a")
    if re.match(r"\s*<\?xml", text):
        raise Unreadable("no_table")
    return [_csv(text)]


def _tables(blocks: Iterable[Block]) -> Iterator[Worksheet]:
    for table in blocks:
        if isinstance(table, Table):
            inner = list(_tables(block for cell in table.cells.values() for block in cell.blocks))
            yield from inner or [Worksheet("", dict(table.cells), header_rows=set(table.header_rows))]


def _csv(text: str) -> Worksheet:
    csv.field_size_limit(limits.MOST_CHARACTERS)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text)
    limits.check_count(text.count(separator), limits.MOST_CELLS, "too_many_cells")
    *rows, last = _rows(f"{text}\n{_END}", separator)
    if last != [_END]:
        raise Unreadable("open_quote", row=len(rows) + 1)
    return Worksheet(
        "", texts={(r, c): cell.strip() for r, row in enumerate(rows) for c, cell in enumerate(row) if cell}
    )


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
