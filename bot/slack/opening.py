"""Opens a form within its trigger's three seconds, however long Slack takes to say what goes in it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import wait
from contextvars import ContextVar
from typing import Protocol, TypeVar

from slack_sdk import WebClient

from bot.slack.api import SlackBusy, SlackError, look_up
from bot.slack.blocks import Block, Message, notice, pop_up
from bot.slack.directory import Directory
from bot.slack.payloads import Click, Command
from bot.slack.waiting import in_background, within
from bot.wording import say

log = logging.getLogger(__name__)

PLACEHOLDER = "one_moment"
PLACEHOLDER_AFTER_SECONDS = 0.7
_PATIENCE_SECONDS = 120


class _HasSlack(Protocol):
    @property
    def client(self) -> WebClient: ...

    @property
    def directory(self) -> Directory: ...


Context = TypeVar("Context", bound=_HasSlack)
Interaction = TypeVar("Interaction", Click, Command)


class Opening:
    """The one modal of a trigger. The first view opens it, and each later one replaces what it shows."""

    def __init__(self, client: WebClient, trigger_id: str) -> None:
        self._client = client
        self._trigger_id = trigger_id
        self._lock = threading.RLock()
        self._view_id: str | None = None
        self._is_answered = False

    def show(self, view: Block) -> None:
        with self._lock:
            self._is_answered = True
            self._send(view)

    def say_instead(self, message: Message) -> bool:
        """False if no placeholder is open, and none will be."""
        with self._lock:
            self._is_answered = True
            if self._view_id:
                self._send(pop_up("notice", message.blocks))
            return bool(self._view_id)

    def finish(self, message: Message) -> None:
        """The handler may have replied elsewhere, and a placeholder must not stay."""
        with self._lock:
            if not self._is_answered:
                self.say_instead(message)

    def hold_place(self, text: str) -> None:
        if self._is_answered:  # Slack may be slow to take the form, and the acknowledgement must not wait for that.
            return
        with self._lock:
            if not self._is_answered:
                self._send(pop_up(PLACEHOLDER, notice(text).blocks))

    def _send(self, view: Block) -> None:
        if self._view_id:
            look_up(self._client.views_update, view_id=self._view_id, view=view)
        else:
            self._view_id = look_up(self._client.views_open, trigger_id=self._trigger_id, view=view)["view"]["id"]


opening: ContextVar[Opening | None] = ContextVar("opening", default=None)


def opens_form(handler: Callable[[Context, Interaction], None]) -> Callable[[Context, Interaction], None]:
    """For a handler that looks things up before `open_modal`. If that is slow, "One moment" opens meanwhile."""

    def handle(context: Context, interaction: Interaction) -> None:
        form = Opening(context.client, interaction.trigger_id)

        def phrase(name: str) -> str:
            with within(0):
                return say(context.directory.language_of(interaction.user), f"common.{name}")

        def fill() -> None:
            opening.set(form)
            try:
                with within(_PATIENCE_SECONDS):
                    handler(context, interaction)
                form.finish(notice(phrase("see_reply")))
            except Exception as error:  # The edge of a handler.
                log.error("A form could not be opened.", exc_info=error)
                if not form.say_instead(notice(phrase("try_again"))):
                    raise SlackBusy("no form") from error

        filling = in_background(fill)
        if not wait([filling], PLACEHOLDER_AFTER_SECONDS).done:
            try:
                form.hold_place(phrase("one_moment"))
            except SlackError as error:
                raise SlackBusy("no form") from error
        if filling.done():
            filling.result()

    return handle
