"""Currency outcomes in words, as plain text that the terminal and Slack each lay out."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import get_currency_precision

from bot.wording import day, say
from graphs.currency.alerts import Crossing, Rule
from graphs.currency.outcome import Note, Pair, Report, Row
from graphs.currency.request import Refused
from knowledge.language.currencies import name_of
from knowledge.language.dates import Period, month_of
from knowledge.language.text import Language, shorten
from knowledge.rates.own import BANK_KINDS

_PROVIDER_NAMES = {"BDI": "Banca d'Italia (BDI)", "BOJ": "Bank of Japan (BOJ)"}


def figure(value: Decimal) -> str:
    return f"{value:,f}"


def signed(value: Decimal) -> str:
    return f"{value:+,f}" if value else figure(abs(value))


def percent(change: Decimal) -> str:
    return f"{change:+,}%" if change else f"{change}%"


def title(report: Report, language: Language) -> str:
    return say(language, "currency.title", date=day(language, report.date))


def headline(pair: Pair) -> str:
    if pair.given == 100 and is_quoted_per_hundred(pair):
        return per_hundred(pair)
    if pair.given is None or pair.amount is None or pair.given == 1:
        return f"1 {pair.base} = {figure(pair.rate)} {pair.currency}"
    rate = f"1 {pair.base} = {figure(pair.applied or pair.rate)} {pair.currency}"
    return f"{figure(pair.given)} {pair.base} = {figure(pair.amount)} {pair.currency} ({rate})"


def is_quoted_per_hundred(pair: Pair) -> bool:
    """As Japan's banks quote the won and the rupiah."""
    return pair.rate < 1 and not get_currency_precision(pair.currency)


def per_hundred(pair: Pair) -> str:
    return f"100 {pair.base} = {figure(pair.rate.scaleb(2))} {pair.currency}"


def movement(report: Report, pair: Pair, language: Language) -> str:
    """Which way the currency went, in one sentence. It gives no percentage, since those are the base's."""
    spans: dict[str, list[str]] = {}
    for then in pair.comparisons:
        way = {pair.base: "weakened", pair.currency: "strengthened", None: "unchanged"}[report.stronger(pair, then)]
        spans.setdefault(way, []).append(say(language, f"currency.over_{then.span}"))
    if not spans:
        return ""
    moves = [say(language, f"currency.{way}", spans=_listed(named, language)) for way, named in spans.items()]
    names = {"base": name_of(pair.base, language), "quote": name_of(pair.currency, language)}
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


def period_name(period: Period, language: Language) -> str:
    if period.is_day:
        return day(language, period.first)
    if period.last == date.max:
        return say(language, "currency.from_day", date=day(language, period.first))
    if period == month_of(period.first):
        return format_date(period.first, "MMMM y" if language == "en" else "y年M月", locale=language)
    return (" – " if language == "en" else "〜").join(day(language, each) for each in (period.first, period.last))


def period_code(period: Period) -> str:
    """For a table, where it must be short and sort."""
    if period.is_day or period == month_of(period.first):
        return str(period.first) if period.is_day else f"{period.first:%Y-%m}"
    is_in_months = period.first.day == 1 and period.last == month_of(period.last).last
    return f"{period.first:%Y-%m}..{period.last:%Y-%m}" if is_in_months else f"{period.first}..{period.last}"


def kind_name(kind: str | None, language: Language) -> str:
    return kind.upper() if kind and kind in BANK_KINDS else say(language, f"currency.kind_{kind or 'given'}")


def status(row: Row, language: Language) -> str:
    return say(language, "currency.complete" if row.complete else "currency.incomplete")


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
    details = _spelled(finding.details, language)
    if "kind" in details:
        details["kind"] = kind_name(details["kind"], language)
    if "other" in details:
        details["other"] = _PROVIDER_NAMES.get(details["other"], details["other"])
    return say(language, f"currency.{finding.reason}", **details)


def source(provider: str, language: Language) -> str:
    return say(language, "currency.source", provider=provider)


def _listed(items: list[str], language: Language) -> str:
    return "・".join(items) if language == "ja" else format_list(items, locale="en_GB")


def _spelled(details: Mapping[str, date | int | str], language: Language) -> dict[str, str]:
    def printable(text: str) -> str:
        return shorten("".join(letter if letter.isprintable() else "?" for letter in text), 240)

    return {
        name: day(language, value) if isinstance(value, date) else printable(str(value))
        for name, value in details.items()
    }
