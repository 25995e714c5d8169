"""Keeps the index in step with the folders while the bot runs, and tells the admins what it could not read."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from bot.app.context import Bot
from bot.app.unreadable import why_unread
from bot.features.documents.services import index_of
from bot.slack.blocks import notice
from bot.wording import say
from knowledge.audience import STAFF
from knowledge.errors import JibikiError
from knowledge.index.ledger import mark_told, stored_causes, untold_skips
from knowledge.index.sync import WHOLE_FOLDER
from knowledge.language.text import Language, shorten
from knowledge.sources.source import Source
from knowledge.store.schema import now

log = logging.getLogger(__name__)

_MOST_NAMED = 20


def keep_in_sync(bot: Bot) -> None:
    try:
        index_of(bot.core).sync()
    except JibikiError as error:
        log.warning("The documents are not in sync. %s", error)
        key = f"sync_stopped:{now().date()}"
        if bot.database.note("sync_stopped") != key:
            bot.admins.tell(key, notice(say(bot.settings.language, "documents.stopped", cause=error)))
            bot.database.set_note("sync_stopped", key)
        return
    # From the table, not the report, so that what a sync in the terminal skipped is told too.
    with bot.database.lock("tell_skips"):
        if skips := untold_skips(bot.database):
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
            yield f"• {skip.source}/{skip.path}: {shorten(why_unread(language, *stored_causes(skip.cause)), 300)}"
        if len(named) < len(files):
            yield say(language, "documents.not_named", count=len(files) - len(named))
