"""Everyone in the workspace: one list, read in the background and kept current from events."""

import logging
import threading
import time
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bot.slack.api import SlackBusy, SlackError, TokenRefused, look_up, pages, read_page, result_of
from bot.slack.client import SlackClient
from bot.slack.readings import Readings
from bot.slack.waiting import in_background, seconds_left, standing_aside, within
from knowledge.language.text import Language, well_formed

log = logging.getLogger(__name__)

_RELIST_SECONDS = 600
_RETRY_SECONDS = 5
_TRUSTED_SECONDS = 1800
# Past this many unknown people, waiting for the list is cheaper than asking for each.
_MOST_SINGLE_LOOKUPS = 25
_NAMING_SECONDS = 1
_LANGUAGES: dict[str, Language] = {"en": "en", "ja": "ja"}


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    is_staff: bool
    """Not a guest, not of another company, and not unknown."""
    is_deactivated: bool = False
    language: Language | None = None

    @property
    def is_outsider(self) -> bool:
        """Whether their being in a channel keeps company matters out of it."""
        return not self.is_staff and not self.is_deactivated


class People:
    def __init__(self, client: SlackClient, team: str, enterprise: str | None) -> None:
        self._client = client
        self._team, self._enterprise = team, enterprise
        self.readings = Readings(self._read_one, _TRUSTED_SECONDS)
        self._progress = threading.Condition()
        self._listing: Future[None] | None = None
        self._next_listing = float("-inf")

    def keep_listed(self) -> None:
        """Starts to read the whole list, if that is due. It also mends whatever an event failed to tell."""
        if time.monotonic() >= self._next_listing:
            self._start_listing()

    def forget_all(self) -> None:
        with self._progress:
            self.readings.drop_all()
            self._listing, self._next_listing = None, float("-inf")

    def take_in(self, user: dict[str, Any]) -> bool:
        """From `user_change`, with no call. True if it may change what somebody can read.

        Slack can send an event late or twice, so one is believed only where it grants nothing new.
        """
        new, known = self._as_person(user), self.readings.held(user["id"])
        if known and new.is_staff and known.is_staff:
            self.readings.put(new.id, replace(new, language=new.language or known.language), time.monotonic())
            return False
        if new.is_outsider or (known and not known.is_outsider and new.is_deactivated):
            self.readings.put(new.id, new, time.monotonic())
        elif known or not new.is_staff:
            self.readings.drop(new.id)
        return bool(known) or not new.is_staff

    def names(self, users: Iterable[str]) -> dict[str, str]:
        """Of those who are known or quickly found. A name is never worth a wait."""
        wanted = dict.fromkeys(users)
        unknown = [user for user in wanted if not self.readings.last_known(user)]
        most = min(_MOST_SINGLE_LOOKUPS, self._client.pacer.spare("users.info") // 4)
        with within(_NAMING_SECONDS):
            for lookup in [self.readings.start(user) for user in unknown[:most]]:
                with suppress(SlackError, TokenRefused):
                    result_of(lookup)
        return {user: person.name for user in wanted if (person := self.readings.last_known(user))}

    def include_outsider(self, users: Collection[str]) -> bool:
        """Stops at the first one found. Raises SlackError if Slack cannot say."""
        unknown = list(users)
        while True:
            found = [self.readings.held(user) for user in unknown]
            if any(person and person.is_outsider for person in found):
                return True
            if not (unknown := [user for user, person in zip(unknown, found, strict=True) if not person]):
                return False
            spare = self._client.pacer.spare("users.info")
            most = min(_MOST_SINGLE_LOOKUPS, spare) if self._client.pacer.spare("users.list") else spare * 2 // 3
            if len(unknown) <= most or not self._wait_for_more(len(unknown) > spare):
                # The list leaves out other workspaces' people, and those who have just joined.
                lookups = [self.readings.start(user) for user in unknown[:_MOST_SINGLE_LOOKUPS]]
                if any(result_of(lookup).is_outsider for lookup in lookups):
                    return True
                unknown = unknown[_MOST_SINGLE_LOOKUPS:]

    def _wait_for_more(self, is_the_only_way: bool) -> bool:
        """For the list's next page, or a second. False if the list has no more to give."""
        self.keep_listed()
        if (listing := self._listing) is None:
            return True
        if listing.done():
            if is_the_only_way and isinstance(listing.exception(), SlackBusy):
                raise SlackBusy("the list of people")
            return False
        if seconds_left() == 0:
            raise SlackBusy("too slow")
        with standing_aside(), self._progress:
            self._progress.wait(min(seconds_left() or 1, 1))
        return True

    def _start_listing(self) -> None:
        with self._progress:
            if self._listing is None or self._listing.done():
                self._next_listing = time.monotonic() + _RELIST_SECONDS
                self._listing = in_background(self._read_all)
                self._listing.add_done_callback(lambda _: self._announce())

    def _read_all(self) -> None:
        with self._progress:
            this = self._listing
        asked = time.monotonic()
        try:
            for page in pages(self._client.users_list, "members", read_page, limit=1000, include_locale=True):
                for user in page:
                    self.readings.put(user["id"], self._as_person(user), asked)
                self._announce()
                if self._listing is not this:  # All was forgotten, and another has begun.
                    return
                asked = time.monotonic()
        except (SlackError, TokenRefused) as error:
            log.warning("Cannot list the workspace's people. %s", error)
            self._next_listing = time.monotonic() + _RETRY_SECONDS
            raise

    def _announce(self) -> None:
        with self._progress:
            self._progress.notify_all()

    def _read_one(self, user: str) -> Person:
        return self._as_person(look_up(self._client.users_info, user=user, include_locale=True)["user"])

    def is_ours(self, user: dict[str, Any]) -> bool:
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        return user.get("team_id") == self._team or (enterprise is not None and enterprise == self._enterprise)

    def _as_person(self, user: dict[str, Any]) -> Person:
        ours = self.is_ours(user)
        limited = any(user.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger", "deleted"))
        language = _LANGUAGES.get((user.get("locale") or "")[:2])
        return Person(user["id"], name_of(user), ours and not limited, bool(user.get("deleted")), language)


def name_of(user: dict[str, Any]) -> str:
    name = (user.get("profile") or {}).get("display_name") or user.get("real_name") or user.get("name")
    return well_formed(name or user["id"])
