"""The report that a schedule posts."""

from collections.abc import Sequence
from dataclasses import replace

from bot.app import reports
from bot.app.context import Bot
from bot.app.reports import ScheduledPost
from bot.app.settings import Settings
from bot.features.currency import phrasing
from bot.features.currency.messages import rates_message
from bot.features.currency.posting import poster_of, upload_sheet
from bot.features.currency.services import currency_services
from bot.features.currency.settings import CurrencySettings
from bot.slack.blocks import notice
from bot.wording import day, say
from graphs.currency.graph import look_up
from graphs.currency.legs import legs_of, money_in
from graphs.currency.outcome import Report, Sheet
from graphs.currency.reading import read
from graphs.currency.request import Leg, RateRequest, Refusal, Refused, SheetRequest
from graphs.currency.senses import check_words
from graphs.currency.state import Services
from knowledge.errors import JibikiError
from knowledge.language.dates import Period
from knowledge.language.period_words import Calendar
from knowledge.language.periods import steps_of
from knowledge.language.text import Language
from knowledge.store import counters

# About half a minute of the job's retries. After that, stored rates are better than none.
TRIES_WHILE_OFFLINE = 6


def post_scheduled(bot: Bot, post: ScheduledPost) -> None:
    language, services = bot.settings.language, currency_services(bot.core)
    base, *quotes = post.currencies or services.usual
    request = RateRequest(legs=tuple(Leg(base, quote) for quote in quotes))
    report = _report(request, language, replace(services, gateway=None), post.key)
    if report.offline and counters.add(bot.database, post.key, counters.this_day()) < TRIES_WHILE_OFFLINE:
        raise JibikiError("The rate service is down.")

    note = f"rates_posted {post.schedule}"
    rates = " ".join([report.provider, *(f"{base}/{pair.currency}@{pair.date}" for pair in report.pairs)])
    last_key, _, last_rates = (bot.database.note(note) or "").partition(" ")
    if last_rates == rates and last_key != post.key:
        cause = "currency.no_rate_offline" if report.offline else "currency.no_new_rate"
        line = say(language, cause, provider=report.provider, date=day(language, report.date))
        bot.delivery.post(post.key, post.channel, notice(line))
    else:
        if bot.core.gateway.has_model:
            report = _report(request, language, services, post.key)
        try:
            poster_of(bot).post(post.key, post.channel, report, language)
        finally:
            if last_key != post.key and bot.delivery.posted(post.key):  # Even if its chart failed.
                bot.database.set_note(note, f"{post.key} {rates}")
    if report.offline:
        bot.admins.tell(f"rates_offline:{post.day}", notice(say(language, "currency.admin_offline")))


def post_sheet(bot: Bot, post: ScheduledPost) -> None:
    """The financial year of the month that has just ended, up to that month."""
    language, services = bot.settings.language, currency_services(bot.core)
    calendar = Calendar(post.day, services.year_end_month)
    last = calendar.around(post.day, "month", away=-1).last
    request = SheetRequest(
        legs=_sheet_legs(bot.settings, post.currencies or services.usual),
        periods=tuple(steps_of(Period(calendar.around(last, "year").first, last), "month", calendar, "fiscal")),
        step="month",
        with_chart=True,
        file="xlsx",
    )
    sheet = look_up(request, language, services)
    if isinstance(sheet, Refused):
        raise JibikiError(phrasing.explain(sheet, language))
    assert isinstance(sheet, Sheet)
    ts = bot.delivery.post(post.key, post.channel, rates_message(sheet, [], language))
    upload_sheet(bot.delivery, post.key, post.channel, ts, sheet, language)


def _sheet_legs(settings: Settings, currencies: Sequence[str]) -> tuple[Leg, ...]:
    home = CurrencySettings.of(settings).books_currency
    return tuple(Leg(code, home) for code in currencies if code != home)


def _describe_sheet(settings: Settings, currencies: Sequence[str]) -> str:
    return ", ".join(leg.name for leg in _sheet_legs(settings, currencies))


def _report(request: RateRequest, language: Language, services: Services, run_id: str) -> Report:
    outcome = look_up(request, language, services, run_id)
    if isinstance(outcome, Refused):
        raise JibikiError(phrasing.explain(outcome, language))
    assert isinstance(outcome, Report)
    return outcome


def _usual_currencies(settings: Settings) -> tuple[str, ...]:
    return CurrencySettings.of(settings).fx.currencies


def _read_currencies(settings: Settings, typed: str, language: Language) -> tuple[str, ...]:
    try:
        tokens = read(typed, Calendar(settings.today())).tokens
        check_words(tokens)
        if any(token.role in ("number", "time") for token in tokens):
            raise Refusal("currencies_only")
        legs = legs_of(money_in(tokens), _usual_currencies(settings), "")
        codes = dict.fromkeys(code for leg in legs for code in leg.pair)
        return tuple(codes) if any(token.code for token in tokens) else ()
    except Refusal as refusal:
        raise JibikiError(phrasing.explain(refusal.refused, language)) from refusal


REPORT = reports.Report(
    "fx",
    "currency.report_title",
    post_scheduled,
    fit_for_outsiders=True,
    currencies=reports.CurrencyChoice(_usual_currencies, _read_currencies),
)
SHEET = reports.Report(
    "fx_sheet",
    "currency.sheet_report_title",
    post_sheet,
    fit_for_outsiders=True,
    currencies=reports.CurrencyChoice(_usual_currencies, _read_currencies, _describe_sheet),
)
