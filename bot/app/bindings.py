"""Binds each channel label to one channel and to its privacy. If either changes, the label is withheld."""

import json
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, select, update

from bot.app.tables import channel_bindings
from bot.slack.api import LookupFailed, SlackError, SlackRefused
from bot.slack.directory import Directory, Room, is_closed
from knowledge.audience import COMPANY, PUBLIC, Audience
from knowledge.store.database import Database, insert_new
from knowledge.store.schema import now
from knowledge.value import Value

_INHERITED_NOTE = "inherited_channels"


class Binding(Value):
    label: str
    channel: str
    is_private: bool
    found_channel: str | None = None
    found_private: bool | None = None
    changed_at: datetime | None = None
    """Stays set if the channel is made private again, since people may have joined meanwhile."""

    @property
    def is_withheld(self) -> bool:
        return self.changed_at is not None

    @property
    def last_seen(self) -> tuple[str, bool | None]:
        return (self.found_channel, self.found_private) if self.found_channel else (self.channel, self.is_private)


def withheld_bindings(database: Database) -> list[Binding]:
    return _find(database, channel_bindings.c.changed_at.is_not(None))


def confirm_bindings(database: Database, shown: Iterable[Binding]) -> None:
    """Accepts each channel as it was shown to the admin. If it has changed since, the next check withholds it again."""
    with database.transaction() as sql:
        for binding in shown:
            confirmed = Binding(
                label=binding.label, channel=binding.last_seen[0], is_private=bool(binding.found_private)
            )
            sql.execute(
                update(channel_bindings).where(channel_bindings.c.label == binding.label).values(dict(confirmed))
            )


class BoundDirectory(Directory):
    """A directory whose audiences hold a channel's label only while its binding holds."""

    def room(self, channel: str, *, shared: bool = False) -> Room:
        room = super().room(channel, shared=shared)
        try:
            return replace(room, audience=self._within_bindings(room.audience, room=channel))
        except SlackError:
            return replace(room, audience=_without_channels(room.audience), is_known=False)

    def audience_of(self, user: str, also_check: Iterable[str] = ()) -> Audience:
        audience = super().audience_of(user, also_check)
        try:
            return self._within_bindings(audience, user=user)
        except SlackError:
            return _without_channels(audience)

    def check_bindings(self) -> None:
        """Of every label in use, from what the directory knows."""
        labels, is_complete = _channel_labels(self._labels_in_use()), True
        known = self._bindings_of(labels)
        for label in labels:
            try:
                self._check(label, known.get(label))
            except SlackError:
                is_complete = False
        if is_complete and self._database.note(_INHERITED_NOTE):
            self._database.set_note(_INHERITED_NOTE, "")

    def knows_all_of(self, user: str) -> bool:
        """False while Slack cannot say whether this person is in one of the channels that sources are tied to."""
        try:
            if self.person(user).is_staff:
                for label in _channel_labels(self._labels_in_use()):
                    self.is_member(user, label)
        except LookupFailed:
            return False
        return True

    def unknown_channels(self, but: Collection[str] = ()) -> list[str]:
        """The labels in use that name no channel, so that nobody can read their sources."""
        unknown = []
        for label in sorted(label for label in self._labels_in_use() if label.startswith("#") and label not in but):
            try:
                self.require_channel(label)
            except SlackError as error:
                unknown += [label] * isinstance(error, SlackRefused)
        return unknown

    def labels_bound_to(self, channel: str) -> set[str]:
        bound = {binding.label for binding in _find(self._database, channel_bindings.c.channel == channel)}
        return bound.intersection(self._labels_in_use()) if bound else bound

    def _bindings_of(self, labels: set[str]) -> dict[str, Binding]:
        """With every withheld one."""
        wanted = channel_bindings.c.label.in_(labels) | channel_bindings.c.changed_at.is_not(None)
        return {binding.label: binding for binding in _find(self._database, wanted)}

    def _within_bindings(self, audience: Audience, room: str | None = None, user: str | None = None) -> Audience:
        if not audience.may_read(COMPANY):
            return audience
        labels = _channel_labels(audience.labels)
        known = self._bindings_of(labels)
        withheld = {label for label in labels if not self._check(label, known.get(label))}
        concerned = set(withheld)
        for binding in known.values():
            if binding.is_withheld and binding.label not in labels:
                with suppress(SlackError):
                    person = user or (room and self.channel_info(room).get("user"))
                    if room == binding.channel or (person and self.is_member(person, binding.channel)):
                        concerned.add(binding.label)
        in_use = concerned.intersection(self._labels_in_use()) if concerned else concerned
        return audience.model_copy(update={"labels": audience.labels - withheld, "withheld": frozenset(in_use)})

    def _check(self, label: str, binding: Binding | None) -> bool:
        """Whether the label may be used."""
        if not (channel := self.channel_id(label)):
            return False
        is_private = is_closed(self.channel_info(channel))
        binding = binding or self._bind(label, channel, is_private)
        if (channel, is_private) != binding.last_seen:
            is_private = is_closed(self._fresh_info(channel))  # A stale cache must never change a binding.
        if (channel, is_private) == binding.last_seen:
            return not binding.is_withheld
        has_narrowed = channel == binding.channel and is_private and not binding.is_withheld
        changes = {"found_channel": channel, "found_private": is_private, "changed_at": binding.changed_at or now()}
        with self._database.transaction() as sql:
            this = update(channel_bindings).where(channel_bindings.c.label == label)
            sql.execute(this.values({"is_private": True} if has_narrowed else changes))
        for other in _find(self._database, channel_bindings.c.channel == channel):  # Its name and its id change as one.
            if other.last_seen == (channel, not is_private):
                self._check(other.label, other)
        return has_narrowed

    def _bind(self, label: str, channel: str, is_private: bool) -> Binding:
        """Naming a channel in the settings confirms it as it is.

        A data folder from 0.1.0 has been running on its labels for a while. Each is taken to have been private,
        unless a question shows that it was public from the start.
        """
        if (stored := self._database.note(_INHERITED_NOTE)) and label in self._labels_in_use():
            inherited = json.loads(stored)
            channel = inherited["ids"].get(label, channel)
            is_private = is_private or channel not in inherited["public"]
        with self._database.transaction() as sql:
            insert_new(sql, channel_bindings, {"label": label, "channel": channel, "is_private": is_private})
        return _find(self._database, channel_bindings.c.label == label)[0]

    def _fresh_info(self, channel: str) -> dict[str, Any]:
        self._channels.doubt(channel, time.monotonic())
        return self.channel_info(channel)


def _find(database: Database, condition: ColumnElement[bool]) -> list[Binding]:
    with database.transaction() as sql:
        rows = sql.execute(select(channel_bindings).where(condition).order_by(channel_bindings.c.label)).mappings()
        return [Binding(**row) for row in rows]


def _channel_labels(labels: Iterable[str]) -> set[str]:
    """A DM's own label is left out: it can never gain a reader."""
    return {label for label in labels if label not in (PUBLIC, COMPANY) and not label.startswith("D")}


def _without_channels(audience: Audience) -> Audience:
    return Audience(labels=audience.labels - _channel_labels(audience.labels))
