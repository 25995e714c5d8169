"""A table as lines that each stand alone: "Column: value | Column: value"."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice

from knowledge.readers import limits
from knowledge.readers.outline import unwrap

Place = tuple[int, int]
Merge = tuple[int, int, int, int]
"""The first row, the row after the last, and the same for columns."""

_AMOUNT = re.compile(r"[-−+(▲△$€£¥￥ ]*\d[\d.,\s]*(%|％|円|万円|€|\))?")
_DATE = re.compile(r"(19|20)\d\d|\d{1,4}[-/]\d\d?[-/]\d{1,4}( [\d:]+)?")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    """All equally long. Empty rows are kept, so `rows[0]` is row 1. A merged cell's text is in each cell it covers."""
    merged: frozenset[Place] = frozenset()
    """The cells that continue the one on their left."""
    marked: frozenset[int] = frozenset()
    """The rows that their author set off as column names."""

    def filled(self, row: int) -> list[int]:
        return [c for c, text in enumerate(self.rows[row]) if text and (row, c) not in self.merged]


def grid_of(cells: Mapping[Place, str], merges: Iterable[Merge] = (), marked: Iterable[int] = ()) -> Grid:
    filled = {place: text for place, text in cells.items() if text}
    spans = [merge for merge in merges if (merge[0], merge[2]) in filled]
    height = max((r + 1 for r, _ in filled), default=0)
    width = max((c + 1 for _, c in filled), default=0)
    limits.check_count(height * width, limits.MOST_CELLS, "too_many_cells")
    merged = set()
    for top, bottom, left, right in spans:
        for r in range(top, min(bottom, height)):
            for c in range(left, min(right, width)):
                filled[r, c] = filled[top, left]
                if c > left:
                    merged.add((r, c))
    rows = [[filled.get((r, c), "") for c in range(width)] for r in range(height)]
    return Grid(rows, frozenset(merged), frozenset(marked))


