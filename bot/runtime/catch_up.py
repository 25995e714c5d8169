"""Finds the messages that were posted while no replica was listening, and treats them as if they had just come."""

import logging
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from slack_sdk import WebClient

from bot.app.context import Bot
from bot.runtime.erased import was_erased_since
from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import Job, enqueue
from bot.runtime.recurrence import first_seen
from bot.slack.api import SlackRefused, every
from bot.slack.delivery import call_patiently, key_of_post
from bot.slack.listeners import hear
from bot.slack.payloads import Posted, message_id
from bot.slack.socket import Socket
from knowledge.store.database import Database
from knowledge.store.schema import now

log = logging.getLogger(__name__)

LOOK_BACK = timedelta(hours=24)
LISTENED_UNTIL = "listened_until"

# Slack cannot list replies by time, only threads by when they began.
_THREADS_FROM = timedelta(days=7)
# Longer than it takes to notice a dead socket, with room for clocks that differ.
_MARGIN = timedelta(minutes=2)


class GapWatcher:
    """Records until when some replica was listening, and has any gap searched."""

    def __init__(self, database: Database, socket: Socket) -> None:
        self._database = database
        self._socket = socket
        self._began = first_seen(database, "catch_up", moment := now())
        self._interruptions = 0 if self._began == moment else None

    def look(self) -> None:
        moment, interruptions = now(), self._socket.interruptions
        if not self._socket.is_alive():
            return
        noted = self._database.note(LISTENED_UNTIL)
        until = datetime.fromisoformat(noted) if noted else self._began
        # The note also ages while the disk is full, when events arrive but cannot be stored.
        if interruptions != self._interruptions or moment - until > _MARGIN / 2:
            since = max(until - _MARGIN, self._began, moment - LOOK_BACK)
            enqueue(f"catch-up:{moment.timestamp()}", CatchUp(since=since, until=moment))
        self._database.set_note(LISTENED_UNTIL, moment.isoformat())
        self._interruptions = interruptions


class CatchUp(Job):
    lane = "background"
    since: datetime
    until: datetime

    def run(self, bot: Bot) -> None:
        joined = {"types": "public_channel,private_channel,im", "exclude_archived": True, "limit": 200}
        for channel in every(bot.client.users_conversations, "channels", call_patiently, **joined):
            job = CatchUpOn(channel=channel["id"], is_shared=bool(channel.get("is_ext_shared")), **dict(self))
            # One at a time, since Slack allows 50 reads of history a minute.
            enqueue(f"catch-up:{now().timestamp()}:{job.channel}", job, after_others_in="catch-up")


class CatchUpOn(Job):
    lane = "background"
    channel: str
    is_shared: bool
    since: datetime
    until: datetime

    def run(self, bot: Bot) -> None:
        # Restarts come in bunches, and one reading serves all the gaps before it.
        note, began = f"caught_up {self.channel}", now()
        covered = [datetime.fromisoformat(end) for end in (bot.database.note(note) or "").split()]
        if not (covered and covered[0] <= self.since and self.until <= covered[1]):
            self._answer_missed(bot)
            bot.database.set_note(note, f"{self.since.isoformat()} {began.isoformat()}")

    def _answer_missed(self, bot: Bot) -> None:
        messages = {message["ts"]: message for message in self._messages(bot.client)}
        # Slack's own record counts too: after a restore, ours lacks the latest replies.
        replied = set(map(key_of_post, messages.values()))
        for ts, message in sorted(messages.items()):
            posted = Posted.of(message | {"channel": self.channel}, shared=self.is_shared)
            if posted and f"reply:{message_id(self.channel, ts)}" not in replied and self._is_due(bot.database, posted):
                hear(all_handlers(), bot, posted)

    def _messages(self, client: WebClient) -> Iterator[dict[str, Any]]:
        def read(method: Any, since: datetime, **which: str) -> list[Any]:
            options = {"oldest": f"{since.timestamp():.6f}", "include_all_metadata": True, "limit": 500}
            try:
                return every(method, "messages", call_patiently, channel=self.channel, **options, **which)
            except SlackRefused as error:
                log.warning("Cannot look for missed messages in %s. %s", self.channel, error)
                return []

        for message in read(client.conversations_history, self.since - _THREADS_FROM):
            yield message
            if float(message.get("latest_reply", 0)) > self.since.timestamp():
                yield from read(client.conversations_replies, self.since, ts=message["ts"])

    def _is_due(self, database: Database, posted: Posted) -> bool:
        at = datetime.fromtimestamp(float(posted.ts), UTC)
        return at > self.since and not was_erased_since(database, posted.user, at)
