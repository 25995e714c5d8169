"""`/jibiki subscribe`. Staff manage the schedules of the channels they are in, and admins all of them.

Every change is announced in its channel, by name.
"""

from contextlib import suppress
from datetime import time
from functools import partial
from typing import Literal

from slack_sdk import WebClient

from bot.app.admins import Admins
from bot.app.context import Bot
from bot.app.reports import offered_reports
from bot.app.settings import Settings
from bot.features.schedules import store, views
from bot.features.schedules.store import Subscription
from bot.runtime.jobs import Job, enqueue
from bot.slack import blocks
from bot.slack.api import SlackError, SlackRefused, call
from bot.slack.blocks import Message, notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.listeners import FormErrors
from bot.slack.markup import escape, mention
from bot.slack.payloads import Click, Command, Submission
from bot.wording import say
from knowledge.errors import JibikiError
from knowledge.language.text import Language, fold
from knowledge.store.database import Database
from knowledge.store.schema import now

MOST_PER_CHANNEL = 10

Change = Literal["paused", "resumed", "removed"]

_MANAGING_WORDS = {"list", "pause", "resume", "remove", "delete", "stop", "一覧", "停止", "再開", "削除"}


def on_subscribe(bot: Bot, command: Command) -> None:
    word = next(iter(fold(command.text).split()), "")
    if word in _MANAGING_WORDS or not offered_reports() or not bot.directory.person(command.user).is_staff:
        on_list(bot, command)
        return
    reports = list(offered_reports())
    here = None if command.channel.startswith("D") else command.channel
    view = views.form(
        bot.settings, reports, word if word in reports else reports[0], here, bot.directory.language_of(command.user)
    )
    bot.delivery.open_modal(command.trigger_id, view)


def on_list(bot: Bot, command: Command) -> None:
    enqueue(f"schedules:{command.id}", ListSchedules(command=command))


def on_submit(bot: Bot, submission: Submission) -> FormErrors | None:
    values = submission.values
    language: Language = "ja" if submission.state == "ja" else "en"
    errors = {name: say(language, "schedules.required") for name in ("channel", "at", "days") if not values[name]}
    currencies: tuple[str, ...] = ()
    if choice := offered_reports()[values["report"]].currencies:
        try:
            currencies = choice.read(bot.settings, values["currencies"], language)
        except JibikiError as error:
            errors["currencies"] = str(error)
    if values["channel"] and not _has_joined(bot.client, values["channel"]):
        errors["channel"] = say(language, "schedules.invite_me")
    if errors:
        return errors
    entry = Subscription(
        id=submission.id,
        report=values["report"],
        channel=values["channel"],
        at=time.fromisoformat(values["at"]),
        days=frozenset(map(int, values["days"].split(","))),
        currencies=currencies,
        since=now(),
    )
    job = Subscribe(user=submission.user, subscription=entry, language=language)
    enqueue(f"subscribe:{entry.id}", job, after_others_in="schedules")
    return None


def _on_change(change: Change, bot: Bot, click: Click) -> None:
    enqueue(f"schedules:{click.id}", ChangeSchedule(click=click, change=change), after_others_in="schedules")


CLICKS = {
    views.PAUSE: partial(_on_change, "paused"),
    views.RESUME: partial(_on_change, "resumed"),
    views.REMOVE: partial(_on_change, "removed"),
}


