"""Syncing with a progress bar and a report."""

import math
import os

from bot.app.unreadable import why_unread
from bot.cli.terminal import err, printable, progress_bar
from knowledge.errors import JibikiError
from knowledge.index.ledger import was_synced
from knowledge.index.search import DocumentIndex
from knowledge.index.sync import Skip, SyncReport
from knowledge.index.withholding import is_withheld
from knowledge.language.text import shorten

_ENGLISH_SECONDS_FOR_ONE_QUESTION = 2


def sync_documents(index: DocumentIndex, english_seconds: float = math.inf) -> SyncReport:
    refuse_misspelt_folders(index)
    return index.sync(progress_bar, english_seconds)


def sync_before_answering(index: DocumentIndex, *, is_for_one_question: bool = False) -> None:
    report = sync_documents(index, _ENGLISH_SECONDS_FOR_ONE_QUESTION if is_for_one_question else math.inf)
    for folder in report.unavailable:
        err.print(unavailable(folder))
    if report.withheld:
        err.print(f"{len(report.withheld)} withheld. `jibiki confirm` says why.")
    if report.added or report.changed or report.removed or report.skipped:
        for skip in report.skipped[:5]:
            err.print(skipped(skip, skip.path))
        err.print(summary(report))


def summary(report: SyncReport) -> str:
    partial = sum(skip.is_partial for skip in report.skipped)
    counts = (
        f"{len(report.added)} added, {len(report.changed)} changed, {len(report.removed)} removed, "
        f"{len(report.skipped) - partial} skipped, {report.unchanged} unchanged"
    )
    rarer = {"read in part": partial, "withheld": len(report.withheld)}
    return "; ".join([counts, *(f"{count} {how}" for how, count in rarer.items() if count)]) + "."


def skipped(skip: Skip, name: str) -> str:
    why = shorten(why_unread("en", *skip.causes), 2000)
    verb = "withheld" if is_withheld(skip.causes) else "in part" if skip.is_partial else "skipped"
    return printable(f"{verb}  {name}: {why}")


def unavailable(folder: Skip) -> str:
    return (
        f"Cannot sync {folder.source.folder}: {why_unread('en', *folder.causes)}. What was indexed from it is kept. "
        "If it was renamed or moved, correct its path in jibiki.toml; if it is gone for good, remove it there."
    )


def refuse_misspelt_folders(index: DocumentIndex) -> None:
    """A missing folder that was there before is more likely unmounted or renamed, which must not stop the bot."""
    for source in index.sources:
        seen = f"seen_folder {source.name}"
        if os.path.isdir(source.folder):  # noqa: PTH112
            index.database.first_note(seen, "yes")
        elif not index.database.note(seen) and not was_synced(index.database, source.name):
            raise JibikiError(f"documents: there is no folder at {source.folder}.")
