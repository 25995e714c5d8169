"""Tables that have no rules between their columns, found by how their text lines up."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from knowledge.language.text import reading_length
from knowledge.readers.lines import joined, unwrapped
from knowledge.readers.model import Place
from knowledge.readers.pdf.runs import WIDEST_SPACE, Run, as_line
from knowledge.readers.table_shapes import is_number, is_total

_LIST_MARKER = (
    r"[-–•●○■□◆◇▪・※*☐☑☒]|[(（]?(\d{1,2}(\.\d+)*|[a-z]|[ivx]{2,4}|[ア-ン])[.)）．]|[①-⑳]"
    r"|第\s*[\d一二三四五六七八九十]+\s*[条章節]"
)
_NUMBERING = re.compile(rf"{_LIST_MARKER}|\d\d?(\.\d\d?)+|(Article|Section|Clause) \w+\.?")
OPENS_ITEM = re.compile(rf"({_LIST_MARKER})(\s|[^\x00-\x7f]|$)|\d\d?\.[A-Z][a-z]|\d\d?(\.\d\d?)+ [A-Z]")
_FIGURE = re.compile(r"[-−+▲△$€£¥￥約]{0,2}\d[\d.,/]* ?\D{0,5}")
_SHORT = 45
_TALLEST_CELL = 12

Row = list[Run]


def rows_of(runs: Iterable[Run]) -> list[Row]:
    """Runs that stand side by side, with wide spaces between them. A cell that wraps becomes one run."""
    rows: list[Row] = []
    for run in _with_captions(runs):
        last = rows[-1][-1] if rows else None
        if (
            last
            and last.vertical == run.vertical
            and run.left >= last.left
            and _is_level(last, run)
            and (run.vertical or (run.left - last.right < last.size * WIDEST_SPACE and not run.starts_cell))
        ):
            rows[-1][-1] = as_one([last, run])
        elif last and not last.vertical and not run.vertical and _starts_next_cell(rows, run):
            rows[-1].append(run)
        elif last and len(rows[-1]) > 1 and _wraps(rows[-1], run):
            rows[-1][-1] = _stacked([last, run])
        else:
            rows.append([run])
    whole = [_with_its_number(row) for row in rows]
    return _with_late_cells(whole)


def _with_captions(runs: Iterable[Run]) -> list[Run]:
    """A figure in large type is one with the few small words above or below it, and is no heading."""
    found: list[Run] = []
    for run in runs:
        if found and (last := found[-1]).size != run.size and not last.bottom:
            caption, figure = sorted((last, run), key=lambda each: each.size)
            if (
                figure.size > 1.4 * caption.size
                and _FIGURE.fullmatch(figure.text)
                and not OPENS_ITEM.match(figure.text)
                and reading_length(caption.text) < _SHORT
                and 0.8 * last.size < run.top - last.top < last.size + 1.2 * figure.size
                and run.left < last.right
                and last.left < run.right
            ):
                found[-1] = replace(_stacked([last, run]), size=caption.size)
                continue
        found.append(run)
    return found


def as_one(row: Row) -> Run:
    if len(row) == 1:
        return row[0]
    lines = [run.line for run in row]
    if len(row) == 2 and re.match(r"[.,;](\s|$)", row[1].text):  # What stood before it is struck out or covered.
        return replace(row[0], line=joined("", lines), right=row[1].right)
    line = (
        unwrapped(lines)
        if row[1].left - row[0].right < row[0].size / 2 or any(len(run.text) == 1 for run in row)
        else joined(" ", lines)
    )
    return replace(row[0], line=line, right=row[-1].right, size=max(row, key=lambda run: len(run.text)).size)


def groups_of(rows: list[Row]) -> Iterator[list[Row]]:
    """Each row alone, or with those below it if they may form a table."""
    group: list[Row] = []
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        if group and not _belongs(group, row, following):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def column_starts(rows: list[Row]) -> list[float]:
    """Empty unless the rows line up as a table."""
    wide = sorted((row for row in rows if len(row) > 1), key=len, reverse=True)
    if len(wide) < 2 or all(len(row) == 2 and OPENS_ITEM.match(row[0].text) for row in wide):
        return []
    # The fullest rows decide. A run across two of their columns is a merged cell.
    spans: list[tuple[float, float]] = []
    for row in wide:
        for run in row:
            met = [span for span in spans if span[0] <= run.right and run.left <= span[1]]
            rivals = met and sum(met[0][0] <= other.right and other.left <= met[0][1] for other in row) > 1
            if not met:
                spans.append((run.left, run.right))
            elif len(met) == 1 and not rivals:
                spans[spans.index(met[0])] = min(met[0][0], run.left), max(met[0][1], run.right)
    spans = _names_with_their_figures(_without_spanning_names(sorted(spans), rows), rows)
    if len(spans) > 2 * len(wide[0]) - 1:
        return []
    return [spans[0][0], *((before[1] + span[0]) / 2 for before, span in pairwise(spans))]


def _without_spanning_names(spans: list[tuple[float, float]], rows: list[Row]) -> list[tuple[float, float]]:
    """A name that is centred over two columns may stand in the space between them."""
    first, below = (
        {at for at, (left, right) in enumerate(spans) for row in some for run in row if left <= run.left <= right}
        for some in (rows[:1], rows[1:])
    )
    return [span for at, span in enumerate(spans) if at in below or not {at - 1, at + 1} <= below - first]


def _names_with_their_figures(spans: list[tuple[float, float]], rows: list[Row]) -> list[tuple[float, float]]:
    """A spreadsheet sets a column's name on its left and its figures on its right, so that they do not line up."""

    def held(span: tuple[float, float], some: list[Row]) -> list[Run]:
        return [run for row in some for run in row if span[0] <= run.right and run.left <= span[1]]

    found = spans[:1]
    for span in spans[1:]:
        names, figures = held(found[-1], rows), held(span, rows)
        is_only_a_name = (
            len(names) <= 2 and not is_number(names[-1].text) and names[0].top < figures[0].top
            if names and figures
            else False
        )
        shares_a_row = any(held(found[-1], [row]) and held(span, [row]) for row in rows)
        if (
            is_only_a_name
            and not shares_a_row
            and 2 * sum(bool(re.search(r"\d|^#", run.text)) for run in figures) > len(figures)
        ):
            span = found.pop()[0], span[1]
        found.append(span)
    return found


