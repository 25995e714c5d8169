"""What `jibiki run` holds, seen from outside: ./run python -m benchmarks.memory HANDBOOK QUESTIONS.jsonl DATA

One process starts on an empty index and goes through every stage. DATA has the news of `benchmarks.risk_scale`.
"""

import argparse
import json
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import tomli_w

from benchmarks import risk_scale
from benchmarks.mentions import peak_megabytes, seconds_to_reply, wait_until_indexed
from graphs.risk.history import History
from knowledge.store.database import Database
from tests.bot_process import BotProcess
from tests.fakes.frankfurter import FakeFrankfurter
from tests.fakes.openai import FakeOpenAI
from tests.fakes.slack import FakeSlack, eventually
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN

SETTLE_SECONDS = 5


def report(bot, stage):
    time.sleep(SETTLE_SECONDS)
    process = psutil.Process(bot.process.pid)
    resident = sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e6
    print(f"{stage}: {resident:.0f} MB resident; peak so far {peak_megabytes(bot):.0f} MB", flush=True)


def ask(slack, questions):
    for turn, question in enumerate(questions):
        seconds_to_reply(slack, slack.mention(question, f"U{turn % 10}", f"C{turn % 10}"))


def measure(arguments, folder, stack):
    cases = [json.loads(line) for line in arguments.questions.read_text(encoding="utf-8").splitlines()]
    slack, rates = stack.enter_context(FakeSlack()), stack.enter_context(FakeFrankfurter())
    os.environ.update(SLACK_BOT_TOKEN=BOT_TOKEN, SLACK_APP_TOKEN=APP_TOKEN, JIBIKI_DATA_DIR=str(folder / ".jibiki"))
    if arguments.chat_model:
        os.environ["OPENAI_BASE_URL"] = stack.enter_context(FakeOpenAI()).base_url
    for number in range(10):
        slack.add_channel(f"C{number}", [slack.add_user(f"U{number}")])
    slack.add_channel("CHELP", [])
    slack.limits_posting = False
    settings = {
        "documents": [{"path": str(arguments.handbook.absolute())}],
        "experts": [{"channel": "#help"}],
        "risk": risk_scale.publish_a_day(stack, folder, arguments.data, arguments.articles),
        "endpoints": {"slack": slack.url, "frankfurter": rates.url},
    }
    (folder / "jibiki.toml").write_text(tomli_w.dumps(settings))
    bot = stack.enter_context(BotProcess(folder).start(seconds=900))
    wait_until_indexed(folder)
    report(bot, "After the first sync")
    for language in ("en", "ja"):
        questions = [case["question"] for case in cases if case["language"] == language]
        ask(slack, questions)
        report(bot, f"After {len(questions)} questions in {language}")
    history = History(Database(folder / ".jibiki"))
    slack.command("/risk", "U0", "C0")
    eventually(lambda: time.sleep(1) or history.last_run(), 3600)
    report(bot, f"After a digest of {arguments.articles} articles")
    replies = slack.command("/fx USD JPY", "U0", "C0")
    eventually(lambda: replies, 300)
    slack.click(replies[0] | {"channel": "C0"}, "fx_share", "U0")
    eventually(lambda: slack.uploads, 300)
    ask(slack, [case["question"] for case in cases[::8]])
    report(bot, "After a chart, and more questions")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("handbook", "questions", "data"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--articles", type=int, default=risk_scale.ARTICLES)
    parser.add_argument("--chat-model", action="store_true", help="a scripted one, which loads the real client")
    with ExitStack() as stack:
        measure(parser.parse_args(), Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)


if __name__ == "__main__":
    main()
