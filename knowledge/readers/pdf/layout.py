"""Groups a PDF page's runs of text into paragraphs and tables.

The order is the one in which the page was drawn: that is the reading order in what word processors and
typesetters write, through columns and in vertical Japanese alike. Only what is drawn after something below it moves.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations, groupby, pairwise
from math import inf
from statistics import median

from knowledge.readers.lines import Line, joined, unwrapped
from knowledge.readers.model import Cell, Place, Table
from knowledge.readers.pdf.drawn import Drawn
from knowledge.readers.pdf.geometry import Box
from knowledge.readers.pdf.ruled import cell_of, ruled_tables
from knowledge.readers.pdf.runs import Run, runs_of
from knowledge.readers.pdf.unruled import OPENS_ITEM, as_one, cells_of, column_starts, groups_of, rows_of, second_table
from knowledge.readers.table_shapes import is_number

_MOST_MOVED = 200


@dataclass(frozen=True)
class Block:
    content: Line | Table
    order: float
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    columns: tuple[float, ...] = ()
    """Where a table's columns start."""
    start: Box | None = None
    """Where its first line or row is, unless it is written vertically."""
    levels: frozenset[int] = frozenset()
    """The tops of its lines."""


def blocks_of(drawn: Drawn) -> list[Block]:
    tables, words = ruled_tables(drawn)
    runs = runs_of(words)
    blocks = []
    for ruled in sorted(tables, key=lambda ruled: ruled.box.top):
        blocks.append(Block(ruled.table, ruled.order, columns=ruled.columns, start=ruled.box, levels=ruled.levels))
    prose = _Prose(runs, drawn.size.height)
    tables_at = sorted(block.order for block in blocks)
    for _, stretch in groupby(runs, lambda run: bisect_right(tables_at, run.order)):
        its = list(stretch)
        # They stay in the order found, which is not always that of drawing.
        blocks += (replace(block, order=its[0].order) for block in _unruled(its, prose))
    blocks.sort(key=lambda block: block.order)
    return blocks if len(blocks) > _MOST_MOVED or any(run.vertical for run in runs) else _from_the_top(blocks)


def _from_the_top(blocks: list[Block]) -> list[Block]:
    """Puts those in their places that were drawn out of turn, as floats, footers and a spreadsheet's titles are."""
    boxes = {at: block.start for at, block in enumerate(blocks) if block.start}
    clashes: dict[int, set[int]] = {at: set() for at in boxes}
    for one, other in combinations(boxes, 2):
        if _is_above(boxes[other], boxes[one]):
            clashes[one].add(other)
            clashes[other].add(one)
    kept, strays = list(boxes), []
    while kept and clashes[stray := max(kept, key=lambda at: len(clashes[at]))]:
        for other in clashes[stray]:
            clashes[other].discard(stray)
        kept.remove(stray)
        strays.append(stray)
    for stray in sorted(strays, key=lambda at: boxes[at].top):
        box = boxes[stray]
        place = max((n + 1 for n, at in enumerate(kept) if _is_above(boxes[at], box)), default=0)
        # Past what is beside it and higher up, but not into the next column.
        while place < len(kept) and (boxes[kept[place - 1]].top if place else 0) <= boxes[kept[place]].top < box.top:
            place += 1
        kept.insert(place, stray)
    return [blocks[at] for at in kept] if len(kept) == len(blocks) else blocks


def _is_above(one: Box, other: Box) -> bool:
    return one.top < other.top - 5 and one.left < other.right and other.left < one.right


def _placed(block: Block, runs: Sequence[Run], first: Sequence[Run]) -> Block:
    start = Box(min(run.left for run in first), first[0].top, max(run.right for run in first), first[0].top)
    return replace(block, start=start, levels=frozenset(round(run.top) for run in runs))


def _unruled(runs: Iterable[Run], prose: "_Prose") -> Iterator[Block]:
    pending: list[Run] = []
    for group in groups_of(rows_of(runs)):
        if starts := column_starts(group):
            yield from prose.paragraphs(pending)
            yield from _in_columns(group, starts, prose)
            pending = []
        elif len(group) == 1 and len(group[0]) > 1 and all(run.bottom for run in group[0]):  # Paragraphs side by side.
            yield from prose.paragraphs(pending)
            yield from (_placed(Block(run.line, run.order, run.size, run.bold), [run], [run]) for run in group[0])
            pending = []
        else:
            pending += map(as_one, group)
    yield from prose.paragraphs(pending)