class ListSchedules(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        bot.delivery.respond(
            self.command.response_url,
            _listing(bot.database, bot.directory, bot.admins, bot.settings, self.command.user),
        )


class Subscribe(Job):
    user: str
    subscription: Subscription
    language: Language

    def run(self, bot: Bot) -> None:
        entry = self.subscription
        if obstacle := self._obstacle(bot.database, bot.directory, bot.admins, bot.settings):
            self._decline(bot.delivery, bot.directory, bot.settings, say(self.language, f"schedules.{obstacle}"))
            return
        # The announcement comes first, because it proves that the reports can be posted.
        _announce(bot.delivery, bot.directory, bot.settings, f"subscribed:{entry.id}", self.user, entry, "added")
        store.add(bot.database, entry)

    def give_up(self, bot: Bot, error: Exception) -> None:
        code = error.code if isinstance(error, SlackRefused) else type(error).__name__
        self._decline(bot.delivery, bot.directory, bot.settings, say(self.language, "schedules.cannot_post", code=code))

    def _obstacle(self, database: Database, directory: Directory, admins: Admins, settings: Settings) -> str | None:
        entry = self.subscription
        if not _may_manage(directory, admins, self.user, entry):
            return "not_yours"
        if not offered_reports()[entry.report].fit_for_outsiders and not directory.room(entry.channel).is_staff_only:
            return "has_outsiders"
        neighbours = [
            other
            for other in _all(database, settings)
            if other.id != entry.id and directory.channel_id(other.channel) == entry.channel
        ]
        if any(entry.repeats(other) for other in neighbours):
            return "exists"
        return "too_many" if len(neighbours) >= MOST_PER_CHANNEL else None

    def _decline(self, delivery: Delivery, directory: Directory, settings: Settings, cause: str) -> None:
        entry = self.subscription
        described = views.describe(entry, settings, self.language)
        channel = directory.channel_name(entry.channel)
        text = say(self.language, "schedules.not_added", schedule=described, channel=channel, cause=cause)
        delivery.post(f"not_subscribed:{entry.id}", delivery.direct_channel(self.user), notice(text))


class ChangeSchedule(Job):
    click: Click
    change: Change

    def run(self, bot: Bot) -> None:
        user, language = self.click.user, bot.directory.language_of(self.click.user)
        entry = next(
            (
                entry
                for entry in _all(bot.database, bot.settings)
                if entry.id == self.click.value and not entry.in_settings
            ),
            None,
        )
        if entry and not _may_manage(bot.directory, bot.admins, user, entry):
            bot.delivery.whisper(self.click, notice(say(language, "schedules.not_yours")))
            return
        if entry and (self.change == "removed" or entry.paused != (self.change == "paused")):
            # A channel that can no longer be posted in is the very one whose schedule must go.
            with suppress(SlackRefused):
                _announce(
                    bot.delivery,
                    bot.directory,
                    bot.settings,
                    f"schedule_changed:{self.click.id}",
                    user,
                    entry,
                    self.change,
                )
            if self.change == "removed":
                store.remove(bot.database, entry.id)
            else:
                store.set_paused(bot.database, entry.id, now(), paused=self.change == "paused")
        bot.delivery.whisper(self.click, _listing(bot.database, bot.directory, bot.admins, bot.settings, user))


def _all(database: Database, settings: Settings) -> list[Subscription]:
    return store.every_subscription(database, settings, now())


def _may_manage(directory: Directory, admins: Admins, user: str, entry: Subscription) -> bool:
    is_staff = directory.person(user).is_staff
    return is_staff and (admins.include(user) or directory.is_member(user, entry.channel))


def _listing(database: Database, directory: Directory, admins: Admins, settings: Settings, user: str) -> Message:
    language = directory.language_of(user)
    if not directory.person(user).is_staff:
        return notice(say(language, "schedules.staff_only"))
    return views.listing(
        (entry for entry in _all(database, settings) if _may_manage(directory, admins, user, entry)), settings, language
    )


def _announce(
    delivery: Delivery, directory: Directory, settings: Settings, key: str, user: str, entry: Subscription, change: str
) -> None:
    language = settings.language
    described = views.describe(entry, settings, language)
    news = say(language, f"schedules.{change}", person=mention(user), schedule=escape(described))
    how = blocks.context(escape(say(language, "schedules.how_to_manage")))
    plain = say(language, f"schedules.{change}", person=directory.person(user).name, schedule=described)
    delivery.post(key, entry.channel, Message(plain, [*blocks.sections(news), *how]))


def _has_joined(client: WebClient, channel: str) -> bool:
    """Not from the directory, whose answer may date from before the invitation."""
    try:
        return bool(call(client.conversations_info, channel=channel)["channel"].get("is_member"))
    except SlackError as error:
        return not isinstance(error, SlackRefused)
