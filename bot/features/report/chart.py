"""Each day's questions as a PNG, by what became of them."""

import io
import threading

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator

from bot.features.report.usage import Usage
from bot.wording import say
from knowledge.language.text import Language

_COLOURS = {"by_bot": "#1f3a5f", "by_people": "#e08a3c", "neither": "#c5cad1"}
_FAINT, _GRID = "#5f6670", "#e6e8eb"
_JAPANESE_FONTS = ("Noto Sans CJK JP", "Noto Sans JP", "Hiragino Sans", "Yu Gothic", "IPAexGothic", "IPAGothic")
_drawing = threading.Lock()  # Matplotlib is not safe across threads.


def chart(usage: Usage, language: Language) -> bytes:
    """In English on a machine with no Japanese font."""
    installed = {font.name for font in fontManager.ttflist}
    japanese = next((name for name in _JAPANESE_FONTS if name in installed), None) if language == "ja" else None
    language, font = ("ja", japanese) if japanese else ("en", "DejaVu Sans")
    counts = list(usage.days.values())
    by_bot = np.array([each.answered - each.answered_and_handed_over for each in counts])
    by_people = np.array([each.handed_over for each in counts])
    neither = np.array([each.questions for each in counts]) - by_bot - by_people
    with _drawing:
        picture = Figure(figsize=(9, 4), dpi=130)
        axes = picture.add_axes((0.06, 0.1, 0.92, 0.7))
        below = np.zeros(len(counts))
        for (name, colour), heights in zip(_COLOURS.items(), (by_bot, by_people, neither), strict=True):
            label = say(language, f"report.chart_{name}", count=int(heights.sum()))
            axes.bar(range(len(counts)), heights, 0.75, below, color=colour, label=label, zorder=2)
            below = below + heights
        ticks = [at for at, day in enumerate(usage.days) if day.weekday() == 0 or len(counts) <= 7]
        axes.set_xticks(ticks, [f"{list(usage.days)[at]:%Y-%m-%d}" for at in ticks])
        axes.set_ylim(0, max(below.max() * 1.08, 1))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.grid(axis="y", color=_GRID)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(colors=_FAINT, labelsize=8, left=False)
        picture.text(0.06, 0.92, say(language, "report.chart_title"), size=12, family=font)
        axes.legend(
            loc="lower left", bbox_to_anchor=(-0.01, 1), ncols=3, frameon=False, prop={"family": font, "size": 9}
        )
        picture.savefig(png := io.BytesIO(), format="png")
    return png.getvalue()
