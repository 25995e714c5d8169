"""Currency outcomes as Slack messages."""

from collections.abc import Iterable, Sequence

from bot.features.currency import phrasing
from bot.features.currency.layout import Line, Table, lay_out
from bot.slack import blocks
from bot.slack.blocks import Block, Message
from bot.slack.markup import bold, escape, table
from bot.wording import say
from graphs.currency.outcome import Figures, Note, Report
from knowledge.language.text import Language

# The file has the rest.
_MOST_ROWS = 72
_LONGEST_HEADER = 100


def rates_message(
    outcome: Figures, exposure: Sequence[str], language: Language, after: Sequence[Block] = ()
) -> Message:
    made: list[Block] = []
    lines: list[str] = []

    def close_section() -> None:
        made.extend(blocks.sections("\n".join(lines)))
        lines.clear()

    parts = lay_out(outcome, language, exposure)
    for part in parts:
        match part:
            case Table():
                lines.extend(_table(part, language))
                close_section()
            case Line(style="opening") if len(part.text) <= _LONGEST_HEADER:
                made.append(blocks.header(part.text))
            case Line(style="small"):
                close_section()
                made += blocks.context(escape(part.text))
            case Line(style="warning"):
                lines.append(f":warning: {escape(part.text)}")
            case Line():
                lines.append(bold(escape(part.text)) if part.style in ("opening", "strong") else escape(part.text))
    close_section()
    assert isinstance(parts[0], Line)
    summary = " · ".join(map(phrasing.headline, outcome.pairs)) if isinstance(outcome, Report) else parts[0].text
    return Message(summary, [*made, *after])


def warnings(notes: Iterable[Note], language: Language) -> list[Block]:
    return blocks.sections("\n".join(f":warning: {escape(phrasing.explain(note, language))}" for note in notes))


def _table(part: Table, language: Language) -> list[str]:
    """A long one keeps the latest rows of each pair."""
    by_pair: dict[str, list[list[str]]] = {}
    for row in part.rows:
        by_pair.setdefault("" if part.is_history else row[1], []).append(list(row))
    rows = [row for each in by_pair.values() for row in each[-max(_MOST_ROWS // len(by_pair), 1) :]]
    for index in part.figures:
        width = max(len(row[index]) for row in rows)
        for row in rows:
            row[index] = row[index].rjust(width)
    # Each piece has its headings, and fits one section.
    lines = [table([part.headings, *rows[start : start + 24]]) for start in range(0, len(rows), 24)]
    if len(rows) < len(part.rows):
        lines.append(escape(say(language, "currency.rows_left_out", shown=len(rows), total=len(part.rows))))
    return lines
