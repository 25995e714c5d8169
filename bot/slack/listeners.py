"""Hands what Slack sends to the listeners. Slack is acknowledged only after they return."""

import logging
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from cachetools import TTLCache, cached
from slack_bolt import Ack, App, BoltResponse
from slack_sdk import WebClient

from bot.slack.api import before_the_ack
from bot.slack.directory import Directory
from bot.slack.payloads import Click, Command, Posted, Submission, deleted_ts

log = logging.getLogger(__name__)

_ANY = re.compile(".*")
DIRECTORY_EVENTS = {
    "member_joined_channel": "channels",
    "member_left_channel": "channels",
    "channel_shared": "channels",
    "user_change": "people",
}


Context = TypeVar("Context")
FormErrors = dict[str, str]


@dataclass(frozen=True)
class Listeners(Generic[Context]):
    """They run before Slack's three-second deadline: they enqueue a job or open a modal, and no more."""

    commands: Mapping[str, Callable[[Context, Command], None]] = field(default_factory=dict)
    """By the command, with its first word if it has subcommands."""
    clicks: Mapping[str, Callable[[Context, Click], None]] = field(default_factory=dict)
    """By the id of a button, menu or shortcut."""
    forms: Mapping[str, Callable[[Context, Submission], FormErrors | None]] = field(default_factory=dict)
    events: Mapping[str, Callable[[Context, dict[str, Any]], None]] = field(default_factory=dict)
    on_posted: Callable[[Context, Posted], None] | None = None
    on_deleted: Callable[[Context, str, str], None] | None = None
    """With the channel and the `ts`."""


def hear(listeners: Sequence[Listeners[Context]], context: Context, posted: Posted) -> None:
    """Hands over a person's message, whether it has just come or was missed."""
    for each in listeners:
        if each.on_posted:
            each.on_posted(context, posted)


def make_app(client: WebClient, directory: Directory, listeners: Sequence[Listeners[Context]], context: Context) -> App:
    logging.getLogger("slack").setLevel(logging.ERROR)  # Bolt warns that a client with a token was given a token.
    # By default Bolt acknowledges first, and a crash then loses the question.
    app = App(
        client=client,
        logger=logging.getLogger("slack"),
        process_before_response=True,
        request_verification_enabled=False,
    )
    commands = {name: handler for each in listeners for name, handler in each.commands.items()}
    clicks = {name: handler for each in listeners for name, handler in each.clicks.items()}
    forms = {name: handler for each in listeners for name, handler in each.forms.items()}

    # A mention comes as two events. The second waits for the first, and does nothing unless that failed.
    hear_once = cached(TTLCache(maxsize=1000, ttl=10), condition=threading.Condition())(
        partial(hear, listeners, context)
    )

    @app.event(_ANY)
    @before_the_ack()
    def on_event(event: dict[str, Any], body: dict[str, Any]) -> None:
        if event["type"] in ("message", "app_mention"):
            if deleted := deleted_ts(event):
                _on_deleted(listeners, context, event["channel"], deleted)
            elif posted := Posted.of(event, shared=bool(body.get("is_ext_shared_channel"))):
                hear_once(posted)
        elif event["type"] in DIRECTORY_EVENTS and _changes_access(directory, event):
            directory.forget(DIRECTORY_EVENTS[event["type"]])
        for each in listeners:
            if handler := each.events.get(event["type"]):
                handler(context, event)

    @app.command(_ANY)
    @before_the_ack()
    def on_command(ack: Ack, body: dict[str, Any]) -> None:
        command = Command.of(body)
        word, rest = [*command.text.split(maxsplit=1), "", ""][:2]
        if subcommand := commands.get(f"{body['command']} {word.lower()}"):
            subcommand(context, command.model_copy(update={"text": rest}))
        else:
            commands[body["command"]](context, command)
        ack()

    @app.action(_ANY)
    @app.shortcut(_ANY)
    @before_the_ack()
    def on_click(ack: Ack, body: dict[str, Any]) -> None:
        name = body.get("callback_id") or body["actions"][0]["action_id"]
        # Ids must differ within a block, so "pause:3" goes to the handler for "pause".
        if handler := clicks.get(name.partition(":")[0]):
            handler(context, Click.of(body))
        ack()

    @app.view(_ANY)
    @before_the_ack()
    def on_submission(ack: Ack, body: dict[str, Any]) -> None:
        if errors := forms[body["view"]["callback_id"]](context, Submission.of(body)):
            ack(response_action="errors", errors=errors)
        else:
            ack()

    @app.error
    def on_error(error: Exception) -> BoltResponse:
        log.error("A listener failed; Slack will send the event again.", exc_info=error)
        return BoltResponse(status=500, body="")

    return app


def _on_deleted(listeners: Sequence[Listeners[Context]], context: Context, channel: str, ts: str) -> None:
    for each in listeners:
        if each.on_deleted:
            each.on_deleted(context, channel, ts)


def _changes_access(directory: Directory, event: dict[str, Any]) -> bool:
    """`user_change` also fires for every new status emoji."""
    if event["type"] != "user_change":
        return True
    user = event["user"]
    limited = user.get("is_restricted") or user.get("is_ultra_restricted") or user.get("deleted")
    return bool(limited) or not directory.person(user["id"]).is_staff
