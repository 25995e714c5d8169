"""Who is who, and who can read a channel. Whatever Slack cannot say is taken at its least trusted."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from cachetools import TTLCache
from slack_sdk import WebClient

from bot.slack.api import SlackError, SlackRefused, every, look_up
from knowledge.audience import COMPANY, OUTSIDERS, PUBLIC, STAFF, Audience
from knowledge.language.text import Language
from knowledge.store.database import Database

log = logging.getLogger(__name__)

Cached = TypeVar("Cached")

_CHANNEL_SECONDS = 60
_PERSON_SECONDS = 600
# Past this many unknown members, one list of the workspace is cheaper than asking for each.
_MOST_SINGLE_LOOKUPS = 25


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    is_staff: bool
    """Not a guest, not of another company, and not unknown."""
    is_deactivated: bool = False
    language: Language | None = None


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
        self, client: WebClient, database: Database, labels_in_use: Callable[[], Iterable[str]], language: Language
    ) -> None:
        self._client = client
        self._language = language
        self._database = database
        self._labels_in_use = labels_in_use
        self._lock = threading.Lock()
        self._versions: dict[str, str | None] = {}
        self._caches: dict[str, TTLCache[str, Any]] = {
            "channels": TTLCache(10_000, _CHANNEL_SECONDS),
            "people": TTLCache(200_000, _PERSON_SECONDS),
        }
        identity = look_up(client.auth_test)
        self.bot_user: str = identity["user_id"]
        self._team, self._enterprise, self._site = identity["team_id"], identity.get("enterprise_id"), identity["url"]

    def forget(self, cache: str) -> None:
        """Drops what is known of "channels" or "people". It goes through SQL so that every replica does."""
        self._database.set_note(f"slack_{cache}_version", secrets.token_hex(8))

    def person(self, user: str) -> Person:
        self._drop_stale()
        try:
            return self._person(user)
        except SlackError:
            return Person(user, user, is_staff=False)

    def language_of(self, user: str) -> Language:
        """For someone who has typed nothing to judge by."""
        return self.person(user).language or self._language

    def room(self, channel: str, *, shared: bool = False) -> Room:
        """`shared` is an event's own word that another company is in the channel."""
        self._drop_stale()
        try:
            info = self.channel_info(channel)
            private = _is_private(info)
            if shared or info.get("is_ext_shared") or info.get("is_pending_ext_shared"):
                return Room(channel, OUTSIDERS, private)
            if info.get("is_im"):
                return Room(channel, self._audience_of(self._person(info["user"]), ()).including([channel]), private)
            if not self._all_staff(self._members(channel)):
                return Room(channel, OUTSIDERS, private)
        except SlackError as error:
            log.warning("Cannot tell who is in %s. %s", channel, error)
            return Room(channel, OUTSIDERS, is_private=True, is_known=False)
        tied_here = (label for label in self._channel_labels(()) if self.channel_id(label) == channel)
        return Room(channel, STAFF.including([channel, *tied_here]), private)

    def audience_of(self, user: str, also_check: Iterable[str] = ()) -> Audience:
        """What this person may read in private."""
        return self._audience_of(self.person(user), also_check)

    def is_member(self, user: str, channel: str) -> bool:
        self._drop_stale()
        try:
            return bool((found := self.channel_id(channel)) and user in self._members(found))
        except SlackError:
            return False

    def is_among(self, user: str, people: Iterable[str]) -> bool:
        """`people` are member ids and user groups, as in the settings. A guest is among nobody."""
        return self.person(user).is_staff and any(user in self.expand(entry) for entry in people)

    def expand(self, entry: str) -> list[str]:
        """The members that one entry of the settings stands for."""
        if entry[0] in "UW":
            return [entry]
        with suppress(SlackError):
            if group := self._group_id(entry):
                return self._cached(
                    "channels",
                    group,
                    lambda: list(look_up(self._client.usergroups_users_list, usergroup=group)["users"]),
                )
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
            if pinned := self._cached("channels", "names", self._channel_names).get(channel[1:]):
                self._database.set_note(f"channel {channel}", pinned)
        return pinned

    def require_channel(self, channel: str) -> str:
        """The id of a channel of the settings, or SlackError: SlackRefused if there is no such channel."""
        if found := self.channel_id(channel):
            return found
        # That also finds nothing while Slack is down. This raises then, and otherwise earns a second look.
        self._cached("channels", "names", self._channel_names)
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
            return not _is_private(self.channel_info(channel))
        return False

    def channel_info(self, channel: str) -> dict[str, Any]:
        return self._cached(
            "channels", channel, lambda: dict(look_up(self._client.conversations_info, channel=channel)["channel"])
        )

    def permalink(self, channel: str, ts: str, thread: str | None = None) -> str:
        address = f"{self._site.rstrip('/')}/archives/{channel}/p{ts.replace('.', '')}"
        return f"{address}?thread_ts={thread}&cid={channel}" if thread and thread != ts else address

    def _audience_of(self, person: Person, also_check: Iterable[str]) -> Audience:
        if not person.is_staff:
            return OUTSIDERS
        return STAFF.including(label for label in self._channel_labels(also_check) if self.is_member(person.id, label))

    def _channel_labels(self, others: Iterable[str]) -> set[str]:
        return {*self._labels_in_use(), *others} - {PUBLIC, COMPANY}

    def _exists(self, channel: str) -> bool:
        try:
            return not self.channel_info(channel).get("is_archived")
        except SlackRefused as error:
            return error.code != "channel_not_found"

    def _channel_names(self) -> dict[str, str]:
        options: dict[str, Any] = {"types": "public_channel,private_channel", "exclude_archived": True, "limit": 1000}
        return {
            found["name"]: found["id"]
            for found in every(self._client.conversations_list, "channels", look_up, **options)
        }

    def _members(self, channel: str) -> frozenset[str]:
        def fetch() -> frozenset[str]:
            return frozenset(every(self._client.conversations_members, "members", look_up, channel=channel, limit=1000))

        return self._cached("channels", f"members {channel}", fetch)

    def _group_id(self, entry: str) -> str | None:
        if not entry.startswith("@"):
            return entry
        groups = self._cached("channels", "groups", lambda: look_up(self._client.usergroups_list)["usergroups"])
        return next((group["id"] for group in groups if group["handle"].lower() == entry[1:].lower()), None)

    def _all_staff(self, members: frozenset[str]) -> bool:
        with self._lock:
            unknown = sum(user not in self._caches["people"] for user in members)
        if unknown > _MOST_SINGLE_LOOKUPS:
            with suppress(SlackError):
                for user in every(self._client.users_list, "members", look_up, limit=1000, include_locale=True):
                    with self._lock:
                        self._caches["people"][user["id"]] = self._as_person(user)
        people = (self._person(user) for user in members - {self.bot_user})
        return all(person.is_staff or person.is_deactivated for person in people)

    def _person(self, user: str) -> Person:
        return self._cached(
            "people",
            user,
            lambda: self._as_person(look_up(self._client.users_info, user=user, include_locale=True)["user"]),
        )

    def _as_person(self, user: dict[str, Any]) -> Person:
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        ours = user.get("team_id") == self._team or (enterprise is not None and enterprise == self._enterprise)
        limited = any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger", "deleted"))
        name = (user.get("profile") or {}).get("display_name") or user.get("real_name") or user.get("name")
        languages: dict[str, Language] = {"en": "en", "ja": "ja"}
        language = languages.get((user.get("locale") or "")[:2])
        return Person(user["id"], name or user["id"], ours and not limited, bool(user.get("deleted")), language)

    def _drop_stale(self) -> None:
        for name, cache in self._caches.items():
            version = self._database.note(f"slack_{name}_version")
            with self._lock:
                if self._versions.get(name) != version:
                    self._versions[name] = version
                    cache.clear()

    def _cached(self, cache: str, key: str, fetch: Callable[[], Cached]) -> Cached:
        with self._lock:
            value: Cached | None = self._caches[cache].get(key)
            version = self._versions.get(cache)
        if value is None:
            value = fetch()
            with self._lock:
                if version == self._versions.get(cache):  # Otherwise someone joined while Slack was answering.
                    self._caches[cache][key] = value
        return value


def _is_private(info: dict[str, Any]) -> bool:
    return bool(info.get("is_private") or info.get("is_im") or info.get("is_mpim"))
