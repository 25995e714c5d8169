"""A table as lines that each stand alone: "Column: value | Column: value"."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from knowledge.readers.grid import Grid
from knowledge.readers.lines import Line, joined, spelt, unwrap
from knowledge.readers.table_shapes import (
    AMOUNT,
    DATE,
    are_labels_and_values,
    is_like_its_column,
    is_number,
    is_total,
    names_a_column,
)

_LONGEST_NAME = 200


class Rows:
    """Finds the column names of a grid, which may have titles above them, or several tables."""

    def __init__(self, grid: Grid, names: list[str] | None = None) -> None:
        """`names` are those of a table that this one continues."""
        self.names = names or []
        self._grid = grid
        self._names_marked = False
        self._has_rows = False
        self._figures: set[int] = set()
        """The columns in which the last row had figures."""

    def lines(self) -> Iterator[Line]:
        grid, row = self._grid, 0
        unused: list[str] = []
        after_gap = after_title = True
        while row < len(grid.rows):
            filled = grid.filled(row)
            if filled and (after_gap or after_title) and self._has_rows and self._is_unlike_the_table(row):
                yield _listed(unused)
                self.names, unused = [], []
            if not filled:
                after_gap = True
            elif len(filled) == 1 and (
                not self.names or after_gap or (row, filled[0] + 1) in grid.merged or self._is_footnote(row)
            ):
                yield self._linked(row, filled[0])
                after_title = True
            elif (after_gap or after_title) and (end := self._end_of_form(row)):
                yield from (line for each in range(row, end) for line in self._pairs(each))
                row, after_title = end - 1, True
            elif (after_gap or after_title or not self._has_rows) and self._is_above_names(row):
                yield joined(" | ", (self._linked(row, column) for column in filled))
                after_title = True
            elif self._starts_table(row, after_gap, after_title):
                yield _listed(unused)
                yield from (self._linked(row, column) for column in filled if (row, column) in grid.linked)
                self._names_marked = row in grid.marked
                self.names, row = self._names_from(row)
                unused = self.names.copy()
                after_gap = after_title = self._has_rows = False
            else:
                yield self._line(row, filled)
                unused = [name if not grid.rows[row][c] else "" for c, name in enumerate(unused)]
                self._figures = {c for c in filled if any(map(str.isdigit, grid.rows[row][c]))}
                self._has_rows = self._has_rows or self._is_wide(row)
                after_gap = after_title = False
            row += 1
        yield _listed(unused)  # The names of empty columns, as in a blank form.

    def _is_unlike_the_table(self, row: int) -> bool:
        """Words where the table had figures, after a gap, are something else on the same sheet."""
        cells = {c: self._grid.rows[row][c] for c in self._grid.filled(row)}
        under_figures = [text for c, text in cells.items() if c in self._figures]
        has_words = under_figures and all(
            re.fullmatch(r"\D{3,}", text) and text.lower() != "n/a" for text in under_figures
        )
        return (
            bool(has_words)
            and len(cells) > 1
            and not any(map(is_number, cells.values()))
            and self._names_from(row)[0] != self.names
            and len(cells) < sum(map(bool, self.names))
        )

    def _is_footnote(self, row: int) -> bool:
        return self._has_rows and len(self.names) > 2 and self._grid.filled(row) == [0] and not self._below(row)

    def _end_of_form(self, row: int) -> int | None:
        """Where labels and their values end, if they start here. Their first row must not pass for column names."""
        grid = self._grid
        columns = grid.filled(row)
        if len(columns) not in (2, 4, 6) or (row in grid.marked and not self._all_marked(row)):
            return None
        if self.names and [c for c, name in enumerate(self.names) if name][:1] == columns[:1] and len(self.names) > 2:
            is_apart = len(columns) == 2 and not any(grid.rows[row - 1]) and self._is_label(row, columns[0])
            if not is_apart:
                return None
        elif self.names and not self._is_label(row, columns[0]):
            return None
        end = row + 1
        while end < len(grid.rows) and grid.filled(end) and len(grid.filled(end)) <= len(columns):
            if end in grid.marked and len(grid.filled(end)) > 1 and row not in grid.marked:
                break
            end += 1
        labels, values = columns[::2], columns[1::2]
        if all(self._is_label(row, c) for c in labels) and not any(self._is_label(row, c) for c in values):
            return end
        below = [[grid.rows[r][c] for c in columns] for r in range(row + 1, min(end, row + 50))]
        if not below or (end < len(grid.rows) and grid.filled(end) and end not in grid.marked and end - row < 3):
            return None
        return end if are_labels_and_values([grid.rows[row][c] for c in columns], below) else None

    def _all_marked(self, row: int) -> bool:
        below = self._below(row)
        return bool(below) and all(r in self._grid.marked for r in below)

    def _is_label(self, row: int, column: int) -> bool:
        return (row, column) in self._grid.set_off or self._grid.rows[row][column].endswith((":", "："))

    def _pairs(self, row: int) -> Iterator[Line]:
        cells = [self._linked(row, column) for column in self._grid.filled(row)]
        is_labelled = all(self._is_label(row, column) for column in self._grid.filled(row)[::2])
        step = 2 if len(cells) % 2 == 0 and is_labelled else len(cells)
        return (joined(" | ", cells[at : at + step]) for at in range(0, len(cells), step))

    def _starts_table(self, row: int, after_gap: bool, after_title: bool) -> bool:
        grid = self._grid
        if self._has_rows and not after_gap and not after_title:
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
        if row not in grid.marked and any(cell[0] in "☐☒☑" for cell in cells):
            return False
        if cells[1:5] == ["1", "2", "3", "4"] and not is_number(cells[0]) and not self.names:  # The days of a rota.
            return True
        if row in grid.marked and not self.names and self._below(row)[0] not in grid.marked:
            return True
        if any(map(is_like_its_column, grid.rows[row], grid.rows[self._below(row)[0]])):
            return False
        # Years or dates can head columns, but one alone is a value.
        dates = sum(bool(DATE.fullmatch(cell)) for cell in cells)
        is_form = cells[0].endswith((":", "：")) and row not in grid.marked
        return not is_form and dates != 1 and sum(map(is_number, cells)) == dates

    def _is_above_names(self, row: int) -> bool:
        """A line such as "Prepared by | Finance", which is narrower than the column names that follow."""
        grid = self._grid
        if not self._below(row) or self._has_more_names(row, row):
            return False
        following = self._below(row)[0]
        if len(grid.filled(following)) <= len(grid.filled(row)) or not self._could_be_names(following):
            return False
        if row in grid.marked and following not in grid.marked:
            return False
        lacks_last_name = grid.filled(following)[:-1] == grid.filled(row)
        if (
            lacks_last_name
            and following not in grid.marked
            and self._are_usual_names(row)
            and sum(map(names_a_column, grid.rows[following])) < 2
        ):
            return False
        if self._is_over_numbers(following) and not any(map(AMOUNT.fullmatch, grid.rows[row])):
            return True
        if self.names:
            return following in grid.marked or self._names_from(following)[0] == self.names
        # Names above nothing but wider rows would leave a whole column unnamed, which only the first often is.
        narrowest = min(len(grid.filled(below)) for below in self._below(row))
        is_narrow = narrowest > len(grid.filled(row)) and grid.filled(row)[0] == grid.filled(following)[0]
        return following in grid.marked or is_narrow or not self._could_be_names(row)

    def _are_usual_names(self, row: int) -> bool:
        cells = [self._grid.rows[row][c] for c in self._grid.filled(row)]
        return len(cells) > 3 or sum(map(names_a_column, cells)) > 1

    def _is_wide(self, row: int) -> bool:
        width, *below = (sum(map(bool, self._grid.rows[r])) for r in [row, *self._below(row)])
        return 2 * width > max(below, default=0)

    def _is_over_numbers(self, row: int) -> bool:
        rows, below = self._grid.rows, self._below(row)[:1]
        return any(is_number(rows[r][c]) for r in below for c in self._grid.filled(row))

    def _below(self, row: int) -> list[int]:
        """The next few rows that are not empty."""
        rows = self._grid.rows
        return list(islice((r for r in range(row + 1, len(rows)) if any(rows[r])), 5))

    def _has_more_names(self, first: int, last: int) -> bool:
        """A name that is merged over columns has more names below it."""
        grid, following = self._grid, last + 1
        if len(self._below(last)) < 2 or not any((last, c) in grid.merged for c in grid.filled(following)):
            return False
        if any(AMOUNT.fullmatch(cell) and not DATE.fullmatch(cell) for cell in grid.rows[following]):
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

    def _line(self, row: int, filled: list[int]) -> Line:
        def name(column: int) -> str:
            if column and column == filled[0] and is_total(self._grid.rows[row][column]):
                return ""  # It stands in the column before the sum, and is not that column's value.
            end = column + 1
            while (row, end) in self._grid.merged:
                end += 1
            return " / ".join(dict.fromkeys(filter(None, self.names[column:end])))

        if not self.names and row and len(filled) > 1:
            # With no names, only its place says which column a value is in.
            above = set(self._grid.filled(row - 1))
            places = (
                c
                for c in range(filled[0], filled[-1] + 1)
                if (row, c) not in self._grid.merged and (c in above or self._grid.rows[row][c])
            )
            return joined(" | ", (self._linked(row, column) for column in places))
        parts = []
        # Only cells that touch share a name.
        for (label, _), columns in groupby(enumerate(filled), lambda each: (name(each[1]), each[1] - each[0])):
            values = [self._linked(row, column) for _, column in columns]
            parts += [joined(" ", values).after(f"{label.rstrip(':：')}: ")] if label else values
        return joined(" | ", parts)

    def _linked(self, row: int, column: int) -> Line:
        return self._grid.linked.get((row, column)) or Line(self._cell(row, column))

    def _cell(self, row: int, column: int) -> str:
        text = spelt(self._grid.rows[row][column])
        return text.strip() if text.isprintable() else unwrap(text.splitlines())


def _listed(names: list[str]) -> Line:
    return Line(" | ".join(dict.fromkeys(filter(None, names))))
