"""Questions to a handbook and a help channel together, on the local models and the loopback Slack.

./run python -m benchmarks.channel [--show] [HANDBOOK_FOLDER]

Beside another handbook than the demo's, only the questions that a thread answers are asked.
"""

import os
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import chdir
from pathlib import Path

import tomli_w

from bot.app.core import Core
from bot.app.settings import load_settings
from bot.features.answers.demo import HANDBOOK
from bot.features.answers.services import answerer_of
from bot.slack import pacing
from graphs.answer.outcome import Answered
from graphs.answer.question import Question
from knowledge.audience import STAFF
from tests.commands import run_in_this_process
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_api import BOT_TOKEN

FILE = Path(__file__).parent / "messages/channel.txt"


def fill(slack, text):
    """Returns the questions."""
    questions, first = [], None
    slack.add_channel("CHELP", [])
    for line in text.splitlines():
        if line.startswith("? "):
            questions.append([*line[2:].split(" | "), None][:3])
        elif found := re.fullmatch(r"( *)(\d+) (\S+): (.*)", line):
            indent, days, name, words = found.groups()
            user = slack.add_user("U" + (name if name.isascii() else name.encode().hex()).upper(), real_name=name)
            markup, ts = words.replace(" > ", " &gt; "), slack.days_ago(int(days))
            message = slack.say(markup, user, "CHELP", first if indent else None, ts=ts, heard=False)
            first = first if indent else message
    return questions


def mark(run, expected):
    is_sure = isinstance(run.outcome, Answered)
    shown = run.outcome.citations if is_sure else getattr(run.outcome, "closest", ())
    if not shown:
        return "nothing shown"
    if expected and expected in shown[0].quote:
        return "right, sure" if is_sure else "right, not sure"
    if expected and any(expected in each.quote for each in shown):
        return "right one second, sure" if is_sure else "right one second, not sure"
    return ("wrong, sure" if is_sure else "wrong, not sure") + (" (thread)" if shown[0].evidence.said else " (page)")


def main(*options):
    handbook = next((Path(each).absolute() for each in options if each != "--show"), HANDBOOK)
    pacing.MINUTE_SECONDS = 0.1
    with tempfile.TemporaryDirectory() as folder, chdir(folder), FakeSlack() as slack:
        questions = fill(slack, FILE.read_text(encoding="utf-8"))
        questions = [each for each in questions if handbook == HANDBOOK or each[0] == "thread"]
        os.environ.update(SLACK_BOT_TOKEN=BOT_TOKEN, JIBIKI_DATA_DIR=folder, OPENAI_API_KEY="", TAVILY_API_KEY="")
        for name, channel in (("Handbook alone", []), ("With the channel", [{"slack": "#help"}])):
            settings = {"documents": [{"path": str(handbook)}, *channel], "endpoints": {"slack": slack.url}}
            Path("jibiki.toml").write_text(tomli_w.dumps(settings))
            print(f"{name}: {run_in_this_process('sync').stdout.splitlines()[-1]}")
            marks, began = defaultdict(Counter), time.process_time()
            with Core(load_settings()) as core:
                for kind, text, expected in questions:
                    run = answerer_of(core).answer(Question(text=text, audience=STAFF.including(["#help"])))
                    marks[kind][result := mark(run, expected)] += 1
                    if "--show" in options and channel and result != ("right, sure" if expected else "nothing shown"):
                        found = [
                            (each.evidence.heading[:30], round(each.evidence.score, 1)) for each in run.trace.findings
                        ]
                        print(f"    {kind}: {result}: {text} {found[:3]}")
            for kind, counts in marks.items():
                print(f"  {kind} ({counts.total()}): {'; '.join(f'{n} {each}' for each, n in sorted(counts.items()))}")
            print(f"  {(time.process_time() - began) / len(questions):.2f} s of CPU a question")


if __name__ == "__main__":
    main(*sys.argv[1:])
