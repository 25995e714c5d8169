"""A Slack channel as a source of documents."""

import re
from collections.abc import Iterator
from typing import cast

from bot.app.core import Core
from bot.app.section import channel
from bot.features.slack_source.calls import PatientCalls, as_source_errors, cause_of
from bot.features.slack_source.changes import on_removed, on_renamed
from bot.features.slack_source.files import SharedFile
from bot.features.slack_source.listing import ChannelListing
from bot.features.slack_source.reading import ChannelReader
from bot.features.slack_source.store import KnownThreads
from bot.slack.api import SlackRefused, make_client
from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.sources.connector import (
    Connector,
    Content,
    Context,
    Item,
    Listed,
    Restricted,
    Secret,
    SourceError,
)
from knowledge.sources.once import once

_LINK = re.compile(
    r"(?:https?://)?[\w.-]+\.slack(?:-gov)?\.com/(?:archives|messages|client/\w+)/(\w+)(/p\d+|/thread/)?.*"
)
_LOST = ("not_in_channel", "channel_not_found")


class SlackChannel(Connector):
    service = "Slack"
    check_seconds = 120
    permissions_note = "Its threads answer only in the channel itself, and in its members' DMs."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._core = cast(Core, context.program)
        self._client = make_client(context.secrets["SLACK_BOT_TOKEN"], context.endpoint)

    @classmethod
    def recognises(cls, address: str) -> bool:
        return bool(_LINK.fullmatch(address) or re.fullmatch(r"#[^\s#/]+", address))

    @classmethod
    def canonical(cls, address: str) -> str:
        written = address.strip().replace("＃", "#")
        if link := _LINK.fullmatch(written):
            if link[2]:
                raise ValueError(f'that is a link to one message; to read its whole channel, write "{link[1]}"')
            written = link[1]
        elif re.fullmatch(r"[^\s#@/:A-Z]+", written):
            written = f"#{written}"
        return channel(written)

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        return (Secret("SLACK_BOT_TOKEN", "Install the Slack app from manifest.yaml, and copy its bot token."),)

    def items(self) -> Iterator[Listed]:
        try:
            with as_source_errors():
                if self.context.memory.get("name") != (name := self._reader.name):
                    on_renamed(self._core.database, self.context.address, name)
                    self.context.memory["name"] = name
                yield from self._listing
        except SourceError as error:
            if error.cause.code in _LOST:
                on_removed(self._core.database, self.context.address)
            raise

    def fetch(self, item: Item) -> Content | Restricted:
        assert self._listing.in_hand
        known, held = self._listing.in_hand
        with as_source_errors():
            if isinstance(held, SharedFile):
                return self._fetch_file(held)
            if not held or (known := self._threads.at([known.ts])[known.ts]).changes != known.changes_read:
                known, held = self._reader.read(known)
                self._threads.keep(known)
            if not held.told:
                raise Unreadable("no_text")
            return Content(self._reader.document(held))

    def probe(self) -> str:
        with as_source_errors():
            (reader := self._reader).try_reading()
            has_outsiders = reader.has_outsiders()
        if self._client.lacks("users:read"):
            raise SourceError("scope_missing", scope="users:read")
        said = [f"It reads the last {self._core.settings.retention_days} days of {reader.name} (retention_days)."]
        said += (
            f"Its {kind} need the scope {kind}:read."
            for kind in ("files", "canvases")
            if self._client.lacks(f"{kind}:read")
        )
        if has_outsiders:
            said.append("It has guests or another company in it, so its threads answer by DM alone, and only to staff.")
        return " ".join(said)

    @once
    def _reader(self) -> ChannelReader:
        core, call = self._core, PatientCalls(self._client, self.context)
        return ChannelReader(self._client, call, core.database, self.context.address, core.settings)

    @once
    def _threads(self) -> KnownThreads:
        return KnownThreads(self._core.database, self.context.address, self._reader.channel)

    @once
    def _listing(self) -> ChannelListing:
        days = self._core.settings.retention_days
        return ChannelListing(self._reader, self._threads, days, hears_events=self._core.serving)

    def _fetch_file(self, file: SharedFile) -> Content | Restricted:
        if self._client.lacks(scope := "canvases:read" if file.is_canvas else "files:read"):
            raise SourceError("scope_missing", scope=scope)
        try:
            body, said = self._reader.content_of(file)
        except SlackRefused as error:
            if error.code == "too_large":
                limits.check_size(limits.MOST_BYTES + 1)
            if error.code == "external":
                raise Unreadable("linked_file") from error
            if error.code == "not_given":  # Such as a sign-in page, which says nothing of the file.
                raise SourceError("not_given") from error
            if cause_of(error).code != "slack_refused":
                raise
            return Restricted(file.id)
        return Content(body, anchor=lambda _: "", said=said)
