"""A spreadsheet's sheets, in any format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.grid import Merge
from knowledge.readers.model import Block, Cell, Inline, Margins, Paragraph, Place, Table, heading, is_shaded, plain

_MARGIN_CODE = re.compile(r'&"[^"]*"|&K\w{6}|&\d+|&[A-Z]')


@dataclass
class Worksheet:
    name: str
    cells: dict[Place, Cell] = field(default_factory=dict)
    texts: dict[Place, str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    header_rows: set[int] = field(default_factory=set)
    is_filtered: bool = False
    drawn: list[Block] = field(default_factory=list)
    """Text boxes and charts."""
    margins: list[str] = field(default_factory=list)
    """Printed headers and footers, with Excel's codes."""
    uncalculated: list[Place] = field(default_factory=list)

    def put(self, place: Place, inlines: list[Inline], fill: int | None = None) -> None:
        self.cells[place] = Cell([Paragraph(inlines)], set_off=is_shaded(fill))
        limits.check_count(len(self.cells), limits.MOST_CELLS, "too_many_cells")

    def merge(self, merges: Iterable[Merge]) -> None:
        for top, bottom, left, right in merges:
            if cell := self.cells.get((top, left)):
                cell.rows, cell.columns = bottom - top, right - left

    @property
    def table(self) -> Table:
        return Table(
            self.cells, self.hidden_rows, self.hidden_columns, self.header_rows, is_sheet=True, texts=self.texts
        )


def sheet_blocks(sheets: Iterable[Worksheet]) -> Iterator[Block]:
    for sheet in sheets:
        if sheet.cells or sheet.texts or sheet.drawn:
            yield from (heading(1, sheet.name), sheet.table, *sheet.drawn)
        yield Margins(
            [
                plain(_MARGIN_CODE.sub(" ", text).replace("&&", "&"))
                for margin in sheet.margins
                for text in re.split("&[LCR]", margin)
                if "&P" not in text
            ]
        )
        # A filter is left on by accident, where a row is hidden on purpose.
        if sheet.is_filtered and sheet.hidden_rows:
            yield Cause("filtered_rows", members=(sheet.name,))
        if any(r not in sheet.hidden_rows and c not in sheet.hidden_columns for r, c in sheet.uncalculated):
            yield Cause("uncalculated", members=(sheet.name,))
