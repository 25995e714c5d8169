"""What an event, an erasure or the passing of time does to a source. Nothing here calls Slack."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Text, select, type_coerce

from bot.features.slack_source.store import Known, as_ts, find_threads, forget_threads, holding, note_change
from bot.features.slack_source.tables import channel_threads as table
from knowledge.index.ledger import remove_documents
from knowledge.index.tables import chunks, documents
from knowledge.readers.causes import Cause
from knowledge.readers.document import Document
from knowledge.sources.mirror import check_soon, rewrite_texts, withdraw, withdraw_all
from knowledge.sources.state import note_failure
from knowledge.store.database import Database
from knowledge.store.schema import now

_NEW = (None, "file_share", "thread_broadcast", "me_message", "message_replied")


def scan_note(source: str) -> str:
    return f"channel_scanned {source}"


def scan_soon(database: Database, source: str) -> None:
    """For when events may have been missed."""
    database.set_note(scan_note(source), now().isoformat())
    check_soon(database, source)


def on_message(database: Database, source: str, event: dict[str, Any], bot_user: str) -> None:
    subtype, before = event.get("subtype"), event.get("previous_message") or {}
    message = event.get("message") or before or event
    ts = event.get("deleted_ts") or message["ts"]
    if bot_user in (message.get("user"), before.get("user")) or subtype not in (
        *_NEW,
        "message_changed",
        "message_deleted",
    ):
        return
    if subtype == "message_changed" and before and _content(before) == _content(message):
        return  # A link's preview has come, or the count of replies has changed.
    if subtype in _NEW or not (threads := find_threads(database, table.c.source == source, holding(ts))):
        thread = message.get("thread_ts") or ts
        threads = [Known(source=source, ts=thread, channel=event["channel"], last_ts=as_ts(now()))]
    for known in threads:
        note_change(database, known, **({"last_ts": known.last_ts} if subtype in _NEW else {}))
        if subtype not in _NEW:
            _withdraw(database, known, [file.id for file in known.files if file.message == ts])
    check_soon(database, source)


def on_file(database: Database, file_id: str, *, is_gone: bool) -> None:
    for known in find_threads(database, holding(file_id)):
        note_change(database, known)
        check_soon(database, known.source)
        if is_gone:
            _withdraw(database, known, [file_id])  # The thread links to it.


def on_renamed(database: Database, source: str, name: str) -> None:
    """In the stored texts, since reading a large channel again would hold up its new answers for an hour."""

    def renamed(document: Document) -> Document:
        sections = (
            replace(each, said=each.said and each.said.model_copy(update={"channel": name}))
            for each in document.sections
        )
        return replace(document, sections=tuple(sections))

    rewrite_texts(database, source, renamed)


def on_left(database: Database, source: str) -> None:
    """With the cause, or it would look like a healthy source that is empty until the next sync."""
    note_failure(database, source, Cause("not_in_channel"))
    on_removed(database, source)


def on_removed(database: Database, source: str) -> None:
    """Whoever takes Jibiki out of a channel takes its threads away too."""
    if find_threads(database, table.c.source == source, most=1):
        database.set_note(scan_note(source), now().isoformat())
        withdraw_all(database, source)
        forget_threads(database, table.c.source == source)
    with database.transaction() as sql:
        keys = [(source, path) for path in sql.scalars(select(documents.c.path).where(documents.c.source == source))]
    if keys:
        remove_documents(database, keys)


def drop_threads(database: Database, threads: Iterable[Known]) -> None:
    """With their text, which no erasure could find afterwards."""
    for known in threads:
        _withdraw(database, known, [file.id for file in known.files])
        forget_threads(database, table.c.source == known.source, table.c.ts == known.ts)


def erase(database: Database, user: str) -> str | None:
    """The next sync reads these threads again, without that person."""
    threads = find_threads(database, holding(user))
    for known in threads:
        theirs = [file.id for file in known.files if user in (file.by, file.owner)]
        others = tuple(file for file in known.files if file.id not in theirs)
        note_change(database, known, holds=known.holds.replace(f" {user} ", " "), files=others)
        _withdraw(database, known, theirs)
    for known in find_threads(database, table.c.files.is_not(None)):  # Any canvas may name them.
        for canvas in (file for file in known.files if file.is_canvas):
            withdraw(database, known.source, canvas.id)
    indexed = select(documents.c.source, documents.c.path).join_from(chunks, documents).distinct()
    names_them = type_coerce(chunks.c.said, Text).contains(f'"{user}"', autoescape=True)
    with database.transaction() as sql:
        keys = [(source, path) for source, path in sql.execute(indexed.where(names_them))]
    if keys or threads:
        remove_documents(database, keys)
    has_sources = threads or keys or find_threads(database, most=1)
    return "their messages and files in Slack sources" if has_sources else None


def expire(database: Database, before: datetime) -> None:
    """A sync does this too, but only while Slack answers."""
    drop_threads(database, find_threads(database, table.c.last_ts < as_ts(before)))


def _withdraw(database: Database, known: Known, files: Iterable[str]) -> None:
    # One that has not been read yet may be in a sync's hands just now.
    for item_id in [known.item_id] * bool(known.version or not known.read_at) + list(files):
        withdraw(database, known.source, item_id)


def _content(message: dict[str, Any]) -> tuple[object, ...]:
    files = [(file.get("id"), file.get("mode"), file.get("name")) for file in message.get("files") or ()]
    return message.get("text"), message.get("subtype") == "tombstone", files
