"""Tables that are drawn with rules, also where the rules part only the columns or only some of the rows."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from knowledge.links import pieces
from knowledge.readers.lines import Line
from knowledge.readers.model import PLAIN, Cell, Look, Paragraph, Place, Span, Table, is_shaded
from knowledge.readers.pdf.drawn import Drawn, Word
from knowledge.readers.pdf.geometry import Bands, Box, around
from knowledge.readers.pdf.runs import Run, as_line, runs_of
from knowledge.readers.table_shapes import is_number

_BOLD = Look(bold=True)
_NEAR = 3
_MOST_CROSSINGS = 200_000

Rule = tuple[float, float, float]
"""Where it lies across its direction, and where it starts and ends."""
Words = list[tuple[int, Word]]


@dataclass(frozen=True)
class Ruled:
    table: Table
    box: Box
    order: int
    columns: tuple[float, ...]
    levels: frozenset[int]


def ruled_tables(drawn: Drawn) -> tuple[list[Ruled], Words]:
    """Also the words outside them."""
    words = list(enumerate(drawn.words))
    across = _joined((rule.middle[1], rule.left, rule.right) for rule in drawn.rules if rule.width >= rule.height)
    down = _joined((rule.middle[0], rule.top, rule.bottom) for rule in drawn.rules if rule.width < rule.height)
    tables = []
    shadings = Bands((fill.box, fill) for fill in drawn.fills if is_shaded(fill.colour))
    lattices = _lattices(across, down) if len(across) * len(down) < _MOST_CROSSINGS else []
    for lattice in sorted(lattices, key=lambda lattice: lattice.box.height):
        inside, outside = lattice.sort(words)
        if runs := _unless_a_frame({place: found for place, held in inside.items() if (found := runs_of(held))}):
            shaded = {place for place in runs if drawn.fills and any(shadings.at(lattice.middle_of(place)))}
            first = min(run.order for found in runs.values() for run in found)
            levels = frozenset(round(found[0].top) for found in runs.values())
            tables.append(Ruled(lattice.table(runs, shaded), lattice.box, first, tuple(lattice.xs[:-1]), levels))
            words = outside
    return tables, words


def paragraph_of(line: Line, *, bold: bool = False) -> Paragraph:
    if not line.links:
        return Paragraph([Span(line.text, _BOLD if bold else PLAIN)])
    return Paragraph([Span(words, Look(bold=bold, url=link.url if link else "")) for words, link in pieces(*line)])


def cell_of(runs: Sequence[Run], rows: int = 1, columns: int = 1, *, shaded: bool = False, edge: float = 0) -> Cell:
    paragraph = paragraph_of(as_line(runs, edge), bold=all(run.bold for run in runs))
    return Cell([paragraph], rows, columns, shaded)


def _unless_a_frame(runs: dict[Place, list[Run]]) -> dict[Place, list[Run]]:
    if len({c for _, c in runs}) < 2:
        return {}
    # Rules around whole blocks of a form say nothing about the rows and columns inside them.
    if (
        any(sum(_is_beside(*pair) for pair in pairwise(found)) > 3 for found in runs.values())
        and len({c for _, c in runs}) < 4
    ):
        return {}
    is_prose = all(len(run.text.encode()) > 25 for found in runs.values() for run in found[:1])
    return {} if len({r for r, _ in runs}) < 2 and sum(map(len, runs.values())) > 4 * len(runs) and is_prose else runs


def _is_beside(one: Run, other: Run) -> bool:
    return abs(one.top - other.top) < one.size / 2 and other.left > one.right + 2 * one.size


def _joined(rules: Iterable[Rule]) -> list[Rule]:
    """Each cell often draws its own piece of a rule."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if not levels or rule[0] - levels[-1][0][0] > _NEAR:
            levels.append([])
        levels[-1].append(rule)
    found: list[Rule] = []
    for level in levels:
        for _, start, end in sorted(level, key=lambda rule: rule[1]):
            if found and found[-1][0] == level[0][0] and start <= found[-1][2] + _NEAR:
                found[-1] = (*found[-1][:2], max(end, found[-1][2]))
            else:
                found.append((level[0][0], start, end))
    return [rule for rule in found if rule[2] - rule[1] > 2 * _NEAR]


