"""Currency outcomes as Slack messages."""

from collections.abc import Iterable, Sequence

from bot.features.currency import phrasing
from bot.slack import blocks
from bot.slack.blocks import Block, Message
from bot.slack.markup import bold, escape, table
from bot.wording import say
from graphs.currency.outcome import MonthlyTable, Note, Report
from knowledge.language.text import Language

# The CSV has the rest.
_MOST_MONTH_ROWS = 26
_MOST_MONTHLY_NOTES = 10


def report_message(report: Report, exposure: Sequence[str], language: Language, after: Sequence[Block] = ()) -> Message:
    """Doubts come first, so that nobody copies a figure without having seen them."""
    made = [blocks.header(phrasing.title(report, language)), *warnings(report.notes, language)]
    for pair in report.pairs:
        lines = [bold(escape(phrasing.headline(report, pair)))]
        if rows := phrasing.comparison_rows(report, pair, language):
            lines.append(escape(phrasing.movement(report, pair, language)))
            lines.append(_table(phrasing.COMPARISON_COLUMNS, rows, language))
        made += blocks.sections("\n".join(lines))
    if exposure:
        lines = [bold(say(language, "exposure.title")), *(f"• {escape(line)}" for line in exposure)]
        made += blocks.sections("\n".join(lines))
    if report.commentary:
        made += blocks.sections(escape(say(language, "currency.commentary", text=report.commentary)))
    summary = " · ".join(phrasing.headline(report, pair) for pair in report.pairs)
    return Message(summary, [*made, *source(report.provider, language), *after])


def monthly_message(monthly: MonthlyTable, language: Language) -> Message:
    title = say(language, "currency.monthly_title", base=monthly.base)
    made = [blocks.header(title), *warnings(monthly.notes[:_MOST_MONTHLY_NOTES], language)]
    if len(rows := phrasing.month_rows(monthly, language)) <= _MOST_MONTH_ROWS:
        made += blocks.sections(_table(phrasing.MONTH_COLUMNS, rows, language))
    made += blocks.sections(escape(say(language, "currency.csv_sent")))
    return Message(title, [*made, *source(monthly.provider, language)])


def warnings(notes: Iterable[Note], language: Language) -> list[Block]:
    return blocks.sections("\n".join(f":warning: {escape(phrasing.explain(note, language))}" for note in notes))


def source(provider: str, language: Language) -> list[Block]:
    return blocks.context(escape(phrasing.source(provider, language)))


def _table(columns: tuple[str, ...], rows: list[list[str]], language: Language) -> str:
    for index in (index for index, column in enumerate(columns) if column in phrasing.FIGURE_COLUMNS):
        width = max(len(row[index]) for row in rows)
        for row in rows:
            row[index] = row[index].rjust(width)
    return table([phrasing.headings(columns, language), *rows])
