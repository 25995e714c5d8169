"""Tables that run over a PDF's pages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowledge.readers.model import Cell, Table
from knowledge.readers.outline import cell_lines
from knowledge.readers.pdf.layout import Block
from knowledge.readers.table_shapes import is_number

_FEWEST_ROWS = 4
_HALF_WAY = 330  # Points, across or down a page.


def carried_on(before: Block | None, block: Block, table: Table) -> Table:
    """The rest of a row that the end of the page cut goes back to the table `before`."""
    if not before or not isinstance(earlier := before.content, Table) or not _same_columns(before, block):
        return table
    first, last = min(table.cells)[0], max(earlier.cells)[0]
    if _row(table, first) == _row(earlier, min(earlier.cells)[0]):  # The column names again.
        first += 1
    rest, start = _row(table, first), _row(earlier, last)
    runs_on = any(text[:1].islower() and " " in start.get(c, "") for c, text in rest.items())
    has_holes = 0 not in rest and (runs_on or 2 * len(rest) <= len(start))
    is_cut = has_holes or (runs_on and len(rest) < len(start) and rest[0][:1].islower())
    if not is_cut or not rest.keys() <= start.keys() or any(map(is_number, rest.values())):
        return replace(table, continues=True)
    for c in rest:
        earlier.cells[last, c].blocks = [*earlier.cells[last, c].blocks, *table.cells[first, c].blocks]
    cells = {(r - (r > first), c): cell for (r, c), cell in table.cells.items() if r != first}
    return replace(table, cells=cells, continues=True)


def printed_across(pages: Sequence[Sequence[Block]]) -> Iterator[int]:
    """The pages that hold only further columns of a sheet: their lines are level with the rows on an earlier page."""
    ends: dict[int, Block] = {}
    for number, blocks in enumerate(pages, 1):
        body = [block for block in blocks if block.levels and not (block.in_margin and min(block.levels) > _HALF_WAY)]
        if not body:
            continue
        tables = [block for block in body if isinstance(block.content, Table)]
        if (earlier := ends.get(max(body[-1].levels))) and len(tables) < 2 and _goes_on(earlier, tables or body):
            yield number
        elif tables and tables[-1].start and tables[-1].start.right > _HALF_WAY:
            ends[max(tables[-1].levels)] = tables[-1]


def _goes_on(earlier: Block, blocks: Sequence[Block]) -> bool:
    levels = {level for block in blocks for level in block.levels}
    if len(levels & earlier.levels) < max(_FEWEST_ROWS, len(levels) - 1):
        return False
    names = (
        _row(t, min(t.cells)[0]) if isinstance(t := each.content, Table) else None for each in (earlier, blocks[0])
    )
    # The full pages of a long table are level with each other too.
    is_longer = max(levels) > _HALF_WAY and _same_columns(earlier, blocks[0])
    return next(names) != next(names) and not is_longer


def _row(table: Table, row: int) -> dict[int, str]:
    return {c: _text(cell) for (r, c), cell in table.cells.items() if r == row}


def _text(cell: Cell) -> str:
    return " ".join(line.text for line in cell_lines(cell.blocks))


def _same_columns(one: Block, other: Block) -> bool:
    pairs = zip(one.columns, other.columns, strict=False)
    return len(one.columns) == len(other.columns) and all(abs(a - b) < 15 for a, b in pairs)
