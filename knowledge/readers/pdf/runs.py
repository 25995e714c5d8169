"""Joins words into runs of text on one line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_high

from knowledge.language.text import JAPANESE
from knowledge.readers.inline import lines_of
from knowledge.readers.lines import Line, joined, unwrapped
from knowledge.readers.model import Span
from knowledge.readers.pdf.drawn import RIGHT_TO_LEFT, Word
from knowledge.readers.table_shapes import is_number

_WIDE = re.compile(f"[{JAPANESE}\u2e80-\u2fdf\u3001-\u303f\u30fb\ufe10-\ufe48\uff01-\uff60]")
_SYMBOL_BULLET = re.compile("^[\ue000-\uf8ff](?= |$)")
_LEFT_TO_RIGHT = re.compile(r"[$€£₪]?[\w](?:[\w .,:/@%+-]*[\w%])?")
_SIGNS = [[sign] for sign in "$£€¥￥"]
WIDEST_SPACE = 0.9
"""In sizes of type. A wider gap parts two cells or columns."""


@dataclass(slots=True)
class Run:
    """Text on one line. In vertical writing the page is turned, so that lines still go from top to bottom."""

    line: Line
    left: float
    right: float
    top: float
    size: float
    order: int
    vertical: bool = False
    bold: bool = False
    sideways: bool = False
    starts_cell: bool = False
    bottom: float = 0
    """The top of its last line, if it is a cell of several."""

    @property
    def text(self) -> str:
        return self.line.text


def runs_of(words: Sequence[tuple[int, Word]]) -> list[Run]:
    """Each word comes with its place in the order of drawing."""
    whole = list(_groups(words))
    if len(whole) == 1:  # As in most cells.
        return [run] if (run := _run(*whole[0])) else []
    edges = {round(group[0].box.left) for _, group, _ in whole}
    groups = [
        (order + at, part, vertical)
        for order, group, vertical in whole
        for at, part in ([(0, group)] if vertical else _cells(group, edges))
    ]
    starts = {order for order, _, _ in groups} - {order for order, _, _ in whole}
    starts |= {order for order, group, _ in whole if group[0].glyphs in _SIGNS and len(group) > 1}
    mostly_vertical = 2 * sum(len(group) for _, group, vertical in groups if vertical) > sum(
        len(word.glyphs) for _, word in words
    )
    found = (
        _run(order, group, vertical or (mostly_vertical and sum(len(w.glyphs) for w in group) <= 2))
        for order, group, vertical in groups
    )
    return [replace(run, starts_cell=True) if run.order in starts else run for run in found if run]


def as_line(runs: Sequence[Run], edge: float = 0) -> Line:
    """Of the lines in a cell. One that stops well short of the next, or of the cell's edge, was ended on purpose."""
    line = runs[0].line
    for above, run in pairwise(runs):
        is_ended = run.top > above.top + run.size / 2 and above.right + 2 * run.size < max(run.right, edge - run.size)
        line = joined(" ", [line, run.line]) if is_ended else unwrapped([line, run.line])
    return line


def _groups(words: Sequence[tuple[int, Word]]) -> Iterator[tuple[int, list[Word], bool]]:
    group: list[Word] = []
    first, vertical = 0, False
    signs = {at for at, (_, word) in enumerate(words[:-1]) if word.glyphs in _SIGNS and _opens_amount(words, at)}
    for at, (order, word) in enumerate(words):
        if group and _is_overprint(group[-1], word):
            continue
        if group and not vertical and at not in signs and (at - 1 in signs or _is_beside(group[-1], word)):
            group.append(word)
        elif group and (vertical or len(group) == 1) and _is_below(group[-1], word, vertical):
            group.append(word)
            vertical = True
        else:
            if group:
                yield first, group, vertical
            first, group, vertical = order, [word], False
    if group:
        yield first, group, vertical


