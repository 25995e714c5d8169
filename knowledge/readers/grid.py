"""A table's cells as plain text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from knowledge.readers import limits
from knowledge.readers.lines import Line
from knowledge.readers.model import Place

Merge = tuple[int, int, int, int]
"""The first row, the row after the last, and the same for columns."""


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]
    """All equally long. Empty rows are kept, so `rows[0]` is row 1. A merged cell's text is in each cell it covers."""
    merged: frozenset[Place] = frozenset()
    """The cells that continue the one on their left."""
    marked: frozenset[int] = frozenset()
    """The rows that their author set off as column names."""
    set_off: frozenset[Place] = frozenset()
    """The cells that are bold or shaded."""
    linked: Mapping[Place, Line] = field(default_factory=dict)
    """The cells that hold a link."""

    def filled(self, row: int) -> list[int]:
        return [c for c, text in enumerate(self.rows[row]) if text and (row, c) not in self.merged]

    def part(self, rows: range, columns: range) -> "Grid":
        def moved(places: Iterable[Place]) -> dict[Place, Place]:
            return {(r, c): (r - rows.start, c - columns.start) for r, c in places if r in rows and c in columns}

        cells = [self.rows[r][columns.start : columns.stop] for r in rows]
        inside = [(r, c) for r in rows for c in columns if self.rows[r][c]]
        set_off = moved(place for place in inside if place in self.set_off)
        plain_rows = {r for r, c in inside if (r, c) not in set_off and (r, c) not in self.merged}
        return Grid(
            cells,
            frozenset(moved(place for place in inside if place in self.merged and place[1] > columns.start).values()),
            frozenset(r - rows.start for r, _ in inside if r in self.marked or r not in plain_rows),
            frozenset(set_off.values()),
            {new: self.linked[old] for old, new in moved(place for place in inside if place in self.linked).items()},
        )


def grid_of(
    cells: Mapping[Place, str],
    merges: Iterable[Merge] = (),
    marked: Iterable[int] = (),
    set_off: Iterable[Place] = (),
    linked: Mapping[Place, Line] | None = None,
) -> Grid:
    filled = {place: text for place, text in cells.items() if text}
    links = dict(linked or {})
    spans = [merge for merge in merges if (merge[0], merge[2]) in filled]
    height = max((r + 1 for r, _ in filled), default=0)
    width = max((c + 1 for _, c in filled), default=0)
    covered = sum((min(bottom, height) - top) * (min(right, width) - left) for top, bottom, left, right in spans)
    limits.check_count(max(height * width, covered), limits.MOST_CELLS, "too_many_cells")
    merged = set()
    for top, bottom, left, right in spans:
        for r in range(top, min(bottom, height)):
            if (top, left) in links:
                links[r, left] = links[top, left]
            for c in range(left, min(right, width)):
                filled[r, c] = filled[top, left]
                if c > left:
                    merged.add((r, c))
    rows = [[filled.get((r, c), "") for c in range(width)] for r in range(height)]
    return Grid(rows, frozenset(merged), frozenset(marked), frozenset(set_off), links)
