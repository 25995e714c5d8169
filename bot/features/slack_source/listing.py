"""Lists a channel. Events say which threads to read again, and a scan of the history finds what they missed."""

from collections.abc import Generator, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from sqlalchemy import ColumnElement

from bot.features.slack_source.calls import cause_of
from bot.features.slack_source.changes import drop_threads, scan_note
from bot.features.slack_source.files import SharedFile
from bot.features.slack_source.reading import ChannelReader, mark_of
from bot.features.slack_source.store import HAS_CHANGED, Known, KnownThreads, as_ts, note_change
from bot.features.slack_source.tables import channel_threads as table
from bot.features.slack_source.threads import Raw, Thread
from bot.slack.api import SlackError
from knowledge.readers.causes import Cause
from knowledge.sources.connector import Incomplete, Item, Listed, Restricted, Unread, path_of
from knowledge.sources.mirror import check_soon, withdraw
from knowledge.store.schema import now

SCAN_EVERY = timedelta(minutes=30)
# The history does not show that a reply was edited. So each scan reads some threads again, though they look the same.
LATEST_READ_AGAIN = 10
STALEST_READ_AGAIN = 20
READ_BEFORE_GIVING_WAY = 10
"""A scan that has read this many threads makes way for an event, and goes on in the next sync."""

_TABS = "tabs"
"""In place of a `ts`, for the canvases at the top of the channel."""
_REVIVED_WITHIN = timedelta(days=365)
"""The history is listed by when threads began. A reply to an older one is noticed only by its event."""
_MOST_FAILURES_IN_A_ROW = 5
_WAS_READ = table.c.read_at.is_not(None)


class ChannelListing:
    """For one sync. Each thread is listed once: as soon as it has been read, or else at the end, from what is known."""

    def __init__(self, reader: ChannelReader, threads: KnownThreads, days: int, *, hears_events: bool) -> None:
        self._reader, self._threads, self._hears_events = reader, threads, hears_events
        self._database, self._source = threads.database, threads.source
        self._scope = f"{threads.channel} {days}"
        self._kept_from = now() - timedelta(days=min(days, 365 * 100))
        self._done: set[str] = set()
        self._failures = 0
        self.in_hand: tuple[Known, Thread | SharedFile | None] | None = None
        """What the last item was made from."""

    def __iter__(self) -> Iterator[Listed]:
        database, note, began = self._database, scan_note(self._source), now()
        self._drop((table.c.channel != self._threads.channel) | (table.c.last_ts < as_ts(self._kept_from)))
        scanned, _, scanned_at = (noted := database.note(note) or "").rpartition(" ")
        has_heard_all = self._hears_events and scanned == self._scope
        for known in self._threads.find(HAS_CHANGED):
            yield from self._read(known)
        if not (has_heard_all and timedelta(0) <= began - datetime.fromisoformat(scanned_at) < SCAN_EVERY):
            if not (yield from self._scan(has_heard_all)):
                check_soon(database, self._source)
            elif (database.note(note) or "") == noted:  # Unless events were missed meanwhile.
                database.set_note(note, f"{self._scope} {began.isoformat()}")
        for known in self._threads.each(_WAS_READ):
            if known.ts not in self._done:
                yield from self._listed(known, None)

    def _scan(self, has_heard_all: bool) -> Generator[Listed, None, bool]:
        """Returns whether it got to the end."""
        oldest, kept_from = self._kept_from - _REVIVED_WITHIN, as_ts(self._kept_from)
        seen: set[str] = set()
        yield from self._read(self._threads.at([_TABS])[_TABS])
        enough = len(self._done) + READ_BEFORE_GIVING_WAY
        for page in self._reader.history(oldest.timestamp()):
            live = {each["ts"]: each for each in page if (each.get("latest_reply") or each["ts"]) >= kept_from}
            seen.update(live)
            for ts, known in self._threads.at(list(live)).items():
                if ts in self._done:
                    continue
                # The history shows neither what becomes of a canvas nor the files in replies. Events tell of those.
                unsure = [file for file in known.files if file.is_canvas or not has_heard_all]
                if known.mark != mark_of(live[ts]) or any(map(self._reader.has_changed, unsure)):
                    yield from self._read(known, live[ts])
                    if self._hears_events and len(self._done) >= enough and self._threads.find(HAS_CHANGED, most=1):
                        return False
        in_history = self._threads.each(table.c.ts > as_ts(oldest), _WAS_READ, ~HAS_CHANGED)
        drop_threads(
            self._database, [known for known in in_history if known.ts not in seen and known.ts not in self._done]
        )
        for order, most in ((table.c.last_ts.desc(), LATEST_READ_AGAIN), (table.c.read_at, STALEST_READ_AGAIN)):
            found = self._threads.find(table.c.has_replies, by=order, most=most + len(self._done))
            for known in islice((known for known in found if known.ts not in self._done), most):
                yield from self._read(known)
        return True

    def _drop(self, condition: ColumnElement[bool]) -> None:
        drop_threads(self._database, self._threads.find(condition))

    def _read(self, known: Known, first: Raw | None = None) -> Iterator[Listed]:
        if known.ts in self._done:
            return
        self._done.add(known.ts)
        before = known
        try:
            if known.ts == _TABS:
                known, thread = self._reader.read_tabs(known), None
            else:  # After an event, the page of history may be older than the change.
                known, thread = self._reader.read(known, None if known.changes else first)
        except SlackError as error:
            yield self._failed(known, error)
            return
        self._failures = 0
        self._threads.keep(known)
        # Now, since the end of the listing may never come.
        lost = {file.id for file in before.files} - {file.id for file in known.files}
        for item_id in [known.item_id] * bool(before.version and not known.version) + sorted(lost):
            withdraw(self._database, self._source, item_id)
        if known.last_ts >= as_ts(self._kept_from):
            yield from self._listed(known, thread)
        else:
            self._drop(table.c.ts == known.ts)

    def _failed(self, known: Known, error: SlackError) -> Incomplete:
        """One thread does not keep the others from being read."""
        cause = cause_of(error)
        self._failures += 1
        if cause.code == "unreachable":
            note_change(self._database, known)  # It keeps its text, and has another try at the next check.
        elif cause.code == "slack_refused":
            self._drop(table.c.ts == known.ts)  # The next scan finds it again.
        if cause.code not in ("unreachable", "slack_refused") or self._failures >= _MOST_FAILURES_IN_A_ROW:
            raise error
        return Incomplete(cause)

    def _listed(self, known: Known, thread: Thread | None) -> Iterator[Listed]:
        if known.version:
            self.in_hand = known, thread
            path = path_of(
                self._source, "threads", f"{datetime.fromtimestamp(float(known.ts), UTC):%Y-%m-%d}", known.ts
            )
            url = self._reader.permalink(known.ts)
            yield Item(known.item_id, path, known.version, url, ".md", changed_at=float(known.last_ts))
        for file in known.files:
            self.in_hand = known, file
            path = path_of("canvases" if file.is_canvas else "files", file.name)
            if file.trouble == "restricted":
                yield Restricted(file.id)
            elif file.trouble:
                yield Unread(file.id, path, Cause(file.trouble))
            elif file.is_canvas:
                yield Item(file.id, path, file.version, file.url, ".md", file.name)
            else:
                yield Item(file.id, path, file.version, file.url, size=file.size)
