"""Currency outcomes in words, as plain text that the terminal and Slack each lay out."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from babel.lists import format_list

from bot.wording import day, say
from graphs.currency.alerts import Crossing, Rule
from graphs.currency.outcome import Month, MonthlyTable, Note, Pair, Report
from graphs.currency.request import Refused
from knowledge.language.currencies import name_of
from knowledge.language.text import Language, shorten

COMPARISON_COLUMNS = ("compared", "date", "rate", "change", "stronger")
MONTH_COLUMNS = ("month", "pair", "end_date", "end_rate", "average", "days", "status")
FIGURE_COLUMNS = {"rate", "change", "end_rate", "average", "days"}


def figure(value: Decimal) -> str:
    return f"{value:,f}"


def percent(change: Decimal) -> str:
    return f"{change:+,}%" if change else f"{change}%"


def title(report: Report, language: Language) -> str:
    return say(language, "currency.title", date=day(language, report.date))


def headline(report: Report, pair: Pair) -> str:
    rate = f"1 {report.base} = {figure(pair.rate)} {pair.currency}"
    if report.amount is None or pair.amount is None or report.amount == 1:
        return rate
    return f"{figure(report.amount)} {report.base} = {figure(pair.amount)} {pair.currency} ({rate})"


def movement(report: Report, pair: Pair, language: Language) -> str:
    """Which way the currency went, in one sentence. It gives no percentage, since those are the base's."""
    spans: dict[str, list[str]] = {}
    for then in pair.comparisons:
        way = {report.base: "weakened", pair.currency: "strengthened", None: "unchanged"}[report.stronger(pair, then)]
        spans.setdefault(way, []).append(say(language, f"currency.over_{then.span}"))
    if not spans:
        return ""
    moves = [say(language, f"currency.{way}", spans=_listed(named, language)) for way, named in spans.items()]
    names = {"base": name_of(report.base, language), "quote": name_of(pair.currency, language)}
    return say(language, "currency.movement", moves=say(language, "currency.between_moves").join(moves), **names)


def headings(columns: tuple[str, ...], language: Language) -> list[str]:
    return [say(language, f"currency.column_{column}") for column in columns]


def comparison_rows(report: Report, pair: Pair, language: Language) -> list[list[str]]:
    return [
        [
            say(language, f"currency.ago_{then.span}"),
            then.date.isoformat(),
            figure(then.rate),
            percent(then.change_percent),
            report.stronger(pair, then) or "–",
        ]
        for then in pair.comparisons
    ]


def month_rows(table: MonthlyTable, language: Language) -> list[list[str]]:
    return [
        [
            f"{month.end_date:%Y-%m}",
            f"{table.base}/{month.currency}",
            month.end_date.isoformat(),
            figure(month.end_rate),
            figure(month.average),
            str(month.days),
            status(month, language),
        ]
        for month in table.months
    ]


def status(month: Month, language: Language) -> str:
    return say(language, "currency.complete" if month.complete else "currency.incomplete")


def watched(rule: Rule, language: Language) -> str:
    pair = f"{rule.base}/{rule.quote}"
    return say(language, f"currency.watch_{rule.kind}_{rule.way or 'any'}", pair=pair, limit=figure(rule.threshold))


def crossed(rule: Rule, crossing: Crossing, language: Language) -> str:
    pair = f"{rule.base}/{rule.quote}"
    stronger, weaker = (rule.base, rule.quote) if crossing.way == "up" else (rule.quote, rule.base)
    return say(
        language,
        "currency.crossed",
        event=say(language, f"currency.{rule.kind}_{crossing.way}", pair=pair, limit=figure(rule.threshold)),
        rate=figure(crossing.rate),
        date=day(language, crossing.date),
        rate_before=figure(crossing.rate_before),
        date_before=day(language, crossing.date_before),
        change=percent(crossing.change_percent),
        stronger=name_of(stronger, language),
        weaker=name_of(weaker, language),
    )


def explain(finding: Note | Refused, language: Language) -> str:
    return say(language, f"currency.{finding.reason}", **_spelled(finding.details, language))


def source(provider: str, language: Language) -> str:
    return say(language, "currency.source", provider=provider)


def _listed(items: list[str], language: Language) -> str:
    return "・".join(items) if language == "ja" else format_list(items, locale="en_GB")


def _spelled(details: Mapping[str, date | int | str], language: Language) -> dict[str, str]:
    def printable(text: str) -> str:
        return shorten("".join(letter if letter.isprintable() else "?" for letter in text), 160)

    return {
        name: day(language, value) if isinstance(value, date) else printable(str(value))
        for name, value in details.items()
    }
