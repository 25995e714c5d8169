"""The report that a schedule posts."""

from dataclasses import replace

from bot.app import reports
from bot.app.context import Bot
from bot.app.reports import ScheduledPost
from bot.app.settings import Settings
from bot.features.currency import phrasing
from bot.features.currency.posting import poster_of
from bot.features.currency.services import currency_services
from bot.features.currency.settings import CurrencySettings
from bot.slack.blocks import notice
from bot.wording import day, say
from graphs.currency.graph import look_up
from graphs.currency.outcome import Report
from graphs.currency.request import RateRequest, Refusal, Refused
from graphs.currency.scan import Code, Word
from graphs.currency.state import Services
from graphs.currency.understand import currencies_of, read_tokens
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.store import counters

# About half a minute of the job's retries. After that, stored rates are better than none.
TRIES_WHILE_OFFLINE = 6


def post_scheduled(bot: Bot, post: ScheduledPost) -> None:
    language, services = bot.settings.language, currency_services(bot.core)
    base, *quotes = post.currencies or services.usual
    request = RateRequest(base=base, quotes=tuple(quotes))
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
        tokens = read_tokens(typed, settings.today())
        if not all(isinstance(token, Code | Word) for token in tokens):
            raise Refusal("currencies_only")
        return tuple(currencies_of(tokens, _usual_currencies(settings))) if tokens else ()
    except Refusal as refusal:
        raise JibikiError(phrasing.explain(refusal.refused, language)) from refusal


REPORT = reports.Report(
    "fx",
    "currency.report_title",
    post_scheduled,
    fit_for_outsiders=True,
    currencies=reports.CurrencyChoice(_usual_currencies, _read_currencies),
)
