"""Syncing with a progress bar and a report."""

from bot.cli.terminal import err, progress_bar
from knowledge.documents.index import DocumentIndex
from knowledge.documents.sync import SyncReport
from knowledge.errors import JibikiError


def sync_documents(index: DocumentIndex) -> SyncReport:
    for source in index.sources:
        if not source.folder.is_dir():
            raise JibikiError(f"documents: there is no folder at {source.folder}.")
    return index.sync(progress_bar)


def sync_before_answering(index: DocumentIndex) -> None:
    report = sync_documents(index)
    if report.added or report.changed or report.removed or report.skipped:
        err.print(summary(report))


def summary(report: SyncReport) -> str:
    return (
        f"{len(report.added)} added, {len(report.changed)} changed, {len(report.removed)} removed, "
        f"{len(report.skipped)} skipped, {report.unchanged} unchanged."
    )
