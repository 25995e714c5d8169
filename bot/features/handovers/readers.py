"""Slack can delay a post for a minute, in which a guest may join its channel."""

from contextlib import AbstractContextManager

from bot.slack.api import SlackBusy, SlackRefused
from bot.slack.delivery import checking_each_try
from bot.slack.directory import Directory, Room


class ReadersChanged(SlackRefused):
    def __init__(self) -> None:
        super().__init__("readers_changed")


def while_readers_hold(directory: Directory, room: Room, *, shared: bool = False) -> AbstractContextManager[None]:
    """A post to that room meanwhile raises ReadersChanged if its readers may read less than they could."""

    def check(channel: str) -> None:
        if channel == room.id and room.is_known:
            if not (now := directory.room(channel, shared=shared)).is_known:
                raise SlackBusy("members unknown")
            if not now.audience.may_read_all(room.audience.labels):
                raise ReadersChanged

    return checking_each_try(check)
