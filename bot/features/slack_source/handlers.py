from collections.abc import Callable
from typing import Any

from bot.app.context import Bot
from bot.features.documents.exports import sources_of
from bot.features.slack_source import changes
from bot.features.slack_source.store import forget_threads
from bot.features.slack_source.tables import channel_threads
from bot.runtime.handlers import Handlers

Event = dict[str, Any]


def _names(bot: Bot) -> list[str]:
    return [source.name for source in sources_of(bot.core) if source.is_conversation]


def _reading(bot: Bot, channel: str) -> list[str]:
    return [name for name in _names(bot) if bot.directory.last_known_id(name) == channel]


def _on_message(bot: Bot, event: Event) -> None:
    for source in _reading(bot, event["channel"]):
        changes.on_message(bot.database, source, event, bot.directory.bot_user)


def _on_file(*, is_gone: bool) -> Callable[[Bot, Event], None]:
    return lambda bot, event: changes.on_file(bot.database, event["file_id"], is_gone=is_gone)


def _on_left(bot: Bot, event: Event) -> None:
    """`channel_left` and `group_left` are about the bot itself, and name no user."""
    if event.get("user", bot.directory.bot_user) == bot.directory.bot_user:
        for source in _reading(bot, event["channel"]):
            changes.on_left(bot.database, source)


def _on_joined(bot: Bot, event: Event) -> None:
    if event["user"] == bot.directory.bot_user:
        for source in _names(bot):  # A private channel's name could not be found before.
            changes.scan_soon(bot.database, source)


def _after_downtime(bot: Bot, channel: str, _: object) -> None:
    for source in _reading(bot, channel):
        changes.scan_soon(bot.database, source)


def _before_serving(bot: Bot) -> None:
    forget_threads(bot.database, channel_threads.c.source.not_in(_names(bot)))
    for source in _names(bot):
        changes.scan_soon(bot.database, source)


HANDLERS = Handlers(
    events={
        "message": _on_message,
        "file_change": _on_file(is_gone=False),
        **dict.fromkeys(("file_deleted", "file_unshared"), _on_file(is_gone=True)),
        **dict.fromkeys(("member_left_channel", "channel_left", "group_left"), _on_left),
        "member_joined_channel": _on_joined,
    },
    before_serving=_before_serving,
    on_history=_after_downtime,
    expire=changes.expire,
    erase=changes.erase,
)
