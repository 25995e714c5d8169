"""The running bot follows `[[documents]]`. What would give a text more readers waits for an admin, or a restart."""

import hashlib
import json
import re
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bot.app.core import Core, service
from bot.app.environment import config_path
from bot.app.settings import load_settings
from bot.features.documents.settings import DocumentSettings, with_neighbours
from knowledge.audience import breadth, widens
from knowledge.errors import JibikiError
from knowledge.sources.source import Source
from knowledge.store.database import Database

_WIDER_NOTE = "wider_settings"
_CONFIRMED_NOTE = "wider_settings_confirmed"
_SETTLING_SECONDS = 1


@service
def sources_of(core: Core) -> list[Source]:
    """The sources in force. `follow_settings` changes this list in place, for all who hold it."""
    return DocumentSettings.of(core.settings).sources


@dataclass(frozen=True)
class WiderSettings:
    key: str
    entries: tuple[int, ...]
    """The numbers of the `[[documents]]` that it would widen."""


def follow_settings(core: Core) -> bool:
    """Returns whether the sources changed. If the file has a mistake, it raises JibikiError and changes nothing."""
    in_force = sources_of(core)
    if (saved_at := _saved_at()) is None:
        return False
    written = DocumentSettings.of(load_settings()).sources
    if written != in_force and abs(time.time() - saved_at) < _SETTLING_SECONDS:
        time.sleep(_SETTLING_SECONDS)  # Half of a file can be valid, with an audience or a source missing.
        if _saved_at() != saved_at:
            return False
    _refuse_mistakes(in_force, written)
    safe = narrowed(in_force, written)
    guarded = [source.label for source in safe[len(written) :]]
    wider = [
        number
        for number, source in enumerate(written)
        if source != safe[number] or any(widens(label, source.label) for label in guarded)
    ]
    key = hashlib.sha256(repr((saved_at, wider)).encode()).hexdigest()[:16]
    if core.database.note(_CONFIRMED_NOTE) == digest_of(written):
        safe, wider = written, []
    pending = {"key": key, "entries": [number + 1 for number in wider], "digest": digest_of(written)} if wider else {}
    if _pending(core.database).get("digest") != pending.get("digest"):
        core.database.set_note(_WIDER_NOTE, json.dumps(pending))
    if core.database.note(_CONFIRMED_NOTE) not in (None, "", digest_of(written)):
        core.database.set_note(_CONFIRMED_NOTE, "")
    has_changed, in_force[:] = safe != in_force, safe
    return has_changed


def narrowed(in_force: Sequence[Source], written: Sequence[Source]) -> list[Source]:
    """The written sources, keeping each restriction that they would lift."""
    before = {source.name: source for source in in_force}
    names = {source.name for source in written}
    removed = [source for source in in_force if source.name not in names]
    dropped = [source for source in removed if not source.is_remote and source.folder.exists()]

    def kept(source: Source) -> Source:
        old = before.get(source.name) or next((each for each in dropped if _inside(source, each) is not None), source)
        label = old.label if breadth(source.label) > breadth(old.label) else source.label
        inner = (_inside(each, source) for each in dropped if widens(each.label, label))
        patterns = [_pattern(path) for path in inner if path and not source.excludes(f"{path}/")]
        if old.name != source.name:
            return replace(source, label=label, exclude=(*source.exclude, *patterns))
        lifted = [pattern for pattern in old.exclude if pattern not in source.exclude and not pattern.startswith("!")]
        exclude = [pattern for pattern in source.exclude if pattern in old.exclude or not pattern.startswith("!")]
        exclude = exclude if old.exclude else list(source.exclude)
        readers = tuple(group for group in source.readers if group in old.readers)
        return replace(
            source,
            label=label,
            readers=readers,
            include=source.include or old.include,
            exclude=(*exclude, *lifted, *patterns),
        )

    # A source that is missing may have been moved into a wider one. It stays, with no files, unless it has a new path.
    relocated = {source.label for source in written if source.name not in before}
    missing = [source for source in removed if not source.is_remote and source not in dropped]
    guards = [
        replace(source, exclude=("*",))
        for source in missing
        if source.label not in relocated and any(widens(source.label, other.label) for other in written)
    ]
    # Without its entry, a remote source's pages would pass to the one around it.
    guards += [
        replace(source, exclude=("*",))
        for source in removed
        if any(other.name in source.neighbours and widens(source.label, other.label) for other in written)
    ]
    return with_neighbours([*map(kept, written), *guards])


def wider_settings(database: Database) -> WiderSettings | None:
    pending = _pending(database)
    if not pending or pending["digest"] == database.note(_CONFIRMED_NOTE):
        return None
    return WiderSettings(pending["key"], tuple(pending["entries"]))


def confirm_wider_settings(database: Database, wider: WiderSettings) -> None:
    if (pending := _pending(database)).get("key") == wider.key:
        database.set_note(_CONFIRMED_NOTE, pending["digest"])


def _pending(database: Database) -> dict[str, Any]:
    pending: dict[str, Any] = json.loads(database.note(_WIDER_NOTE) or "{}")
    return pending


def _saved_at() -> float | None:
    try:
        status = config_path().stat()
    except OSError:
        return None
    if not status.st_nlink and sys.platform == "linux":
        raise JibikiError(f"{config_path().name} is mounted as a single file, and its edit is not seen here. Restart.")
    return status.st_mtime


def _refuse_mistakes(in_force: Sequence[Source], written: Sequence[Source]) -> None:
    """An emptied file, or a misspelt path, would drop a source from the index."""
    if in_force and not written:
        raise JibikiError(f"{config_path().name} has no [[documents]] any more.")
    known = {source.name for source in in_force}
    for number, source in enumerate(written, 1) if known - {source.name for source in written} else ():
        if source.name not in known and not source.is_remote and not source.folder.is_dir():
            raise JibikiError(f"{config_path().name}: documents[{number}].path: there is no such folder.")


def _inside(inner: Source, outer: Source) -> str | None:
    if inner.is_remote or outer.is_remote:
        return None
    folder, root = inner.folder.resolve(), outer.folder.resolve()
    return folder.relative_to(root).as_posix() if folder.is_relative_to(root) else None


def _pattern(folder: str) -> str:
    return "/" + re.sub(r"[][*?\\]", r"\\\g<0>", folder) + "/"


def digest_of(sources: Sequence[Source]) -> str:
    """The same on every replica, wherever its folders are mounted."""
    portable = [replace(source, folder=Path(), kind=Path(source.kind).name) for source in sources]
    return hashlib.sha256(repr(portable).encode()).hexdigest()[:16]
