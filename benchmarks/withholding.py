"""How many copies of restricted pages are withheld, how many innocent pages are, and what that costs a sync."""

import argparse
import random
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from knowledge.index.sync import SyncReport, sync
from knowledge.sources.source import Source
from knowledge.store.database import Database


class NoEmbedder:
    """Withholding never looks at vectors."""

    name = "none"

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.ones((len(texts), 4), np.float32)


def rewritten(text: str, share: float, chance: random.Random) -> str:
    """With one word added to that share of its paragraphs' sentences."""
    lines = (
        ". ".join(f"{part} indeed" if chance.random() < share else part for part in line.split(". "))
        if line[:1].isalpha() and not line.startswith("title:")
        else line
        for line in text.splitlines()
    )
    return "\n".join(lines)


def measure(handbook: Path, seed: int) -> dict[str, str]:
    chance, pages = random.Random(seed), sorted(handbook.rglob("*.md"))
    restricted = chance.sample(pages, len(pages) // 5)
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        staff, private = home / "staff", home / "private"
        for page in pages:
            target = (private if page in restricted else staff) / page.relative_to(handbook)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(page, target)

        def synced(data: str, label: str) -> tuple[SyncReport, float]:
            with closing(Database(home / data)) as database:
                started = time.process_time()
                report = sync(database, NoEmbedder(), [Source("staff", staff), Source("private", private, label)])
                return report, time.process_time() - started

        (_, plain), (first, guarded) = synced("plain", "company"), synced("data", "#private")
        innocent = {skip.path for skip in first.withheld}
        with_text = [page for page in restricted if page.relative_to(handbook).as_posix() in first.added]
        figures = {
            "Innocent pages withheld": f"{len(innocent)} of {len(pages) - len(restricted)}",
            "First sync without embedding, CPU s": f"{guarded:.1f}, against {plain:.1f} with one audience",
        }

        def zipped(target: Path, text: str) -> None:
            with zipfile.ZipFile(target.with_suffix(".zip"), "w") as archive:
                archive.writestr("other.md", "# Lunch\nThe canteen opens at noon on working days.")
                archive.writestr("x/page.md", text)

        copiers: dict[str, Callable[[Path, str], object]] = {
            "Renamed": lambda target, text: target.write_text(text),
            "Zipped with another page": zipped,
            "Second half cut off": lambda target, text: target.write_text(text[: len(text) // 2].rpartition("\n")[0]),
            "A quarter of the sentences edited": lambda target, text: target.write_text(rewritten(text, 0.25, chance)),
        }
        for name, copy in copiers.items():
            for number, page in enumerate(with_text):
                copy(staff / f"copy-{number}.md", page.read_text())
            report, _ = synced("data", "#private")
            caught = sum(skip.path.startswith("copy-") for skip in report.withheld)
            figures[name] = f"{caught} of {caught + sum(path.startswith('copy-') for path in report.added)} withheld"
            for file in staff.glob("copy-*"):
                file.unlink()
            synced("data", "#private")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("handbooks", type=Path, nargs="+", help="folders of Markdown; a fifth of each is restricted")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for handbook in arguments.handbooks:
        print(handbook)
        for name, value in measure(handbook, arguments.seed).items():
            print(f"| {name} | {value} |", flush=True)


if __name__ == "__main__":
    main()