def _opens_amount(words: Sequence[tuple[int, Word]], at: int) -> bool:
    """An accounting format sets the currency's sign at the left of the cell, and the figure at its right."""
    (_, sign), (_, figure) = words[at : at + 2]
    last = words[at - 1][1]
    if at and sign.glyphs == ["€"] and last.glyphs[-1].isdigit() and _is_beside(last, sign):
        return False
    text = "".join(figure.glyphs)
    is_far = WIDEST_SPACE < (figure.box.left - sign.box.right) / sign.ink.size < 20
    return is_far and abs(sign.ink.baseline - figure.ink.baseline) < 1 and (text == "-" or is_number(text))


def _cells(words: list[Word], edges: set[int]) -> Iterator[tuple[int, list[Word]]]:
    """A figure at the right of its cell nearly touches the text of the next, which starts where a column does."""
    start = 0
    for at, word in enumerate(words[1:5], 1):
        last = words[at - 1]
        is_apart = word.ink is not last.ink and word.space != " " and word.box.left - last.box.right > word.ink.size / 8
        if (
            is_apart
            and round(word.box.left) in edges
            and is_number(figure := "".join(g for each in words[start:at] for g in each.glyphs))
            and figure[-1] not in ".)"
        ):
            yield start, words[start:at]
            start = at
    yield start, words[start:]


def _is_overprint(last: Word, word: Word) -> bool:
    """Text is made bold by drawing it twice."""
    near = word.ink.size / 8
    return (
        last.glyphs == word.glyphs
        and last.ink is not word.ink
        and abs(last.box.left - word.box.left) < near > abs(last.box.top - word.box.top)
    )


def _is_beside(last: Word, word: Word) -> bool:
    size = max(last.ink.size, word.ink.size)
    if last.ink.sideways or word.ink.sideways or abs(last.ink.baseline - word.ink.baseline) > 0.62 * size:
        return False
    if last.ink is word.ink and abs(last.box.top - word.box.top) > size / 2:
        return False
    # A short Japanese label is spread out with typed spaces.
    is_spread = word.space == " " and all(
        len(each.glyphs) == 1 and _WIDE.match(each.glyphs[0]) for each in (last, word)
    )
    return (
        last.edges[-1] - size / 4 < word.box.left < last.box.right + (3.2 if is_spread else WIDEST_SPACE) * size
        and word.box.right > last.box.right - size / 8
    )


def _is_below(last: Word, word: Word, is_vertical: bool) -> bool:
    size = max(last.ink.size, word.ink.size)
    (x0, y0), (x1, y1) = last.box.middle, word.box.middle
    gap = max(word.box.top - last.box.bottom, last.box.top - word.box.bottom)
    if last.ink.sideways and word.ink.sideways:
        return abs(x1 - x0) < size / 2 and gap < WIDEST_SPACE * size
    is_wide = all(len(each.glyphs) == 1 and _WIDE.match(each.glyphs[0]) for each in (last, word))
    if is_vertical:
        return abs(x1 - x0) < 0.7 * size and y1 > y0 and gap < WIDEST_SPACE * size and word.box.width < 1.6 * size
    return is_wide and abs(x1 - x0) < size / 3 and size / 2 < y1 - y0 < 1.15 * size


