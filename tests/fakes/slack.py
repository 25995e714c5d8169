"""A loopback Slack workspace, and the things that people do in it."""

import time
import uuid
from itertools import count

from tests.fakes.slack_api import BOT, MANIFEST, TEAM, SlackApi, kind_of, scope_of
from tests.fakes.slack_limits import texts, walk

PATIENCE_SECONDS = 90


def eventually(condition, seconds=PATIENCE_SECONDS):
    """The condition's value, once it is true."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return value


def shown(*messages):
    """The text in the blocks of these messages or views."""
    return "\n".join(text for message in messages for text in texts(message["blocks"]))


def buttons(message):
    return {part["action_id"]: part for part in walk(message["blocks"]) if "action_id" in part}


class FakeSlack(SlackApi):
    """Starts with two members of staff, UANN and UBOB, in #general (CGENERAL)."""

    def __init__(self):
        super().__init__()
        self._file_numbers = count()
        for user in (BOT, "UANN", "UBOB"):
            self.add_user(user)
        self.add_channel("CGENERAL", ["UANN", "UBOB"])

    def add_user(self, user, **fields):
        self.users[user] = {"id": user, "team_id": TEAM, "real_name": user[1:].title(), "locale": "en-US"} | fields
        return user

    def add_crowd(self, size):
        """That many more members of staff, all in #general."""
        crowd = [self.add_user(f"U{number:05}") for number in range(size)]
        self.channels["CGENERAL"]["members"].update(crowd)
        return crowd

    def change_user(self, user, *, wait=True, **fields):
        self.users[user] = self.users[user] | fields
        return self.emit({"type": "user_change", "user": self.users[user]}, wait=wait)

    def add_channel(self, channel, members, *, with_bot=True, **fields):
        """CHR is named #hr."""
        described = {"id": channel, "name": channel[1:].lower(), "is_private": False}
        self.channels[channel] = described | {"members": {*members, *[BOT] * with_bot}} | fields
        return channel

    def add_group(self, handle, users):
        self.groups[f"S{handle.upper()}"] = {"id": f"S{handle.upper()}", "handle": handle, "users": list(users)}

    def dm(self, user):
        return self.conversations_open({"users": user})["channel"]["id"]

    def group_dm(self, *users):
        return self.add_channel("G" + "".join(users), users, is_private=True, is_mpim=True)

    def share(self, name, content, **fields):
        """A file to send, as in `mention("…", files=[slack.share("a.pdf", data)])`."""
        file_id, content = f"FS{next(self._file_numbers)}", content if isinstance(content, bytes) else content.encode()
        described = {"id": file_id, "name": name, "filetype": name.rpartition(".")[2], "size": len(content)}
        described["permalink"] = f"https://kumo.slack.test/files/{file_id}"
        self.files[file_id] = described | {"url_private_download": f"{self.url}/files-pri/{file_id}"} | fields, content
        return self.files[file_id][0]

    def stub(self, file):
        """A file as a message has it in a channel that is shared with another company."""
        return {"id": file["id"], "mode": "file_access", "file_access": "check_file_info"}

    def canvas(self, title, markdown, shared_in=(), user="UANN", *, tab_of=None, **fields):
        """To send as a file. Only `files.info` says whom it is shared with. With `access="none"` the bot is barred."""
        described = {"filetype": "quip", "mode": "quip", "title": title, "user": user, "updated": int(time.time())}
        sharing = {"access": "read", "org_or_workspace_access": "none", "channels": list(shared_in)}
        file = self.share(title.replace(" ", "_"), markdown, **described | sharing | fields)
        if tab_of:
            tabs = self.channels[tab_of].setdefault("properties", {}).setdefault("tabs", [{"type": "files"}])
            tabs.append({"type": "canvas", "data": {"file_id": file["id"]}})
        return {key: value for key, value in file.items() if key not in sharing}

    def edit_file(self, file, content=None, *, heard=True, **fields):
        described, before = self.files[file["id"]]
        described = described | {"updated": described.get("updated", 0) + bool(content)} | fields
        self.files[file["id"]] = described, content.encode() if content else before
        if heard:
            self.emit({"type": "file_change", "file_id": file["id"], "file": {"id": file["id"]}})

    def delete_file(self, file, *, heard=True):
        """Its messages keep a tombstone."""
        del self.files[file["id"]]
        for message in (message for messages in self.messages.values() for message in messages):
            if any(each["id"] == file["id"] for each in message.get("files", ())):
                gone = {"id": file["id"], "mode": "tombstone"}
                message["files"] = [gone if each["id"] == file["id"] else each for each in message["files"]]
        if heard:
            self.emit({"type": "file_deleted", "file_id": file["id"]})

    def days_ago(self, days):
        """A `ts` for an old message, as in `say("…", ts=slack.days_ago(30), heard=False)`."""
        seconds, _, micro = self.next_ts().partition(".")
        return f"{int(seconds) - round(days * 86400)}.{micro}"

    def remove_bot(self, channel, *, heard=True):
        self.channels[channel]["members"].remove(BOT)
        if heard:
            self.emit(
                {"type": "group_left" if self.channels[channel]["is_private"] else "channel_left", "channel": channel}
            )

    def forward(self, message, comment="", *arguments, **options):
        shared = {"is_share": True, "is_msg_unfurl": True, "text": message["text"], "ts": message["ts"]}
        shared |= {"author_id": message.get("user"), "channel_id": message["channel"], "files": message.get("files")}
        return self.say(comment, *arguments, attachments=[shared], **options)

    def workflow(self, text, channel="CGENERAL", thread=None, **options):
        """A post by Workflow Builder, which has no user."""
        return self.say(text, None, channel, thread, subtype="bot_message", bot_id="BWF", workflow_id="Wf1", **options)

    def emit(self, event, *, wait=True):
        """Sends an event if the manifest subscribes to it."""
        channel = self.channels.get(event.get("channel"), {})
        name = event["type"]
        if name == "message":
            if f"{scope_of(channel)}:history" not in self.scopes and channel.get("is_mpim"):
                return None
            event, name = event | {"channel_type": kind_of(channel)}, f"message.{scope_of(channel)}"
        assert name in MANIFEST["settings"]["event_subscriptions"]["bot_events"]
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{uuid.uuid4().hex}", "event": event}
        return self._send("events_api", payload | {"is_ext_shared_channel": channel.get("is_ext_shared", False)}, wait)

    def say(self, text, user="UANN", channel="CGENERAL", thread=None, *, wait=True, heard=True, **fields):
        """A mention arrives twice, as Slack sends it. With `heard=False` it arrives never, as during downtime."""
        message = {"channel": channel, "user": user, "text": text, "ts": self.next_ts()} | fields
        message |= {"thread_ts": thread["ts"]} if thread else {}
        if user is None:
            del message["user"]
        self.store(message)
        if heard:
            self.announce(message, wait=wait)
        return message

    def announce(self, message, *, wait=True):
        event = dict(message)
        if f"<@{BOT}>" in message["text"] and not message["channel"].startswith("D"):
            self.emit(event | {"type": "app_mention"}, wait=wait)
        self.emit(event | {"type": "message"}, wait=wait)

    def mention(self, text, *arguments, **options):
        return self.say(f"<@{BOT}> {text}", *arguments, **options)

    def edit(self, message, text, *, heard=True):
        before = dict(message)
        message.update(text=text, edited={"ts": self.next_ts()})
        if not heard:
            return
        change = {"subtype": "message_changed", "message": dict(message), "previous_message": before}
        self.emit({"type": "message", "channel": message["channel"], "ts": self.next_ts()} | change)
        if f"<@{BOT}>" in text:
            self.emit(message | {"type": "app_mention"})

    def delete(self, message, *, heard=True):
        """One with replies leaves a tombstone."""
        event = {
            "type": "message",
            "channel": message["channel"],
            "ts": self.next_ts(),
            "previous_message": dict(message),
        }
        if message.get("latest_reply"):
            message.update(subtype="tombstone", text="This message was deleted.", user="USLACKBOT")
            message.pop("files", None)
            event |= {"subtype": "message_changed", "message": dict(message)}
        else:
            self.messages[message["channel"]].remove(message)
            self.count_replies(message)
            event |= {"subtype": "message_deleted", "deleted_ts": message["ts"]}
        if heard:
            self.emit(event)

    def join(self, user, channel):
        self.channels[channel]["members"].add(user)
        self.emit({"type": "member_joined_channel", "user": user, "channel": channel})

    def leave(self, user, channel):
        self.channels[channel]["members"].remove(user)
        self.emit({"type": "member_left_channel", "user": user, "channel": channel})

    def command(self, line, user="UANN", channel="CGENERAL"):
        """Returns the list that the private replies arrive in."""
        name, _, text = line.partition(" ")
        assert name in {command["command"] for command in MANIFEST["features"]["slash_commands"]}
        payload = {"command": name, "text": text, "user_id": user, "channel_id": channel, "team_id": TEAM}
        return self._interact("slash_commands", payload, user)

    def click(self, message, action, user="UANN", *, option=None, wait=True):
        """Clicks a button, or picks the option with that label. Returns the list of private replies."""
        element = buttons(message)[action]
        chosen = [choice for choice in element.get("options", ()) if choice["text"]["text"] == option]
        picked = {"selected_option": chosen[0]} if option else {"value": element.get("value")}
        payload = {"type": "block_actions", "actions": [{"type": element["type"], "action_id": action} | picked]}
        return self._interact("interactive", payload | self._origin(message, user), user, wait)

    def shortcut(self, message, name, user="UANN", *, wait=True):
        assert name in {shortcut["callback_id"] for shortcut in MANIFEST["features"]["shortcuts"]}
        payload = {"type": "message_action", "callback_id": name}
        return self._interact("interactive", payload | self._origin(message, user), user, wait)

    def submit(self, user="UANN", /, **entered):
        """Submits the user's open modal, with its initial values where none is entered. Returns its errors."""
        view = self.modals[user]
        inputs = {block["block_id"]: block["element"] for block in view["blocks"] if block["type"] == "input"}
        assert entered.keys() <= inputs.keys()
        values = {name: {box["action_id"]: _input_state(box, entered.get(name))} for name, box in inputs.items()}
        payload = {"type": "view_submission", "view": view | {"state": {"values": values}}}
        envelope = self._send("interactive", payload | {"user": {"id": user}, "team": {"id": TEAM}}, True)
        return (envelope.reply or {}).get("errors")

    def posts(self, channel="CGENERAL"):
        """The bot's messages."""
        return [message for message in self.messages[channel] if message.get("user") == BOT]

    def replies(self, message):
        """The bot's messages in this one's thread, after it."""
        thread = message.get("thread_ts") or message["ts"]
        posts = self.posts(message["channel"])
        return [post for post in posts if post.get("thread_ts") == thread and post["ts"] > message["ts"]]

    def reply_to(self, message, number=1):
        return eventually(lambda: self.replies(message)[number - 1 :])[0]

    def _origin(self, message, user):
        """A private reply has no channel of its own, so a test adds "channel" to one that it clicks."""
        origin = {"user": {"id": user}, "team": {"id": TEAM}, "channel": {"id": message.get("channel", "CGENERAL")}}
        return origin | ({"message": message} if "ts" in message else {"container": {"is_ephemeral": True}})

    def _interact(self, kind, payload, user, wait=True):
        trigger = uuid.uuid4().hex
        self.triggers[trigger], self.triggered_at[trigger] = user, time.monotonic()
        self._send(kind, payload | {"trigger_id": trigger, "response_url": f"{self.url}/respond/{trigger}"}, wait)
        if wait:
            eventually(lambda: self.modals.get(user, {}).get("callback_id") != "one_moment")
        return self.responses[trigger]

    def _send(self, kind, payload, wait):
        envelope = self.hub.send(kind, payload)
        assert not wait or envelope.acked.wait(PATIENCE_SECONDS), "The bot did not acknowledge."
        return envelope


def _input_state(element, entered):
    kind = element["type"]
    if kind in ("static_select", "radio_buttons"):
        chosen = [option for option in element["options"] if option["value"] == entered]
        return {"type": kind, "selected_option": chosen[0] if entered else element.get("initial_option")}
    if kind in ("checkboxes", "multi_static_select"):
        chosen = [option for option in element["options"] if option["value"] in (entered or ())]
        return {"type": kind, "selected_options": element.get("initial_options", []) if entered is None else chosen}
    name = {"datepicker": "date", "timepicker": "time", "conversations_select": "conversation"}.get(kind)
    if name:
        return {"type": kind, f"selected_{name}": entered or element.get(f"initial_{name}")}
    return {"type": kind, "value": element.get("initial_value") if entered is None else entered}
