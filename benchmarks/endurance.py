"""Memory and storage of one process on SQLite, over thousands of mentions in a row."""

import argparse
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.office import Office, report
from tests.fakes.slack import shown

_AT_ONCE = 10


def stored_bytes(path: Path) -> int:
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mentions", type=int, default=5000)
    mentions = parser.parse_args().mentions
    with Office(shared=False) as office:
        process = psutil.Process(office.replica().start().process.pid)
        files = [office.folder / ".jibiki" / name for name in ("jibiki.db", "jobs.db")]
        before, cpu, started = [stored_bytes(file) for file in files], sum(process.cpu_times()[:2]), time.monotonic()
        print("| Mentions | Resident MB | Threads | Open files |\n|---|---|---|---|")
        for number in range(1, mentions + 1):
            office.ask()
            if number > _AT_ONCE:
                office.slack.reply_to(office.asked[-_AT_ONCE])
            if number % (mentions // 10) == 0:
                resident = process.memory_info().rss // 10**6
                print(f"| {number:,} | {resident} | {process.num_threads()} | {process.num_fds()} |", flush=True)
        replies = [office.slack.reply_to(question) for question in office.asked]
        records, jobs = ((stored_bytes(file) - was) / mentions for file, was in zip(files, before, strict=True))
        report(
            {
                "Answered with a figure from a page": sum("0 dollars" in shown(reply) for reply in replies),
                "Doubled": sum(len(office.slack.replies(question)) > 1 for question in office.asked),
                "Records per question, kB": f"{records / 1000:.1f}",
                "Finished jobs per question, kB": f"{jobs / 1000:.1f}",
                "CPU per question, s": f"{(sum(process.cpu_times()[:2]) - cpu) / mentions:.2f}",
                "Minutes": f"{(time.monotonic() - started) / 60:.0f}",
            }
        )


if __name__ == "__main__":
    main()
