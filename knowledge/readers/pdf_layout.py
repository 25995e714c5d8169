"""Groups a PDF page's characters into paragraphs and tables.

The order is the one in which the page was drawn: that is the reading order in what word processors and
typesetters write, through columns and in vertical Japanese alike.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby, pairwise
from math import inf
from statistics import median
from typing import Any

from pdfminer.layout import LAParams, LTChar, LTFigure, LTLayoutContainer, LTTextLineVertical

from knowledge.language.text import JAPANESE
from knowledge.readers.grid import Grid, Place, grid_of
from knowledge.readers.outline import unwrap

_MOST_RULES = 20_000  # More is a drawing, and would take minutes to search for cells.
_LIST_MARKER = r"[-–•●○■□◆◇▪・※*\ue000-\uf8ff]|[(（]?(\d{1,2}(\.\d+)*|[a-z])[.)）．]|[①-⑳]|第\s*\d+\s*[条章]"
_BOLD = re.compile("bold|black|heavy|cmbx", re.IGNORECASE)
_NUMBERING = re.compile(rf"{_LIST_MARKER}|\d\d?(\.\d\d?)+")
_GAP_IN_JAPANESE = re.compile(f"(?<=[{JAPANESE}、。])\n|\n(?=[{JAPANESE}、。])")
_SYMBOL_BULLET = re.compile("^[\uf000-\uf0ff](?= |$)")
_GROUPING = LAParams(detect_vertical=True, char_margin=1)
_OPENS_ITEM = re.compile(rf"({_LIST_MARKER})(\s|[^\x00-\x7f]|$)")


@dataclass(frozen=True)
class Run:
    """Text on one line. In vertical writing the page is turned, so that lines still go from top to bottom."""

    text: str
    left: float
    right: float
    top: float
    size: float
    order: int
    vertical: bool = False
    bold: bool = False
    sideways: bool = False


@dataclass(frozen=True)
class Block:
    content: str | Grid
    order: float
    size: float = 0
    bold: bool = False
    in_margin: bool = False
    columns: tuple[float, ...] = ()
    """Where a table's columns start."""
    has_names: bool = True


def drawn(container: Iterable[Any]) -> Iterator[Any]:
    for item in container:
        yield from drawn(item) if isinstance(item, LTFigure) else [item]


def blocks_of(page: Any) -> list[Block]:
    characters = _characters(page.layout)
    order = {character: at for at, character in enumerate(characters)}
    tables = []
    for table in sorted(_ruled_tables(page), key=lambda table: table.bbox[3] - table.bbox[1]):
        if found := _ruled_block(page, table, characters, order):
            block, characters = found
            tables.append((table.bbox, block))
    runs = _runs(characters, order)
    blocks = []
    for (left, top, right, _), block in sorted(tables, key=lambda table: table[0][1]):
        # A spreadsheet draws its titles last.
        above = (run for run in runs if not run.vertical and page.height + run.top < top)
        latest = max((run.order for run in above if run.left < right and left < run.right), default=-1)
        blocks.append(replace(block, order=max(block.order, latest + 0.5)))
    prose = _Prose(runs, page.height)
    tables_at = sorted(block.order for block in blocks)
    for _, stretch in groupby(runs, lambda run: bisect_right(tables_at, run.order)):
        blocks += _unruled(_lines(stretch), prose)
    return sorted(blocks, key=lambda block: block.order)


