"""`/jibiki subscribe`. Staff manage the schedules of the channels they are in, and admins all of them.

Every change is announced in its channel, by name.
"""

from contextlib import suppress
from datetime import time
from functools import partial
from typing import Literal

from bot.app.context import Bot
from bot.features.currency.phrasing import explain
from bot.features.schedules import store, views
from bot.features.schedules.posting import offered
from bot.features.schedules.store import Subscription
from bot.runtime.handlers import FormErrors
from bot.runtime.jobs import Job, enqueue
from bot.slack import blocks
from bot.slack.api import SlackError, SlackRefused, call
from bot.slack.blocks import Message, notice
from bot.slack.markup import escape, mention
from bot.slack.payloads import Click, Command, Submission
from bot.wording import say
from graphs.currency.request import Refusal
from graphs.currency.scan import Code, Word
from graphs.currency.understand import currencies_of, read_tokens
from knowledge.language.text import Language, fold
from knowledge.store.schema import now

MOST_PER_CHANNEL = 10

Change = Literal["paused", "resumed", "removed"]

_MANAGING_WORDS = {"list", "pause", "resume", "remove", "delete", "stop", "一覧", "停止", "再開", "削除"}
# Rates are public. Any other report may draw on what is the company's.
_FIT_FOR_OUTSIDERS = {"fx"}


def on_subscribe(bot: Bot, command: Command) -> None:
    word = next(iter(fold(command.text).split()), "")
    if word in _MANAGING_WORDS or not bot.directory.person(command.user).is_staff:
        on_list(bot, command)
        return
    reports = sorted(offered(bot))
    here = None if command.channel.startswith("D") else command.channel
    view = views.form(bot.settings, reports, word if word in reports else "fx", here, bot.language_of(command.user))
    bot.delivery.open_modal(command.trigger_id, view)


def on_list(bot: Bot, command: Command) -> None:
    enqueue(f"schedules:{command.id}", ListSchedules(command=command))


def on_submit(bot: Bot, submission: Submission) -> FormErrors | None:
    values = submission.values
    language: Language = "ja" if submission.state == "ja" else "en"
    errors = {name: say(language, "schedules.required") for name in ("channel", "at", "days") if not values[name]}
    currencies: tuple[str, ...] = ()
    try:
        currencies = _currencies(bot, values["currencies"]) if values["report"] == "fx" else ()
    except Refusal as refusal:
        errors["currencies"] = explain(refusal.refused, language)
    if values["channel"] and not _has_joined(bot, values["channel"]):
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
        bot.delivery.respond(self.command.response_url, _listing(bot, self.command.user))


class Subscribe(Job):
    user: str
    subscription: Subscription
    language: Language

    def run(self, bot: Bot) -> None:
        entry = self.subscription
        if obstacle := self._obstacle(bot):
            self._decline(bot, say(self.language, f"schedules.{obstacle}"))
            return
        # The announcement comes first, because it proves that the reports can be posted.
        _announce(bot, f"subscribed:{entry.id}", self.user, entry, "added")
        store.add(bot.database, entry)

    def give_up(self, bot: Bot, error: Exception) -> None:
        code = error.code if isinstance(error, SlackRefused) else type(error).__name__
        self._decline(bot, say(self.language, "schedules.cannot_post", code=code))

    def _obstacle(self, bot: Bot) -> str | None:
        entry = self.subscription
        if not _may_manage(bot, self.user, entry):
            return "not_yours"
        if entry.report not in _FIT_FOR_OUTSIDERS and not bot.directory.room(entry.channel).is_staff_only:
            return "has_outsiders"
        neighbours = [
            other
            for other in _all(bot)
            if other.id != entry.id and bot.directory.channel_id(other.channel) == entry.channel
        ]
        if any(entry.repeats(other) for other in neighbours):
            return "exists"
        return "too_many" if len(neighbours) >= MOST_PER_CHANNEL else None

    def _decline(self, bot: Bot, cause: str) -> None:
        entry = self.subscription
        described = views.describe(entry, bot.settings, self.language)
        channel = views.channel_name(bot, entry.channel)
        text = say(self.language, "schedules.not_added", schedule=described, channel=channel, cause=cause)
        bot.delivery.post(f"not_subscribed:{entry.id}", bot.delivery.direct_channel(self.user), notice(text))


class ChangeSchedule(Job):
    click: Click
    change: Change

    def run(self, bot: Bot) -> None:
        user, language = self.click.user, bot.language_of(self.click.user)
        entry = next((entry for entry in _all(bot) if entry.id == self.click.value and not entry.in_settings), None)
        if entry and not _may_manage(bot, user, entry):
            bot.whisper(self.click, notice(say(language, "schedules.not_yours")))
            return
        if entry and (self.change == "removed" or entry.paused != (self.change == "paused")):
            # A channel that can no longer be posted in is the very one whose schedule must go.
            with suppress(SlackRefused):
                _announce(bot, f"schedule_changed:{self.click.id}", user, entry, self.change)
            if self.change == "removed":
                store.remove(bot.database, entry.id)
            else:
                store.set_paused(bot.database, entry.id, now(), paused=self.change == "paused")
        bot.whisper(self.click, _listing(bot, user))


def _all(bot: Bot) -> list[Subscription]:
    return store.every_subscription(bot.database, bot.settings.schedule, now())


def _may_manage(bot: Bot, user: str, entry: Subscription) -> bool:
    is_staff = bot.directory.person(user).is_staff
    return is_staff and (bot.is_admin(user) or bot.directory.is_member(user, entry.channel))


def _listing(bot: Bot, user: str) -> Message:
    language = bot.language_of(user)
    if not bot.directory.person(user).is_staff:
        return notice(say(language, "schedules.staff_only"))
    return views.listing((entry for entry in _all(bot) if _may_manage(bot, user, entry)), bot.settings, language)


def _announce(bot: Bot, key: str, user: str, entry: Subscription, change: str) -> None:
    language = bot.settings.language
    described = views.describe(entry, bot.settings, language)
    news = say(language, f"schedules.{change}", person=mention(user), schedule=escape(described))
    how = blocks.context(escape(say(language, "schedules.how_to_manage")))
    plain = say(language, f"schedules.{change}", person=bot.directory.person(user).name, schedule=described)
    bot.delivery.post(key, entry.channel, Message(plain, [*blocks.sections(news), *how]))


def _currencies(bot: Bot, typed: str) -> tuple[str, ...]:
    tokens = read_tokens(typed, now().date())
    if not all(isinstance(token, Code | Word) for token in tokens):
        raise Refusal("currencies_only")
    return tuple(currencies_of(tokens, bot.settings.fx.currencies)) if tokens else ()


def _has_joined(bot: Bot, channel: str) -> bool:
    """Not from the directory, whose answer may date from before the invitation."""
    try:
        return bool(call(bot.client.conversations_info, channel=channel)["channel"].get("is_member"))
    except SlackError as error:
        return not isinstance(error, SlackRefused)
