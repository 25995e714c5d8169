"""What the bot says, uncalled, in a channel that it listens in. Through `jibiki run` and the loopback Slack.

./run python -m benchmarks.listening DOCUMENTS_FOLDER MESSAGES.jsonl [--data FOLDER] [--live]

A message is {"id", "text", "thread"?: the id of the message that it replies to, "user"?: any name}. For each, one line
is printed: {"id", "text", "said": the reply or null}. A thread's replies are there already when the bot hears of its
first message; with --live they come after the bot has had its turn. --data keeps the index for the next run.
"""

import argparse
import json
import os
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import tomli_w

from benchmarks.mentions import wait_until_indexed
from tests.bot_process import BotProcess
from tests.fakes.slack import FakeSlack, eventually, shown
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN

CHANNEL = "CHELP"


def settle(folder):
    def is_idle():
        with closing(sqlite3.connect(folder / ".jibiki/jobs.db")) as jobs:
            waiting = "SELECT 1 FROM workflow_status WHERE status IN ('ENQUEUED', 'PENDING') AND queue_name = ?"
            return not jobs.execute(waiting, ["conversation"]).fetchone()

    eventually(is_idle, 300)


def play(slack, folder, messages, live):
    """By id, the bot's replies to each message."""
    sent, said = {}, {}
    for first in (message for message in messages if not message.get("thread")):
        thread = [first, *(message for message in messages if message.get("thread") == first["id"])]
        for batch in [[message] for message in thread] if live else [thread]:
            for message in batch:
                text, user = message["text"].replace("&", "&amp;"), user_of(message)
                sent[message["id"]] = slack.say(text, user, CHANNEL, sent.get(message.get("thread")), heard=False)
            for message in batch:
                before = len(slack.posts(CHANNEL))
                slack.announce(sent[message["id"]])
                settle(folder)
                said[message["id"]] = shown(*slack.posts(CHANNEL)[before:]) or None
    return said


def user_of(message):
    name = str(message.get("user") or f"author of {message['id']}")
    return "U" + (name.upper()[1:] if re.fullmatch(r"U[A-Z0-9]+", name) else name.encode().hex().upper())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path)
    parser.add_argument("messages", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--live", action="store_true")
    given = parser.parse_args()
    messages = [json.loads(line) for line in given.messages.read_text(encoding="utf-8").splitlines() if line.strip()]
    firsts = {message["id"] for message in messages if not message.get("thread")}
    if orphans := [message["id"] for message in messages if message.get("thread") and message["thread"] not in firsts]:
        parser.error(f'The "thread" of {orphans} is not the id of a message that starts one.')
    with tempfile.TemporaryDirectory() as name, FakeSlack() as slack:
        folder = (given.data or Path(name)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ.update(SLACK_BOT_TOKEN=BOT_TOKEN, SLACK_APP_TOKEN=APP_TOKEN, JIBIKI_DATA_DIR=str(folder / ".jibiki"))
        slack.add_channel(CHANNEL, [slack.add_user(user_of(message)) for message in messages])
        slack.limits_posting = False
        settings = {"documents": [{"path": str(given.documents.absolute())}], "answers": {"listen": ["#help"]}}
        (folder / "jibiki.toml").write_text(tomli_w.dumps(settings | {"endpoints": {"slack": slack.url}}))
        with BotProcess(folder).start(seconds=900):
            wait_until_indexed(folder)
            said = play(slack, folder, messages, given.live)
    for message in messages:
        print(json.dumps(message | {"said": said[message["id"]]}, ensure_ascii=False))
    print(f"Spoke to {sum(map(bool, said.values()))} of {len(messages)} messages.", file=sys.stderr)


if __name__ == "__main__":
    main()
