"""Syncing with a progress bar and a report."""

import math
import os

from bot.app.core import Core
from bot.app.unreadable import why_unread
from bot.cli.terminal import err, printable, progress_bar
from bot.features.documents.kinds import connector_class, likelier_kind
from bot.features.documents.services import index_of
from knowledge.errors import JibikiError
from knowledge.index.ledger import was_synced
from knowledge.index.search import DocumentIndex
from knowledge.index.sync import WHOLE_FOLDER, Skip, SyncReport
from knowledge.index.withholding import is_withheld
from knowledge.language.text import shorten
from knowledge.readers.causes import Cause
from knowledge.sources.mirror import counts
from knowledge.sources.source import Source
from knowledge.sources.state import states
from knowledge.store.schema import now

_ENGLISH_SECONDS_FOR_ONE_QUESTION = 2

_CHOOSE_READERS = "Set audience or readers in its [[documents]] entry."
_ONE_STEP = {
    **dict.fromkeys(("no_such_branch", "no_such_folder", "no_such_page"), "Copy its address from a browser again."),
    "moved_away": "Jibiki cannot sign in: for a private site, use its repository, or a Bearer token in token_env.",
    "not_in_channel": "Invite Jibiki to the channel.",
    "channel_not_found": "Correct the entry, or invite Jibiki to the channel.",
    "needs_scripts": "Give the site's repository as the source.",
    "space_not_open": _CHOOSE_READERS,
    "sharing_narrowed": _CHOOSE_READERS,
    "sharing_hidden": "Change the account's role under Share in Drive.",
    "not_shared": "Add that address under Share in Drive.",
    "api_disabled": "Enable it at https://console.cloud.google.com/apis/library/drive.googleapis.com.",
    "not_connected": "Add the connection to the page.",
    "rate_limited": "Try again after that wait.",
}


def sync_documents(core: Core, english_seconds: float = math.inf, *, is_in_a_hurry: bool = False) -> SyncReport:
    refuse_misspelt_folders(index := index_of(core))
    pulled = []
    if any(source.is_remote for source in index.sources):
        from bot.features.documents.remote_terminal import pull_all

        pulled = pull_all(core, index, is_in_a_hurry=is_in_a_hurry)
    report = index.sync(progress_bar, english_seconds)
    for each in pulled:
        report.others += each.others
        report.outdated += (Skip(each.source, path, (cause,)) for path, cause in each.outdated)
    known = states(index.database) if pulled else {}
    for source in (source for source in index.sources if source.name in known):
        read, restricted, _ = counts(index.database, source.name)
        report.restricted += restricted
        if (state := known[source.name]).causes:
            still_answers = bool(read) and not state.is_in_doubt(now())
            report.unavailable.append(Skip(source, WHOLE_FOLDER, state.causes, still_answers))
    return report


def sync_before_answering(core: Core, *, is_for_one_question: bool = False) -> None:
    seconds = _ENGLISH_SECONDS_FOR_ONE_QUESTION if is_for_one_question else math.inf
    report = sync_documents(core, seconds, is_in_a_hurry=True)
    if core.only_docs and report.unavailable and not index_of(core).paths():
        raise JibikiError(unavailable(report.unavailable[0]))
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
    usual = (
        f"{len(report.added)} added, {len(report.changed)} changed, {len(report.removed)} removed, "
        f"{len(report.skipped) - partial} skipped, {report.unchanged} unchanged"
    )
    rarer = {"read in part": partial, "withheld": len(report.withheld), "restricted and left out": report.restricted}
    return "; ".join([usual, *(f"{count} {how}" for how, count in rarer.items() if count)]) + "."


def skipped(skip: Skip, name: str) -> str:
    why = shorten(why_unread("en", *skip.causes), 2000)
    verb = "withheld" if is_withheld(skip.causes) else "in part" if skip.is_partial else "skipped"
    return printable(f"{verb}  {name}: {why}")


def unavailable(folder: Skip) -> str:
    if (source := folder.source).is_remote:
        kept = (
            "It answers from what was read before, which may be stale." if folder.is_partial else "It gives no answers."
        )
        if folder.is_partial and folder.causes[0].code.startswith("token_"):
            kept = "It answers from what was read before, which may be stale, for up to a day."
        parts = (
            f"Cannot sync {source.name}: {why_unread('en', *folder.causes)}.",
            kept,
            advice(source, *folder.causes),
        )
        return printable(" ".join(filter(None, parts)))
    return (
        f"Cannot sync {folder.source.folder}: {why_unread('en', *folder.causes)}. What was indexed from it is kept. "
        "If it was renamed or moved, correct its path in jibiki.toml; if it is gone for good, remove it there."
    )


def advice(source: Source, cause: Cause) -> str:
    """Which key to write, or which token to make, if that could help."""
    if kind := likelier_kind(source.kind, source.name):
        return f"This looks like {connector_class(kind).service}: write `{kind} =` in place of `website =`."
    if cause.code in _ONE_STEP:
        return _ONE_STEP[cause.code]
    secrets = connector_class(source.kind).secrets(source.name)
    helped = ("token_", "scope_", "key_", "git_access", "login_page", "needs_sign_in")
    if not secrets or not cause.code.startswith(helped):
        return ""
    secret = next((each for each in secrets if each.variable == cause.details.get("variable")), secrets[0])
    name = (source.token_env if secret == secrets[0] else None) or secret.variable
    where = f"Put it in .env as {name}." if name else "Put it in .env, and name its variable in token_env."
    otherwise = (
        "For a repository, write `git =` in place of `website =`." if source.kind == "website" and not name else ""
    )
    return f"{secret.how_to_make} {where} {otherwise}".strip()


def refuse_misspelt_folders(index: DocumentIndex) -> None:
    """A missing folder that was there before is more likely unmounted or renamed, which must not stop the bot."""
    for source in (source for source in index.sources if not source.is_remote):
        seen = f"seen_folder {source.name}"
        if os.path.isdir(source.folder):  # noqa: PTH112
            index.database.first_note(seen, "yes")
        elif not index.database.note(seen) and not was_synced(index.database, source.name):
            raise JibikiError(f"documents: there is no folder at {source.folder}.")
