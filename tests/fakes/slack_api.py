"""Slack's Web API over an in-memory workspace, with its scopes, limits and errors."""

import json
import math
import threading
import time
from bisect import insort
from collections import Counter, defaultdict, deque
from pathlib import Path

import yaml

from tests.fakes.server import DROP, LoopbackServer, Response
from tests.fakes.slack_limits import SlackError, check_message, check_view, require
from tests.fakes.slack_socket import SocketHub

MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "manifest.yaml").read_text(encoding="utf-8"))
TEAM, BOT = "T1", "UBOT"
BOT_TOKEN, APP_TOKEN = "xoxb-test", "xapp-test"
RATE_LIMITED = Response({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": 1})
SERVER_ERROR = Response(b"<html>500</html>", 500, {"Content-Type": "text/html"})
ACCEPT_THEN_DROP = object()

# "*" stands for channels, groups, im or mpim, after the kind of conversation.
SCOPES = {
    "canvases.getContent": "canvases:read",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "*:history",
    "conversations.replies": "*:history",
    "conversations.info": "*:read",
    "conversations.members": "*:read",
    "conversations.list": "channels:read",
    "users.conversations": "channels:read",
    "conversations.open": "im:write",
    "files.info": "files:read",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "reactions.add": "reactions:write",
    "reactions.remove": "reactions:write",
    "usergroups.list": "usergroups:read",
    "usergroups.users.list": "usergroups:read",
    "users.info": "users:read",
    "users.list": "users:read",
}
# Calls a minute, by Slack's tiers 2, 3 and 4.
_TIERS = {
    20: "users.list conversations.list usergroups.list usergroups.users.list reactions.remove",
    50: """conversations.history conversations.replies conversations.info conversations.open users.conversations
        chat.update reactions.add canvases.getContent""",
    100: """users.info conversations.members views.open views.update views.publish files.getUploadURLExternal
        files.completeUploadExternal files.info""",
}
PER_MINUTE = {method: most for most, methods in _TIERS.items() for method in methods.split()}
_POST_BURST = 10


def kind_of(channel):
    """As in an event's `channel_type`."""
    direct = next((kind for kind in ("im", "mpim") if channel.get(f"is_{kind}")), None)
    return direct or ("group" if channel.get("is_private") else "channel")


def scope_of(channel):
    """As in the names of scopes and events."""
    return {"group": "groups", "channel": "channels"}.get(kind_of(channel), kind_of(channel))


def _is_of_types(channel, given):
    kind = kind_of(channel)
    return {"group": "private_channel", "channel": "public_channel"}.get(kind, kind) in given.get(
        "types", "public_channel"
    ).split(",")


class SlackApi(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.hub = SocketHub()
        self.scopes = set(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.users, self.channels, self.groups = {}, {}, {}
        self.messages = defaultdict(list)
        self.responses = defaultdict(list)
        """What was sent to each response URL."""
        self.modals, self.homes, self.uploads = {}, {}, {}
        self.files = {}
        """What people have shared: by id, its description and its bytes."""
        self.triggers = {}
        self.faults = defaultdict(list)
        """By method: what its next calls get. A string is an error code."""
        self.broken = {}
        """By method: what all its calls get. A function is asked each time, and may return None."""
        self.rejected = []
        self.on_post = None
        self.limits_posting = True
        self.bot_token = BOT_TOKEN
        self.latency = 0
        self.page_size = 200
        """The most that a page holds, whatever is asked for."""
        self.repeats_parent = False
        """Whether each later page of a thread begins with its first message again."""
        self.minute_seconds = None
        """How long the rate tiers' minute is. With None they are not enforced."""
        self.trigger_seconds = math.inf
        self.response_url_seconds = 1800
        self.triggered_at, self.seconds_to_open = {}, []
        self.refused_for_rate = Counter()
        self._calls = defaultdict(deque)
        self._allowance = {}
        self._lock = threading.RLock()
        self._last_ts = 0

    def be_strict(self, *, latency=0.15, minute_seconds=60, trigger_seconds=3):
        """As slow and as unforgiving as Slack. Not the default, since a busy machine would then fail any test."""
        self.latency, self.minute_seconds, self.trigger_seconds = latency, minute_seconds, trigger_seconds
        self.hub.most_attempts = 4

    def calls(self, *methods):
        return sum(request.path.rpartition("/")[2] in methods for request in self.requests)

    def close(self):
        self.hub.close()
        super().close()

    def next_ts(self):
        with self._lock:
            self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
            return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    def handle(self, request):
        time.sleep(self.latency / 2)
        response = self._answer(request)
        time.sleep(self.latency / 2)
        return response

    def _answer(self, request):
        kind, _, name = request.path.strip("/").partition("/")
        if kind == "upload":
            if self.faults["upload"]:
                return self.faults["upload"].pop(0)
            self.uploads[name]["content"] = request.body
            return Response(b"OK")
        if kind == "files-pri":
            return self._download(name, request)
        if kind == "respond":
            return self._respond(name, request.data)
        method = name or kind
        fault = self.faults[method].pop(0) if self.faults[method] else self.broken.get(method)
        fault = fault() if callable(fault) else fault
        if fault and fault is not ACCEPT_THEN_DROP:
            return {"ok": False, "error": fault} if isinstance(fault, str) else fault
        try:
            self._authorise(method, request)
            with self._lock:
                if seconds := self._over_the_tier(method):
                    self.refused_for_rate[method] += 1
                    return Response(RATE_LIMITED.body, 429, {"Retry-After": math.ceil(seconds)})
                reply = getattr(self, method.replace(".", "_"))(request.data)
        except SlackError as error:
            if str(error) in ("invalid_blocks", "msg_blocks_too_long", "msg_too_long", "no_text"):
                self.rejected.append((str(error), request.data))
            if str(error) == "ratelimited":
                self.refused_for_rate[method] += 1
            needed = {"needed": self._scope_for(method, request)} if str(error) == "missing_scope" else {}
            return RATE_LIMITED if str(error) == "ratelimited" else {"ok": False, "error": str(error)} | needed
        if method == "chat.postMessage" and self.on_post:
            self.on_post(reply["message"])
        headers = {"x-oauth-scopes": ",".join(sorted(self.scopes))}
        return DROP if fault else Response({"ok": True} | reply, headers=headers)

    def _over_the_tier(self, method):
        """The seconds until this method may be called again."""
        if not self.minute_seconds or method not in PER_MINUTE:
            return 0
        calls, moment = self._calls[method], time.monotonic()
        while calls and calls[0] <= moment - self.minute_seconds:
            calls.popleft()
        if len(calls) >= PER_MINUTE[method]:
            return calls[0] + self.minute_seconds - moment
        calls.append(moment)
        return 0

    def _authorise(self, method, request):
        token = APP_TOKEN if method == "apps.connections.open" else self.bot_token
        require(request.headers.get("authorization") == f"Bearer {token}", "invalid_auth")
        require(hasattr(self, method.replace(".", "_")), "unknown_method")
        require(method not in SCOPES or self._scope_for(method, request) in self.scopes, "missing_scope")
        require("mpim" not in request.data.get("types", "") or "mpim:read" in self.scopes, "missing_scope")

    def _scope_for(self, method, request):
        return SCOPES[method].replace("*", scope_of(self.channels.get(request.data.get("channel"), {})))

    def _download(self, file_id, request):
        """Slack answers a token that may not read files with its sign-in page."""
        if self.faults["download"]:
            return self.faults["download"].pop(0)
        if request.headers.get("authorization") != f"Bearer {self.bot_token}" or "files:read" not in self.scopes:
            return Response(b"<html>Sign in to Kumo</html>", headers={"Content-Type": "text/html"})
        if file_id not in self.files:
            return Response(b"<html>Not found</html>", 404, {"Content-Type": "text/html"})
        return Response(self.files[file_id][1], headers={"Content-Type": "application/octet-stream"})

    def _respond(self, name, message):
        if self.faults["response_url"]:
            return self.faults["response_url"].pop(0)
        if time.monotonic() - self.triggered_at.get(name, math.inf) >= self.response_url_seconds:
            return Response(b"expired_url", 404)
        try:
            require(len(self.responses[name]) < 5, "used_url")
            if not message.get("delete_original"):
                check_message(message)
        except SlackError as error:
            self.rejected.append((str(error), message))
            return Response(str(error).encode(), 400)
        self.responses[name].append(message)
        return Response(b"ok")

    def _channel(self, given, *, joined=False):
        channel = self.channels.get(given.get("channel") or given.get("channel_id"))
        require(channel and (BOT in channel["members"] or not channel["is_private"]), "channel_not_found")
        require(BOT in channel["members"] or not joined, "not_in_channel")
        return channel

    def _message(self, channel, ts):
        found = [message for message in self.messages[channel["id"]] if message["ts"] == ts]
        require(found, "message_not_found")
        return found[0]

    def _page(self, given, field, items):
        start = int(given.get("cursor") or 0)
        end = start + min(int(given.get("limit") or 100), self.page_size)
        return {field: items[start:end], "response_metadata": {"next_cursor": str(end) if end < len(items) else ""}}

    def _history(self, given, messages):
        require(given.get("oldest") != "0.000000", "invalid_ts_oldest")
        hidden = () if given.get("include_all_metadata") in ("1", "true") else ("metadata",)
        oldest, latest = float(given.get("oldest") or 0), float(given.get("latest") or math.inf)
        recent = (message for message in messages if oldest < float(message["ts"]) < latest)
        shown = [{key: value for key, value in message.items() if key not in hidden} for message in recent]
        page = self._page(given, "messages", shown)
        return page | {"has_more": bool(page["response_metadata"]["next_cursor"])}

    def _described(self, channel):
        return {key: value for key, value in channel.items() if key != "members"} | {
            "is_member": BOT in channel["members"]
        }

    def auth_test(self, given):
        return {"team": "Kumo", "team_id": TEAM, "user_id": BOT, "bot_id": "B1", "url": "https://kumo.slack.test/"}

    def apps_connections_open(self, given):
        return {"url": self.hub.url}

    def chat_postMessage(self, given):
        channel = self._channel(given, joined=True)
        require(not channel.get("is_archived"), "is_archived")
        check_message(given)
        allowance, then = self._allowance.get(channel["id"], (_POST_BURST, 0))
        allowance = min(_POST_BURST, allowance + (time.monotonic() - then) * 60 / (self.minute_seconds or 60))
        require(allowance >= 1 or not self.limits_posting, "ratelimited")
        self._allowance[channel["id"]] = allowance - 1, time.monotonic()
        message = given | {"ts": self.next_ts(), "user": BOT, "bot_id": "B1"}
        if "." in message.get("metadata", {}).get("event_type", ""):
            del message["metadata"]
        self.store(message)
        return {"channel": channel["id"], "ts": message["ts"], "message": message}

    def store(self, message):
        insort(self.messages[message["channel"]], message, key=lambda each: float(each["ts"]))
        self.count_replies(message)

    def count_replies(self, message):
        """The first message of a thread says how many replies it has, but not whether one was edited."""
        thread = message.get("thread_ts")
        messages = self.messages[message["channel"]] if thread else []
        replies = [each for each in messages if each.get("thread_ts") == thread != each["ts"]]
        for parent in (each for each in messages if each["ts"] == thread):
            parent.update(thread_ts=thread, reply_count=len(replies), latest_reply=replies and replies[-1]["ts"])
            parent["reply_users"] = [*dict.fromkeys(reply.get("user") for reply in replies)][:5]
            for key in ("reply_count", "latest_reply", "reply_users") * (not replies):
                del parent[key]

    def chat_update(self, given):
        check_message(given, text_limit=4000)
        self._message(self._channel(given, joined=True), given["ts"]).update(given)
        return {"ts": given["ts"]}

    def conversations_history(self, given):
        messages = self.messages[self._channel(given, joined=True)["id"]]
        outside_threads = [
            post
            for post in messages[::-1]
            if post.get("thread_ts") in (None, post["ts"]) or post.get("subtype") == "thread_broadcast"
        ]
        if given.get("oldest") and not given.get("latest"):  # It then pages forward, each page newest first.
            page = self._history(given, outside_threads[::-1])
            return page | {"messages": page["messages"][::-1]}
        return self._history(given, outside_threads)

    def conversations_replies(self, given):
        messages = self.messages[self._channel(given, joined=True)["id"]]
        thread = [message for message in messages if given["ts"] in (message["ts"], message.get("thread_ts"))]
        require(thread, "thread_not_found")
        page = self._history(given, thread)
        if given.get("cursor") and self.repeats_parent:
            page["messages"].insert(0, thread[0])
        return page

    def conversations_info(self, given):
        channel = self._channel(given)
        count = {"num_members": len(channel["members"])} if given.get("include_num_members") in ("1", "true") else {}
        return {"channel": self._described(channel) | count}

    def conversations_members(self, given):
        return self._page(given, "members", sorted(self._channel(given)["members"]))

    def conversations_list(self, given):
        listed = [
            self._described(channel) | {"num_members": len(channel["members"])}
            for channel in self.channels.values()
            if not channel.get("is_im")
            and _is_of_types(channel, given)
            and (BOT in channel["members"] or not channel["is_private"])
            and not (channel.get("is_archived") and given.get("exclude_archived") == "1")
        ]
        return self._page(given, "channels", listed)

    def users_conversations(self, given):
        joined = [
            channel for channel in self.channels.values() if BOT in channel["members"] and _is_of_types(channel, given)
        ]
        return self._page(given, "channels", [self._described(channel) for channel in joined])

    def conversations_open(self, given):
        user = given["users"]
        require(user in self.users, "user_not_found")
        channel = {"id": f"D{user}", "is_im": True, "is_private": True, "user": user, "members": {user, BOT}}
        return {"channel": self._described(self.channels.setdefault(channel["id"], channel))}

    def users_info(self, given):
        require(given["user"] in self.users, "user_not_found")
        return {"user": self.users[given["user"]]}

    def users_list(self, given):
        return self._page(given, "members", [user for user in self.users.values() if user["team_id"] == TEAM])

    def usergroups_list(self, given):
        return {"usergroups": [{"id": group["id"], "handle": group["handle"]} for group in self.groups.values()]}

    def usergroups_users_list(self, given):
        require(given["usergroup"] in self.groups, "no_such_subteam")
        return {"users": self.groups[given["usergroup"]]["users"]}

    def reactions_add(self, given):
        reactions = self._message(self._channel(given), given["timestamp"]).setdefault("reactions", [])
        require({"name": given["name"], "users": [BOT]} not in reactions, "already_reacted")
        reactions.append({"name": given["name"], "users": [BOT]})
        return {}

    def reactions_remove(self, given):
        reactions = self._message(self._channel(given), given["timestamp"]).get("reactions", [])
        require({"name": given["name"], "users": [BOT]} in reactions, "no_reaction")
        reactions.remove({"name": given["name"], "users": [BOT]})
        return {}

    def views_open(self, given):
        require(given["trigger_id"] in self.triggers, "invalid_trigger_id")
        seconds = time.monotonic() - self.triggered_at[given["trigger_id"]]
        require(seconds < self.trigger_seconds, "expired_trigger_id")
        check_view(given["view"])
        self.seconds_to_open.append(seconds)
        view = self.modals[self.triggers.pop(given["trigger_id"])] = given["view"] | {"id": f"V{self.next_ts()}"}
        return {"view": view}

    def views_update(self, given):
        users = [user for user, view in self.modals.items() if view["id"] == given["view_id"]]
        require(users, "not_found")
        check_view(given["view"])
        view = self.modals[users[0]] = given["view"] | {"id": given["view_id"]}
        return {"view": view}

    def views_publish(self, given):
        check_view(given["view"])
        self.homes[given["user_id"]] = given["view"]
        return {}

    def files_info(self, given):
        require(given["file"] in self.files, "file_not_found")
        require(self.files[given["file"]][0].get("access") != "none", "not_visible")
        require(not (refusal := self.files[given["file"]][0].get("refused_with")), refusal)
        return {"file": self.files[given["file"]][0]}

    def canvases_getContent(self, given):
        described, content = self.files.get(given["canvas_id"], ({}, b""))
        require(described.get("filetype") == "quip" and described["access"] != "none", "canvas_not_found")
        return {"content": content.decode()}

    def files_getUploadURLExternal(self, given):
        file_id = f"F{len(self.uploads)}"
        self.uploads[file_id] = {"name": given["filename"]}
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    def files_completeUploadExternal(self, given):
        channel = self._channel(given, joined=True)
        files = json.loads(given["files"])
        for file in files:
            self.uploads[file["id"]] |= {"channel": channel["id"], "thread_ts": given.get("thread_ts")} | file
        return {"files": files}
