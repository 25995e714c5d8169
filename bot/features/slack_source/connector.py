"""A channel as a source. Events say which threads to read again, and a scan of the history finds what they missed."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import cast

from bot.app.core import Core
from bot.app.section import channel
from bot.features.slack_source.calls import PatientCalls, as_source_errors, cause_of
from bot.features.slack_source.changes import on_removed, scan_note
from bot.features.slack_source.files import SharedFile, shared_file
from bot.features.slack_source.reading import ChannelReader, mark_of
from bot.features.slack_source.store import HAS_CHANGED, Known, KnownThreads, as_ts, note_change
from bot.features.slack_source.tables import channel_threads as table
from bot.features.slack_source.threads import Raw, Thread
from bot.slack.api import SlackError, SlackRefused, make_client
from bot.slack.files import download
from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Unreadable
from knowledge.sources.connector import (
    Connector,
    Content,
    Context,
    Incomplete,
    Item,
    Listed,
    Restricted,
    Secret,
    SourceError,
    Unread,
    path_of,
)
from knowledge.store.schema import now

SCAN_EVERY = timedelta(minutes=30)
# The history does not show that a reply was edited. So each scan reads some threads again, though they look the same.
LATEST_READ_AGAIN = 10
STALEST_READ_AGAIN = 20

_TABS = "tabs"
"""In place of a `ts`, for the canvases at the top of the channel."""
_REVIVED_WITHIN = timedelta(days=365)
"""The history is listed by when threads began. A reply to an older one is noticed only by its event."""
_LINK = re.compile(
    r"(?:https?://)?[\w.-]+\.slack(?:-gov)?\.com/(?:archives|messages|client/\w+)/(\w+)(/p\d+|/thread/)?.*"
)
_OF_ONE_THREAD = ("unreachable", "slack_refused")
_MOST_FAILURES = 3
_LOST = ("not_in_channel", "channel_not_found")


class SlackChannel(Connector):
    service = "Slack"
    check_seconds = 120
    permissions_note = "Its threads answer only in the channel itself, and in its members' DMs."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._core = cast(Core, context.program)
        self._client = make_client(context.secrets["SLACK_BOT_TOKEN"], context.endpoint)
        self._kept_from = now() - timedelta(days=self._core.settings.retention_days)
        self._in_hand: tuple[Known, Thread | SharedFile | None] | None = None
        self._began = now()
        self._failed: set[str] = set()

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
            with as_source_errors(self._client):
                yield from self._listing()
        except SourceError as error:
            if error.cause.code in _LOST:
                on_removed(self._core.database, self.context.address)
            raise

    def fetch(self, item: Item) -> Content | Restricted:
        assert self._in_hand
        known, held = self._in_hand
        if isinstance(held, SharedFile):
            with as_source_errors(self._client):
                return self._fetch_canvas(held) if held.is_canvas else self._fetch_file(held)
        with as_source_errors(self._client):
            if not held or (known := self._threads.at([known.ts])[known.ts]).changes != known.changes_read:
                known, held = self._reader.read(known)
                self._threads.keep(known)
            if not held.told:
                raise Unreadable("no_text")
            return Content(self._reader.document(held))

    def probe(self) -> str:
        with as_source_errors(self._client):
            next((reader := self._reader).history(0, limit=1))
        if self._client.lacks("users:read"):
            raise SourceError("scope_missing", scope="users:read")
        lacking = [kind for kind in ("files", "canvases") if self._client.lacks(f"{kind}:read")]
        reads = f"It reads the last {self._core.settings.retention_days} days of {reader.name} (retention_days)."
        return " ".join([reads, *(f"Its {kind} need the scope {kind}:read." for kind in lacking)])

    @cached_property
    def _reader(self) -> ChannelReader:
        core, call = self._core, PatientCalls(self._client, self.context)
        return ChannelReader(self._client, call, core.database, self.context.address, core.settings.timezone)

    @cached_property
    def _threads(self) -> KnownThreads:
        return KnownThreads(self._core.database, self.context.address, self._reader.channel)

    def _listing(self) -> Iterator[Listed]:
        """Each thread is listed once: as soon as it has been read, or else at the end, from what is known."""
        threads, database, note = self._threads, self._core.database, scan_note(self.context.address)
        threads.forget((table.c.channel != threads.channel) | (table.c.last_ts < as_ts(self._kept_from)))
        scope = f"{threads.channel} {self._core.settings.retention_days}"
        scanned, _, scanned_at = (noted := database.note(note) or "").rpartition(" ")
        is_recent = scanned == scope and timedelta(0) <= now() - datetime.fromisoformat(scanned_at) < SCAN_EVERY
        for known in threads.find(HAS_CHANGED):
            yield from self._read(known)
        if not (is_recent and self._core.serving):
            yield from self._scan()
            yield from self._read_again()
            if (database.note(note) or "") == noted:  # Unless events were missed meanwhile.
                database.set_note(note, f"{scope} {self._began.isoformat()}")
        for known in threads.each(table.c.read_at < self._began, table.c.ts.not_in(self._failed)):
            yield from self._listed(known, None)

    def _scan(self) -> Iterator[Listed]:
        oldest, kept_from = self._kept_from - _REVIVED_WITHIN, as_ts(self._kept_from)
        seen: set[str] = set()
        yield from self._read(self._threads.at([_TABS])[_TABS])
        for page in self._reader.history(oldest.timestamp()):
            live = {each["ts"]: each for each in page if (each.get("latest_reply") or each["ts"]) >= kept_from}
            seen.update(live)
            for ts, known in self._threads.at(list(live)).items():
                # A canvas is edited, and shared otherwise, without a trace in its message.
                if known.mark != mark_of(live[ts]) or any(
                    file.is_canvas or file.trouble == "restricted" for file in known.files
                ):
                    yield from self._read(known, live[ts])
        listed = table.c.ts > as_ts(oldest), table.c.ts != _TABS, table.c.read_at < self._began, ~HAS_CHANGED
        for known in self._threads.each(*listed):
            if known.ts not in seen:
                self._threads.forget(table.c.ts == known.ts)

    def _read_again(self) -> Iterator[Listed]:
        unread = table.c.has_replies, table.c.read_at < self._began
        for order, most in ((table.c.last_ts.desc(), LATEST_READ_AGAIN), (table.c.read_at, STALEST_READ_AGAIN)):
            for known in self._threads.find(*unread, by=order, most=most):
                yield from self._read(known)

    def _read(self, known: Known, first: Raw | None = None) -> Iterator[Listed]:
        if known.ts in self._failed or (known.read_at and known.read_at >= self._began):
            return
        # After an event, the page of history may be older than the change.
        first = None if known.changes else first
        try:
            known, thread = (
                (self._reader.read_tabs(known), None) if known.ts == _TABS else self._reader.read(known, first)
            )
        except SlackError as error:
            cause = cause_of(error, self._client)
            if cause.code not in _OF_ONE_THREAD or len(self._failed) >= _MOST_FAILURES:
                raise
            # It has another try at the next check, and does not keep the others from being read.
            self._failed.add(known.ts)
            note_change(self._core.database, known, last_ts=as_ts(now()))
            yield Incomplete(cause)
            return
        self._threads.keep(known)
        if known.last_ts >= as_ts(self._kept_from):
            yield from self._listed(known, thread)

    def _listed(self, known: Known, thread: Thread | None) -> Iterator[Listed]:
        if known.version:
            self._in_hand = known, thread
            path = path_of("threads", f"{datetime.fromtimestamp(float(known.ts), UTC):%Y-%m-%d}", known.ts)
            url = self._reader.permalink(known.ts)
            yield Item(known.item_id, path, known.version, url, ".md", changed_at=float(known.last_ts))
        for file in known.files:
            self._in_hand = known, file
            path = path_of("canvases" if file.is_canvas else "files", file.name)
            if file.trouble == "restricted":
                yield Restricted(file.id)
            elif file.trouble:
                yield Unread(file.id, path, Cause(file.trouble))
            elif file.is_canvas:
                yield Item(file.id, path, file.version, file.url, ".md", file.name)
            else:
                yield Item(file.id, path, file.version, file.url, size=file.size)

    def _fetch_canvas(self, file: SharedFile) -> Content | Restricted:
        if self._client.lacks("canvases:read"):
            raise SourceError("scope_missing", scope="canvases:read")
        try:
            return Content(self._reader.canvas(file), anchor=lambda _: "", said=self._reader.who_shared(file))
        except SlackRefused as error:
            if error.code != "canvas_not_found":
                raise
            return Restricted(file.id)

    def _fetch_file(self, file: SharedFile) -> Content | Restricted:
        info = self._reader.file_info(file.id)
        if (trouble := shared_file(info, file.by, file.message, self._reader.channel).trouble) == "restricted":
            return Restricted(file.id)
        if trouble:
            raise Unreadable(trouble)
        try:
            body = download(self._client, info, limits.MOST_BYTES)
        except SlackRefused as error:
            if error.code == "too_large":
                limits.check_size(limits.MOST_BYTES + 1)
            if error.code == "external":
                raise Unreadable("linked_file") from error
            raise SourceError("not_given") from error
        return Content(body, anchor=lambda _: "", said=self._reader.who_shared(file))
