"""Hands what Slack sends to the features. Slack is acknowledged only after their handlers return."""

import logging
import re
import threading
from typing import Any

from cachetools import TTLCache, cached
from slack_bolt import Ack, App, BoltResponse

from bot.app.context import Bot
from bot.slack.api import before_the_ack
from bot.slack.payloads import Click, Command, Posted, Submission, deleted_ts

log = logging.getLogger(__name__)

_ANY = re.compile(".*")
DIRECTORY_EVENTS = {
    "member_joined_channel": "channels",
    "member_left_channel": "channels",
    "channel_shared": "channels",
    "user_change": "people",
}


def make_app(bot: Bot) -> App:
    logging.getLogger("slack").setLevel(logging.ERROR)  # Bolt warns that a client with a token was given a token.
    # By default Bolt acknowledges first, and a crash then loses the question.
    app = App(
        client=bot.client,
        logger=logging.getLogger("slack"),
        process_before_response=True,
        request_verification_enabled=False,
    )
    commands = {name: handler for feature in bot.features for name, handler in feature.commands.items()}
    clicks = {name: handler for feature in bot.features for name, handler in feature.clicks.items()}
    forms = {name: handler for feature in bot.features for name, handler in feature.forms.items()}

    # A mention comes as two events. The second waits for the first, and does nothing unless that failed.
    hear_once = cached(TTLCache(maxsize=1000, ttl=10), condition=threading.Condition())(bot.hear)

    @app.event(_ANY)
    @before_the_ack()
    def on_event(event: dict[str, Any], body: dict[str, Any]) -> None:
        if event["type"] in ("message", "app_mention"):
            if deleted := deleted_ts(event):
                _on_deleted(bot, event["channel"], deleted)
            elif posted := Posted.of(event, shared=bool(body.get("is_ext_shared_channel"))):
                hear_once(posted)
        elif event["type"] in DIRECTORY_EVENTS and _changes_access(bot, event):
            bot.directory.forget(DIRECTORY_EVENTS[event["type"]])
        for feature in bot.features:
            if handler := feature.events.get(event["type"]):
                handler(bot, event)

    @app.command(_ANY)
    @before_the_ack()
    def on_command(ack: Ack, body: dict[str, Any]) -> None:
        command = Command.of(body)
        word, rest = [*command.text.split(maxsplit=1), "", ""][:2]
        if subcommand := commands.get(f"{body['command']} {word.lower()}"):
            subcommand(bot, command.model_copy(update={"text": rest}))
        else:
            commands[body["command"]](bot, command)
        ack()

    @app.action(_ANY)
    @app.shortcut(_ANY)
    @before_the_ack()
    def on_click(ack: Ack, body: dict[str, Any]) -> None:
        name = body.get("callback_id") or body["actions"][0]["action_id"]
        # Ids must differ within a block, so "pause:3" goes to the handler for "pause".
        if handler := clicks.get(name.partition(":")[0]):
            handler(bot, Click.of(body))
        ack()

    @app.view(_ANY)
    @before_the_ack()
    def on_submission(ack: Ack, body: dict[str, Any]) -> None:
        if errors := forms[body["view"]["callback_id"]](bot, Submission.of(body)):
            ack(response_action="errors", errors=errors)
        else:
            ack()

    @app.error
    def on_error(error: Exception) -> BoltResponse:
        log.error("A listener failed; Slack will send the event again.", exc_info=error)
        return BoltResponse(status=500, body="")

    return app


def _on_deleted(bot: Bot, channel: str, ts: str) -> None:
    for feature in bot.features:
        if feature.on_deleted:
            feature.on_deleted(bot, channel, ts)


def _changes_access(bot: Bot, event: dict[str, Any]) -> bool:
    """`user_change` also fires for every new status emoji."""
    if event["type"] != "user_change":
        return True
    user = event["user"]
    limited = user.get("is_restricted") or user.get("is_ultra_restricted") or user.get("deleted")
    return bool(limited) or not bot.directory.person(user["id"]).is_staff