def cells_of(rows: list[Row], starts: list[float]) -> dict[Place, list[Run]]:
    cells: defaultdict[Place, list[Run]] = defaultdict(list)
    r = -1
    for row in rows:
        columns = [
            max(bisect_right(starts, min((run.left + run.right) / 2, run.left + 4 * run.size)) - 1, 0) for run in row
        ]
        # Where a page is drawn line by line, the rest of a cell that wrapped looks like a row.
        goes_on = all(
            (r, c) in cells and _goes_on(cells[r, c][-1], run, is_alone=len(row) == 1 and c > 0)
            for c, run in zip(columns, row, strict=True)
        )
        r += not goes_on
        for c, run in zip(columns, row, strict=True):
            cells[r, c].append(run)
    return cells


def second_table(cells: dict[Place, list[Run]], width: int) -> int | None:
    """The column in which another table starts, if two stand side by side."""
    for at in range(2, width - 1):
        left, right = (
            {place: runs[0] for place, runs in cells.items() if (place[1] < at) == side} for side in (True, False)
        )
        if not all((r, c) in cells for r in (0, 1) for c in (0, at - 1, at, width - 1)):
            continue
        is_by_rows = left[0, at - 1].order < left[1, 0].order and right[0, width - 1].order < right[1, at].order
        if is_by_rows and max(run.order for run in left.values()) < min(run.order for run in right.values()):
            return at
        # A spreadsheet draws straight across both. Then only their shapes tell.
        gap = min(run.left for run in right.values()) - max(run.right for run in left.values())
        kinds = [is_number(cells[1, c][0].text) for c in (0, at - 1, at, width - 1)]
        (last, _), (other, _) = max(left), max(right)
        is_uneven = last != other and not any(
            is_total(runs[0].text) for (r, _), runs in cells.items() if r > min(last, other)
        )
        is_full = len(left) + len(right) == (last + 1) * at + (other + 1) * (width - at)
        is_repeated = left[0, 0].text == right[0, at].text
        if gap > 3.5 * left[0, 0].size and (is_repeated or (kinds == [False, True] * 2 and is_uneven and is_full)):
            return at
    return None


