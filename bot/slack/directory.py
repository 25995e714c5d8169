"""Who is who, and who can read a channel. Whatever Slack cannot say is taken at its least trusted."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.slack.api import LookupFailed, SlackError, SlackRefused, TokenRefused, look_up, no_guessing, result_of
from bot.slack.changes import EVERYTHING, Change, Changes
from bot.slack.channels import TRUSTED_SECONDS, Channels
from bot.slack.client import SlackClient
from bot.slack.people import People
from bot.slack.people import Person as Person
from bot.slack.readings import Readings
from bot.slack.waiting import within
from knowledge.audience import COMPANY, OUTSIDERS, PUBLIC, STAFF, Audience
from knowledge.language.text import Language
from knowledge.store.database import Database

log = logging.getLogger(__name__)

_LANGUAGE_SECONDS = 1
_READING_AGAIN_SECONDS = 2
_SMALL_ROOM = 5


@dataclass(frozen=True)
class Room:
    id: str
    audience: Audience
    is_private: bool
    """A DM or a private channel."""
    is_known: bool = True
    """False if Slack could not say who is in it."""

    @property
    def is_staff_only(self) -> bool:
        return self.audience.may_read(COMPANY)


class Directory:
    def __init__(
        self, client: SlackClient, database: Database, labels_in_use: Callable[[], Iterable[str]], language: Language
    ) -> None:
        self._client = client
        self._language = language
        self._database = database
        self._labels_in_use = labels_in_use
        identity = look_up(client.auth_test)
        self.bot_user: str = identity["user_id"]
        self._site = identity["url"]
        self._people = People(client, identity["team_id"], identity.get("enterprise_id"))
        self._channels = Channels(client)
        self._groups = Readings(lambda _: list(look_up(client.usergroups_list)["usergroups"]), TRUSTED_SECONDS)
        self._group_members = Readings(
            lambda group: list(look_up(client.usergroups_users_list, usergroup=group)["users"]), TRUSTED_SECONDS
        )
        self._changes = Changes(database, self._apply)

    def keep_current(self) -> None:
        """Reads the long lists, when they are due, so that nobody waits for them."""
        self._changes.follow()
        self._people.keep_listed()
        try:
            self._channels.keep_warm()
        except (SlackError, TokenRefused) as error:
            log.warning("Cannot list the workspace's channels. %s", error)

    def note(self, change: Change) -> None:
        """Here at once, and on every other replica before its next look."""
        self._apply(change)
        self._changes.share(change)

    def note_user(self, user: dict[str, Any]) -> None:
        """From `user_change`, which also comes for every new status emoji."""
        if self._people.take_in(user):
            self._changes.share(Change("person", person=user["id"]))

    def note_privacy(self, channel: str, *, is_private: bool) -> None:
        """Each message says what kind of channel it is in, and no event tells a bot when that changes."""
        if (info := self._channels.infos.held(channel)) and is_closed(info) != is_private:
            self.note(Change("channel", channel))

    def forget(self, cache: str) -> None:
        """Drops what is known of "channels" or "people"."""
        self.note(Change("people" if cache == "people" else "channels"))

    def forget_here(self) -> None:
        for change in EVERYTHING:
            self._apply(change)

    def forget_all(self) -> None:
        """For when events may have been missed. It is forgotten here even if the others cannot be told."""
        self.forget_here()
        for change in EVERYTHING:
            self._changes.share(change)

    def read_again(self, channel: str, labels: Iterable[str], since: float) -> None:
        """Before text with these labels is posted: what was read before `since` is read again, in case of a late event.

        For a channel's sources that must succeed. For the company's it is tried, as far as the rate tiers allow, and
        otherwise events and the minute for which a reading is trusted must do.
        """
        if not (restricted := set(labels) - {PUBLIC}):
            return
        readers = self._channels.readers_if_held(channel) - {self.bot_user}
        few = readers if len(readers) <= _SMALL_ROOM and self._client.pacer.has_plenty("users.info") else ()
        readings: list[Future[Any]] = [self._people.readings.start(user, since) for user in few]
        if tied := set(filter(None, map(self.last_known_id, restricted - {COMPANY}))):
            for each in {channel, *tied}:
                self._channels.doubt(each, since)
                self._channels.start_reading(each)
        else:
            readings += self._channels.start_if_there_is_room(channel, since)
        with within(_READING_AGAIN_SECONDS):
            for reading in readings:
                with suppress(SlackError):
                    result_of(reading)

    def person(self, user: str) -> Person:
        """Raises LookupFailed while Slack is busy, as do `is_member`, `is_among` and `expand`."""
        self._changes.follow()
        with no_guessing(), suppress(SlackRefused):
            return self._people.readings.get(user)
        return Person(user, user, is_staff=False)

    def is_of_another_company(self, user: dict[str, Any]) -> bool:
        """From Slack's own description of them."""
        return not self._people.is_ours(user)

    def names(self, users: Iterable[str]) -> dict[str, str]:
        """By id, of those who are known or found at once."""
        return self._people.names(users)

    def language_of(self, user: str) -> Language:
        """For someone who has typed nothing to judge by."""
        with suppress(SlackError, TokenRefused), within(_LANGUAGE_SECONDS):
            self._people.readings.get(user)
        person = self._people.readings.last_known(user)
        return (person and person.language) or self._language

    def room(self, channel: str, *, shared: bool = False) -> Room:
        """`shared` is an event's own word that another company is in the channel."""
        self._changes.follow()
        try:
            self._start_reading([channel] if not shared else [])
            info = self.channel_info(channel)
            private = is_closed(info)
            if shared or info.get("is_ext_shared") or info.get("is_pending_ext_shared"):
                return Room(channel, OUTSIDERS, private)
            if info.get("is_im"):
                person = self._people.readings.get(info["user"])
                return Room(channel, self._audience_of(person, ()).including([channel]), private)
            self._start_reading(self._channel_labels(()))
            if self._people.include_outsider(self._channels.members(channel) - {self.bot_user}):
                return Room(channel, OUTSIDERS, private)
        except SlackError as error:
            log.warning("Cannot tell who is in %s. %s", channel, error)
            return Room(channel, OUTSIDERS, is_private=True, is_known=False)
        tied_here = (label for label in self._channel_labels(()) if self.channel_id(label) == channel)
        return Room(channel, STAFF.including([channel, *tied_here]), private)

    def audience_of(self, user: str, also_check: Iterable[str] = ()) -> Audience:
        """What this person may read in private."""
        try:
            return self._audience_of(self.person(user), also_check)
        except LookupFailed:
            return OUTSIDERS

    def is_member(self, user: str, channel: str) -> bool:
        self._changes.follow()
        with no_guessing(), suppress(SlackRefused):
            return user in self._channels.members(self.require_channel(channel))
        return False

    def is_among(self, user: str, people: Iterable[str]) -> bool:
        """`people` are member ids and user groups, as in the settings. A guest is among nobody."""
        return self.person(user).is_staff and any(user in self.expand(entry) for entry in people)

    def expand(self, entry: str) -> list[str]:
        """The members that one entry of the settings stands for."""
        if entry[0] in "UW":
            return [entry]
        with no_guessing(), suppress(SlackRefused):
            if group := self._group_id(entry):
                return self._group_members.get(group)
        return []

    def ping(self, entry: str) -> str | None:
        """The markup that notifies a person or user group of the settings."""
        if entry[0] in "UW":
            return f"<@{entry}>"
        with suppress(SlackError):
            if group := self._group_id(entry):
                return f"<!subteam^{group}>"
        return None

    def channel_id(self, channel: str) -> str | None:
        """A name stays with the channel that first had it, so nobody gains access by taking over a name."""
        if not channel.startswith("#"):
            return channel
        pinned = self._database.note(f"channel {channel}")
        with suppress(SlackError):
            if pinned and self._exists(pinned):
                return pinned
            if pinned := self._channels.ids_by_name().get(channel[1:]):
                self._database.set_note(f"channel {channel}", pinned)
        return pinned

    def last_known_id(self, channel: str) -> str | None:
        """Without a call to Slack."""
        return self._database.note(f"channel {channel}") if channel.startswith("#") else channel

    def require_channel(self, channel: str) -> str:
        """The id of a channel of the settings, or SlackError: SlackRefused if there is no such channel."""
        if found := self.channel_id(channel):
            return found
        # That also finds nothing while Slack is down. This raises then, and otherwise earns a second look.
        self._channels.ids_by_name()
        if found := self.channel_id(channel):
            return found
        raise SlackRefused("channel_not_found")

    def can_post(self, channel: str) -> bool:
        with suppress(SlackRefused):
            info = self.channel_info(channel)
            return bool(info.get("is_member")) and not info.get("is_archived")
        return False

    def is_public(self, channel: str) -> bool:
        with suppress(SlackError):
            return not is_closed(self.channel_info(channel))
        return False

    def channel_info(self, channel: str) -> dict[str, Any]:
        self._changes.follow()
        return self._channels.infos.get(channel)

    def channel_name(self, channel: str) -> str:
        """ "#name" for an id, if Slack can say. A private channel's name is not for everyone."""
        with suppress(SlackError):
            if channel[0] in "CG" and (name := self.channel_info(channel).get("name")):
                return f"#{name}"
        return channel

    def permalink(self, channel: str, ts: str, thread: str | None = None) -> str:
        address = f"{self._site.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
        return f"{address}?thread_ts={thread}&cid={channel}" if thread and thread != ts else address

    def _audience_of(self, person: Person, also_check: Iterable[str]) -> Audience:
        if not person.is_staff:
            return OUTSIDERS
        self._start_reading(labels := self._channel_labels(also_check))
        return STAFF.including(label for label in labels if self._is_surely_member(person.id, label))

    def _is_surely_member(self, user: str, channel: str) -> bool:
        with suppress(LookupFailed):
            return self.is_member(user, channel)
        return False

    def _channel_labels(self, others: Iterable[str]) -> set[str]:
        return {*self._labels_in_use(), *others} - {PUBLIC, COMPANY}

    def _exists(self, channel: str) -> bool:
        try:
            return not self.channel_info(channel).get("is_archived")
        except SlackRefused as error:
            return error.code != "channel_not_found"

    def _start_reading(self, channels: Iterable[str]) -> None:
        for channel in filter(None, map(self.last_known_id, channels)):
            self._channels.start_reading(channel)

    def _group_id(self, entry: str) -> str | None:
        if not entry.startswith("@"):
            return entry
        groups = self._groups.get("")
        return next((group["id"] for group in groups if group["handle"].lower() == entry[1:].lower()), None)

    def _apply(self, change: Change) -> None:
        match change.kind:
            case "joined" | "left" if change.person != self.bot_user:
                self._channels.note_move(change.channel, change.person, joined=change.kind == "joined")
            case "joined" | "left" | "channel":
                self._channels.forget(change.channel)
            case "person":
                self._people.readings.drop(change.person)
            case "people":
                self._people.forget_all()
            case "channels":
                self._channels.forget_all()
                self._groups.drop_all()
                self._group_members.drop_all()


def is_closed(info: dict[str, Any]) -> bool:
    """A private channel or a DM, which nobody can join of their own accord."""
    return bool(info.get("is_private") or info.get("is_im") or info.get("is_mpim"))
