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
from slack_bolt.authorization import AuthorizeResult

from bot.slack.api import SlackBusy, TokenRefused
from bot.slack.blocks import Message, notice
from bot.slack.changes import Change
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.payloads import Click, Command, Posted, Submission, deleted_ts
from bot.slack.waiting import in_background, within
from bot.wording import say

log = logging.getLogger(__name__)

_ANY = re.compile(".*")
DIRECTORY_EVENTS = {"member_joined_channel", "member_left_channel", "channel_shared", "user_change"}
# These come as messages, so an app needs no further event for them.
_CHANNEL_CHANGES = re.compile("(channel|group)_(archive|unarchive|name|convert_to_public|convert_to_private)")
_EVENT_SECONDS = 1
_INTERACTION_SECONDS = 2.3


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


def make_app(
    delivery: Delivery, directory: Directory, listeners: Sequence[Listeners[Context]], context: Context
) -> App:
    logging.getLogger("slack").setLevel(logging.ERROR)  # Bolt warns that a client with a token was given a token.
    # By default Bolt acknowledges first, and a crash then loses the question.
    app = App(
        client=delivery.client,
        # By default Bolt asks Slack again, and fails to start if that one call fails.
        authorize=lambda: AuthorizeResult(enterprise_id=None, team_id=None, bot_user_id=directory.bot_user),
        ignoring_self_events_enabled=False,  # Its own joining a channel counts. `Posted.of` drops its posts.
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

    def try_again(user: str) -> Message:
        with within(0):
            return notice(say(directory.language_of(user), "common.try_again"))

    @app.event(_ANY)
    @within(_EVENT_SECONDS)
    def on_event(event: dict[str, Any], body: dict[str, Any]) -> None:
        _tell_directory(directory, event)
        if event["type"] in ("message", "app_mention"):
            if deleted := deleted_ts(event):
                _on_deleted(listeners, context, event["channel"], deleted)
            elif posted := Posted.of(event, shared=bool(body.get("is_ext_shared_channel"))):
                hear_once(posted)
        for each in listeners:
            if handler := each.events.get(event["type"]):
                handler(context, event)

    @app.command(_ANY)
    @within(_INTERACTION_SECONDS)
    def on_command(ack: Ack, body: dict[str, Any]) -> None:
        command = Command.of(body)
        word, rest = [*command.text.split(maxsplit=1), "", ""][:2]
        try:
            if subcommand := commands.get(f"{body['command']} {word.lower()}"):
                subcommand(context, command.model_copy(update={"text": rest}))
            else:
                commands[body["command"]](context, command)
        except (SlackBusy, TokenRefused):
            in_background(lambda: delivery.respond(command.response_url, try_again(command.user)))
        ack()

    @app.action(_ANY)
    @app.shortcut(_ANY)
    @within(_INTERACTION_SECONDS)
    def on_click(ack: Ack, body: dict[str, Any]) -> None:
        name = body.get("callback_id") or body["actions"][0]["action_id"]
        # Ids must differ within a block, so "pause:3" goes to the handler for "pause".
        if handler := clicks.get(name.partition(":")[0]):
            click = Click.of(body)
            try:
                handler(context, click)
            except (SlackBusy, TokenRefused):
                in_background(lambda: delivery.whisper(click, try_again(click.user)))
        ack()

    @app.view(_ANY)
    @within(_INTERACTION_SECONDS)
    def on_submission(ack: Ack, body: dict[str, Any]) -> None:
        try:
            errors = forms[body["view"]["callback_id"]](context, Submission.of(body))
        except (SlackBusy, TokenRefused):  # The form stays open, with all that was typed.
            first = next(block["block_id"] for block in body["view"]["blocks"] if block["type"] == "input")
            errors = {first: try_again(body["user"]["id"]).text}
        if errors:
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


def _tell_directory(directory: Directory, event: dict[str, Any]) -> None:
    match event:
        case {"type": "user_change", "user": user}:
            directory.note_user(user)
        case {"type": "member_joined_channel", "channel": channel, "user": user}:
            directory.note(Change("joined", channel, user))
        case {"type": "member_left_channel", "channel": channel, "user": user}:
            directory.note(Change("left", channel, user))
        case {"type": "channel_shared" | "channel_left" | "group_left", "channel": channel}:
            directory.note(Change("channel", channel))
        case {"type": "message", "subtype": subtype, "channel": channel} if _CHANNEL_CHANGES.fullmatch(subtype):
            directory.note(Change("channel", channel))
        case {"type": "message", "channel_type": "channel" | "group" as kind, "channel": channel}:
            directory.note_privacy(channel, is_private=kind == "group")
