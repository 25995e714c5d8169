"""A drawn chart's figures mean nothing without its bars and lines, so they are left out, and that is said."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from knowledge.readers.pdf.drawn import Drawn, Word
from knowledge.readers.pdf.geometry import Box, around

_FIGURE = re.compile(r"[$¥€£]?(-?\d[\d,]*(?:\.\d+)?)[%kKM]?")
_FEWEST_TICKS = 4
_MOST_SLICES = 200


def leave_out_charts(drawn: Drawn) -> bool:
    """Whether there was one. It is known by its slices, its bars, or its scale of even steps."""
    if not drawn.paths:
        return False
    figures = [
        (word, float(found[1].replace(",", "")))
        for word in drawn.words
        if (found := _FIGURE.fullmatch("".join(word.glyphs)))
    ]
    lines: defaultdict[tuple[bool, int], list[tuple[Word, float]]] = defaultdict(list)
    for word, value in figures:
        lines[True, round(word.box.right / 2)].append((word, value))
        lines[False, round(word.box.top)].append((word, value))
    areas = [
        area
        for (is_upright, _), ticks in lines.items()
        if len(ticks) >= _FEWEST_TICKS and (area := _plot(drawn, ticks, is_upright))
    ]
    areas += (
        area for area in (*_pies(drawn), *_bars(drawn)) if any(area.holds(*word.box.middle) for word, _ in figures)
    )
    gone = {id(word) for word, _ in figures if any(area.holds(*word.box.middle) for area in areas)}
    for one, other in pairwise(drawn.words if gone else ()):  # A figure among words is part of what they say.
        is_next = (
            abs(one.ink.baseline - other.ink.baseline) < 1 and -1 < other.box.left - one.box.right < one.ink.size / 2
        )
        if is_next and any(
            word.glyphs[-1].isalpha() and not _FIGURE.fullmatch("".join(word.glyphs)) for word in (one, other)
        ):
            gone -= {id(one), id(other)}
    drawn.words = [word for word in drawn.words if id(word) not in gone]
    drawn.frames = [box for box in drawn.frames if not any(area.meets(box) for area in areas)]  # The key's.
    return bool(areas)


def _pies(drawn: Drawn) -> Iterator[Box]:
    """Shapes of several colours that touch, and together are as wide as they are tall. With room for their labels."""
    groups: list[tuple[Box, set[int]]] = []
    for box, colour in drawn.slices[:_MOST_SLICES]:
        met = [group for group in groups if group[0].meets(box.grown(8, 8))]
        whole = around(corner for each in (box, *(each for each, _ in met)) for corner in (each[:2], each[2:]))
        groups = [*(each for each in groups if each not in met), (whole, {colour}.union(*(its for _, its in met)))]
    for box, colours in groups:
        if len(colours) > 1 and box.width > 50 and 0.85 < box.height / box.width < 1.15:
            area = box.grown(25, 20)
            # Cards with round corners hold sentences.
            if sum(area.holds(*word.box.middle) for word in drawn.words) < 8 * len(colours):
                yield area


def _bars(drawn: Drawn) -> Iterator[Box]:
    """Equally wide, of different heights, on one base and with no words in them. With room for their figures."""
    rows: defaultdict[tuple[int, int], list[Box]] = defaultdict(list)
    for fill in drawn.fills:
        if fill.colour is not None and 5 < fill.box.width < 150:
            rows[round(fill.box.bottom), round(fill.box.width / 2)].append(fill.box)
    for bars in rows.values():
        if len({round(bar.height / 2) for bar in bars}) > 2 and len({round(bar.left) for bar in bars}) > 2:
            area = around(corner for bar in bars for corner in (bar[:2], bar[2:]))
            inside = ("".join(word.glyphs) for word in drawn.words if area.holds(*word.box.middle))
            if all(len(text) < 3 or _FIGURE.fullmatch(text) for text in inside):
                yield Box(area.left - 10, area.top - 30, area.right + 10, area.bottom)


def _plot(drawn: Drawn, ticks: list[tuple[Word, float]], is_upright: bool) -> Box | None:
    places = sorted((-word.box.middle[1] if is_upright else word.box.middle[0], value) for word, value in ticks)
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)]
    if steps[0][1] <= 0:
        return None
    if any(abs(space - steps[0][0]) > 1.5 or abs(step - steps[0][1]) > 1e-6 for space, step in steps):
        return None
    if all(value for _, value in places):  # Without a zero, each step needs its line.
        ruled = {
            round(rule.middle[1]) + off for rule in drawn.rules if rule.width > rule.height for off in range(-3, 4)
        }
        if not is_upright or not all(round(word.box.middle[1]) in ruled for word, _ in ticks):
            return None
    scale = around(corner for word, _ in ticks for corner in (word.box[:2], word.box[2:]))
    if is_upright:  # In a table, each figure would have words beside it.
        rows = {round(word.ink.baseline) for word in drawn.words if not word.box.meets(scale)}
        in_table = sum(round(word.ink.baseline) in rows for word, _ in ticks) >= len(ticks) - 1
        return None if in_table else Box(scale.left, scale.top - 10, drawn.size.right, scale.bottom)
    bars = [
        fill.box
        for fill in drawn.fills
        if abs(fill.box.left - ticks[0][0].box.middle[0]) < 2 and fill.box.bottom < scale.top
    ]
    return Box(scale.left, min(bar.top for bar in bars), scale.right + 30, scale.bottom) if bars else None