def _in_columns(rows: list[list[Run]], starts: list[float], prose: "_Prose") -> Iterator[Block]:
    cells = cells_of(rows, starts)
    columns = [[run for (_, c), runs in cells.items() if c == at for run in runs] for at in range(len(starts))]
    first = min(run.order for run in rows[0])
    was_wrapped = any(run.bottom for row in rows for run in row)
    if not was_wrapped and all(column and median(len(run.text.encode()) for run in column) > 25 for column in columns):
        for column in columns:  # Columns of prose, drawn line by line.
            yield from (replace(block, order=first) for block in prose.paragraphs(column))
        return
    at = second_table(cells, len(starts))
    for part in (range(at), range(at, len(starts))) if at else [range(len(starts))]:
        its = {(r, c - part.start): runs for (r, c), runs in cells.items() if c in part}
        table = Table(_with_spanning_names(its, starts[part.start : part.stop]), is_sheet=True)
        held = [runs[0] for runs in its.values()]
        yield _placed(Block(table, first, columns=tuple(starts[part.start : part.stop])), held, held)


def _with_spanning_names(cells: dict[Place, list[Run]], starts: list[float]) -> dict[Place, Cell]:
    made = {place: cell_of(runs) for place, runs in cells.items()}
    for c, start in enumerate(starts[1:]):
        names = [place for place in ((0, c), (0, c + 1)) if place in cells and place in made]
        below = [is_number(cells[r, at][0].text) for r in (1, 2) for at in (c, c + 1) if (r, at) in cells]
        is_over_names = len(names) == 1 and below == [False, False, True, True]
        if is_over_names and (run := cells[names[0]][0]).left < start - run.size / 2 < run.right - run.size:
            made[0, c] = replace(made.pop(names[0]), columns=2)
    return made


class _Prose:
    def __init__(self, runs: list[Run], page_height: float) -> None:
        self._runs = runs
        self._hyphenates = sum(run.text.endswith("-") for run in runs) > 2
        self._page_height = page_height

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"\w+(?:-\w+)*", " ".join(run.text for run in self._runs).lower()))

    def paragraphs(self, lines: list[Run]) -> Iterator[Block]:
        starts = [at for at in range(len(lines)) if at == 0 or not _continues(lines, at)]
        for start, end in pairwise([*starts, len(lines)]):
            first = lines[start]
            text = reduce(self._rejoin, (run.line for run in lines[start:end]))
            in_margin = end - start == 1 and not first.vertical and not 0.1 < first.top / self._page_height < 0.82
            block = Block(text, first.order, 0 if first.sideways else first.size, first.bold, in_margin)
            yield _placed(block, lines[start:end], [first])

    def _rejoin(self, text: Line, line: Line) -> Line:
        """A hyphen at the end of a line is the typesetter's or the word's own. The rest of the page tells which."""
        before, after = (
            re.search(r"(\w+)-$", text.text[-40:]) if text.text[-1] == "-" else None,
            re.match(r"\w+", line.text),
        )
        if not before or not after:
            return unwrapped([text, line])
        whole, compound = f"{before[1]}{after[0]}".lower(), f"{before[1]}-{after[0]}".lower()
        typeset = whole in self._words or (self._hyphenates and compound not in self._words)
        is_one_word = typeset and whole.isalpha() and line.text[0].islower()
        return joined("", [text.part(0, len(text.text) - is_one_word), line])


def _continues(lines: list[Run], at: int) -> bool:
    last, line = lines[at - 1], lines[at]
    if last.vertical != line.vertical or abs(last.size - line.size) > last.size / 15 or OPENS_ITEM.match(line.text):
        return False
    if line.text[0].islower() and last.text[-1] not in ".!?:":
        return True
    if last.bold != line.bold or not 0 < line.top - last.top < 2 * last.size or line.left > last.right:
        return False
    pitches = [below.top - above.top for above, below in pairwise(lines[max(at - 2, 0) : at + 2])]
    if line.top - last.top > 1.3 * min((pitch for pitch in pitches if pitch > last.size), default=inf):
        return False
    # The line before was full if this one's first word would not have fitted on it.
    nearby = [run for run in lines[max(at - 4, 0) : at + 3] if run.size == last.size and run.left < last.right]
    letters = len(line.text.split()[0]) + 1 if line.text[0].isascii() else 2
    # Japanese moves several letters to the next line rather than start it with a small kana.
    letters += 4 * ("ァ" <= line.text[0] <= "ヺ" and "ぁ" <= last.text[-1] <= "ゖ")
    needed = (line.right - line.left) * min(letters / len(line.text), 1) + last.size
    return last.right - last.left > 12 * last.size and last.right + needed > max(run.right for run in nearby)
