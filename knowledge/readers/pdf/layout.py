"""Groups a PDF page's runs of text into paragraphs and tables.

The order is the one in which the page was drawn: that is the reading order in what word processors and
typesetters write, through columns and in vertical Japanese alike.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import groupby, pairwise
from math import inf
from statistics import median

from knowledge.readers.lines import Line, joined, unwrapped
from knowledge.readers.model import Place, Table
from knowledge.readers.pdf.drawn import Drawn
from knowledge.readers.pdf.ruled import cell_of, ruled_tables
from knowledge.readers.pdf.runs import WIDEST_SPACE, Run, runs_of

_LIST_MARKER = (
    r"[-–•●○■□◆◇▪・※*☐☑☒]|[(（]?(\d{1,2}(\.\d+)*|[a-z]|[ivx]{2,4}|[ア-ン])[.)）．]|[①-⑳]"
    r"|第\s*[\d一二三四五六七八九十]+\s*[条章節]"
)
_NUMBERING = re.compile(rf"{_LIST_MARKER}|\d\d?(\.\d\d?)+|(Article|Section|Clause) \w+\.?")
_OPENS_ITEM = re.compile(rf"({_LIST_MARKER})(\s|[^\x00-\x7f]|$)|\d\d?(\.\d\d?)+ [A-Z]")


@dataclass(frozen=True)
class Block:
    content: Line | Table
    order: float
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    columns: tuple[float, ...] = ()
    """Where a table's columns start."""


def blocks_of(drawn: Drawn) -> list[Block]:
    tables, words = ruled_tables(drawn)
    runs = runs_of(words)
    blocks = []
    for ruled in sorted(tables, key=lambda ruled: ruled.box.top):
        # A spreadsheet draws its titles last.
        above = (run for run in runs if not run.vertical and run.top < ruled.box.top)
        latest = max(
            (run.order for run in above if run.left < ruled.box.right and ruled.box.left < run.right), default=-1
        )
        blocks.append(Block(ruled.table, max(ruled.order, latest + 0.5), columns=ruled.columns))
    prose = _Prose(runs, drawn.size.height)
    tables_at = sorted(block.order for block in blocks)
    for _, stretch in groupby(runs, lambda run: bisect_right(tables_at, run.order)):
        blocks += _unruled(_lines(stretch), prose)
    return sorted(blocks, key=lambda block: block.order)


def _lines(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs that stand side by side, with wide spaces between them."""
    lines: list[list[Run]] = []
    for run in runs:
        if (row := _row_of(run, lines)) is not None:
            cell = [lines[row].pop(), *(line[0] for line in lines[row + 1 :])]
            whole = replace(cell[0], line=unwrapped(part.line for part in cell), right=max(part.right for part in cell))
            lines[row:] = [[*lines[row], whole, run]]
            continue
        last = lines[-1][-1] if lines else None
        if not last or last.vertical != run.vertical or abs(last.top - run.top) > last.size / 2 or run.left < last.left:
            lines.append([run])
        elif run.vertical or run.left - last.right < last.size * WIDEST_SPACE:
            lines[-1][-1] = _joined([last, run])
        else:
            lines[-1].append(run)
    return [[_joined(line)] if len(line) == 2 and _NUMBERING.fullmatch(line[0].text) else line for line in lines]


def _row_of(run: Run, lines: list[list[Run]]) -> int | None:
    """In a table, the cell after one of several lines starts further up again: the line where its row began."""
    recent = range(max(len(lines) - 8, 0), len(lines))
    if run.vertical or all(len(lines[at]) == 1 for at in recent) or run.top > lines[-1][-1].top - run.size / 2:
        return None
    for at in recent:
        start, rest = lines[at][-1], lines[at + 1 :]
        stacked = all(len(line) == 1 and line[0].left < start.right and start.left < line[0].right for line in rest)
        beside = all(line[-1].right < run.left for line in lines[at:])
        if stacked and beside and start.top - 3 * run.size < run.top < start.top + run.size * (len(rest) + 1) * 0.7:
            return at
    return None


def _joined(line: list[Run]) -> Run:
    if len(line) == 1:
        return line[0]
    texts = [run.line for run in line]
    text = unwrapped(texts) if any(len(run.text) == 1 for run in line) else joined(" ", texts)
    longest = max(line, key=lambda run: len(run.text))
    return replace(line[0], line=text, right=line[-1].right, size=longest.size)


def _unruled(lines: list[list[Run]], prose: "_Prose") -> Iterator[Block]:
    pending: list[Run] = []
    for group in _groups(lines):
        if sum(len(line) > 1 for line in group) > 1 and len(_column_spans(group)) == max(map(len, group)):
            yield from prose.paragraphs(pending)
            yield from _in_columns(group, prose)
            pending = []
        else:
            pending += map(_joined, group)
    yield from prose.paragraphs(pending)


def _groups(lines: list[list[Run]]) -> Iterator[list[list[Run]]]:
    """Each line alone, or with those below it if they may form a table."""
    group: list[list[Run]] = []
    for line in lines:
        close = (
            bool(group) and len(group[0]) > 1 and 0 < line[0].top - group[-1][-1].top < line[0].size * _room(group[-1])
        )
        if group and not (close and (len(line) > 1 or line[0].left > group[0][0].right)):
            yield group
            group = []
        group.append(line)
    yield group


def _room(row: list[Run]) -> float:
    """How far below a row the next may start, in sizes of its type: further if a cell holds several lines."""
    return 3 + max(len(run.text) * run.size * 0.8 / max(run.right - run.left, 1) for run in row)


def _in_columns(lines: list[list[Run]], prose: "_Prose") -> Iterator[Block]:
    starts = [left for left, _ in _column_spans(lines)]
    cells: defaultdict[Place, list[Run]] = defaultdict(list)
    row = -1
    for line in lines:
        row += len(line) > 1  # A run alone is the rest of a cell that wrapped.
        for run in line:
            cells[row, max(bisect_right(starts, (run.left + run.right) / 2) - 1, 0)].append(run)
    columns = [[run for (_, c), runs in cells.items() if c == at for run in runs] for at in range(len(starts))]
    first = lines[0][0].order
    if all(column and median(len(run.text.encode()) for run in column) > 25 for column in columns):
        for column in columns:  # Columns of prose, drawn line by line.
            yield from (replace(block, order=first) for block in prose.paragraphs(column))
    else:
        table = Table({place: cell_of(runs) for place, runs in cells.items()}, is_sheet=True)
        yield Block(table, first, columns=tuple(starts))


def _column_spans(lines: list[list[Run]]) -> list[tuple[float, float]]:
    """The stretches across the page that the fullest lines cover."""
    fullest = max(map(len, lines))
    spans: list[tuple[float, float]] = []
    for left, right in sorted((run.left, run.right) for line in lines if len(line) == fullest for run in line):
        if spans and left <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], right))
        else:
            spans.append((left, right))
    # A cell of a shorter line may start before its column does.
    return spans[:1] + [((before[1] + span[0]) / 2, span[1]) for before, span in pairwise(spans)]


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
            yield Block(text, first.order, 0 if first.sideways else first.size, first.bold, in_margin)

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
    if last.vertical != line.vertical or abs(last.size - line.size) > last.size / 15 or _OPENS_ITEM.match(line.text):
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
    needed = (line.right - line.left) * min(letters / len(line.text), 1) + last.size
    return last.right - last.left > 12 * last.size and last.right + needed > max(run.right for run in nearby)
