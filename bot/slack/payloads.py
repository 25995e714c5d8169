"""What Slack sends, cut down to what the features use."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, Self

from bot.slack.markup import escape, to_plain
from knowledge.language.text import well_formed
from knowledge.value import Value


class Command(Value):
    id: str
    user: str
    channel: str
    text: str
    """Plain, after the command and its subcommand."""
    response_url: str
    trigger_id: str

    @classmethod
    def of(cls, body: dict[str, Any]) -> Self:
        return cls(
            id=body["trigger_id"],
            user=body["user_id"],
            channel=body["channel_id"],
            text=to_plain(body.get("text", "")),
            response_url=body["response_url"],
            trigger_id=body["trigger_id"],
        )


class Click(Value):
    """On a button, a menu or a message shortcut."""

    id: str
    user: str
    value: str
    """The button's value or the chosen option's. For a shortcut, the message's markup."""
    channel: str | None
    ts: str | None
    thread: str | None
    response_url: str | None
    trigger_id: str

    @classmethod
    def of(cls, body: dict[str, Any]) -> Self:
        action = (body.get("actions") or [{}])[0]
        message, container = body.get("message") or {}, body.get("container") or {}
        value = (action.get("selected_option") or action).get("value", "") if action else said_in(message)
        return cls(
            id=body["trigger_id"],
            user=body["user"]["id"],
            value=well_formed(value),
            channel=(body.get("channel") or {}).get("id"),
            ts=message.get("ts") or container.get("message_ts"),
            thread=message.get("thread_ts") or container.get("thread_ts"),
            response_url=body.get("response_url"),
            trigger_id=body["trigger_id"],
        )


class Submission(Value):
    """Of a modal."""

    id: str
    user: str
    state: str
    values: dict[str, str]
    """By field name. A field left empty is "", and several choices are joined by commas."""

    @classmethod
    def of(cls, body: dict[str, Any]) -> Self:
        view = body["view"]
        values = {
            name: well_formed(_entered(entry))
            for block in view["state"]["values"].values()
            for name, entry in block.items()
        }
        return cls(id=view["id"], user=body["user"]["id"], state=view.get("private_metadata", ""), values=values)


class SharedFile(Value):
    id: str
    name: str


class Forward(Value):
    """A message that another one forwards, or links to with a preview."""

    markup: str
    url: str = ""
    author: str | None = None
    channel: str | None = None
    files: tuple[SharedFile, ...] = ()


class Posted(Value):
    """A person's or a workflow's message, new or edited."""

    channel: str
    ts: str
    thread: str
    """Its own `ts` if it is in no thread."""
    user: str
    """Empty for a workflow's."""
    markup: str
    is_direct: bool = False
    is_group: bool = False
    """In a DM of several people."""
    is_shared: bool = False
    """With another company."""
    files: tuple[SharedFile, ...] = ()
    forwards: tuple[Forward, ...] = ()
    markup_before_edit: str | None = None

    @property
    def is_workflow(self) -> bool:
        return not self.user

    @classmethod
    def of(cls, event: dict[str, Any], *, shared: bool = False) -> Self | None:
        """None for any other bot's message, and for joins, topic changes and the like."""
        edited = event.get("subtype") == "message_changed"
        message = event["message"] if edited else event
        typed = message.get("subtype") in (None, "file_share", "thread_broadcast", "me_message")
        is_persons = typed and not message.get("bot_id") and message.get("user") not in (None, "USLACKBOT", "USLACK")
        if not is_persons and not message.get("workflow_id"):
            return None
        return cls(
            channel=event["channel"],
            ts=message["ts"],
            thread=message.get("thread_ts") or message["ts"],
            user=message["user"] if is_persons else "",
            markup=well_formed(message.get("text") or _rich_text(message.get("blocks") or [])),
            is_group=event.get("channel_type") == "mpim",
            is_direct=event.get("channel_type") == "im" or event["channel"].startswith("D"),
            is_shared=shared,
            files=_files(message),
            forwards=tuple(_forwards(message)),
            markup_before_edit=well_formed((event.get("previous_message") or {}).get("text", "")) if edited else None,
        )


def message_id(channel: str, ts: str) -> str:
    """The same however often, and as whatever event, Slack sends the message."""
    return hashlib.sha256(f"{channel} {ts}".encode()).hexdigest()[:16]


def deleted_ts(event: dict[str, Any]) -> str | None:
    """The message that this event deletes. One with replies is replaced by a tombstone instead."""
    if event.get("subtype") == "message_changed" and event["message"].get("subtype") == "tombstone":
        return str(event["message"]["ts"])
    return event.get("deleted_ts")


def _files(message: dict[str, Any]) -> tuple[SharedFile, ...]:
    standing = (file for file in message.get("files") or () if file.get("mode") != "tombstone")
    return tuple(SharedFile(id=file["id"], name=well_formed(file.get("name") or file["id"])) for file in standing)


def _forwards(message: dict[str, Any]) -> Iterator[Forward]:
    for each in message.get("attachments") or ():
        if each.get("is_share") or each.get("is_msg_unfurl"):
            markup, url = well_formed(each.get("text") or ""), each.get("from_url") or ""
            yield Forward(
                markup=markup, url=url, author=each.get("author_id"), channel=each.get("channel_id"), files=_files(each)
            )


def _rich_text(parts: list[dict[str, Any]]) -> str:
    """The markup of blocks, for a message that has no `text`."""

    def markup(part: dict[str, Any]) -> str:
        match part:
            case {"type": "user", "user_id": user}:
                return f"<@{user}>"
            case {"text": {"text": str(text)}}:
                return f"{text}\n"
            case {"text": str(text)} | {"url": str(text)}:
                is_bold = (part.get("style") or {}).get("bold") and text.strip()
                return escape(text.replace(text.strip(), f"*{text.strip()}*") if is_bold else text)
        return _rich_text(part["elements"]) + "\n" if "elements" in part else ""

    return "".join(map(markup, parts))


def said_in(message: dict[str, Any]) -> str:
    """A bot's message has only its notification in `text`."""
    sections = (block for block in message.get("blocks") or () if block["type"] == "section" and "text" in block)
    return "\n".join(re.sub(r"(?m)^(?:>|&gt;) ", "", block["text"]["text"]) for block in sections) or message.get(
        "text", ""
    )


def _entered(entry: dict[str, Any]) -> str:
    if entry.get("selected_options"):
        return ",".join(option["value"] for option in entry["selected_options"])
    if entry.get("selected_option"):
        return str(entry["selected_option"]["value"])
    kinds = ("value", "selected_date", "selected_time", "selected_conversation", "selected_channel", "selected_user")
    return next((str(entry[kind]).strip() for kind in kinds if entry.get(kind)), "")
