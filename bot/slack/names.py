"""Slack sends a mention or a channel link as an id, which means nothing to a reader or a model."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bot.slack.api import SlackError, TokenRefused
from bot.slack.directory import Directory
from bot.slack.markup import escape, to_plain
from bot.slack.waiting import seconds_left, within

_UNNAMED = re.compile(r"<([@#])(\w+)\|?>")
_NAMING_SECONDS = 1


def calls_bot(directory: Directory, markup: str) -> bool:
    return bool(_call(directory).search(markup))


def as_typed(directory: Directory, markup: str) -> str:
    """Plain text with names for ids, and without the mention of the bot."""
    return all_as_typed(directory, [markup])[0]


def all_as_typed(directory: Directory, markups: Sequence[str]) -> list[str]:
    """Names that are not known are looked up for a second at most, those in the last message first."""
    markups = [_call(directory).sub("", markup) for markup in markups]
    unnamed = dict.fromkeys(token for markup in reversed(markups) for token in _UNNAMED.findall(markup))
    with within(_NAMING_SECONDS):
        names = directory.names(target for kind, target in unnamed if kind == "@")
        names |= {target: _channel_name(directory, target) for kind, target in unnamed if kind == "#"}
    return [
        to_plain(_UNNAMED.sub(lambda token: token[1] + escape(names.get(token[2], token[2])), markup))
        for markup in markups
    ]


def _call(directory: Directory) -> re.Pattern[str]:
    return re.compile(rf"<@{directory.bot_user}(\|[^>]*)?>[,:、]?")


def _channel_name(directory: Directory, channel: str) -> str:
    """As in Slack, a private channel's name is not shown: the text may go on to people outside it."""
    with suppress(SlackError, TokenRefused):
        if seconds_left() and directory.is_public(channel):
            return str(directory.channel_info(channel)["name"])
    return "private-channel"
