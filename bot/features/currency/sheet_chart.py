"""A rate sheet as a PNG: each pair's closing and average rates, period by period.

It is drawn with Pillow, as ten panels take matplotlib most of a second. It holds no Japanese, so it needs no such font.
"""

import io
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from bot.features.currency.layout import providers_of
from bot.features.currency.phrasing import figure, period_code
from graphs.currency.outcome import Row, Sheet

_CLOSING, _AVERAGE, _FAINT, _GRID = "#1f3a5f", "#c8551b", "#5f6670", "#e6e8eb"
# Drawn at twice the size and then halved, which smooths the lines.
_WIDTH, _HEIGHT, _FOOTER = 1120, 560, 70
_LEFT, _RIGHT, _ABOVE, _BELOW = 170, 70, 100, 70


def sheet_chart(sheet: Sheet) -> bytes:
    panels: dict[str, list[Row]] = {}
    for row in sheet.rows:
        panels.setdefault(f"{row.base}/{row.currency}", []).append(row)
    columns = 1 if len(panels) <= 2 else 2 if len(panels) <= 6 else 3
    width = _WIDTH if columns > 1 else round(_WIDTH * 1.6)
    picture = Image.new("RGB", (columns * width, math.ceil(len(panels) / columns) * _HEIGHT + _FOOTER), "white")
    pen, small, large = ImageDraw.Draw(picture), ImageFont.load_default(24), ImageFont.load_default(36)
    places = {period: at for at, period in enumerate(sheet.request.periods)}
    for index, (name, rows) in enumerate(panels.items()):
        left, top = index % columns * width + _LEFT, index // columns * _HEIGHT + _ABOVE
        right, bottom = left + width - _LEFT - _RIGHT, top + _HEIGHT - _ABOVE - _BELOW
        pen.text((left, top - 66), f"{name}   {figure(rows[-1].rates['closing'])}", "black", large)
        lines = {
            _AVERAGE: [float(row.rates["average"]) for row in rows],
            _CLOSING: [float(row.rates["closing"]) for row in rows],
        }
        low, high, levels = _scale([rate for rates in lines.values() for rate in rates])
        for level, label in levels:
            y = bottom - (level - low) / (high - low) * (bottom - top)
            pen.line([(left, y), (right, y)], _GRID, 2)
            pen.text((left - 14, y), label, _FAINT, small, "rm")
        across = [left + 20 + places[row.period] / max(len(places) - 1, 1) * (right - left - 40) for row in rows]
        for at in range(len(rows) - 1, -1, -math.ceil(len(rows) / 6)):
            label = period_code(rows[at].period).rpartition("..")[2]
            pen.text((across[at], bottom + 14), label, _FAINT, small, "ma")
        for colour, rates in lines.items():
            points = [
                (x, bottom - (rate - low) / (high - low) * (bottom - top))
                for x, rate in zip(across, rates, strict=True)
            ]
            pen.line(points, colour, 4, "curve")
            pen.circle(points[-1], 8, colour)
    y = picture.height - _FOOTER / 2
    for at, (colour, label) in enumerate(
        [(_CLOSING, "Closing"), (_AVERAGE, "Average")][: 1 if sheet.request.step == "day" else 2]
    ):
        pen.line([(_LEFT + at * 200, y), (_LEFT + at * 200 + 40, y)], colour, 5)
        pen.text((_LEFT + at * 200 + 52, y), label, _FAINT, small, "lm")
    credit = f"{providers_of(sheet)} / Frankfurter, {max(row.end_date for row in sheet.rows)}"
    pen.text((picture.width - _RIGHT, y), credit, _FAINT, small, "rm")
    png = io.BytesIO()
    picture.reduce(2).save(png, "png", compress_level=3)
    return png.getvalue()


def _scale(rates: Sequence[float]) -> tuple[float, float, list[tuple[float, str]]]:
    """The bottom, the top, and round levels between them. A pegged currency must not look wild."""
    middle, room = (min(rates) + max(rates)) / 2, max(max(rates) - min(rates), max(rates) * 0.02)
    low, high = max(middle - room * 0.58, 0), middle + room * 0.58
    power = math.floor(math.log10(room / 4))
    step = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= room / 4)
    levels = [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
    places = max(-math.floor(math.log10(step) + 1e-6), 0)
    return low, high, [(level, f"{level:,.{places}f}") for level in levels]
