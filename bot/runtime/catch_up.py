"""Finds the messages that were posted while no replica was listening, and treats them as if they had just come."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from bot.app.context import Bot
from bot.runtime.connection import Connection
from bot.runtime.erased import was_erased_since
from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import Job, enqueue
from bot.runtime.recurrence import first_seen
from bot.runtime.tables import LISTENED_UNTIL
from bot.slack.api import SlackRefused, every, pages
from bot.slack.delivery import call_patiently, key_of_post
from bot.slack.listeners import hear
from bot.slack.names import calls_bot
from bot.slack.pacing import leaving_room
from bot.slack.payloads import Posted, message_id
from knowledge.store.database import Database
from knowledge.store.schema import now

log = logging.getLogger(__name__)

LOOK_BACK = timedelta(days=14)
BEFORE_FIRST_START = timedelta(days=7)
"""People try an app as soon as it is installed."""
_FIRST_START = "catch_up"

# Slack cannot list replies by time, only threads by when they began. Older ones on the same page count too.
_THREADS_FROM = timedelta(days=30)
# Longer than it takes to notice a dead socket, with room for clocks that differ.
_MARGIN = timedelta(minutes=2)


class GapWatcher:
    """Records until when some replica was listening, and has any gap searched."""

    def __init__(self, database: Database, connection: Connection) -> None:
        self._database = database
        self._connection = connection
        self._began = first_seen(database, _FIRST_START, moment := now()) - BEFORE_FIRST_START
        self._interruptions = 0 if self._began == moment else None

    def look(self) -> None:
        moment, interruptions = now(), self._connection.interruptions
        if not self._connection.is_listening():
            return
        noted = self._database.note(LISTENED_UNTIL)
        until = min(datetime.fromisoformat(noted), moment) if noted else self._began
        # The note also ages while the disk is full, when events arrive but cannot be stored.
        if interruptions != self._interruptions or moment - until > _MARGIN / 2:
            since = max(until - _MARGIN, self._began, moment - LOOK_BACK)
            enqueue(f"catch-up:{moment.timestamp()}", CatchUp(since=since, until=moment))
        self._database.set_note(LISTENED_UNTIL, moment.isoformat())
        self._interruptions = interruptions


class CatchUp(Job):
    lane = "background"
    attempts = 30
    since: datetime
    until: datetime

    def run(self, bot: Bot) -> None:
        kinds = "public_channel,private_channel,im" + ("" if bot.client.lacks("mpim:read") else ",mpim")
        joined = {"types": kinds, "exclude_archived": True, "limit": 999}
        channels = every(bot.client.users_conversations, "channels", call_patiently, **joined)
        for channel in sorted(channels, key=lambda channel: bool(channel.get("is_im"))):  # DMs can be thousands.
            job = CatchUpOn(channel=channel["id"], is_shared=bool(channel.get("is_ext_shared")), **dict(self))
            # One at a time, since Slack allows 50 reads of history a minute.
            enqueue(f"catch-up:{now().timestamp()}:{job.channel}", job, after_others_in="catch-up")


class CatchUpOn(Job):
    lane = "background"
    attempts = 15
    channel: str
    is_shared: bool
    since: datetime
    until: datetime

    def run(self, bot: Bot) -> None:
        # Restarts come in bunches, and one reading serves all the gaps before it.
        note, began = f"caught_up {self.channel}", now()
        covered = [datetime.fromisoformat(end) for end in (bot.database.note(note) or "").split()]
        if not (covered and covered[0] <= self.since and self.until <= covered[1] <= began):
            with leaving_room():
                self._answer_missed(bot)
            bot.database.set_note(note, f"{self.since.isoformat()} {began.isoformat()}")

    def _answer_missed(self, bot: Bot) -> None:
        messages = {message["ts"]: message for message in self._messages(bot)}
        history = {
            ts: message.get("subtype") != "tombstone"
            for ts, message in messages.items()
            if message.get("thread_ts") in (None, ts)
        }
        for handlers in all_handlers():
            if handlers.on_history and history:
                handlers.on_history(bot, self.channel, history)
        # Slack's own record counts too: after a restore, ours lacks the latest replies.
        replied = set(map(key_of_post, messages.values()))
        first_start = first_seen(bot.database, _FIRST_START, now()).timestamp()
        ours = (
            post for post in messages.values() if post.get("user") == bot.directory.bot_user and not key_of_post(post)
        )
        last_spoke = {post.get("thread_ts"): post["ts"] for post in sorted(ours, key=lambda post: post["ts"])}
        for ts, message in sorted(messages.items()):
            posted = self._if_missed(bot, message)
            if not posted or f"reply:{message_id(self.channel, ts)}" in replied:
                continue
            # Before this database, the app may have been run by something that gave its posts no keys.
            if float(ts) > first_start or ts > max(last_spoke.get(posted.thread, ""), last_spoke.get(None, "")):
                hear(all_handlers(), bot, posted)

    def _messages(self, bot: Bot) -> Iterator[dict[str, Any]]:
        client, since = bot.client, self.since.timestamp()
        for page in self._pages(client.conversations_history):
            for message in page:
                yield message
                if float(message.get("latest_reply", 0)) > since and not self._holds_only_our_reply(bot, message):
                    for replies in self._pages(client.conversations_replies, ts=message["ts"], oldest=f"{since:.6f}"):
                        yield from replies
            if page and float(page[-1]["ts"]) < (self.since - _THREADS_FROM).timestamp():
                return

    def _holds_only_our_reply(self, bot: Bot, parent: dict[str, Any]) -> bool:
        """Most threads are like that, and each would cost a call."""
        key = f"reply:{message_id(self.channel, parent['ts'])}"
        return parent.get("reply_users") == [bot.directory.bot_user] and bool(bot.delivery.posted(key))

    def _pages(self, method: Any, **which: str) -> Iterator[list[Any]]:
        options: dict[str, Any] = {"channel": self.channel, "include_all_metadata": True, "limit": 999}
        try:
            yield from pages(method, "messages", call_patiently, **options, **which)
        except SlackRefused as error:
            log.warning("Cannot look for missed messages in %s. %s", self.channel, error)

    def _if_missed(self, bot: Bot, message: dict[str, Any]) -> Posted | None:
        """A message from the gap, or an older mention that was edited in it and so may be a new one."""
        if not (posted := Posted.of(message | {"channel": self.channel}, shared=self.is_shared)):
            return None
        at = datetime.fromtimestamp(float(posted.ts), UTC)
        if at <= self.since:
            edited = float((message.get("edited") or {}).get("ts", 0))
            if edited <= self.since.timestamp() or not calls_bot(bot.directory, posted.markup):
                return None
            posted = posted.model_copy(update={"markup_before_edit": ""})
        return None if was_erased_since(bot.database, posted.user, at) else posted