def _characters(layout: Any) -> list[LTChar]:
    """Without diagonal watermarks, and without the second stroke of text that is made bold by overprinting."""
    kept: list[LTChar] = []
    seen: dict[tuple[str, int, int], LTChar] = {}
    for item in drawn(layout):
        if not isinstance(item, LTChar):
            continue
        level, upright = sorted(map(abs, item.matrix[:2]))
        text, x, y = item.get_text(), round(item.x0), round(item.y0)
        near = (seen.get((text, x + dx, y + dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
        overprinted = any(
            other and abs(other.x0 - item.x0) < item.width / 4 and abs(other.y0 - item.y0) < item.height / 4
            for other in near
        )
        if level <= upright / 4 and not overprinted:
            seen[text, x, y] = item
            kept.append(item)
    return kept


def _runs(characters: Sequence[LTChar], order: dict[LTChar, int]) -> list[Run]:
    if not characters:
        return []
    lines = list(LTLayoutContainer((0, 0, 0, 0)).group_objects(_GROUPING, characters))
    mostly_vertical = 2 * sum(len(line) for line in lines if isinstance(line, LTTextLineVertical)) > len(characters)
    runs = []
    for line in lines:
        inked = [item for item in line if isinstance(item, LTChar) and item.get_text().strip()]
        if not inked:
            continue
        # One character has no direction, and a short number stands across its column.
        vertical = isinstance(line, LTTextLineVertical) or (mostly_vertical and len(inked) <= 2)
        size = round(median(item.width if vertical and len(inked) > 2 else item.height for item in inked), 1)
        if vertical:
            left, right, top = -max(item.y1 for item in inked), -min(item.y0 for item in inked), -line.x1
        else:
            left, right = min(item.x0 for item in inked), max(item.x1 for item in inked)
            top = -median(item.y1 for item in inked)
        bold = all(_BOLD.search(str(item.fontname)) for item in inked)
        sideways = all(abs(item.matrix[1]) > abs(item.matrix[0]) for item in inked)
        runs.append(Run(_text(line), left, right, top, size, order[inked[0]], vertical, bold, sideways))
    return runs


def _text(line: Iterable[Any]) -> str:
    """pdfminer adds a space at each gap, but Japanese is often spread out."""
    text = "".join(item.get_text() if isinstance(item, LTChar) else "\n" for item in line)
    text = _GAP_IN_JAPANESE.sub("", text).replace("\xad", "-")  # A soft hyphen that is drawn is a hyphen.
    return _SYMBOL_BULLET.sub("•", " ".join(text.split()))


def _ruled_tables(page: Any) -> list[Any]:
    rules = sum(hasattr(item, "linewidth") for item in drawn(page.layout))
    if not 0 < rules <= _MOST_RULES:
        return []

    def is_rule(item: dict[str, Any]) -> bool:
        """Shading has edges too, which would cut cells in pieces."""
        is_shape = item["object_type"] in ("rect", "line", "curve")
        return is_shape and (item["stroke"] or min(item["width"], item["height"]) < 3)

    tables: list[Any] = page.filter(is_rule).find_tables()
    return tables


def _ruled_block(
    page: Any, table: Any, characters: list[LTChar], order: dict[LTChar, int]
) -> tuple[Block, list[LTChar]] | None:
    """The table and the characters outside it. None if it is only a frame around text."""
    xs = sorted({cell[edge] for cell in table.cells for edge in (0, 2)})
    ys = sorted({cell[edge] for cell in table.cells for edge in (1, 3)})
    merges = [(ys.index(top), ys.index(bottom), xs.index(x0), xs.index(x1)) for x0, top, x1, bottom in table.cells]
    origin = {(r, c): (m[0], m[2]) for m in merges for r in range(m[0], m[1]) for c in range(m[2], m[3])}
    inside: defaultdict[Place, list[LTChar]] = defaultdict(list)
    outside: list[LTChar] = []
    for character in characters:
        x, y = page.point2coord(((character.x0 + character.x1) / 2, (character.y0 + character.y1) / 2))
        place = origin.get((bisect_right(ys, y) - 1, bisect_right(xs, x) - 1))
        (inside[place] if place else outside).append(character)
    runs = {place: found for place, held in inside.items() if (found := _runs(held, order))}
    if len({c for _, c in runs}) < 2 or (
        len({r for r, _ in runs}) < 2 and sum(map(len, runs.values())) > 4 * len(runs)
    ):
        return None
    cells = {place: unwrap(run.text for run in found) for place, found in runs.items()}
    first = min(run.order for found in runs.values() for run in found)
    return Block(grid_of(cells, merges, _bold_rows(runs)), first, columns=tuple(xs[:-1])), outside


def _bold_rows(cells: dict[Place, list[Run]]) -> set[int]:
    return {r for r, _ in cells} - {r for (r, _), runs in cells.items() if not all(run.bold for run in runs)}


def _lines(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs that stand side by side, with wide spaces between them."""
    lines: list[list[Run]] = []
    for run in runs:
        if (row := _row_of(run, lines)) is not None:
            cell = [lines[row].pop(), *(line[0] for line in lines[row + 1 :])]
            whole = replace(cell[0], text=unwrap(part.text for part in cell), right=max(part.right for part in cell))
            lines[row:] = [[*lines[row], whole, run]]
            continue
        last = lines[-1][-1] if lines else None
        if not last or last.vertical != run.vertical or abs(last.top - run.top) > last.size / 2 or run.left < last.left:
            lines.append([run])
        elif run.vertical or run.left - last.right < last.size * 0.9:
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
    texts = [run.text for run in line]
    text = unwrap(texts) if 1 in map(len, texts) else " ".join(texts)
    longest = max(line, key=lambda run: len(run.text))
    return replace(line[0], text=text, right=line[-1].right, size=longest.size)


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
        texts = {place: unwrap(run.text for run in runs) for place, runs in cells.items()}
        grid = grid_of(texts, (), _bold_rows(cells))
        # Two columns of words with no rules are usually terms and their meanings.
        has_names = len(starts) > 2 or 0 in grid.marked or all(re.search(r"\d", run.text) for run in columns[1][1:])
        yield Block(grid, first, columns=tuple(starts), has_names=has_names)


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
        self._words = set(re.findall(r"\w+(?:-\w+)*", " ".join(run.text for run in runs).lower()))
        self._hyphenates = sum(run.text.endswith("-") for run in runs) > 2
        self._page_height = page_height

    def paragraphs(self, lines: list[Run]) -> Iterator[Block]:
        starts = [at for at in range(len(lines)) if at == 0 or not _continues(lines, at)]
        for start, end in pairwise([*starts, len(lines)]):
            first = lines[start]
            text = reduce(self._rejoin, (line.text for line in lines[start:end]))
            in_margin = end - start == 1 and not first.vertical and not 0.18 < -first.top / self._page_height < 0.9
            yield Block(text, first.order, 0 if first.sideways else first.size, first.bold, in_margin)

    def _rejoin(self, text: str, line: str) -> str:
        """A hyphen at the end of a line is the typesetter's or the word's own. The rest of the page tells which."""
        before, after = re.search(r"(\w+)-$", text[-40:]), re.match(r"\w+", line)
        if not before or not after:
            return unwrap([text, line])
        whole, compound = f"{before[1]}{after[0]}".lower(), f"{before[1]}-{after[0]}".lower()
        typeset = whole in self._words or (self._hyphenates and compound not in self._words)
        return (text[:-1] if typeset and whole.isalpha() and line[0].islower() else text) + line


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
