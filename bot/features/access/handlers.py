import json
import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bot.app.context import Bot
from bot.features.access.doubts import Doubt, doubts_of
from bot.features.documents.exports import sources_of
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, actions, button, context, notice, sections
from bot.slack.changes import Change
from bot.slack.directory import Directory
from bot.slack.markup import escape, mention
from bot.slack.payloads import Click
from bot.wording import say
from knowledge.language.text import Language
from knowledge.sources.source import labels_of_conversations
from knowledge.store.database import Database

log = logging.getLogger(__name__)

_TOLD_NOTE = "doubts_posted"
_ENDED_NOTE = "doubts_ended"


def watch(bot: Bot) -> None:
    bot.directory.check_bindings()
    tell_admins(bot)
    unknown = ", ".join(bot.directory.unknown_channels(but=labels_of_conversations(sources_of(bot.core))))
    if unknown != (bot.database.note("unknown_channels") or ""):
        if unknown:
            text = say(bot.settings.language, "access.unknown_channel", labels=unknown)
            bot.admins.tell(f"unknown-channels:{unknown}:{bot.settings.today()}", notice(text))
        bot.database.set_note("unknown_channels", unknown)


def tell_admins(bot: Bot) -> None:
    """Of each doubt once, and again if it comes back. A message whose doubt has ended loses its button."""
    language = bot.settings.language
    with bot.database.lock("tell_doubts"):
        doubts, told = {doubt.id: doubt for doubt in doubts_of(bot.core)}, _told(bot.database)
        for doubt in doubts.values():
            if doubt.is_complete and doubt.id not in told:
                log.warning("Something is withheld (%s). Run jibiki confirm.", doubt.phrase)
                # The count of ended ones keeps a doubt that comes back from being taken for a repeated post.
                key = f"withheld:{doubt.id}:{bot.database.note(_ENDED_NOTE) or 0}"
                told[doubt.id] = bot.admins.tell(key, _message(doubt, language, bot.directory))
                bot.database.set_note(_TOLD_NOTE, json.dumps(told))
        for ended in told.keys() - doubts.keys():
            _end(bot, ended, notice(say(language, "access.ended")))


def _told(database: Database) -> dict[str, list[tuple[str, str]]]:
    """For each doubt, the channel and `ts` of its messages."""
    told: dict[str, list[tuple[str, str]]] = json.loads(database.note(_TOLD_NOTE) or "{}")
    return told


def _end(bot: Bot, doubt_id: str, message: Message) -> None:
    database, told = bot.database, _told(bot.database)
    for channel, ts in told.pop(doubt_id, ()):
        with suppress(SlackRefused):  # The message or its channel is gone.
            bot.delivery.replace(channel, ts, message)
    database.set_note(_ENDED_NOTE, str(int(database.note(_ENDED_NOTE) or 0) + 1))
    database.set_note(_TOLD_NOTE, json.dumps(told))


def _message(doubt: Doubt, language: Language, directory: Directory) -> Message:
    text = doubt.described(language, directory.channel_name)
    confirm = button(say(language, "access.confirm"), "confirm_access", doubt.id, "danger")
    hint = say(language, "access.list_files" if doubt.files else "access.by_command", id=doubt.id)
    return Message(text, [*sections(escape(text)), actions(confirm), *context(escape(hint))])


class ConfirmAccess(Job):
    click: Click

    def run(self, bot: Bot) -> None:
        click, language = self.click, bot.settings.language
        doubt = next((doubt for doubt in doubts_of(bot.core) if doubt.id == click.value), None)
        if not (is_admin := bot.admins.include(click.user)) or doubt is None:
            phrase = "access.outdated" if is_admin else "access.not_admin"
            bot.delivery.whisper(click, notice(say(bot.directory.language_of(click.user), phrase)))
            return
        text = doubt.described(language, bot.directory.channel_name)
        confirmed = say(language, "access.confirmed", admin=mention(click.user))
        with bot.database.lock("tell_doubts"):
            doubt.confirm()
            log.info("%s confirmed %s (%s).", click.user, doubt.id, doubt.phrase)
            _end(bot, doubt.id, Message(text, [*context(escape(text)), *sections(confirmed)]))


class CheckChannels(Job):
    def run(self, bot: Bot) -> None:
        watch(bot)


def _on_channel_event(bot: Bot, event: dict[str, Any]) -> None:
    """Anyone can join a channel that has been made public, so a join is a reason to look."""
    is_news = event["type"] != "message" or str(event.get("subtype")).startswith("channel_convert_to_")
    if is_news and bot.directory.labels_bound_to(channel := event["channel"]):
        bot.directory.note(Change("channel", channel))
        moment = event.get("event_ts") or event.get("ts") or time.time()
        enqueue(f"check-channel:{channel}:{moment}", CheckChannels())


def _status(bot: Bot, language: Language) -> Iterator[str]:
    if doubts := doubts_of(bot.core):
        yield say(language, "access.status", count=len(doubts))


HANDLERS = Handlers(
    before_serving=lambda bot: bot.directory.check_bindings(),
    repeating=watch,
    clicks={"confirm_access": lambda _, click: enqueue(f"click:{click.id}", ConfirmAccess(click=click))},
    events={"member_joined_channel": _on_channel_event, "message": _on_channel_event},
    status=_status,
)
