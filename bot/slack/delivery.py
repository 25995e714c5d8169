"""The one way out to Slack. A message with a given key is posted once, whatever crashes or breaks."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from http.client import HTTPException
from typing import Any

from slack_sdk.web import SlackResponse
from slack_sdk.webhook import WebhookClient
from sqlalchemy import delete, select, update
from tenacity import RetryCallState, retry, retry_if_exception_type, stop_after_delay, wait_exponential

from bot.slack.api import TIMEOUT_SECONDS, SlackBusy, SlackError, SlackRefused, TokenRefused, call, every, named_wait
from bot.slack.blocks import Block, Message
from bot.slack.client import SlackClient, header, tls_for
from bot.slack.opening import Opening, opening
from bot.slack.payloads import Click
from bot.slack.tables import deliveries
from bot.slack.waiting import in_background, standing_aside
from knowledge.store.database import Database, insert_new
from knowledge.store.schema import now

log = logging.getLogger(__name__)

EXPIRED_URL = "expired_url"
"""A response URL lasts 30 minutes."""

_NO_PREVIEWS: dict[str, Any] = {"unfurl_links": False, "unfurl_media": False}
_CLOCK_SKEW_SECONDS = 300
_RESPONSE_URL_USES = 5


def _pause(attempt: RetryCallState) -> float:
    return named_wait(attempt) or wait_exponential(max=15)(attempt)


def _sleep(seconds: float) -> None:
    with standing_aside():
        time.sleep(seconds)


_patiently = retry(
    retry=retry_if_exception_type(SlackBusy), wait=_pause, sleep=_sleep, stop=stop_after_delay(90), reraise=True
)


@_patiently
def call_patiently(method: Callable[..., SlackResponse], **arguments: Any) -> Any:
    """For calls that do no harm when repeated."""
    return call(method, **arguments)


_check: ContextVar[Callable[[str], None] | None] = ContextVar("check", default=None)


@contextmanager
def checking_each_try(check: Callable[[str], None]) -> Iterator[None]:
    """Slack can delay a post for a minute. `check` gets the channel before each try, and raises to stop the post."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def key_of_post(message: dict[str, Any]) -> str | None:
    """The key that a message read back from Slack was posted with, if it is one of ours."""
    key: str | None = (message.get("metadata") or {}).get("event_payload", {}).get("key")
    return key


