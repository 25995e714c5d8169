"""A spreadsheet's sheets, in any format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.conditions import Condition, Value, compiled
from knowledge.readers.grid import Merge
from knowledge.readers.model import (
    Block,
    Cell,
    Inline,
    Margins,
    Paragraph,
    Place,
    Span,
    Table,
    heading,
    is_shaded,
    plain,
)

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
    values: dict[Place, float | bool] = field(default_factory=dict)
    """Of the cells that hold no text."""
    conditions: list[Condition] = field(default_factory=list)

    def put(self, place: Place, inlines: list[Inline], fill: int | None = None) -> None:
        self.cells[place] = Cell([Paragraph(inlines)], set_off=is_shaded(fill))
        limits.check_count(len(self.cells), limits.MOST_CELLS, "too_many_cells")

    def merge(self, merges: Iterable[Merge]) -> None:
        for top, bottom, left, right in merges:
            if cell := self.cells.get((top, left)):
                cell.rows, cell.columns = bottom - top, right - left

    def places(self, area: Merge) -> Iterator[Place]:
        rows, columns = range(*area[:2]), range(*area[2:])
        if len(rows) * len(columns) < len(self.cells):
            return ((r, c) for r in rows for c in columns if (r, c) in self.cells)
        return ((r, c) for r, c in self.cells if r in rows and c in columns)

    def paragraphs(self, area: Merge) -> Iterator[Paragraph]:
        blocks = (block for place in self.places(area) for block in self.cells[place].blocks)
        return (block for block in blocks if isinstance(block, Paragraph))

    def apply_conditions(self) -> None:
        for condition in self.conditions:
            try:
                holds, (top, left) = compiled(condition.formula), condition.origin
                places = (place for area in condition.areas for place in self.places(area))
                met = [(r, c) for r, c in places if holds(self._value, (r - top, c - left))]
            except (ValueError, TypeError):
                self.drawn += [Cause("struck_by_condition")] * condition.strikes
                continue
            for r, c in met:
                if condition.strikes or condition.paints or not self.cells[r, c].set_off:
                    for paragraph in self.paragraphs((r, r + 1, c, c + 1)):
                        paragraph.inlines = [
                            each._replace(look=each.look._replace(struck=True)) for each in paragraph.inlines
                        ]

    def _value(self, place: Place) -> Value:
        if place in self.values or place not in self.cells:
            return self.values.get(place)
        inlines = (
            each for p in self.paragraphs((place[0], place[0] + 1, place[1], place[1] + 1)) for each in p.inlines
        )
        return "".join(each.text for each in inlines if isinstance(each, Span)) or None

    @property
    def table(self) -> Table:
        return Table(
            self.cells, self.hidden_rows, self.hidden_columns, self.header_rows, is_sheet=True, texts=self.texts
        )


def sheet_blocks(sheets: Iterable[Worksheet]) -> Iterator[Block]:
    for sheet in sheets:
        sheet.apply_conditions()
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