def _run(order: int, words: list[Word], vertical: bool) -> Run | None:
    first, last = words[0], words[-1]
    if not vertical and all(word.ink is first.ink and word.look is first.look for word in words):  # As most are.
        text = "".join(first.glyphs)
        for before, word in pairwise(words):
            text += " " * _is_spaced(before, word, False) + "".join(word.glyphs)
        if text.isascii():
            ink, lines = first.ink, lines_of([Span(text, first.look)])
            place = first.box.left, last.box.right, ink.baseline - 0.8 * ink.size
            return Run(lines[0], *place, ink.size, order, False, first.look.bold, ink.sideways) if lines else None
    main = (
        words[0]
        if words[0].ink is words[-1].ink
        else max(
            words,
            key=lambda word: (
                len(word.glyphs) > 2 or _WIDE.match(word.glyphs[0]) is not None,
                word.ink.size,
                len(word.glyphs),
            ),
        )
    )
    spans = list(_spans(words, main, vertical))
    text = "".join([span.text for span in spans])
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        spans = _in_reading_order(words, spans)
    elif all(span.look is main.look for span in spans):
        spans = [Span(text, main.look)]
    if not (lines := lines_of(spans)):
        return None
    line, size = Line(_SYMBOL_BULLET.sub("•", lines[0].text), lines[0].links), main.ink.size
    bold, sideways = all(word.look.bold for word in words), all(word.ink.sideways for word in words)
    if vertical:
        left, right = min(word.box.top for word in words), max(word.box.bottom for word in words)
        return Run(line, left, right, -main.box.middle[0] - size / 2, size, order, True, bold, sideways)
    # A large price or first letter does not make a line a heading.
    level = (word for word in words if abs(word.ink.baseline - main.ink.baseline) < 0.5)
    size = median_high([word.ink.size for word in level for _ in word.glyphs] or [size])
    return Run(
        line, words[0].box.left, words[-1].box.right, main.ink.baseline - 0.8 * size, size, order, False, bold, sideways
    )


def _spans(words: list[Word], main: Word, vertical: bool) -> Iterator[Span]:
    last: Word | None = None
    for word in words:
        text, look, ink = "".join(word.glyphs), word.look, word.ink
        if not vertical and ink is not main.ink:
            rise = (main.ink.baseline - ink.baseline) / main.ink.size
            is_smaller = ink.size < 0.9 * main.ink.size
            if rise > (0.15 if is_smaller else 0.25) or (rise < -0.07 and is_smaller):
                look = look._replace(script="super" if rise > 0 else "sub")
        if last and _is_spaced(last, word, vertical):
            is_within = last.look.url == look.url
            yield Span(
                " ",
                look._replace(struck=False, hidden=False, url=look.url * is_within)
                if look.struck or look.hidden or look.url
                else look,
            )
        yield Span(
            text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore"), look
        )
        last = word


def _is_spaced(last: Word, word: Word, vertical: bool) -> bool:
    """Japanese is often spread out, with no space meant."""
    if word.space == " ":
        return True
    if (vertical and not word.ink.sideways) or (word.glyphs[0] in ",.;" and len(word.glyphs) == 1):
        return False
    gap = (word.box.left - last.box.right) / max(word.ink.size, last.ink.size)
    if word.glyphs[0] in "□■☐☑☒":
        return gap > 0.2
    if _WIDE.match(last.glyphs[-1]) or _WIDE.match(word.glyphs[0]):
        return gap > 0.3 and last.glyphs[-1].isdigit() and word.glyphs[0].isdigit()
    return bool(word.space) if vertical else gap > 0.13 if last.ink is not word.ink else bool(word.space) or gap > 0.25


def _in_reading_order(words: list[Word], spans: list[Span]) -> list[Span]:
    """From the order on the page. Numbers and Latin words within Hebrew or Arabic keep theirs."""
    parts = iter(words)
    glyphs = [Span(glyph, span.look) for span in spans for glyph in ([" "] if span.text == " " else next(parts).glyphs)]
    kinds = "".join("\0" if RIGHT_TO_LEFT.match(glyph.text) else glyph.text[0] for glyph in glyphs)
    if 2 * kinds.count("\0") < sum(map(str.isalpha, kinds)):
        turned = re.finditer("\0([\0 ]*\0)?", kinds)
    else:
        glyphs.reverse()
        turned = _LEFT_TO_RIGHT.finditer(kinds[::-1].replace("%", "0").replace("$", "0"))
    for found in turned:
        glyphs[found.start() : found.end()] = glyphs[found.start() : found.end()][::-1]
    return [
        Span("".join(glyph.text for glyph in alike), look) for look, alike in groupby(glyphs, lambda glyph: glyph.look)
    ]