def _goes_on(above: Run, run: Run, *, is_alone: bool) -> bool:
    if is_number(run.text) or run.top - _last_top(above) > 1.6 * run.size:
        return False
    return is_alone or (run.text[0].islower() and " " in above.text and above.right - above.left > 6 * run.size)


def _is_level(one: Run, other: Run) -> bool:
    return abs(_last_top(one) - other.top) <= one.size / 2


def _last_top(run: Run) -> float:
    return run.bottom or run.top


def _stacked(runs: Row) -> Run:
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    line = as_line(runs)
    return replace(runs[0], line=line, left=left, right=right, bottom=_last_top(runs[-1])) if len(runs) > 1 else runs[0]


def _is_under(above: Run, run: Run) -> bool:
    is_alike = -1 < above.size - run.size < (1 if above.bold else above.size / 5)  # A remark may be set smaller.
    is_next_line = is_alike and above.size / 2 < run.top - _last_top(above) < 1.7 * above.size
    return is_next_line and run.left < above.right and above.left < run.right


def _wraps(row: Row, run: Run) -> bool:
    """Whether it is the next line of the row's last cell."""
    last = row[-1]
    is_in_column = _is_under(last, run) and run.left > row[-2].right and not run.vertical
    return (
        is_in_column
        and not (is_number(last.text) and is_number(run.text))
        and not (len(row) == 2 and _NUMBERING.fullmatch(row[0].text))
    )


def _starts_next_cell(rows: list[Row], run: Run) -> bool:
    """Cells are drawn one by one, so this may start level with any line of the cell before it, or above them all.

    If that cell opens the row, its lines have passed for rows so far, and are put together here.
    """
    row = rows[-1]
    if run.left < row[-1].right:
        return False
    if len(row) > 1:
        top, bottom = min(each.top for each in row), max(map(_last_top, row))
        # Level with an earlier row, it opens another table beside this one.
        if run.top < top - run.size / 2 and any(len(each) > 1 and _is_level(each[0], run) for each in rows[-5:-1]):
            return False
        return top - 4 * run.size < run.top < bottom + run.size / 2
    count = 1
    while (
        count < min(len(rows), _TALLEST_CELL)
        and len(above := rows[-count - 1]) == 1
        and above[0].right < run.left
        and _is_under(above[0], rows[-count][0])
    ):
        count += 1
    lines = [each[0] for each in rows[-count:]]
    is_prose = (
        len(lines) > 5
        and reading_length(run.text) > 25
        and sum(reading_length(each.text) for each in lines) > 25 * len(lines)
    )
    # Larger type heads the next column, or is the next of some figures that each have a caption.
    before = rows[-count - 1] if len(rows) > count else []
    is_heading = run.size > 1.1 * lines[0].size and (count > 1 or run.top < lines[0].top - run.size)
    is_heading |= len(before) == 1 and run.bold and before[0].bold and _is_level(before[0], run)
    if is_prose or is_heading or not lines[0].top - 3 * run.size < run.top < lines[-1].top + run.size / 2:
        return False
    # A line above belongs to the cell if this starts beside it, or if its words run on into the next.
    first = min(sum(each.top < run.top - run.size / 2 for each in lines), count - 1)
    while first and len(before) > 1 and _runs_on(lines[first - 1], lines[first], before):
        first -= 1
    rows[len(rows) - count + first :] = [[_stacked(lines[first:])]]
    return True


def _runs_on(above: Run, run: Run, row_before: Row) -> bool:
    spacing = above.top - max(map(_last_top, row_before))
    return run.top - above.top < spacing - 1 or (run.text[0].islower() and above.bold == run.bold)