class Table:
    """Finds the column names of a grid, which may have titles above them, or several tables."""

    def __init__(self, grid: Grid, names: list[str] | None = None, *, has_names: bool = True) -> None:
        """`names` are those of a table that this one continues."""
        self.names = names or []
        self._grid = grid
        self._has_names = has_names
        self._names_marked = False
        self._has_rows = False

    def lines(self) -> Iterator[str]:
        grid, row = self._grid, 0
        unused: list[str] = []
        after_gap = after_title = True
        while row < len(grid.rows):
            filled = grid.filled(row)
            if not filled:
                after_gap = True
            elif len(filled) == 1 and (not self.names or after_gap or (row, filled[0] + 1) in grid.merged):
                yield self._cell(row, filled[0])
                after_title = True
            elif (after_gap or after_title or not self._has_rows) and self._is_above_names(row):
                yield " | ".join(self._cell(row, column) for column in filled)
                after_title = True
            elif self._starts_table(row, after_gap, after_title):
                yield _listed(unused)
                self._names_marked = row in grid.marked
                self.names, row = self._names_from(row)
                unused = self.names.copy()
                after_gap = after_title = self._has_rows = False
            else:
                yield self._line(row, filled)
                unused = [name if not grid.rows[row][c] else "" for c, name in enumerate(unused)]
                self._has_rows = self._has_rows or self._is_wide(row)
                after_gap = after_title = False
            row += 1
        yield _listed(unused)  # The names of empty columns, as in a blank form.

    def _starts_table(self, row: int, after_gap: bool, after_title: bool) -> bool:
        grid = self._grid
        if not self._has_names or (self._has_rows and not after_gap and not after_title):
            return False
        if not self._could_be_names(row):
            return False
        if not self.names:
            return self._is_wide(row) and (row in grid.marked or not self._has_rows or self._is_over_numbers(row))
        if self._names_from(row)[0] == self.names:
            return True
        if not after_gap and not after_title:
            return False
        if row in grid.marked or self._names_marked:
            return row in grid.marked
        # Nothing but the content says whether this is a new table or more rows of the last one.
        named = [column for column, name in enumerate(self.names) if name]
        return self._is_over_numbers(row) and self._is_wide(row) and (after_title or grid.filled(row) != named)

    def _could_be_names(self, row: int) -> bool:
        grid = self._grid
        cells = [grid.rows[row][c] for c in grid.filled(row)]
        if len(cells) < 2 or not self._below(row) or max(map(len, cells)) > _LONGEST_NAME:
            return False
        if row in grid.marked and not self.names and self._below(row)[0] not in grid.marked:
            return True
        # Years or dates can head columns, but one alone is a value.
        dates = sum(bool(_DATE.fullmatch(cell)) for cell in cells)
        is_form = cells[0].endswith((":", "：")) and row not in grid.marked
        return not is_form and dates != 1 and sum(map(_is_number, cells)) == dates

    def _is_above_names(self, row: int) -> bool:
        """A line such as "Prepared by | Finance", which is narrower than the column names that follow."""
        grid = self._grid
        if not self._has_names or not self._below(row) or self._has_more_names(row, row):
            return False
        following = self._below(row)[0]
        if len(grid.filled(following)) <= len(grid.filled(row)) or not self._could_be_names(following):
            return False
        if self._is_over_numbers(following) and not any(map(_AMOUNT.fullmatch, grid.rows[row])):
            return True
        if self.names:
            return following in grid.marked or self._names_from(following)[0] == self.names
        # Names above nothing but wider rows would leave a whole column unnamed, which only the first often is.
        narrowest = min(len(grid.filled(below)) for below in self._below(row))
        is_narrow = narrowest > len(grid.filled(row)) and grid.filled(row)[0] == grid.filled(following)[0]
        return following in grid.marked or (row not in grid.marked and (is_narrow or not self._could_be_names(row)))

    def _is_wide(self, row: int) -> bool:
        width, *below = (sum(map(bool, self._grid.rows[r])) for r in [row, *self._below(row)])
        return 2 * width > max(below, default=0)

    def _is_over_numbers(self, row: int) -> bool:
        rows, below = self._grid.rows, self._below(row)[:1]
        return any(_is_number(rows[r][c]) for r in below for c in self._grid.filled(row))

    def _below(self, row: int) -> list[int]:
        """The next few rows that are not empty."""
        rows = self._grid.rows
        return list(islice((r for r in range(row + 1, len(rows)) if any(rows[r])), 5))

    def _has_more_names(self, first: int, last: int) -> bool:
        """A name that is merged over columns has more names below it."""
        grid, following = self._grid, last + 1
        if len(self._below(last)) < 2 or not any((last, c) in grid.merged for c in grid.filled(following)):
            return False
        if any(_AMOUNT.fullmatch(cell) and not _DATE.fullmatch(cell) for cell in grid.rows[following]):
            return False
        starts_as_above = grid.rows[following][0] in ("", grid.rows[last][0])
        return following in grid.marked or self._is_over_numbers(following) or (last == first and starts_as_above)

    def _names_from(self, row: int) -> tuple[list[str], int]:
        """Also the last row that they take."""
        last = row
        while last < row + 3 and self._has_more_names(row, last):
            last += 1
        levels = ([self._cell(r, c) for r in range(row, last + 1)] for c in range(len(self._grid.rows[row])))
        return [" ".join(dict.fromkeys(filter(None, level))) for level in levels], last

    def _line(self, row: int, filled: list[int]) -> str:
        def name(column: int) -> str:
            end = column + 1
            while (row, end) in self._grid.merged:
                end += 1
            return " / ".join(dict.fromkeys(filter(None, self.names[column:end])))

        parts = []
        for label, columns in groupby(filled, name):
            values = [self._cell(row, column) for column in columns]
            parts += [f"{label.rstrip(':：')}: {' '.join(values)}"] if label else values
        return " | ".join(parts)

    def _cell(self, row: int, column: int) -> str:
        return unwrap(self._grid.rows[row][column].splitlines())


def _is_number(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell) or _DATE.fullmatch(cell))


def _listed(names: list[str]) -> str:
    return " | ".join(dict.fromkeys(filter(None, names)))
