"""What a person sees of a table: no hidden row or column, and no row that is all struck out."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import replace
from itertools import groupby

from knowledge.readers.grid import Grid, Merge, grid_of
from knowledge.readers.inline import is_bold, lines_of
from knowledge.readers.lines import Line, joined, unwrapped
from knowledge.readers.model import Block, Cell, Inline, Paragraph, Place, Span, Table

_LONGEST_CELL = 3000
_TALLEST_CELL = 20
# A typed bullet, number or label.
_LEADS_IN = re.compile(r"\W?(\w|[ivx]+|\d[\d.]*)?\W?|第.{1,5}[条章節項]|(Article|Section) \S+|.*[:：]")


def only_lays_out(table: Table) -> bool:
    """Older pages, most mail and many Word files use a table to place their text."""
    if table.is_sheet or table.header_rows:
        return False
    if len({column for _, column in table.cells}) < 2:
        return True
    if all(cell.set_off for (row, _), cell in table.cells.items() if row == 0):
        return False
    return any(map(_holds_a_page, table.cells.values()))


def with_tabbed_tables(blocks: Iterable[Block]) -> Iterator[Block]:
    """Paragraphs that each have the same number of tabs, two or more, are a table typed by hand.

    With fewer, or with holes, their columns are only kept apart.
    """

    def tabs(block: Block) -> int:
        if not isinstance(block, Paragraph) or block.marker or block.level or block.keeps_spaces:
            return 0
        return sum(span.text.count("\t") for span in block.inlines if isinstance(span, Span))

    for has_tabs, stretch in groupby(blocks, lambda block: tabs(block) > 0):
        if not has_tabs:
            yield from stretch
            continue
        lines = [block for block in stretch if isinstance(block, Paragraph)]
        for count, alike in groupby(lines, tabs):
            rows = list(alike)
            cells = {
                (r, c): Cell([Paragraph(part)]) for r, row in enumerate(rows) for c, part in enumerate(_at_tabs(row))
            }
            # Extra tabs that only push the text along leave the first row with holes.
            is_table = count > 1 and len(rows) > 1 and all(_has_text(cells[0, c]) for c in range(count + 1))
            yield from [Table(cells)] if is_table else map(_with_bars, rows) if len(lines) > 1 else rows


def _with_bars(paragraph: Paragraph) -> Paragraph:
    parts = [(part, lines[0].text) for part in _at_tabs(paragraph) if (lines := lines_of(part))]
    if len(parts) < 2 or _LEADS_IN.fullmatch(parts[0][1]):
        return paragraph
    first, *rest = (part for part, _ in parts)
    return replace(paragraph, inlines=[*first, *(inline for part in rest for inline in (Span(" | "), *part))])


def _at_tabs(paragraph: Paragraph) -> list[list[Inline]]:
    parts: list[list[Inline]] = [[]]
    for inline in paragraph.inlines:
        if isinstance(inline, Span):
            first, *rest = inline.text.split("\t")
            parts[-1].append(Span(first, inline.look))
            parts += ([Span(text, inline.look)] for text in rest)
        else:
            parts[-1].append(inline)
    return parts


def seen_cells(table: Table) -> Iterator[Cell]:
    for (row, column), cell in sorted(table.cells.items(), key=lambda item: item[0]):
        if row not in table.hidden_rows and column not in table.hidden_columns:
            yield cell


def seen_grid(table: Table, read: Callable[[Sequence[Block]], list[Line]], *, keeps_numbers: bool = False) -> Grid:
    """`read` gives the lines in a cell. With `keeps_numbers`, a row that is struck out stays as an empty one."""
    if table.texts:
        return grid_of(table.texts)
    rows, columns = _without(table.hidden_rows), _without(table.hidden_columns)
    lines = {
        (r, c): read(cell.blocks)
        for (r, c), cell in table.cells.items()
        if rows(r) < rows(r + cell.rows) and columns(c) < columns(c + cell.columns)
    }
    if not keeps_numbers:
        # An empty row would look like the end of the table.
        emptied = {place[0] for place, found in lines.items() if not found and _has_text(table.cells[place])}
        # On squared paper, every cell of a row is merged with those below it.
        spanned = {
            r + step
            for (r, c), found in lines.items()
            if found
            for step in range(1, min(table.cells[r, c].rows, _TALLEST_CELL))
            if r not in table.hidden_rows
        }
        rows = _without(table.hidden_rows | ((emptied | spanned) - {r for (r, _), found in lines.items() if found}))
    texts: dict[Place, str] = {}
    linked: dict[Place, Line] = {}
    merges: list[Merge] = []
    bold, shaded = set(), set()
    for (r, c), found in lines.items():
        if not found:
            continue
        cell, place = table.cells[r, c], (rows(r), columns(c))
        line = found[0] if len(found) == 1 else joined("\n" if table.is_sheet else " ", found)
        texts[place] = line.text
        if line.links:
            linked[place] = unwrapped(found) if table.is_sheet else line
        if cell.rows > 1 or cell.columns > 1:
            merges.append((place[0], rows(r + cell.rows), place[1], columns(c + cell.columns)))
        if cell.set_off:
            shaded.add(place)
        if all(isinstance(block, Paragraph) and is_bold(block.inlines) for block in cell.blocks):
            bold.add(place)
    # What every cell has sets none apart.
    set_off = {place for places in (bold, shaded) if len(places) < len(texts) for place in places}
    striped = {r for r, _ in shaded - bold if r > min(shaded)[0]} if len({c for _, c in shaded}) > 2 else set()
    marked = {r for r, _ in set_off} - {place[0] for place in texts if place not in set_off} - striped
    declared = {rows(r) for r in table.header_rows if r not in table.hidden_rows}
    return grid_of(texts, merges, marked | declared, set_off, linked)


def _without(hidden: AbstractSet[int]) -> Callable[[int], int]:
    """Gives the new number of a row or column."""
    gone = sorted(hidden)
    return (lambda at: at - bisect_left(gone, at)) if gone else int


def _texts(cell: Cell) -> Iterator[str]:
    paragraphs = (block for block in cell.blocks if isinstance(block, Paragraph))
    return (span.text for paragraph in paragraphs for span in paragraph.inlines if isinstance(span, Span))


def _has_text(cell: Cell) -> bool:
    return any(text.strip() for text in _texts(cell))


def _holds_a_page(cell: Cell) -> bool:
    has_heading = any(
        isinstance(block, Paragraph) and block.level is not None and block.level <= 2 for block in cell.blocks
    )
    is_a_frame = len(cell.blocks) == 1 and isinstance(cell.blocks[0], Table) and len(cell.blocks[0].cells) > 8
    return (has_heading and len(cell.blocks) > 1) or is_a_frame or sum(map(len, _texts(cell))) >= _LONGEST_CELL
