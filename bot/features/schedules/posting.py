"""Turns each due slot into a post by the feature that offers that report."""

from collections.abc import Callable, Iterator
from datetime import date, datetime

from bot.app.context import Bot
from bot.features.schedules.store import Subscription, every_subscription
from bot.features.schedules.views import channel_name, report_name
from bot.runtime.clock import Recurrence
from bot.runtime.handlers import ScheduledPost
from bot.runtime.jobs import Job
from bot.slack.api import SlackRefused, call
from bot.slack.blocks import notice
from bot.wording import day, say
from knowledge.errors import JibikiError
from knowledge.store.schema import now


def offered(bot: Bot) -> dict[str, Callable[[Bot, ScheduledPost], None]]:
    return {kind: post for feature in bot.features for kind, post in feature.reports.items()}


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    for entry in every_subscription(bot.database, bot.settings.schedule, moment):
        slot = Recurrence(entry.at, entry.days, bot.settings.timezone).latest(moment, entry.since)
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
        if self._is_called_off(bot):
            return
        post = ScheduledPost(
            key=self.key, schedule=entry.id, channel=self._channel(bot), day=self.day, currencies=entry.currencies
        )
        offered(bot)[entry.report](bot, post)

    def give_up(self, bot: Bot, error: Exception) -> None:
        key, language = f"{self.key}:failed", bot.settings.language
        channel = channel_name(bot, self.subscription.channel)
        if isinstance(error, SlackRefused):
            bot.tell_admins_of_channel(key, channel, error)
            return
        # Only our own messages are known to hold no secret.
        cause = str(error) if isinstance(error, JibikiError) else say(language, "schedules.see_log")
        about = {"report": report_name(self.subscription.report, language), "date": day(language, self.day)}
        bot.tell_admins(key, notice(say(language, "schedules.failed", channel=channel, cause=cause, **about)))

    def _is_called_off(self, bot: Bot) -> bool:
        """While this job waited, its schedule was paused or removed, or a later slot took its place."""
        current = every_subscription(bot.database, bot.settings.schedule, now())
        active = any(entry.id == self.subscription.id and not entry.paused for entry in current)
        return not active or self.day.isoformat() < (bot.database.note(_latest_slot(self.subscription)) or "")

    def _channel(self, bot: Bot) -> str:
        if found := bot.directory.channel_id(self.subscription.channel):
            return found
        # The directory also finds nothing while Slack is down. This raises then, so that the job is tried again.
        call(bot.client.conversations_list, limit=1)
        if found := bot.directory.channel_id(self.subscription.channel):
            return found
        raise SlackRefused("channel_not_found")
