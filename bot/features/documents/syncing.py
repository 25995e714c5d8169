"""Keeps the index in step with the folders while the bot runs, and tells the admins what it could not read."""

import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from bot.app.context import Bot
from bot.app.unreadable import why_unread
from bot.features.documents.freshness import note_folders_read, tell_of_stale_sources
from bot.features.documents.live_settings import follow_settings, sources_of
from bot.features.documents.remote import puller_of
from bot.features.documents.services import index_of
from bot.features.documents.terminal import refuse_misspelt_folders
from bot.slack.blocks import notice
from bot.wording import say
from knowledge.audience import STAFF
from knowledge.errors import JibikiError
from knowledge.index.backlog import UNCOUNTED, files_to_read
from knowledge.index.ledger import mark_told, stored_causes, untold_skips
from knowledge.index.search import DocumentIndex
from knowledge.index.sync import WHOLE_FOLDER, remove_what_is_gone
from knowledge.index.withholding import is_withheld
from knowledge.language.text import Language, shorten
from knowledge.sources.source import Source
from knowledge.store.schema import now

log = logging.getLogger(__name__)

_MOST_NAMED = 20
HEAD_START_SECONDS = 10
_following = threading.Lock()


def sync_before_serving(index: DocumentIndex) -> None:
    """Drops what is gone. What is new is read while the bot answers, with a head start if the index is empty."""

    def read() -> None:
        try:
            index.sync()
        except Exception:  # The edge of a thread. The next tick tries again, and tells the admins.
            log.exception("The first sync failed.")

    refuse_misspelt_folders(index)
    remove_what_is_gone(index.database, index.embedder, index.sources)
    if count := sum(each % UNCOUNTED for each in files_to_read(index.database).values()):
        log.info("Reading %d documents.", count)
        is_first = not index.paths()
        reading = threading.Thread(target=read, name="first-sync", daemon=True)
        reading.start()
        reading.join(HEAD_START_SECONDS if is_first else 0)


def keep_to_settings(bot: Bot) -> None:
    try:
        with _following:
            has_changed = follow_settings(bot.core)
    except JibikiError as error:
        key = f"settings_mistake:{now().date()}:{hashlib.sha256(str(error).encode()).hexdigest()[:16]}"
        if bot.database.note("settings_mistake") != key:
            log.warning("Keeping the last good settings. %s", error)
            bot.admins.tell(key, notice(say(bot.settings.language, "documents.settings_mistake", cause=error)))
            bot.database.set_note("settings_mistake", key)
        return
    if has_changed:
        log.info("Following the changed [[documents]] settings.")
        index = index_of(bot.core)
        remove_what_is_gone(index.database, index.embedder, index.sources)


def keep_mirror_in_sync(bot: Bot) -> None:
    puller_of(bot.core).start_what_is_due(list(sources_of(bot.core)))
    tell_of_stale_sources(bot)


def keep_in_sync(bot: Bot) -> None:
    keep_to_settings(bot)  # Or it would undo what `jibiki sync` has just done with newer ones.
    try:
        index_of(bot.core).sync()
    except JibikiError as error:
        log.warning("The documents are not in sync. %s", error)
        key = f"sync_stopped:{now().date()}"
        if bot.database.note("sync_stopped") != key:
            bot.admins.tell(key, notice(say(bot.settings.language, "documents.stopped", cause=error)))
            bot.database.set_note("sync_stopped", key)
        return
    note_folders_read(bot)
    # From the table, not the report, so that what a sync in the terminal skipped is told too.
    with bot.database.lock("tell_skips"):
        if skips := [skip for skip in untold_skips(bot.database) if not is_withheld(stored_causes(skip.cause))]:
            which = hashlib.sha256(repr([(skip.source, skip.path, skip.since) for skip in skips]).encode())
            bot.admins.tell(
                f"skips:{which.hexdigest()[:16]}",
                notice("\n".join(_lines(skips, index_of(bot.core).sources, bot.settings.language))),
            )
            mark_told(bot.database, skips)


def _lines(skips: Sequence[Row[Any]], sources: Sequence[Source], language: Language) -> Iterator[str]:
    """Names only what all staff may read: the message goes to the admins' DMs if their channel refuses it."""
    numbers = {source.name: number for number, source in enumerate(sources, 1)}
    for_staff = {source.name for source in sources if STAFF.may_read(source.label)}
    for skip in skips:
        if skip.path == WHOLE_FOLDER and skip.source in numbers:
            unnamed = say(language, "documents.restricted_folder", number=numbers[skip.source])
            folder = skip.source if skip.source in for_staff else unnamed
            yield say(
                language, "documents.unavailable", folder=folder, cause=why_unread(language, *stored_causes(skip.cause))
            )
    if files := [skip for skip in skips if skip.path != WHOLE_FOLDER]:
        yield say(language, "documents.skipped", count=len(files))
        named = [skip for skip in files if skip.source in for_staff][:_MOST_NAMED]
        for skip in named:
            why = shorten(why_unread(language, *stored_causes(skip.cause)), 300)
            yield f"• {skip.source.rstrip('/')}/{skip.path}: {why}"
        if len(named) < len(files):
            yield say(language, "documents.not_named", count=len(files) - len(named))
