"""Requests, time and memory of a remote source's sync as it grows, against the tests' loopback services."""

import argparse
import multiprocessing
import os
import random
import re
import runpy
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

WORLDS = Path(__file__).parents[1] / "tests/knowledge/sources/worlds"
WORDS_PER_PAGE = 200
LISTED_AT_ONCE = 100


def sync(settings: dict[str, Any], environment: dict[str, str], home: Path) -> tuple[float, int]:
    """CPU seconds and peak megabytes of filling the mirror, in a process of its own, without the one that parses."""
    from bot.app.core import Core
    from bot.app.settings import parse_settings
    from bot.features.documents.live_settings import sources_of
    from bot.features.documents.remote import Pulling
    from knowledge.sources.notion import api

    api.PER_SECOND = 0
    os.environ.update(environment, JIBIKI_DATA_DIR=str(home / "data"), JIBIKI_DATABASE_URL="")
    with Core(parse_settings(settings, home / "jibiki.toml")) as core:
        pulling = Pulling(core, core.database, sources_of(core)[0], waits=True, if_due=False)
        started = sum(os.times()[:4])
        pulling.run()
        assert not pulling.error and not pulling.pulled.failure, pulling.error or pulling.pulled.failure
        peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        return sum(os.times()[:4]) - started, int(peak) // 1024


def fill(world: Any, count: int) -> None:
    chance = random.Random(0)
    words = re.findall(r"[a-z]{3,}", (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8"))
    world.put_many({f"Page {number}": " ".join(chance.choices(words, k=WORDS_PER_PAGE)) for number in range(count)})


def measure(kind: str, count: int) -> str:
    make_world = runpy.run_path(str(WORLDS / f"{kind}.py"))["World"]
    with tempfile.TemporaryDirectory() as scratch, closing(make_world(home := Path(scratch))) as world:
        for service in vars(world).values():
            if hasattr(service, "page_size"):
                service.page_size = LISTED_AT_ONCE
        if not hasattr(world, "put_many"):
            world.put_many = lambda pages: [world.put(name, text) for name, text in pages.items()]
        fill(world, count)
        cells, settings = [], {"documents": [world.entry], "endpoints": world.endpoints}
        for _ in ("first", "with no change"):
            before = world.bodies_fetched()
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, megabytes = pool.submit(sync, settings, world.environment, home).result()
            cells += [f"{world.bodies_fetched() - before:,}", f"{seconds:.1f}", str(megabytes)]
    return f"| {kind} | {count:,} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="*", default=["website", "git", "confluence", "notion", "drive"])
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000, 10_000])
    arguments = parser.parse_args()
    print(f"| Source | Pages | First: bodies | CPU s | MB | No change: bodies | CPU s | MB |\n{'|---' * 8}|")
    for kind in arguments.kinds:
        for count in arguments.sizes:
            print(measure(kind, count), flush=True)
    print(f"Load average: {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
