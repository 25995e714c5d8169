import ast
import json
import re
from pathlib import Path

import jsonschema
import pytest
from slack_sdk import WebClient

from bot.runtime.handlers import all_handlers
from bot.slack.listeners import DIRECTORY_EVENTS
from bot.slack.manifest import manifest, needed_scopes
from tests.fakes.slack_api import SCOPES

ROOT = Path(__file__).parents[3]
SCHEMA = ROOT.parent / "shared/data/slack-manifest.schema.json"
CONVERSATIONS = ("channels", "groups", "im", "mpim")
METHODS_WITH_NO_SCOPE = {"auth.test", "apps.connections.open", "views.open", "views.update", "views.publish"}
EVENT_SCOPES = {
    "app_home_opened": set(),
    "app_mention": {"app_mentions:read"},
    "channel_left": {"channels:read"},
    "group_left": {"groups:read"},
    **{f"file_{what}": {"files:read"} for what in ("change", "deleted", "unshared")},
    "user_change": {"users:read"},
    **{f"message.{kind}": {f"{kind}:history"} for kind in CONVERSATIONS},
    **{
        name: {"channels:read", "groups:read"}
        for name in ("channel_shared", "member_joined_channel", "member_left_channel")
    },
}


def methods_called():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "bot").rglob("*.py"))
    names = {node.attr for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    methods = {name.replace("_", ".") for name in names if name in vars(WebClient) and not name.startswith("_")}
    return {"files.completeUploadExternal" if name == "files.upload.v2" else name for name in methods}


def events_handled():
    events = {*DIRECTORY_EVENTS, *(name for feature in all_handlers() for name in feature.events)} - {"message"}
    if any(feature.on_posted for feature in all_handlers()):
        events |= {"app_mention", *(f"message.{kind}" for kind in CONVERSATIONS)}
    return events


@pytest.mark.skipif(not SCHEMA.exists(), reason=f"Slack's schema (slackapi/manifest-schema) is not at {SCHEMA}")
def test_manifest_passes_slacks_schema():
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    jsonschema.validate(manifest(), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(manifest() | {"settings": {"socket_mode": True}}, schema)


def test_scopes_are_exactly_those_that_the_calls_and_events_need():
    patterns = {SCOPES[method] for method in methods_called() - METHODS_WITH_NO_SCOPE}
    for_calls = {pattern.replace("*", kind) for pattern in patterns for kind in CONVERSATIONS}
    for_events = {scope for event in events_handled() for scope in EVENT_SCOPES[event]}
    assert needed_scopes() == for_calls | for_events | {"commands"}


def test_events_are_exactly_those_that_are_handled():
    assert set(manifest()["settings"]["event_subscriptions"]["bot_events"]) == events_handled()


def test_commands_are_exactly_those_that_are_handled_and_so_is_all_that_they_hint_at():
    handled = {name for feature in all_handlers() for name in feature.commands}
    hints = {entry["command"]: entry["usage_hint"] for entry in manifest()["features"]["slash_commands"]}
    assert hints.keys() == {name.split()[0] for name in handled}
    # Bare /jibiki shows the help.
    assert {f"/jibiki {word}".removesuffix(" help") for word in re.findall(r"\w+", hints["/jibiki"])} <= handled


def test_every_shortcut_has_a_handler():
    shortcuts = {entry["callback_id"] for entry in manifest()["features"]["shortcuts"]}
    assert shortcuts and shortcuts <= {name for feature in all_handlers() for name in feature.clicks}
