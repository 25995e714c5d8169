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
    """Whether there was one. Unless it is a pie, it is known by its scale: even steps from zero, evenly spaced."""
    pies = list(_pies(drawn))
    if not pies and not (drawn.paths and any("0" in word.glyphs[:2] for word in drawn.words)):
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
    areas = [area for (is_upright, _), ticks in lines.items() if (area := _plot(drawn, ticks, is_upright))]
    areas += (pie for pie in pies if any(pie.holds(*word.box.middle) for word, _ in figures))
    gone = {id(word) for word, _ in figures if any(area.holds(*word.box.middle) for area in areas)}
    drawn.words = [word for word in drawn.words if id(word) not in gone]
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


def _plot(drawn: Drawn, ticks: list[tuple[Word, float]], is_upright: bool) -> Box | None:
    places = sorted((-word.box.middle[1] if is_upright else word.box.middle[0], value) for word, value in ticks)
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)]
    if len(places) < _FEWEST_TICKS or all(value for _, value in places) or steps[0][1] <= 0:
        return None
    if any(abs(space - steps[0][0]) > 1.5 or abs(step - steps[0][1]) > 1e-6 for space, step in steps):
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
