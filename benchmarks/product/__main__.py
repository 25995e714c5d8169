"""Times the whole product, and prints one table with the worst gap first.

./run python -m benchmarks.product HANDBOOK QUESTIONS.jsonl

Slack, the rates, the news and the chat models are loopback servers that answer at once.
"""

import argparse
import json
import os
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.local import peak_megabytes
from benchmarks.product import in_slack, in_terminal
from benchmarks.product.company import Company
from benchmarks.product.stopwatch import BATCH, Stopwatch
from tests.bot_process import BotProcess
from tests.fakes.slack import eventually

_TURNS = 3


@contextmanager
def running(company, timed, environment):
    with BotProcess(company.folder, company.environment | environment) as bot:
        with timed("Terminal", "`run`, until it listens", BATCH):
            timed.bot = psutil.Process(bot.start(wait=False).process.pid)
            eventually(lambda: "is listening" in bot.log or not bot.is_running, 600)
        try:
            assert bot.is_running
            yield bot
            assert '"level": "error"' not in bot.log
        except AssertionError as error:
            error.add_note(bot.log[-2000:])
            raise
        finally:
            timed.bot = None


def through_slack(company, timed):
    """Returns the bot's peak memory."""
    with running(company, timed, {}) as bot:
        for scenario in in_slack.WITH_LOCAL_MODELS:
            for turn in range(_TURNS):
                scenario(company, timed, turn)
        in_slack.schedules(company, timed)
        megabytes = peak_megabytes(bot.process.pid)
    with running(company, timed, company.with_model):
        for turn in range(_TURNS):
            in_slack.with_a_chat_model(company, timed, turn)
    return megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("handbook", type=Path, help="a folder of Markdown, in English")
    parser.add_argument("questions", type=Path, help="40 or more")
    parser.add_argument("--scales", type=int, nargs="+", choices=range(1, 11), default=[1, 10])
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, as on a busy machine; not for schedules")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.questions.read_text(encoding="utf-8").splitlines()]
    timed, started, vectors, memory = Stopwatch(counts_cpu=arguments.cpu), time.monotonic(), {}, []
    try:
        for timed.scale in arguments.scales:
            with Company(arguments.handbook, cases, timed.scale, vectors) as company:
                memory.append(f"{through_slack(company, timed):,.0f} MB at {timed.scale}×")
                for turn in range(2):
                    in_terminal.commands(company, timed, turn)
    finally:  # A failed check does not cost the times before it.
        print(*timed.table(arguments.scales), sep="\n")
    print(f"\nThe bot's peak memory, with every feature used: {', '.join(memory)}.")
    print(f"{time.monotonic() - started:.0f} s in all. Load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
