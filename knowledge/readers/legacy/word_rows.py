"""In DOC and RTF a table is a run of paragraphs, with a mark at the end of each cell and row."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field

from knowledge.readers.model import Block, Cell, Place, Table

_DEEPEST = 30
_SAME_EDGE = 30  # Twentieths of a point.


@dataclass
class Column:
    right: int = 0
    joins_above: bool = False
    joins_left: bool = False
    is_shaded: bool = False


@dataclass
class Row:
    left: int = 0
    columns: list[Column] = field(default_factory=list)
    is_header: bool = False


@dataclass
class _Open:
    blocks: list[Block] = field(default_factory=list)
    """Of the cell in hand, or of the text itself."""
    cells: list[list[Block]] = field(default_factory=list)
    rows: list[tuple[Row, list[list[Block]]]] = field(default_factory=list)


class Nesting:
    """Collects a text's blocks. A depth of 0 is outside any table."""

    def __init__(self) -> None:
        self._open = [_Open()]

    def add(self, depth: int, block: Block) -> None:
        self._at(depth).blocks.append(block)

    def end_cell(self, depth: int) -> None:
        table = self._at(max(depth, 1))
        table.cells.append(table.blocks)
        table.blocks = []

    def end_row(self, depth: int, row: Row) -> None:
        table = self._at(max(depth, 1))
        table.rows.append((row, table.cells))
        table.cells = []

    def finish(self) -> list[Block]:
        return self._at(0).blocks

    def _at(self, depth: int) -> _Open:
        depth = max(min(depth, _DEEPEST), 0)
        while len(self._open) > depth + 1:
            table = self._open.pop()
            rows = [*table.rows, (Row(), table.cells)] if table.cells else table.rows
            self._open[-1].blocks += [_table(rows), *table.blocks]
        self._open += [_Open() for _ in range(depth + 1 - len(self._open))]
        return self._open[-1]


def _table(rows: Sequence[tuple[Row, list[list[Block]]]]) -> Table:
    """A cell spans the columns that other rows have within its width."""
    every = sorted({edge for row, _ in rows for edge in (row.left, *(column.right for column in row.columns))})
    edges = [
        edge
        for before, edge in zip([None, *every], every, strict=False)
        if before is None or edge - before > _SAME_EDGE
    ]
    is_regular = len({len(contents) for _, contents in rows}) == 1
    cells: dict[Place, Cell] = {}
    above: dict[int, Cell] = {}
    for r, (row, contents) in enumerate(rows):
        c = 0 if is_regular else bisect_left(edges, row.left - _SAME_EDGE)
        for at, blocks in enumerate(contents):
            column = row.columns[at] if at < len(row.columns) else Column()
            end = c + 1 if is_regular else max(bisect_left(edges, column.right - _SAME_EDGE), c + 1)
            if column.joins_above and c in above:
                above[c].rows += 1
            elif column.joins_left and at and cells:
                next(reversed(cells.values())).columns += end - c
            else:
                cells[r, c] = above[c] = Cell(blocks, 1, end - c, column.is_shaded)
            c = end
    return Table(cells, header_rows={r for r, (row, _) in enumerate(rows) if row.is_header})
