"""Keeps restricted text out of sources with other readers, until an admin releases it.

It knows sources by their names and labels, and files by their paths and hashes, wherever they are kept.
A withheld file is recorded as a skipped one, with one of the causes in `WITHHELD`.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from knowledge.audience import PUBLIC, breadth, widens
from knowledge.index.fingerprints import Fingerprints, indexed_sentences, mark_of, name_mark, sentence_marks
from knowledge.index.ledger import Causes, Key, Ledger, Version, stored_causes
from knowledge.index.split import split
from knowledge.index.tables import released_files, skipped_files
from knowledge.readers.causes import Cause
from knowledge.readers.document import Document
from knowledge.store.database import Database, insert_new

WITHHELD = ("withheld_copy", "withheld_folder", "withheld_missing", "withheld_export")
EXPORT_TITLE = "Learned answers ({label})"

_FOR_ITS_PLACE = ("withheld_folder", "withheld_missing")
_REPLACED_NOTE = "replaced_sources"
_EXPORTED_FOR = re.compile(r"(?m)^[# ]*Learned answers \((company|#\S+|[CDG][A-Z0-9_]+)\)$")


def is_withheld(causes: Causes) -> bool:
    return bool(causes) and causes[0].code in WITHHELD


@dataclass(frozen=True)
class Survey:
    """What one look at the sources found."""

    labels: Mapping[str, str]
    """A source that is left out is neither guarded nor guarded against."""
    files: Collection[Key]
    unavailable: Collection[str]
    around: Mapping[str, Collection[str]]
    """For each source, those that it lies inside."""


class Withholding:
    """For one sync, under its lock."""

    def __init__(self, database: Database, ledger: Ledger, content_of: Callable[[Key], str | None]) -> None:
        self._database = database
        self._ledger = ledger
        self._content_of = content_of
        self._prints = Fingerprints(database)
        self._indexed_before = dict(ledger.indexed)
        self._survey = Survey({}, (), (), {})
        self._released: set[tuple[str, str]] = set()
        self._replaced: set[str] = set(json.loads(database.note(_REPLACED_NOTE) or "[]"))
        self._withheld_folders: dict[Key, Cause] = {}
        self._unrecorded: list[Key] = []
        self._folders: dict[Key, str | None] = {}
        self._readable_sentences: dict[str, set[int]] = {}
        self._old_folders: set[Key] = set()
        self._old_contents: set[tuple[str, str]] = set()

    def review(self, survey: Survey, was_unavailable: Collection[str], may_hold: Callable[[Key], bool]) -> list[Key]:
        """Call it before the ledger forgets what is gone. Returns the withheld files that are due another look."""
        ledger, self._survey = self._ledger, survey
        self._prints.relabel(survey.labels)
        self._record(ledger.indexed.keys() | ledger.skipped.keys())
        self._folders.clear()
        self._readable_sentences.clear()
        with self._database.transaction() as sql:
            self._released = {(label, content) for label, content in sql.execute(select(released_files))}
        # With one audience nothing is compared, and a look stays quick.
        before = self._indexed_before.items() if any(map(self._has_narrower, survey.labels.values())) else ()
        still_allowed = [(key, version) for key, version in before if key in survey.files or may_hold(key)]
        self._old_contents = {(key[0], version.content) for key, version in still_allowed}
        self._old_folders = {(key[0], folder) for key, _ in still_allowed for folder in _folders_of(key[1])}

        # A source with none of its files left was moved, even if another folder has taken its place.
        kept = {key[0] for key in ledger.indexed if key in survey.files}
        replaced = {key[0] for key in ledger.indexed if key[0] not in kept and may_hold(key)}
        back = kept.intersection(was_unavailable)
        self._note_replaced((self._replaced - back) | (replaced - set(survey.unavailable)))

        def is_lifted(key: Key, cause: Cause) -> bool:
            label, origin = survey.labels[key[0]], str(cause.details["origin"])
            if (label, ledger.skipped[key].content) in self._released:
                return True
            if cause.code == "withheld_missing" and (origin in back or origin not in survey.labels):
                return True
            return not widens(self._prints.labels.get(origin, origin), label)

        held = {key: causes[0] for key, causes in ledger.causes.items() if is_withheld(causes) and key in survey.files}
        lifted = {key for key, cause in held.items() if is_lifted(key, cause)}
        self._withheld_folders = {
            (key[0], folder): cause
            for key, cause in held.items()
            if cause.code in _FOR_ITS_PLACE and key not in lifted
            for folder in _folders_of(key[1])
        }
        return sorted(lifted)

    def by_place(self, key: Key, content: str) -> Cause | None:
        """Why a file must not even be read: where or when it appeared, or that it is a plain copy."""
        if not (label := self._survey.labels.get(key[0])):
            return None
        if self._has_narrower(label):
            self._record(self._unrecorded)
            self._unrecorded.clear()
        self._unrecorded.append(key)
        if (label, content) in self._released:
            return None
        causes = self._ledger.causes.get(key, ())
        if causes and causes[0].code in _FOR_ITS_PLACE:
            return causes[0]  # An edit does not change where it came from.
        if not self._has_narrower(label) or self._is_readable(content, label):
            return None
        was_seen = key in self._indexed_before or key in self._ledger.indexed
        if not was_seen and not self._ledger.skipped.get(key, Version()).content and (cause := self._as_new(key)):
            return cause
        origin = self._prints.restricted_from(label).source_of(content)
        return Cause("withheld_copy", {"origin": origin}) if origin else None

    def by_text(self, key: Key, content: str, document: Document) -> Cause | None:
        label = self._survey.labels.get(key[0])
        if not label or (label, content) in self._released:
            return None
        titles = {document.title, *(heading for section in document.sections for heading in section.headings)}
        for exported_for in _EXPORTED_FOR.findall("\n".join([*titles, *(each.text for each in document.sections)])):
            if widens(exported_for, label):
                return Cause("withheld_export", {"origin": exported_for})
        if not self._has_narrower(label) or self._is_readable(content, label):
            return None
        if restricted := self._prints.restricted_from(label):
            names = {name_mark(key[1]), *map(mark_of, titles)}
            sentences = sentence_marks(piece.text for piece in split(document))
            for origin, shared in restricted.repeated_in(names, sentences):
                if not shared <= self._sentences_readable_by(label):
                    return Cause("withheld_copy", {"origin": origin})
        return None

    def finish(self) -> list[Key]:
        """Every file has been judged. Returns those kept for a missing source that have turned up in a narrower one."""
        self._record(self._unrecorded)
        self._note_replaced(set())
        labels, indexed = self._survey.labels, self._ledger.indexed
        kept = [
            key
            for key in indexed
            if key[0] in labels and key[0] in self._survey.unavailable and self._has_narrower(labels[key[0]])
        ]
        files = self._survey.files if kept else ()
        arrived = [key for key in files if key[0] in labels and key not in self._indexed_before]
        names = {(labels[source], name_mark(path)) for source, path in arrived if (source, path) in indexed}

        def has_moved(key: Key) -> bool:
            label = labels[key[0]]
            by_name = any((other, name_mark(key[1])) in names for other in labels.values() if widens(other, label))
            return by_name or bool(self._prints.restricted_from(label).source_of(indexed[key].content))

        return list(filter(has_moved, kept))

    def _as_new(self, key: Key) -> Cause | None:
        source, survey = key[0], self._survey
        new_folders = [folder for folder in _folders_of(key[1]) if (source, folder) not in self._old_folders]
        for missing in sorted(self._replaced.union(survey.unavailable) & survey.labels.keys()):
            could_be_it = new_folders or source in survey.around[missing]
            if could_be_it and widens(survey.labels[missing], survey.labels[source]):
                return Cause("withheld_missing", {"origin": missing})
        for folder in new_folders:
            if cause := self._withheld_folders.get((source, folder)):
                return cause
            if origin := self._origin_of_folder(source, folder):
                return Cause("withheld_folder", {"origin": origin})
        return None

    def _note_replaced(self, sources: set[str]) -> None:
        """Stored, because the look that shows it also removes the proof, and the sync may be cut short."""
        if sources != self._replaced:
            self._database.set_note(_REPLACED_NOTE, json.dumps(sorted(sources)))
            self._replaced = sources

    def _has_narrower(self, label: str) -> bool:
        return any(widens(other, label) for other in self._prints.labels.values())

    def _record(self, keys: Iterable[Key]) -> None:
        """The company's documents, which are the most, only where there is a public source that they could reach."""
        labels, ledger = self._survey.labels, self._ledger
        widest = 1 if PUBLIC in labels.values() else 0
        restricted = (key for key in keys if key[0] in labels and breadth(labels[key[0]]) <= widest)
        own = (key for key in restricted if not is_withheld(ledger.causes.get(key, ())))
        self._prints.take({key: ledger.indexed.get(key) or ledger.skipped.get(key, Version()) for key in own})

    def _sources_readable_by(self, label: str) -> list[str]:
        return [source for source, other in self._survey.labels.items() if not widens(other, label)]

    def _is_readable(self, content: str, label: str) -> bool:
        """A restricted folder may hold copies of what everyone can read."""
        return any((source, content) in self._old_contents for source in self._sources_readable_by(label))

    def _sentences_readable_by(self, label: str) -> set[int]:
        if label not in self._readable_sentences:
            self._readable_sentences[label] = indexed_sentences(self._database, self._sources_readable_by(label))
        return self._readable_sentences[label]

    def _origin_of_folder(self, source: str, folder: str) -> str | None:
        """If half of a new folder is copied, so is the rest: drafts that the original excludes, or edited files."""
        label = self._survey.labels[source]
        if not (restricted := self._prints.restricted_from(label)):
            return None
        if (source, folder) not in self._folders:
            inside = [key for key in self._survey.files if key[0] == source and key[1].startswith(folder)]
            alike = [key for key in inside if name_mark(key[1]) in restricted.names]
            contents = filter(None, map(self._content_of, alike if 2 * len(alike) >= len(inside) else ()))
            secret = (content for content in contents if not self._is_readable(content, label))
            origins = Counter(filter(None, map(restricted.source_of, secret)))
            is_copy = origins and 2 * origins.total() >= len(inside)
            self._folders[source, folder] = origins.most_common(1)[0][0] if is_copy else None
        return self._folders[source, folder]


