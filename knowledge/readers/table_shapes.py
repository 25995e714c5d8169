"""Tells from its content how a table is meant, where its author set nothing off."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from knowledge.language.text import fold
from knowledge.readers.grid import Grid

AMOUNT = re.compile(r"[-−+(▲△$€£¥￥ ]*\d[\d.,\s]*(%|％|円|万円|€|\))?")
DATE = re.compile(
    r"(19|20)\d\d|\d{1,4}[-/]\d\d?[-/]\d{1,4}( [\d:]+)?|(\d{4}年|[令平][和成]\w\d?年)?\d\d?月\d\d?日(\(.\))?"
    r"|\d\d? [A-Z][a-z]{2,8} \d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4}"
)

# Words that are nearly always a column's name and not somebody's value.
_COLUMN_NAME = re.compile(
    r"""(.*\b)?(name|item|term|question|answer|value|description|details?|meaning|definition|notes?|comments?|remarks?
    |status|type|category|role|title|team|department|owner|contact|e-?mail|phone|extension|location|city|country|region
    |date|deadline|amount|limit|price|cost|fee|rate|total|quantity|days|hours|action|rule|approver|link|url|id|code
    |number|no\.|address|period|reason|purpose|manager|signature|cent(re|er)|version|salary|grade|company|supplier|vendor|by
    |before|after)
    (\ ?\(.*\))?
    |.*(項目|内容|説明|意味|質問|回答|備考|氏名|名前|名称|区分|種類|種別|部署|担当者?|連絡先|内線|場所|期限|金額|上限|料金|日数|役職|承認者
    |所属|期間|頻度|理由|目的|番号|住所|電話|件名|申請者|手当|日付|[始了請成認行新定]日|[改変][定正更訂][前後案]|現行)
    (\(.*\))?""",
    re.VERBOSE,
)
_TOTAL = re.compile(
    r"((sub-?|grand )?total( due)?|sum|average|vat|tax|discount|shipping"
    r"|値引き?|送料|[小合総]? ?計|合計金額|平均|消費税)( ?\(.*\)| [\d.]+%)?:?"
)
_BLANK = re.compile(r"[-–—ー]*|n/?a|none|なし", re.IGNORECASE)
_SPREAD = re.compile("(?<=[一-鿿]) +(?=[一-鿿])")
_LONGEST_FORM = 25


def is_number(cell: str) -> bool:
    return bool(AMOUNT.fullmatch(cell) or DATE.fullmatch(cell))


def is_total(cell: str) -> bool:
    return len(cell) < 30 and bool(_TOTAL.fullmatch(fold(cell)))


def names_a_column(cell: str) -> bool:
    return len(cell) <= 30 and bool(_COLUMN_NAME.fullmatch(_SPREAD.sub("", fold(cell))))


def is_like_its_column(cell: str, below: str) -> bool:
    """A cell such as "30 days" above "45 days" is a value, not their name."""
    return cell[:1].isdigit() and not is_number(cell) and _shape(cell) == _shape(below)


def are_labels_and_values(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """When in doubt they are: "Owner | Finance" says nothing false, and "Owner: Approver" would."""
    if any(map(names_a_column, first[1::2])) or len(below) > _LONGEST_FORM:
        return False
    if len(first) == 2 and first[1][:1].isdigit() and not DATE.fullmatch(first[1]):
        return True
    # Under a column's name stand values, which are not themselves such names.
    if (
        len(first) > 2
        and any(names_a_column(row[0]) or names_a_column(row[2]) for row in below)
        and not any(_shape(row[c]) for row in below for c in (0, 2) if row[c] != row[1])
    ):
        return True
    if len(first) == 2 and names_a_column(first[0]) and 2 * sum(names_a_column(row[0]) for row in below) > len(below):
        return True
    shapes = [{_shape(row[c]) for row in below if not _BLANK.fullmatch(row[c])} for c in range(len(first))]
    # A column holds one kind of thing, and its name is of another kind.
    if any(
        len(found) == 1 and found != {""} and _shape(name) not in found
        for name, found in zip(first, shapes, strict=True)
    ):
        return False
    if len(first) == 2:
        return True
    has_mixed_values = any(
        len(found | {_shape(name)}) > 1 for name, found in zip(first[1::2], shapes[1::2], strict=True)
    )
    return (
        has_mixed_values and all(found == {""} for found in shapes[::2]) and len(below) < 6 and any(map(_shape, first))
    )


def _shape(cell: str) -> str:
    """Empty for words. "$120" and "$1,500" have one shape, and "30 days" another."""
    if fold(cell) in ("yes", "no", "○", "×", "☐", "☒", "✓", "可", "不可"):
        return "yes or no"
    return re.sub(r"\d+([.,]\d+)*|s\b", lambda found: "0" * (found[0] != "s"), cell) if re.search(r"\d", cell) else ""


def with_spanning_names(grid: Grid) -> Grid:
    """A CSV file has no merged cells, so "First half" stands over only one of its "Budget" and "Actual"."""
    for r, (above, row) in enumerate(pairwise(grid.rows[:30])):
        named = [cell for cell in row if cell]
        repeated = next((cell for cell in named if named.count(cell) > 1), None) if len(row) < 200 else None
        if (
            not repeated
            or any(AMOUNT.fullmatch(cell) and not DATE.fullmatch(cell) for cell in named)
            or any((r, c) in grid.merged for c in range(len(row)))
        ):
            continue
        starts = [c for c, cell in enumerate(row) if cell == repeated]
        groups = [range(start, min(start + starts[1] - starts[0], len(row))) for start in starts]
        spanning = [[above[c] for c in group if above[c]] for group in groups]
        if len(groups[0]) > 1 and all(len(names) == 1 for names in spanning):
            spread = {c: names[0] for group, names in zip(groups, spanning, strict=True) for c in group}
            rows = [*grid.rows[:r], [spread.get(c, cell) for c, cell in enumerate(above)], *grid.rows[r + 1 :]]
            return replace(grid, rows=rows, merged=grid.merged | {(r, c) for group in groups for c in group[1:]})
    return grid


def side_by_side(grid: Grid) -> Iterator[Grid]:
    """The tables in a grid, where an empty column parts them. Otherwise the grid itself."""
    height, width = len(grid.rows), len(grid.rows[0]) if grid.rows else 0
    if width < 5:
        yield grid
        return
    everything = range(height)
    stretches = [[*rows] for filled, rows in groupby(everything, lambda r: any(grid.rows[r])) if filled]
    done = 0
    for rows in [everything] if len(_parts(grid, everything)) > 1 else (range(s[0], s[-1] + 1) for s in stretches):
        if len(parts := _parts(grid, rows)) > 1:
            top = next(r for r in rows if not _is_banner(grid, r, parts))
            if done < top:
                yield grid.part(range(done, top), range(width))
            yield from (grid.part(range(top, rows.stop), columns) for columns in parts)
            done = rows.stop
    yield grid.part(range(done, height), range(width)) if done else grid


def _is_banner(grid: Grid, row: int, parts: Sequence[range]) -> bool:
    return any((row, columns.start) in grid.merged for columns in parts)


def _parts(grid: Grid, rows: range) -> list[range]:
    width = len(grid.rows[0])
    used = [any(grid.rows[r][c] and (r, c) not in grid.merged for r in rows) for c in range(width)]
    parts: list[range] = []
    for is_used, group in groupby(range(width), used.__getitem__):
        if is_used:
            columns = [*group]
            its = range(columns[0], columns[-1] + 1)
            if parts and not _stand_apart(grid, rows, parts[-1], its):
                its = range(parts.pop().start, its.stop)
            parts.append(its)
    return parts


def _stand_apart(grid: Grid, rows: range, left: range, right: range) -> bool:
    """An empty column may also be spacing within one table, such as between this year's figures and last year's."""
    if len(left) < 2 or len(right) < 2:
        return False
    lefts, rights = (
        [r for r in rows if sum(map(bool, grid.rows[r][part.start : part.stop])) > 1] for part in (left, right)
    )
    if len(lefts) < 2 or len(rights) < 2 or any((r, right.start - 1) in grid.merged for r in lefts[1:]):
        return False
    names = grid.rows[lefts[0]][left.start : left.stop]
    if grid.rows[rights[0]][right.start] == names[0] != "" or not set(rights) <= set(lefts):
        return True
    keys = [grid.rows[r][right.start] for r in rights[1:]]
    if any(map(is_number, keys)) or not all(keys) or len(set(keys)) < len(keys):
        return False
    is_shorter = rights == lefts[: len(rights)] and len(rights) < len(lefts)
    each_ends_in_figures = all(
        _shape(grid.rows[its[1]][part.stop - 1]) for its, part in ((lefts, left), (rights, right))
    )
    return is_shorter or each_ends_in_figures or (len(left) == len(right) == 2)
