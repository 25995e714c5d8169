"""Channels and their members. What is read is trusted for a minute, and no longer than the next change."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.slack.api import SlackBusy, SlackError, every, look_up, read_page
from bot.slack.client import SlackClient
from bot.slack.readings import Readings
from bot.slack.waiting import first_call, sending

TRUSTED_SECONDS = 60
LONG_LIST = 1000
"""A longer list takes several calls, too many to repeat each minute."""
_LONG_LIST_SECONDS = 1800
_RELIST_SECONDS = 900
_LAST_CALLS = 10  # Kept for DMs and large channels, which no list describes in full.
_ALL_CHANNELS: dict[str, Any] = {"types": "public_channel,private_channel", "exclude_archived": True, "limit": 999}


@dataclass(frozen=True)
class _Roster:
    users: frozenset[str]
    count: int | None
    """Slack's own count just before the list was read. Only for a long list, which events then keep current."""
    read_at: float


@dataclass(frozen=True)
class _Listing:
    ids: dict[str, str]
    """By name."""
    large: list[str]
    """Those with a long list of members that the bot is in."""


class Channels:
    def __init__(self, client: SlackClient) -> None:
        self._client = client
        self.infos = Readings(self._read_info, TRUSTED_SECONDS)
        self._rosters = Readings(self._read_roster, TRUSTED_SECONDS)
        self._listing = Readings(self._read_listing, TRUSTED_SECONDS)
        self._joined = Readings(self._read_joined, TRUSTED_SECONDS)
        self._lock = threading.Lock()
        self._moves: dict[str, dict[str, tuple[float, bool]]] = {}
        """For each large channel, when each person last joined (True) or left."""
        self._next_warming = float("-inf")

    def ids_by_name(self) -> dict[str, str]:
        listing = self._listing.held("", time.monotonic() - _LONG_LIST_SECONDS)
        return (listing if listing and len(listing.ids) > LONG_LIST else self._listing.get("")).ids

    def start_reading(self, channel: str) -> None:
        """So that the calls that follow run side by side."""
        self.infos.start(channel)
        if self._has_short_list(channel):
            self._rosters.start(channel)

    def start_if_there_is_room(self, channel: str, since: float) -> Iterator[Future[Any]]:
        """Reads again what was read before then. If that fails, the older reading stands."""
        if self._client.pacer.has_plenty("conversations.info"):
            yield self.infos.start(channel, since)
        if self._has_short_list(channel) and self._client.pacer.has_plenty("conversations.members"):
            yield self._rosters.start(channel, since)

    def members(self, channel: str) -> frozenset[str]:
        if channel not in self._moves:
            return self._current(channel, self._rosters.get(channel))[0]
        info = self.infos.get(channel)
        if roster := self._rosters.held(channel, time.monotonic() - _LONG_LIST_SECONDS):
            users, count = self._current(channel, roster)
            # Slack's count shows an event that was lost. It sends none for a channel that the bot is not in.
            if info.get("is_member") and count is not None and count == info.get("num_members"):
                return users
            if count != info.get("num_members"):  # Also a list that was read before it was known to be long.
                self._rosters.disprove(channel, roster)
        return self._current(channel, self._rosters.get(channel))[0]

    def readers_if_held(self, channel: str) -> frozenset[str]:
        if other := (self.infos.last_known(channel) or {}).get("user"):
            return frozenset([other])
        roster = self._rosters.last_known(channel)
        return roster.users if roster else frozenset()

    def doubt(self, channel: str, before: float) -> None:
        """What was read before then is read again. Of a long list of members, only the count is."""
        self.infos.drop(channel, before)
        if channel not in self._moves:
            self._rosters.drop(channel, before)

    def note_move(self, channel: str, user: str, *, joined: bool) -> None:
        self.infos.drop(channel)
        with self._lock:
            if channel in self._moves:
                self._moves[channel][user] = time.monotonic(), joined
            else:
                self._rosters.drop(channel)

    def forget(self, channel: str) -> None:
        self.infos.drop(channel)
        self._rosters.drop(channel)
        self._listing.drop_all()

    def forget_all(self) -> None:
        for readings in (self.infos, self._rosters, self._listing):
            readings.drop_all()
        self._next_warming = float("-inf")

    def keep_warm(self) -> None:
        """Reads the long lists before anyone waits for them, if that is due."""
        if (began := time.monotonic()) < self._next_warming:
            return
        self._next_warming = began + TRUSTED_SECONDS  # If this fails.
        listing = self._read_listing("")
        if len(listing.ids) > LONG_LIST:
            self._listing.put("", listing, began)
        for channel in listing.large:
            with self._lock:
                self._moves.setdefault(channel, {})
            self._rosters.get(channel, began - _RELIST_SECONDS / 2)
        if self._next_warming > began:  # Unless all was forgotten meanwhile.
            self._next_warming = began + _RELIST_SECONDS

    def _has_short_list(self, channel: str) -> bool:
        return channel not in self._moves and not channel.startswith("D")

    def _current(self, channel: str, roster: _Roster) -> tuple[frozenset[str], int | None]:
        """With the events since it was read, and the count that Slack should now give."""
        with self._lock:
            moves = {user: joined for user, (at, joined) in self._moves.get(channel, {}).items() if at > roster.read_at}
        came = {user for user, joined in moves.items() if joined}
        users = (roster.users - moves.keys()) | came if moves else roster.users
        return frozenset(users), None if roster.count is None else roster.count + len(users) - len(roster.users)

    def _read_info(self, channel: str) -> dict[str, Any]:
        """When its tier is spent, one call from another describes every channel that the bot is in."""
        began, read = time.monotonic(), partial(self._client.conversations_info, include_num_members=True)
        if self._client.pacer.spare("conversations.info") > _LAST_CALLS:
            try:
                return dict(read(channel=channel)["channel"])
            except SlackBusy as error:
                if not error.retry_after:
                    return dict(read(channel=channel)["channel"])
        with suppress(SlackError):
            if self._has_short_list(channel) and channel in self._joined.get("", began):
                with sending():
                    if info := self.infos.held(channel, began):  # Unless a change has overtaken the list.
                        return info
                    raise SlackBusy("the channel has changed")
        return dict(look_up(read, channel=channel)["channel"])

    def _read_joined(self, _: str) -> dict[str, dict[str, Any]]:
        began, call = time.monotonic(), first_call.get()
        found = every(self._client.users_conversations, "channels", read_page, **_ALL_CHANNELS)
        sent_at = (call and call.sent_at) or began
        infos = {info["id"]: info | {"is_member": True} for info in found if self._has_short_list(info["id"])}
        for channel, info in infos.items():
            self.infos.put(channel, info, sent_at)
        return infos

    def _read_roster(self, channel: str) -> _Roster:
        began, count = time.monotonic(), None
        if channel in self._moves:
            count = self.infos.get(channel, began).get("num_members")
        users = frozenset(every(self._client.conversations_members, "members", read_page, channel=channel, limit=1000))
        if len(users) > LONG_LIST and channel not in self._moves:
            count = (self.infos.held(channel) or {}).get("num_members")
            with self._lock:
                self._moves.setdefault(channel, {})
        return _Roster(users, count, began)

    def _read_listing(self, _: str) -> _Listing:
        found = every(self._client.conversations_list, "channels", read_page, **_ALL_CHANNELS)
        large = [each["id"] for each in found if each.get("is_member") and each.get("num_members", 0) > LONG_LIST]
        return _Listing({each["name"]: each["id"] for each in found}, large)