def _folders_of(path: str) -> list[str]:
    """From the outermost in, each ending in a slash."""
    return [path[: slash.end()] for slash in re.finditer("/", path)]


@dataclass(frozen=True)
class WithheldFile:
    source: str
    path: str
    content: str
    cause: Cause
    since: datetime


def withheld_files(database: Database, labels: Mapping[str, str]) -> list[WithheldFile]:
    """In the sources with these labels, and not yet released."""
    held = select(skipped_files).where(skipped_files.c.source.in_(labels), skipped_files.c.cause.contains("withheld_"))
    with database.transaction() as sql:
        rows = sql.execute(held.order_by(skipped_files.c.source, skipped_files.c.path)).all()
        released = {(label, content) for label, content in sql.execute(select(released_files))} if rows else set()
    found = (
        WithheldFile(row.source, row.path, Version(row.stamp, row.digest).content, causes[0], row.since)
        for row in rows
        if is_withheld(causes := stored_causes(row.cause))
    )
    return [file for file in found if (labels[file.source], file.content) not in released]


def release(database: Database, files: Sequence[WithheldFile], label: str) -> None:
    """The next sync indexes them, as they were when they were withheld."""
    with database.transaction() as sql:
        for file in files:
            insert_new(sql, released_files, {"label": label, "content": file.content})
