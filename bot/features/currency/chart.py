"""A report's three years as a PNG, one panel for each pair.

It holds only codes and figures, so it needs no Japanese font and serves both languages.
"""

import io
import math
import threading
from datetime import date

import numpy as np
from dateutil.relativedelta import relativedelta
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bot.features.currency.layout import providers_of
from bot.features.currency.phrasing import figure, percent
from graphs.currency.outcome import Pair, Report
from knowledge.rates.history import LONGEST_CLOSURE

_LINE, _MARK, _FAINT, _GRID = "#1f3a5f", "#c8551b", "#5f6670", "#e6e8eb"
# In inches. The layout is fixed because matplotlib's own takes longer than all the drawing.
_LEFT, _RIGHT, _ABOVE, _BELOW, _FOOTER = 1.0, 0.3, 0.7, 0.45, 0.3
# Matplotlib is not safe across threads.
_drawing = threading.Lock()


def chart(report: Report) -> bytes:
    count = len(report.pairs)
    columns = 1 if count <= 2 else 2 if count <= 6 else 3
    rows = math.ceil(count / columns)
    panel_width, panel_height = (9, 4.4 if count == 1 else 3) if columns == 1 else (5.2, 2.7)
    width, height = columns * panel_width, rows * panel_height + _FOOTER
    with _drawing:
        picture = Figure(figsize=(width, height), dpi=130 if columns == 1 else 100)
        for index, pair in enumerate(report.pairs):
            row, column = divmod(index, columns)
            left, bottom = column * panel_width + _LEFT, height - (row + 1) * panel_height + _BELOW
            inner_width, inner_height = panel_width - _LEFT - _RIGHT, panel_height - _ABOVE - _BELOW
            box = (left / width, bottom / height, inner_width / width, inner_height / height)
            _draw(picture.add_axes(box), pair.base, pair)
        credit = f"{providers_of(report)} / Frankfurter · {report.date}"
        picture.text(1 - _RIGHT / width, 0.12 / height, credit, ha="right", color=_FAINT, size=9)
        png = io.BytesIO()
        picture.savefig(png, format="png", pil_kwargs={"compress_level": 3})
    return png.getvalue()


def _draw(axes: Axes, base: str, pair: Pair) -> None:
    _style(axes)
    days = np.array([day.toordinal() for day, _ in pair.daily], dtype=float)
    rates = np.array([rate for _, rate in pair.daily])
    # No line is drawn across a time when nothing was published.
    breaks = np.flatnonzero(np.diff(days) > LONGEST_CLOSURE.days) + 1
    axes.plot(np.insert(days, breaks, np.nan), np.insert(rates, breaks, np.nan), color=_LINE, linewidth=1.2)

    marked = [then for then in pair.comparisons if then.span != "1d"]
    points = [(then.date.toordinal(), float(then.rate)) for then in marked]
    axes.plot(*zip(*points, (days[-1], rates[-1]), strict=True), "o", color=_MARK, markersize=5)
    for then, (place, _) in zip(marked, points, strict=True):
        axes.plot([place, place], [0, 0.9], color=_MARK, linewidth=0.5, alpha=0.5, transform=axes.get_xaxis_transform())
        axes.text(
            place, 0.92, then.span.upper(), ha="center", color=_MARK, size=8, transform=axes.get_xaxis_transform()
        )

    heading = f"1 {base} = {figure(pair.rate)} {pair.currency}"
    changes = "    ".join(f"{then.span.upper()} {percent(then.change_percent)}" for then in pair.comparisons)
    axes.annotate(heading, (0, 1), (0, 22), "axes fraction", "offset points", size=12, weight="bold")
    axes.annotate(changes, (0, 1), (0, 7), "axes fraction", "offset points", size=9, color=_FAINT)
    _draw_scales(axes, pair.daily[0][0], pair.date, rates.min(), rates.max())


def _draw_scales(axes: Axes, first: date, last: date, lowest: float, highest: float) -> None:
    step = 12 if (last - first).days > 730 else 3 if (last - first).days > 200 else 1
    months = (date(first.year, 1, 1) + relativedelta(months=offset) for offset in range(0, 60, step))
    ticks = [month for month in months if first <= month <= last]
    axes.set_xticks(
        [month.toordinal() for month in ticks], [month.strftime("%Y" if step == 12 else "%Y-%m") for month in ticks]
    )
    margin = max((last - first).days * 0.03, 1)
    axes.set_xlim(first.toordinal() - margin, last.toordinal() + margin)

    # A pegged currency must not look wild.
    room = max(highest - lowest, highest * 0.02)
    bottom, top = max((lowest + highest) / 2 - room * 0.58, 0), (lowest + highest) / 2 + room * 0.7
    levels = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(bottom, top)
    places = max(-math.floor(math.log10(levels[1] - levels[0]) + 1e-6), 0)
    levels = [level for level in levels if bottom <= level <= top]
    axes.set_yticks(levels, [f"{level:,.{places}f}" for level in levels])
    axes.set_ylim(bottom, top)


def _style(axes: Axes) -> None:
    axes.grid(axis="y", color=_GRID)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(_FAINT)
    axes.tick_params(colors=_FAINT, labelsize=8, left=False)
    # Left to place the empty title and labels itself, matplotlib measures every tick again.
    axes.set_title("", y=1)
    axes.xaxis.set_label_coords(0, 0)
    axes.yaxis.set_label_coords(0, 0)
