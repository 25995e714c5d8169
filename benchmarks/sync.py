"""Time and memory of syncing as a folder grows."""

import argparse
import multiprocessing
import os
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bot.app.core import Core
from bot.app.settings import parse_settings
from bot.features.answers.demo import HANDBOOK
from bot.features.documents.services import index_of

WORDS_PER_DOCUMENT = 30


def measure(count: int) -> dict[str, str]:
    """Runs in a process of its own, so that the peak memory is this size's."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["JIBIKI_DATA_DIR"] = f"{home}/data"
        files = _write_documents(Path(home, "docs"), count)
        with Core(parse_settings({"documents": [{"path": "docs"}]}, Path(home, "jibiki.toml"))) as core:
            core.embedder.embed(["Load the model."])
            index, loaded = index_of(core), _peak_megabytes()

            def timed(*, added: int = 0, changed: int = 0) -> str:
                wall, cpu = time.perf_counter(), _cpu_seconds()
                report = index.sync()
                assert (len(report.added), len(report.changed), report.skipped) == (added, changed, [])
                return f"{time.perf_counter() - wall:.2f} ({_cpu_seconds() - cpu:.2f})"

            row = {"Documents": f"{count:,}", "Text, kB": f"{sum(file.stat().st_size for file in files) // 1000:,}"}
            row["First sync, s (CPU)"] = timed(added=count)
            row["No change"] = timed()
            files[count // 2].write_text("# Parking\nThe car park has moved.")
            row["One edit"] = timed(changed=1)
            row["Peak MB (before the sync)"] = f"{_peak_megabytes()} ({loaded})"
    return row


def _write_documents(folder: Path, count: int) -> list[Path]:
    words = " ".join(file.read_text(encoding="utf-8") for file in sorted(HANDBOOK.iterdir())).split()
    words = [word for word in words if word.isascii() and word.isalpha()]
    chance = random.Random(0)
    files = [folder / f"team-{number // 100}" / f"page-{number}.md" for number in range(count)]
    for number, file in enumerate(files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# Page {number}\n{' '.join(chance.choices(words, k=WORDS_PER_DOCUMENT))}.\n")
        os.utime(file, (time.time() - 60,) * 2)  # A file written this second would be checked again next time.
    return files


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000, 10_000])
    arguments = parser.parse_args()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for number, row in enumerate(pool.map(measure, arguments.sizes)):
            if number == 0:
                print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
            print(f"| {' | '.join(row.values())} |", flush=True)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
