"""Search time as the index grows, for readers who may see much of it and for readers who may see little.

./run python -m benchmarks.search HANDBOOK QUESTIONS.jsonl --indexes FOLDER

The indexes are made in that folder, and kept for the next run. Each is measured in a new process.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.large_index import build, opened
from benchmarks.local import peak_megabytes
from bot.app.tools import warm_up
from bot.features.answers.batch import BatchQuestion
from bot.features.answers.services import answerer_of
from bot.features.documents.services import index_of
from knowledge.audience import OUTSIDERS, STAFF

READERS = {"Staff": STAFF, "Guest": OUTSIDERS}
_QUESTIONS = 60


def measure(folder, questions):
    """Each reader asks their own questions once, so that none is answered from what an earlier one left in memory."""
    started = time.perf_counter()
    with opened(folder) as core:
        warm_up(core)
        assert index_of(core).vectors.is_indexed, "Another process has this index."
        figures, seconds_to_open = {}, time.perf_counter() - started
        for turn, (reader, audience) in enumerate(READERS.items()):
            wall, cpu = [], []
            for text in questions[turn :: len(READERS)][:_QUESTIONS]:
                started, cpu_started = time.perf_counter(), time.process_time()
                run = answerer_of(core).answer(BatchQuestion(question=text).asked_by(audience))
                wall.append(1000 * (time.perf_counter() - started))
                cpu.append(1000 * (time.process_time() - cpu_started))
                assert not run.unchecked and audience.may_read_all(run.labels)
                assert run.trace.findings or not run.trace.searches
            figures[f"{reader}: median, ms"] = statistics.median(wall)
            figures[f"{reader}: 95th percentile, ms"] = statistics.quantiles(wall, n=20)[-1]
            figures[f"{reader}: median CPU, ms"] = statistics.median(cpu)
        figures |= {"Memory, MB": psutil.Process().memory_info().rss / 1e6, "Peak memory, MB": peak_megabytes()}
    on_disk = sum(file.stat().st_size for file in folder.rglob("*")) / 1e6
    return figures | {"Opening the index and the models, s": seconds_to_open, "On disk, MB": on_disk}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("handbook", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--indexes", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 1_000_000])
    arguments = parser.parse_args()
    questions = [json.loads(line)["question"] for line in arguments.questions.read_text(encoding="utf-8").splitlines()]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        built = [pool.submit(build, arguments.handbook, arguments.indexes.absolute(), size) for size in arguments.sizes]
        columns = [pool.submit(measure, folder.result(), questions).result() for folder in built]
    heads = " | ".join(f"{size:,}" for size in arguments.sizes)
    print(f"| Passages | {heads} | Ratio |\n{'|---' * (len(columns) + 2)}|")
    for name, smallest in columns[0].items():
        cells = " | ".join(f"{column[name]:,.0f}" for column in columns)
        print(f"| {name} | {cells} | {columns[-1][name] / smallest:.1f} |")
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