@dataclass(frozen=True)
class Delivery:
    client: SlackClient
    database: Database

    def post(self, key: str, channel: str, message: Message, thread: str | None = None) -> str:
        """Returns the `ts`. What does not fit in one message follows in the thread."""
        first, *rest = message.pages()
        ts = self._post_page(key, channel, first, thread)
        for number, page in enumerate(rest, 2):
            self._post_page(f"{key}/{number}", channel, page, thread or ts)
        return ts

    def posted(self, key: str) -> str | None:
        """The `ts` of the message with this key, if it is known to have arrived."""
        with self.database.transaction() as sql:
            ts: str | None = sql.scalar(select(deliveries.c.ts).where(deliveries.c.key == key))
        return ts

    def was_tried(self, key: str) -> bool:
        """False if no message with this key can have arrived."""
        with self.database.transaction() as sql:
            return bool(sql.scalar(select(deliveries.c.key).where(deliveries.c.key == key)))

    def is_own_post(self, ts: str) -> bool:
        """False for a reply that only one person saw."""
        with self.database.transaction() as sql:
            return bool(sql.scalar(select(deliveries.c.key).where(deliveries.c.ts == ts).limit(1)))

    def replace(self, channel: str, ts: str, message: Message) -> None:
        (page,) = message.pages()
        call_patiently(self.client.chat_update, channel=channel, ts=ts, **page)

    def upload(self, key: str, channel: str, thread: str | None, name: str, title: str, content: bytes) -> None:
        """Slack keeps no key with a file, so a crash or a lost reply at the end of an upload can repeat it."""
        if not self.posted(key):
            arguments = {"channel": channel, "thread_ts": thread, "filename": name, "title": title, "content": content}
            call_patiently(self.client.files_upload_v2, **arguments)
            with self.database.transaction() as sql:
                insert_new(sql, deliveries, {"key": key, "ts": "file", "at": now()})

    def wait_out_an_outage(self) -> bool:
        """True if all of Slack was down, and is back. Raises SlackBusy if it stays down."""
        try:
            call(self.client.auth_test)
        except SlackBusy:
            call_patiently(self.client.auth_test)
            return True
        return False

    def direct_channel(self, user: str) -> str:
        return str(call_patiently(self.client.conversations_open, users=user)["channel"]["id"])

    def respond(
        self, response_url: str, message: Message, thread: str | None = None, *, in_channel: bool = False
    ) -> None:
        """A reply to a command or a click, by default for that person alone. It works where the bot is no member."""
        pages = message.pages()
        if len(pages) > _RESPONSE_URL_USES:
            raise SlackRefused("msg_blocks_too_long")
        readers = "in_channel" if in_channel else "ephemeral"
        options = {"response_type": readers, "replace_original": False, "thread_ts": thread, **_NO_PREVIEWS}
        for page in pages:
            self._respond(response_url, page | options)

    def whisper(self, click: Click, message: Message) -> None:
        """Replies to a click so that only that person sees it."""
        if (form := opening.get()) and form.say_instead(message):
            return
        try:
            if click.response_url:
                self.respond(click.response_url, message, click.thread)
                return
        except SlackRefused as error:
            if error.code != EXPIRED_URL:
                raise
        self.post(f"whisper:{click.id}", self.direct_channel(click.user), message)

    def open_modal(self, trigger_id: str, view: Block) -> None:
        """Call this in the handler itself, since the trigger lasts three seconds, and wrap that in `opens_form`."""
        (opening.get() or Opening(self.client, trigger_id)).show(view)

    def react(self, channel: str, ts: str, emoji: str, *, remove: bool = False) -> None:
        """Reactions are a courtesy, and never hold up a reply."""
        method = self.client.reactions_remove if remove else self.client.reactions_add
        with suppress(SlackError, TokenRefused):
            if remove or self.client.pacer.spare("reactions.add"):
                call(method, channel=channel, timestamp=ts, name=emoji)

    @contextmanager
    def reacting(self, channel: str, ts: str, emoji: str, *, may_be_there: bool = False) -> Iterator[None]:
        """Shows the reaction meanwhile, if the rate tier will let it be removed. A crash may have left it there."""
        if self.client.pacer.take("reacting"):
            yield
            if may_be_there:
                self.react(channel, ts, emoji, remove=True)
            return
        adding = in_background(lambda: self.react(channel, ts, emoji))
        try:
            yield
        finally:
            with standing_aside():
                wait([adding])
                self.react(channel, ts, emoji, remove=True)

    @_patiently
    def _respond(self, url: str, body: dict[str, Any]) -> None:
        """Such a reply cannot be read back, so after a broken connection it is sent again: better twice than never."""
        try:
            response = WebhookClient(url, TIMEOUT_SECONDS, tls_for(url), retry_handlers=[]).send_dict(body)
        except (OSError, HTTPException) as error:
            raise SlackBusy(type(error).__name__) from error
        if response.status_code == 429:
            raise SlackBusy("rate limit", float(header(response, "retry-after") or 1))
        if response.status_code >= 500:
            raise SlackBusy(str(response.status_code))
        if response.status_code != 200:
            raise SlackRefused(response.body)

    @_patiently
    def _post_page(self, key: str, channel: str, page: dict[str, Any], thread: str | None) -> str:
        this = deliveries.c.key == key
        with self.database.transaction() as sql:
            is_first_try = insert_new(sql, deliveries, {"key": key, "at": now()})
            known = sql.execute(select(deliveries).where(this)).one()
        if known.ts:
            return str(known.ts)
        if is_first_try or not (ts := self._find(key, channel, thread, known.at)):
            if check := _check.get():
                check(channel)
            tag = {"event_type": "jibiki_post", "event_payload": {"key": key}}
            arguments = {"channel": channel, "thread_ts": thread, "metadata": tag, **page, **_NO_PREVIEWS}
            try:
                ts = str(call(self.client.chat_postMessage, **arguments)["ts"])
            except (SlackError, TokenRefused) as error:
                if is_first_try and (not isinstance(error, SlackBusy) or error.retry_after):
                    with self.database.transaction() as sql:  # Surely not posted: the next try need not look.
                        sql.execute(delete(deliveries).where(this))
                raise
        with self.database.transaction() as sql:
            sql.execute(update(deliveries).where(this).values(ts=ts))
        return ts

    def _find(self, key: str, channel: str, thread: str | None, begun: datetime) -> str | None:
        oldest = f"{begun.timestamp() - _CLOCK_SKEW_SECONDS:.6f}"
        search: dict[str, Any] = {"channel": channel, "oldest": oldest, "include_all_metadata": True}
        try:
            if thread:
                messages = every(self.client.conversations_replies, "messages", ts=thread, **search)
            else:
                messages = every(self.client.conversations_history, "messages", **search)
        except SlackRefused as error:
            log.warning("Cannot tell whether %s was posted, so posting it: %s", key, error)
            return None
        return next((post["ts"] for post in messages if key_of_post(post) == key), None)