def _with_its_number(row: Row) -> Row:
    return [as_one(row)] if len(row) == 2 and _NUMBERING.fullmatch(row[0].text) else row


def _with_late_cells(rows: list[Row]) -> list[Row]:
    """Spreadsheets draw some cells after all the others, and some programs draw column by column."""
    kept: list[Row] = []
    levels: dict[int, Row] = {}
    for at, row in enumerate(rows):
        near = [
            run
            for other in rows[max(at - 1, 0) : at + 2]
            if len(other) == 1 or other is row
            for run in other
            if run.left < row[0].right and row[0].left < run.right and abs(run.top - row[0].top) < 2 * run.size
        ]
        if any(
            run.vertical or run.bottom or reading_length(run.text) > _SHORT or OPENS_ITEM.match(run.text)
            for run in [*row, *near]
        ):
            kept.append(row)
            continue
        earlier = next((levels[top] for step in (0, -1, 1) if (top := round(row[0].top) + step) in levels), None)
        is_apart = earlier and all(run.left > other.right or run.right < other.left for run in row for other in earlier)
        if earlier and is_apart and (len(earlier) + len(row) > 2 or is_number(row[0].text)):
            earlier[:] = sorted([*earlier, *row], key=lambda run: run.left)
        else:
            kept.append(row)
            levels[round(row[0].top)] = row
    return _from_the_top(kept) if len(kept) < len(rows) or 2 * sum(len(row) > 1 for row in kept) > len(kept) else kept


def _from_the_top(rows: list[Row]) -> list[Row]:
    """On a page of cells, unless there are columns of text, which only the order of drawing tells apart."""
    ordered: list[Row] = []
    for row in sorted(rows, key=lambda row: min(run.top for run in row)):
        if not ordered or min(run.top for run in row) > max(map(_last_top, ordered[-1])) + 0.7 * min(
            row[0].size, ordered[-1][0].size
        ):
            ordered.append(row)
            continue
        both = sorted([*ordered[-1], *row], key=lambda run: run.left)
        if any(
            one.right > other.left or one.vertical or max(map(reading_length, (one.text, other.text))) > _SHORT
            for one, other in pairwise(both)
        ):
            return rows
        ordered[-1] = both
    return ordered


def _belongs(group: list[Row], row: Row, following: Row | None) -> bool:
    if len(group[0]) < 2 or not _is_close(group[-1], row):
        return False
    if len(row) > 1:
        is_new_header = (
            len(group) > 1
            and all(run.bold for run in row)
            and not any(is_number(run.text) for run in row)
            and not all(run.bold for run in group[-1])
        )
        return not is_new_header and not _stands_apart(group, row)
    if row[0].left > group[0][0].right:
        return True
    # A label with nothing beside it, between two rows.
    widest = max(group, key=len)
    is_inside = (
        following is not None
        and len(following) > 1
        and _is_close(row, following)
        and not all(run.bold for run in following)
    )
    return (
        row[0].right < widest[1].left
        and row[0].size <= widest[0].size
        and row[0].top - max(map(_last_top, group[-1])) < 2.2 * row[0].size
        and (is_inside or _goes_on(group[-1][0], row[0], is_alone=False))
        and _is_like(following if is_inside and following else widest, widest)
    )


def _stands_apart(group: list[Row], row: Row) -> bool:
    """After a wider space, and not in the table's columns."""
    tops = [min(run.top for run in each) for each in (*group[-2:], row)]
    space = tops[-1] - max(map(_last_top, group[-1]))
    is_spaced = space > 1.3 * (tops[1] - tops[0]) if len(group) > 1 else space > 2.6 * row[0].size
    above = [run for each in group[-10:] for run in each]
    return is_spaced and not all(
        any(other.left < run.right and run.left < other.right for other in above) for run in row
    )


def _is_like(row: Row, other: Row) -> bool:
    """Whether their last cells are in one column."""
    return row[-1].left < other[-1].right and other[-1].left < row[-1].right


def _is_close(above: Row, row: Row) -> bool:
    top = min(run.top for run in row)
    return min(run.top for run in above) < top < max(map(_last_top, above)) + 3.6 * row[0].size
