"""Slack sends a mention or a channel link as an id, which means nothing to a reader or a model."""

import re
from contextlib import suppress

from bot.slack.api import SlackError
from bot.slack.directory import Directory
from bot.slack.markup import escape, to_plain

_UNNAMED = re.compile(r"<([@#])(\w+)\|?>")


def calls_bot(directory: Directory, markup: str) -> bool:
    return bool(_call(directory).search(markup))


def as_typed(directory: Directory, markup: str) -> str:
    """Plain text with names for ids, and without the mention of the bot."""

    def named(token: re.Match[str]) -> str:
        kind, target = token.groups()
        return kind + escape(directory.person(target).name if kind == "@" else _channel_name(directory, target))

    return to_plain(_UNNAMED.sub(named, _call(directory).sub("", markup)))


def _call(directory: Directory) -> re.Pattern[str]:
    return re.compile(rf"<@{directory.bot_user}(\|[^>]*)?>[,:、]?")


def _channel_name(directory: Directory, channel: str) -> str:
    """As in Slack, a private channel's name is not shown: the text may go on to people outside it."""
    with suppress(SlackError):
        if directory.is_public(channel):
            return str(directory.channel_info(channel)["name"])
    return "private-channel"