def _lattices(across: list[Rule], down: list[Rule]) -> list["_Lattice"]:
    """The sets of rules that touch."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for rule in down:
        x, top, bottom = rule
        level = across[bisect_left(across, (top - _NEAR,)) : bisect_right(across, (bottom + _NEAR,))]
        crossed, uprights = {each for each in level if each[1] - _NEAR <= x <= each[2] + _NEAR}, [rule]
        for other in [group for group in groups if not group[0].isdisjoint(crossed)]:
            groups.remove(other)
            crossed, uprights = crossed | other[0], uprights + other[1]
        groups.append((crossed, uprights))
    return [_Lattice(sorted(crossed), uprights) for crossed, uprights in groups if crossed]


class _Lattice:
    def __init__(self, across: list[Rule], down: list[Rule]) -> None:
        ends = [(x, y) for y, *xs in across for x in xs] + [(x, y) for x, *ys in down for y in ys]
        self.box = around(ends)
        self.xs = _distinct([self.box.left, self.box.right, *(rule[0] for rule in down)])
        self.ys = _distinct([self.box.top, self.box.bottom, *(rule[0] for rule in across)])
        # Where several uprights start below a rule, a name above them spans their columns.
        tops = Counter(round(rule[1]) for rule in down if all(abs(rule[1] - y) > 2 * _NEAR for y in self.ys))
        self.ys = _distinct([*self.ys, *(top for top, count in tops.items() if count > 1)])
        walls, floors = _covered(down, self.xs, self.ys), _covered(across, self.ys, self.xs)
        self._origins: dict[Place, Place] = {}
        self._sizes: dict[Place, Place] = {}
        for r, c in ((r, c) for r in range(len(self.ys) - 1) for c in range(len(self.xs) - 1)):
            if (r, c) in self._origins:
                continue
            bottom, right = r + 1, c + 1
            while right < len(self.xs) - 1 and (right, r) not in walls and (r, right) not in self._origins:
                right += 1
            while bottom < len(self.ys) - 1 and not any(
                (bottom, at) in floors or (at > c and (at, bottom) in walls) for at in range(c, right)
            ):
                bottom += 1
            self._sizes[r, c] = bottom - r, right - c
            self._origins |= {(row, column): (r, c) for row in range(r, bottom) for column in range(c, right)}

    def middle_of(self, place: Place) -> Box:
        r, c = place
        x, y = Box(self.xs[c], self.ys[r], self.xs[c + 1], self.ys[r + 1]).middle
        return Box(x, y, x + 0.1, y + 0.1)

    def sort(self, words: Words) -> tuple[dict[Place, Words], Words]:
        inside: defaultdict[Place, Words] = defaultdict(list)
        outside: Words = []
        for order, word in words:
            x, y = word.box.middle
            r = bisect_right(self.ys, y) - 1
            # Text that is too long for its cell still belongs to the one in which it starts.
            place = self._origins.get((r, bisect_right(self.xs, min(x, word.box.left + word.ink.size)) - 1))
            (inside[place] if place else outside).append((order, word))
        return inside, outside

    def table(self, runs: dict[Place, list[Run]], shaded: set[Place]) -> Table:
        cells = dict(part for place, found in runs.items() for part in self._by_column(place, found))
        bands: defaultdict[int, dict[int, list[Run]]] = defaultdict(dict)
        for (r, c), found in cells.items():
            if self._sizes[r, c][0] == 1:
                bands[r][c] = found
        starts = {r: self._row_starts(band, len(bands)) for r, band in bands.items()}
        first_rows = [0]
        for r in range(len(self.ys) - 1):
            first_rows.append(first_rows[-1] + 1 + len(starts.get(r, ())))
        made: dict[Place, Cell] = {}
        for (r, c), found in cells.items():
            height, width = self._sizes[r, c]
            rows: defaultdict[int, list[Run]] = defaultdict(list)
            for run in found:
                rows[bisect_right(starts[r], run.top + run.size / 2) if height == 1 else 0].append(run)
            for at, its in rows.items():
                span = 1 if height == 1 else first_rows[r + height] - first_rows[r]
                made[first_rows[r] + at, c] = cell_of(
                    its, span, width, shaded=(r, c) in shaded, edge=self.xs[c + width]
                )
        return Table(made, is_sheet=True)

    def _by_column(self, place: Place, runs: list[Run]) -> Iterator[tuple[Place, list[Run]]]:
        """Where only other rows have the rules between columns, text that keeps to the columns is not one cell."""
        (r, c), (height, width) = place, self._sizes[place]
        columns = [(bisect_right(self.xs, run.left + 1) - 1, bisect_right(self.xs, run.right - 1) - 1) for run in runs]
        is_apart = all(c <= first == last < c + width for first, last in columns) and not any(
            run.vertical for run in runs
        )
        if width == 1 or len(set(columns)) < 2 or not is_apart:
            yield place, runs
            return
        for column in sorted({first for first, _ in columns}):
            self._sizes[r, column] = height, 1
            yield (r, column), [run for run, (first, _) in zip(runs, columns, strict=True) if first == column]

    def _row_starts(self, band: dict[int, list[Run]], bands: int) -> list[float]:
        """The tops of the rows after the first, between two rules. Other lines are the rest of a cell that wrapped."""
        first, *others = (sorted(band[c], key=lambda run: run.top) for c in sorted(band))
        if len(first) < 2 or not others or any(run.vertical for run in first):
            return []
        room = self.xs[min(band) + 1]
        pitch = min(
            (b.top - a.top for runs in (first, *others) for a, b in pairwise(runs) if b.top - a.top > a.size / 2),
            default=0,
        )
        starts = []
        for above, run in pairwise(first):
            beside = [(runs, each) for runs in others for each in runs if abs(each.top - run.top) < run.size / 2]
            if not beside or run.top - above.top < run.size / 2:
                continue
            has_figures = any(
                is_number(each.text) and any(is_number(e.text) and e.top < run.top - run.size / 2 for e in runs)
                for runs, each in beside
            )
            is_spaced = run.top - above.top > 1.3 * pitch
            letters = len(run.text.split()[0]) + 1 if run.text[0].isascii() else 1
            has_room = above.right + (run.right - run.left) * letters / len(run.text) + above.size < room
            is_whole_body = bands == 1 or (bands <= 3 and len(first) > 2 and len(beside) == len(others))
            if has_figures or (is_whole_body and (is_spaced or has_room)):
                starts.append(run.top)
        return starts


def _distinct(places: Iterable[float]) -> list[float]:
    found: list[float] = []
    for place in sorted(places):
        if not found or place - found[-1] > _NEAR:
            found.append(place)
    return found


def _covered(rules: list[Rule], levels: list[float], stops: list[float]) -> set[Place]:
    """For each level, the stretches between stops that a rule runs along."""
    middles = [(one + other) / 2 for one, other in pairwise(stops)]
    return {
        (bisect_right(levels, level) - 1, at)
        for level, start, end in rules
        for at in range(bisect_left(middles, start), bisect_right(middles, end))
    }
