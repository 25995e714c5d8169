"""Reports that a whole channel sees, shared or scheduled."""

from collections.abc import Sequence
from dataclasses import replace

from bot.app.context import Bot
from bot.features.currency import phrasing
from bot.features.currency.exposure import report_exposure
from bot.features.currency.messages import report_message
from bot.features.currency.services import currency_services
from bot.runtime.handlers import ScheduledPost
from bot.slack.blocks import Block, Message, notice
from bot.wording import day, say
from graphs.currency.graph import look_up
from graphs.currency.outcome import Report
from graphs.currency.request import RateRequest, Refused
from graphs.currency.state import Services
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.store import counters

# About half a minute of the job's retries. After that, stored rates are better than none.
TRIES_WHILE_OFFLINE = 6


def message_for(bot: Bot, channel: str, report: Report, language: Language, after: Sequence[Block]) -> Message:
    exposure = report_exposure(bot.core, report, bot.directory.room(channel).audience, language)
    return report_message(report, exposure, language, after)


def post_report(
    bot: Bot, key: str, channel: str, report: Report, language: Language, after: Sequence[Block] = ()
) -> None:
    from bot.features.currency.chart import chart  # Matplotlib is large, and many teams never draw.

    ts = bot.delivery.post(key, channel, message_for(bot, channel, report, language, after))
    name = f"rates-{report.base}-{report.date}.png"
    bot.delivery.upload(f"{key}:chart", channel, ts, name, phrasing.title(report, language), chart(report))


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
            post_report(bot, post.key, post.channel, report, language)
        finally:
            if last_key != post.key and bot.delivery.posted(post.key):  # Even if its chart failed.
                bot.database.set_note(note, f"{post.key} {rates}")
    if report.offline:
        bot.tell_admins(f"rates_offline:{post.day}", notice(say(language, "currency.admin_offline")))


def _report(request: RateRequest, language: Language, services: Services, run_id: str) -> Report:
    outcome = look_up(request, language, services, run_id)
    if isinstance(outcome, Refused):
        raise JibikiError(phrasing.explain(outcome, language))
    assert isinstance(outcome, Report)
    return outcome
