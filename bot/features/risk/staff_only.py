"""Digests, alerts and incidents are posted only where no guest or other company reads."""

from contextlib import AbstractContextManager
from functools import partial

from bot.slack.api import SlackBusy
from bot.slack.delivery import checking_each_try
from bot.slack.directory import Directory


class HasOutsiders(Exception):
    pass


def require_staff_only(directory: Directory, channel: str) -> None:
    room = directory.room(channel)
    if not room.is_known:
        raise SlackBusy("members unknown")
    if not room.is_staff_only:
        raise HasOutsiders


def posting_to_staff_only(directory: Directory) -> AbstractContextManager[None]:
    """Any post meanwhile may raise HasOutsiders."""
    return checking_each_try(partial(require_staff_only, directory))
