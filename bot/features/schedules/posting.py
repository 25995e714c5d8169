"""Turns each due slot into a post by the feature that offers that report."""

from collections.abc import Iterator
from datetime import date, datetime

from bot.app.context import Bot
from bot.app.reports import ScheduledPost, offered_reports
from bot.app.settings import Settings
from bot.features.schedules.store import Subscription, every_subscription
from bot.features.schedules.views import report_name
from bot.runtime.jobs import Job
from bot.runtime.recurrence import Recurrence
from bot.slack.api import SlackRefused
from bot.slack.blocks import notice
from bot.wording import day, say
from knowledge.days_off import holidays_of
from knowledge.errors import JibikiError
from knowledge.store.database import Database
from knowledge.store.schema import now


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    for entry in every_subscription(bot.database, bot.settings, moment):
        days_off = holidays_of(bot.settings.holidays)
        slot = Recurrence(entry.at, entry.days, bot.settings.timezone, days_off).latest(moment, entry.since)
        if slot and not entry.paused:
            if slot.isoformat() > (bot.database.note(_latest_slot(entry)) or ""):
                bot.database.set_note(_latest_slot(entry), slot.isoformat())
            job = PostScheduled(subscription=entry, day=slot)
            yield job.key, job


def _latest_slot(entry: Subscription) -> str:
    return f"latest_slot {entry.id}"


class PostScheduled(Job):
    lane = "background"

    subscription: Subscription
    day: date

    @property
    def key(self) -> str:
        return f"schedule:{self.subscription.id}:{self.day}"

    def run(self, bot: Bot) -> None:
        entry = self.subscription
        if self._is_called_off(bot.database, bot.settings):
            return
        channel = bot.directory.require_channel(entry.channel)
        post = ScheduledPost(
            key=self.key, schedule=entry.id, channel=channel, day=self.day, currencies=entry.currencies
        )
        offered_reports()[entry.report].post(bot, post)

    def give_up(self, bot: Bot, error: Exception) -> None:
        key, language = f"{self.key}:failed", bot.settings.language
        channel = bot.directory.channel_name(self.subscription.channel)
        if isinstance(error, SlackRefused):
            bot.admins.tell_of_channel(key, channel, error)
            return
        # Only our own messages are known to hold no secret.
        cause = str(error) if isinstance(error, JibikiError) else say(language, "schedules.see_log")
        about = {"report": report_name(self.subscription.report, language), "date": day(language, self.day)}
        bot.admins.tell(key, notice(say(language, "schedules.failed", channel=channel, cause=cause, **about)))

    def _is_called_off(self, database: Database, settings: Settings) -> bool:
        """While this job waited, its schedule was paused or removed, or a later slot took its place."""
        current = every_subscription(database, settings, now())
        active = any(entry.id == self.subscription.id and not entry.paused for entry in current)
        return not active or self.day.isoformat() < (database.note(_latest_slot(self.subscription)) or "")
