"""Rate alerts in Slack: setting, listing, removing and the hourly check."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime

from sqlalchemy import delete, select, update

from bot.app.admins import Admins
from bot.app.context import Bot
from bot.features.currency import messages, phrasing
from bot.features.currency.services import currency_services
from bot.features.currency.tables import rate_alerts
from bot.runtime.jobs import Job, enqueue
from bot.slack import blocks
from bot.slack.api import SlackRefused
from bot.slack.blocks import Block, Message, notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.markup import channel_link, escape, mention
from bot.slack.payloads import Click, Command
from bot.wording import day, say
from graphs.currency.alerts import Crossing, Rule, crossings, set_up
from graphs.currency.request import Refusal
from graphs.currency.state import Services
from knowledge.language.text import Language
from knowledge.rates.history import LONGEST_CLOSURE
from knowledge.store.database import Database, insert_new
from knowledge.value import Value

log = logging.getLogger(__name__)

REMOVE = "fx_alert_remove"
MOST_PER_PERSON = 20


class Alert(Value):
    id: str
    owner: str
    channel: str
    language: Language
    rule: Rule
    seen: date


def add(
    database: Database,
    delivery: Delivery,
    directory: Directory,
    services: Services,
    command: Command,
    language: Language,
) -> Message:
    if not directory.person(command.user).is_staff:
        return notice(say(language, "currency.alerts_staff_only"))
    try:
        rule, latest = set_up(command.text, services)
    except Refusal as refusal:
        return notice(phrasing.explain(refusal.refused, language))
    has_joined = directory.is_member(directory.bot_user, command.channel)
    channel = command.channel if has_joined else delivery.direct_channel(command.user)
    others = [alert for alert in _all(database) if alert.id != command.id]
    if any((alert.channel, alert.rule) == (channel, rule) for alert in others):
        return notice(say(language, "currency.alert_exists"))
    if sum(alert.owner == command.user for alert in others) >= MOST_PER_PERSON:
        return notice(say(language, "currency.too_many_alerts", most=MOST_PER_PERSON))
    alert = Alert(id=command.id, owner=command.user, channel=channel, language=language, rule=rule, seen=latest.date)
    with database.transaction() as sql:
        insert_new(sql, rate_alerts, alert.model_dump() | {"rule": rule.model_dump_json()})
    rate = f"1 {rule.base} = {phrasing.figure(latest.rate)} {rule.quote}"
    text = say(language, "currency.alert_set", rate=rate, date=day(language, latest.date))
    return Message(text, [*blocks.sections(escape(text)), *_entry(alert, language)])


def listing(database: Database, directory: Directory, admins: Admins, user: str, language: Language) -> Message:
    mine = [alert for alert in _all(database) if _may_remove(directory, admins, user, alert)]
    if not mine:
        return notice(say(language, "currency.no_alerts"))
    title = say(language, "currency.alerts_title")
    return Message(title, [blocks.header(title), *(block for alert in mine for block in _entry(alert, language))])


def on_remove(bot: Bot, click: Click) -> None:
    enqueue(f"fx_alert_remove:{click.id}", RemoveRateAlert(click=click))


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    if _all(bot.database):
        yield f"fx_alerts:{moment.timestamp() // 3600:.0f}", CheckRateAlerts()


def erase(database: Database, user: str) -> None:
    with database.transaction() as sql:
        sql.execute(delete(rate_alerts).where(rate_alerts.c.owner == user))


class RemoveRateAlert(Job):
    click: Click

    def run(self, bot: Bot) -> None:
        user = self.click.user
        alert = next((alert for alert in _all(bot.database) if alert.id == self.click.value), None)
        allowed = alert is None or _may_remove(bot.directory, bot.admins, user, alert)
        if allowed:
            with bot.database.transaction() as sql:
                sql.execute(delete(rate_alerts).where(rate_alerts.c.id == self.click.value))
        reply = "currency.alert_removed" if allowed else "currency.alert_not_yours"
        bot.delivery.whisper(self.click, notice(say(bot.directory.language_of(user), reply)))


class CheckRateAlerts(Job):
    """Looks at each published day once. What an outage hides is found by a later check."""

    lane = "background"
    attempts = 3

    def run(self, bot: Bot) -> None:
        alerts, services = _all(bot.database), currency_services(bot.core)
        if not alerts:
            return
        pairs = {(alert.rule.base, alert.rule.quote) for alert in alerts}
        history = services.read_rates(pairs, min(alert.seen for alert in alerts) - LONGEST_CLOSURE, services.today())
        if history.outage:
            log.warning("Rate alerts were not checked this hour: the rate service is down (%s).", history.outage)
            return
        for alert in alerts:
            series = history.pair(alert.rule.base, alert.rule.quote)
            for crossing in crossings(alert.rule, series, alert.seen):
                _deliver(
                    bot.delivery,
                    alert,
                    crossing,
                    history.provider_of((alert.rule.base, alert.rule.quote), services.provider),
                )
            if (newest := max(series, default=alert.seen)) > alert.seen:
                with bot.database.transaction() as sql:
                    sql.execute(update(rate_alerts).where(rate_alerts.c.id == alert.id).values(seen=newest))


def _deliver(delivery: Delivery, alert: Alert, crossing: Crossing, provider: str) -> None:
    language, key = alert.language, f"fx_alert:{alert.id}:{crossing.date}"
    text = phrasing.crossed(alert.rule, crossing, language)
    credit = say(language, "currency.alert_of", person=mention(alert.owner))
    made = [
        *blocks.sections(f":bell: {escape(text)}"),
        *messages.warnings(crossing.notes, language),
        *blocks.context(f"{credit} {escape(phrasing.source(provider, language))}"),
    ]
    try:
        delivery.post(key, alert.channel, Message(text, made))
    except SlackRefused as error:
        log.warning("A rate alert goes to its owner instead of %s. %s", alert.channel, error)
        with suppress(SlackRefused):  # Who may have left; the other alerts must still go out.
            delivery.post(key, delivery.direct_channel(alert.owner), Message(text, made))


def _all(database: Database) -> Sequence[Alert]:
    with database.transaction() as sql:
        rows = sql.execute(select(rate_alerts).order_by(rate_alerts.c.rule)).mappings().all()
    return [Alert.model_validate({**row, "rule": Rule.model_validate_json(row["rule"])}) for row in rows]


def _entry(alert: Alert, language: Language) -> list[Block]:
    where = say(language, "currency.by_dm") if alert.channel.startswith("D") else channel_link(alert.channel)
    (section,) = blocks.sections(f"{escape(phrasing.watched(alert.rule, language))} · {where}")
    remove = blocks.button(say(language, "currency.remove"), f"{REMOVE}:{alert.id}", alert.id)
    return [section | {"accessory": remove}]


def _may_remove(directory: Directory, admins: Admins, user: str, alert: Alert) -> bool:
    if user == alert.owner:
        return True
    in_a_channel = not alert.channel.startswith("D") and directory.person(user).is_staff
    return in_a_channel and (admins.include(user) or directory.is_member(user, alert.channel))
