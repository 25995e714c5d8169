"""From mention to reply, through `jibiki run` and the loopback Slack.

./run python -m benchmarks.mentions HANDBOOK QUESTIONS.jsonl_FOLDER
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
import tomli_w
from sqlalchemy import func, select

from bot.slack.payloads import message_id
from graphs.answer.run import load_run
from knowledge.index.tables import chunks, english_vectors
from knowledge.store.database import Database
from tests.bot_process import BotProcess
from tests.fakes.openai import FakeOpenAI
from tests.fakes.slack import FakeSlack, eventually
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN


def peak_megabytes(bot):
    """The kernel's high-water mark for the bot, plus what its children hold now."""
    status = Path(f"/proc/{bot.process.pid}/status").read_text()
    own = int(status.partition("VmHWM:")[2].split()[0]) * 1024
    return (own + sum(child.memory_info().rss for child in psutil.Process(bot.process.pid).children(True))) / 1e6


def seconds_to_reply(slack, question):
    return float(slack.reply_to(question)["ts"]) - float(question["ts"])


def wait_until_indexed(folder):
    """The bot answers before that, but more slowly, since it shares the cores with the embedders."""
    database = Database(folder / ".jibiki")

    def is_done():
        time.sleep(1)
        with database.transaction() as sql:
            stored, filled = (sql.scalar(select(func.count()).select_from(each)) for each in (chunks, english_vectors))
        return stored == filled > 0

    eventually(is_done, 900)
    database.close()


def one_at_a_time(slack, folder, cases):
    with BotProcess(folder).start(seconds=900) as bot:
        wait_until_indexed(folder)
        seconds, process = [], psutil.Process(bot.process.pid)
        before = sum(process.cpu_times()[:2])
        for number, case in enumerate(cases):
            question = slack.mention(case["question"], f"U{number % 10}", f"C{number % 10}")
            seconds.append(seconds_to_reply(slack, question))
        slow = statistics.quantiles(seconds, n=20)[-1]
        print(f"Local models, {len(cases)} questions: median {statistics.median(seconds):.2f} s, p95 {slow:.2f} s")
        print(f"  CPU time a question: {(sum(process.cpu_times()[:2]) - before) / len(cases):.2f} s")
        print(f"  peak memory, first sync included: {peak_megabytes(bot):.0f} MB")


def all_at_once(slack, folder, cases):
    with FakeOpenAI() as model, BotProcess(folder, {"OPENAI_BASE_URL": model.base_url}).start() as bot:
        model.delay = 2
        model.script["Grades"] = {"reason": "", "relevant_ids": ["e1", "e2", "e3"]}
        envelopes, send = [], slack.hub.send
        slack.hub.send = lambda *arguments: envelopes.append(send(*arguments)) or envelopes[-1]
        texts = [cases[number % len(cases)]["question"] for number in range(50)]
        asked = [slack.mention(text, f"U{at % 10}", f"C{at % 10}", wait=False) for at, text in enumerate(texts)]
        last = max(seconds_to_reply(slack, question) for question in asked)
        eventually(lambda: all(envelope.acked.is_set() for envelope in envelopes))
        assert all(envelope.attempts == 1 for envelope in envelopes), "An event had to be sent again."
        print(f"50 mentions at once, a scripted model at 2 s a call: last reply after {last:.1f} s")
        print(f"  slowest of {len(envelopes)} acknowledgements: {max(each.ack_seconds for each in envelopes):.2f} s")
        print(f"  peak memory: {peak_megabytes(bot):.0f} MB")
    database = Database(folder / ".jibiki")
    runs = [load_run(database, message_id(question["channel"], question["ts"])) for question in asked]
    answered = [run.usage for run in runs if run.outcome.kind == "answered"]
    calls = [usage.calls for usage in answered]
    print(f"  {len(answered)} answered; model calls: median {statistics.median(calls)}, most {max(calls)}")
    print(f"  prompt tokens (estimated): median {statistics.median(usage.input_tokens for usage in answered):.0f}")


def main(handbook, questions):
    cases = [json.loads(line) for line in Path(questions).read_text(encoding="utf-8").splitlines()]
    print(f"Load average {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as name, FakeSlack() as slack:
        folder = Path(name)
        os.environ.update(SLACK_BOT_TOKEN=BOT_TOKEN, SLACK_APP_TOKEN=APP_TOKEN, JIBIKI_DATA_DIR=str(folder / ".jibiki"))
        for number in range(10):
            slack.add_channel(f"C{number}", [slack.add_user(f"U{number}")])
        slack.add_channel("CHELP", [])
        slack.limits_posting = False  # Twenty handovers in as many seconds would wait on Slack, not on us.
        settings = {"documents": [{"path": str(Path(handbook).absolute())}], "experts": [{"channel": "#help"}]}
        (folder / "jibiki.toml").write_text(tomli_w.dumps(settings | {"endpoints": {"slack": slack.url}}))
        one_at_a_time(slack, folder, cases)
        slack.limits_posting = True
        all_at_once(slack, folder, [case for case in cases if case["answerable"]])


if __name__ == "__main__":
    main(*sys.argv[1:])
