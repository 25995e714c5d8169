"""Reads one channel, for one sync."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from typing import Any

from bot.app.settings import Settings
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
from bot.features.slack_source.text import canvas_with_names, mentioned
from bot.features.slack_source.threads import FORMAT, Raw, Thread, thread_of
from bot.runtime.erased import was_erased_since
from bot.slack.api import SlackRefused
from bot.slack.client import DEAD_TOKEN, SlackClient
from bot.slack.directory import Directory, is_closed
from bot.slack.files import download
from bot.slack.people import name_of
from bot.wording import say
from knowledge.readers.document import Document
from knowledge.readers.limits import MOST_BYTES
from knowledge.said import Said
from knowledge.store.database import Database
from knowledge.store.schema import now

_GONE = ("file_not_found", "file_deleted", "channel_canvas_deleted")


class ChannelReader:
    """Its methods raise SlackError."""

    def __init__(
        self, client: SlackClient, call: PatientCalls, database: Database, label: str, settings: Settings
    ) -> None:
        self._client, self._call, self._database, self._settings = client, call, database, settings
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
        # With `oldest` alone Slack begins at that end, and it refuses "0.000000".
        which = {"oldest": f"{oldest:.6f}" if oldest >= 1 else None, "latest": as_ts(now() + timedelta(days=1))}
        for page in self._pages(self._client.conversations_history, limit=limit, **which):
            yield [message for message in page if message.get("thread_ts") in (None, message["ts"])]

    def try_reading(self) -> None:
        for first in next(self.history(0, limit=1))[:1]:
            self._messages(first["ts"])

    def has_outsiders(self) -> bool:
        room = self._directory.room(self.channel)
        return room.is_known and not room.is_staff_only

    def has_changed(self, file: SharedFile) -> bool:
        if file.trouble == "hidden_by_limit":
            return False
        stub = {"id": file.id, "mode": "canvas" if file.is_canvas else None, "file_access": "check_file_info"}
        found = [(each.name, each.version, each.trouble) for each in self._described(stub, file.by, file.message)]
        return found != [(file.name, file.version, file.trouble)]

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
        return thread.document(self.name, self._naming, self._settings.timezone, link)

    def permalink(self, ts: str) -> str:
        return self._directory.permalink(self.channel, ts)

    def content_of(self, file: SharedFile) -> tuple[bytes, Said]:
        """Besides Slack's own codes, it refuses with those of `download`."""
        members = {file.by, file.owner}
        if file.is_canvas:
            markdown = self._call(self._client.canvases_getContent, canvas_id=file.id)["content"]
            members |= (named := {user for user in mentioned(markdown) if not self._is_erased(user, "0")})

            def naming(target: str) -> str:
                return self._naming(target) if target[0] == "#" or target[1:] in named else "@…"

            body = canvas_with_names(markdown, naming).encode(errors="replace")
        else:
            body = self._call(download, client=self._client, info=self._file_info(file.id), most_bytes=MOST_BYTES)
        day = datetime.fromtimestamp(file.edited or float(file.message), self._settings.timezone).date()
        name = self._naming(f"@{file.by}")[1:]
        return body, Said(by=(name,), channel=self.name, on=day, members=tuple(sorted(members)), is_file=True)

    def _file_info(self, file_id: str) -> Description:
        return dict(self._call(self._client.files_info, file=file_id)["file"])

    def _pages(self, method: Callable[..., Any], **which: object) -> Iterator[list[Raw]]:
        cursor = None
        while True:
            page = self._call(method, channel=self.channel, cursor=cursor, **which)
            yield page["messages"]
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                if page.get("has_more"):
                    raise SlackRefused("cut_short")
                return

    def _messages(self, ts: str) -> list[Raw]:
        try:
            found = [
                each for page in self._pages(self._client.conversations_replies, ts=ts, limit=999) for each in page
            ]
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
                file = self._file_info(file["id"])
            except SlackRefused as error:
                if error.code in _GONE:
                    return
                if error.code in DEAD_TOKEN:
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
                user = self._call(self._client.users_info, user=target[1:])["user"]
                if self._directory.is_of_another_company(user):
                    return "@" + say(self._settings.language, "slack_source.external", name=name_of(user))
                return f"@{name_of(user)}"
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
