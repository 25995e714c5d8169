"""Reads one channel, for one sync."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, partial

from bot.features.slack_source.calls import PatientCalls
from bot.features.slack_source.files import (
    Description,
    SharedFile,
    canvases_in_tabs,
    is_canvas,
    is_stub,
    may_be_a_document,
    shared_file,
)
from bot.features.slack_source.store import Known, as_ts
from bot.features.slack_source.text import canvas_with_names
from bot.features.slack_source.threads import FORMAT, Raw, Thread, thread_of
from bot.runtime.erased import was_erased_since
from bot.slack.api import SlackRefused, every, pages
from bot.slack.client import SlackClient
from bot.slack.directory import Directory, is_closed
from bot.slack.people import name_of
from knowledge.readers.document import Document
from knowledge.said import Said
from knowledge.store.database import Database
from knowledge.store.schema import now

_NO_ACCESS_TO_FILE = ("not_visible", "access_denied", "missing_scope")


class ChannelReader:
    """Its methods raise SlackError."""

    def __init__(self, client: SlackClient, call: PatientCalls, database: Database, label: str, zone: tzinfo) -> None:
        self._client, self._call, self._database, self._zone = client, call, database, zone
        self._directory = Directory(client, database, tuple, "en")
        # As the audience finds it, so that both always mean the same channel.
        self.channel = self._directory.require_channel(label)
        self.info = call(client.conversations_info, channel=self.channel)["channel"]
        if not self.info.get("is_member"):
            raise SlackRefused("not_in_channel")
        self.name = f"#{self.info.get('name')}"
        self._naming = cache(self._look_up_name)

    def history(self, oldest: float, limit: int = 999) -> Iterator[list[Raw]]:
        """The messages that begin a thread or stand alone, newest first."""
        which = {"channel": self.channel, "oldest": f"{max(oldest, 0):.6f}", "limit": limit}
        which["latest"] = as_ts(now() + timedelta(days=1))  # With `oldest` alone, Slack begins at that end.
        for page in pages(self._client.conversations_history, "messages", self._call, **which):
            yield [message for message in page if message.get("thread_ts") in (None, message["ts"])]

    def read(self, known: Known, first: Raw | None = None) -> tuple[Known, Thread]:
        """`first` is its message in the history, which is all of it if nobody but Jibiki has replied."""
        is_whole = first and (not first.get("reply_count") or first.get("reply_users") == [self._directory.bot_user])
        raw = [first] if first and is_whole else self._messages(known.ts)
        thread = thread_of(known.ts, raw, self._directory.bot_user, self._is_erased)
        files = [each for message, file in thread.files for each in self._described(file, message.by, message.ts)]
        holds = {
            *(each["ts"] for each in raw),
            *thread.people,
            *(name for file in files for name in (file.id, file.by, file.owner)),
        }
        found = {
            "last_ts": max(raw[-1]["ts"], raw[0].get("latest_reply") or "") if raw else known.ts,
            "mark": mark_of(first or raw[0]) if raw else "",
            "version": thread.version,
            "has_replies": len(raw) > 1,
            "holds": f" {' '.join(sorted(holds))} ",
            "files": tuple(files),
        }
        return known.model_copy(update=found | {"read_at": now(), "changes_read": known.changes}), thread

    def read_tabs(self, known: Known) -> Known:
        """The canvases at the top of the channel are kept up, so they do not age as messages do."""
        stamp = as_ts(now())
        tabs = ({"id": each, "mode": "canvas"} for each in canvases_in_tabs(self.info))
        files = tuple(each for tab in tabs for each in self._described(tab, "", stamp))
        holds = f" {' '.join(name for file in files for name in (file.id, file.by, file.owner))} "
        found = {"last_ts": stamp, "files": files, "holds": holds, "read_at": now(), "changes_read": known.changes}
        return known.model_copy(update=found)

    def document(self, thread: Thread) -> Document:
        link = partial(self._directory.permalink, self.channel, thread=thread.ts)
        return thread.document(self.name, self._naming, self._zone, link)

    def permalink(self, ts: str) -> str:
        return self._directory.permalink(self.channel, ts)

    def file_info(self, file_id: str) -> Description:
        return dict(self._call(self._client.files_info, file=file_id)["file"])

    def canvas(self, file: SharedFile) -> bytes:
        markdown = self._call(self._client.canvases_getContent, canvas_id=file.id)["content"]
        return canvas_with_names(markdown, self._naming).encode(errors="replace")

    def who_shared(self, file: SharedFile) -> Said:
        day = datetime.fromtimestamp(file.edited or float(file.message), self._zone).date()
        name, members = self._naming(f"@{file.by}")[1:], (file.by, file.owner)
        return Said(by=(name,), channel=self.name, on=day, members=members, is_file=True)

    def _messages(self, ts: str) -> list[Raw]:
        try:
            found = every(
                self._client.conversations_replies, "messages", self._call, channel=self.channel, ts=ts, limit=999
            )
        except SlackRefused as error:
            if error.code != "thread_not_found":
                raise
            return []
        by_ts = {message["ts"]: message for message in found}  # Each page begins with the first message again.
        is_a_reply = by_ts.get(ts, {}).get("thread_ts") not in (None, ts)
        return [] if is_a_reply else [by_ts[each] for each in sorted(by_ts)]

    def _described(self, file: Description, by: str, ts: str) -> Iterator[SharedFile]:
        if is_stub(file) or is_canvas(file):
            try:
                file = self.file_info(file["id"])
            except SlackRefused as error:
                if error.code in ("file_not_found", "file_deleted"):
                    return
                if error.code not in _NO_ACCESS_TO_FILE:
                    raise
                file = file | {"file_access": "access_denied"}
        owner = file.get("user", "")
        is_erased = self._is_erased(owner, str(file.get("created") or ts))
        if may_be_a_document(file) and owner != self._directory.bot_user and not is_erased:
            yield shared_file(file, by or owner, ts, self.channel)

    def _is_erased(self, user: str, ts: str) -> bool:
        return was_erased_since(self._database, user, datetime.fromtimestamp(float(ts), UTC))

    def _look_up_name(self, target: str) -> str:
        """As in Slack, another private channel's name is not shown."""
        with suppress(SlackRefused):
            if target[0] == "@":
                return f"@{name_of(self._call(self._client.users_info, user=target[1:])['user'])}"
            info = self._call(self._client.conversations_info, channel=target[1:])["channel"]
            if info["id"] == self.channel or not is_closed(info):
                return f"#{info['name']}"
        return "@…" if target[0] == "@" else "#private-channel"


def mark_of(first: Raw) -> str:
    files = [
        (file.get("id"), file.get("mode"), file.get("name"), file.get("updated")) for file in first.get("files") or ()
    ]
    shown = [first.get(key) for key in ("text", "subtype", "edited", "reply_count", "latest_reply")]
    return hashlib.sha256(ascii((FORMAT, shown, files)).encode()).hexdigest()[:16]
