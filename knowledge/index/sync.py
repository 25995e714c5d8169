"""Makes the index match the folders and the mirror. A kill loses at most the work on one file."""

import hashlib
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from knowledge.audience import PUBLIC, breadth
from knowledge.index.backlog import UNCOUNTED, note_files_to_read
from knowledge.index.ledger import Entry, Key, Ledger, Version
from knowledge.index.split import in_context, split
from knowledge.index.withholding import Survey, Withholding, is_withheld
from knowledge.language.text import language_of
from knowledge.models.encoders import Embedder
from knowledge.progress import Progress, silently
from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Document, ReaderFailed, Unopened, Unreadable
from knowledge.readers.formats import READER_VERSION
from knowledge.readers.isolation import Reader
from knowledge.readers.ocr import ocr_languages
from knowledge.sources.connector import Item
from knowledge.sources.folders import Folder, cause_of, surrounds
from knowledge.sources.listing import Listing
from knowledge.sources.mirror import Mirror, forget_all_but
from knowledge.sources.source import Source
from knowledge.sources.state import State, states
from knowledge.store.database import Database
from knowledge.store.schema import now

# Raise this when splitting or `terms` changes. Every file is then indexed again, and answers from its old
# text until its turn comes.
INDEX_FORMAT = 3

LOOK_AGAIN_SECONDS = 20
WHOLE_FOLDER = ""
"""The path under which a missing or emptied folder is recorded."""

_MOST_INTERRUPTIONS = 3
_MOST_GAPS_KEPT = 100
_PASSAGES_PER_CALL = 16  # A question waits for the cores behind one such batch.
_NOT_OPENED = Version("not opened")


@dataclass(frozen=True)
class Skip:
    source: Source
    path: str
    causes: tuple[Cause, ...]
    is_partial: bool = False
    """The rest of the file is indexed; or, for a remote source, what was read before still answers."""


@dataclass
class SyncReport:
    changes: list[tuple[str, Key]] = field(default_factory=list)
    """Each with its verb: added, changed or removed."""
    skipped: list[Skip] = field(default_factory=list)
    """Includes files that were skipped before and have not changed since."""
    withheld: list[Skip] = field(default_factory=list)
    """Files that may be another audience's, and wait for an admin."""
    unavailable: list[Skip] = field(default_factory=list)
    """Folders that are missing or suddenly empty, and services that failed. Their documents are kept."""
    outdated: list[Skip] = field(default_factory=list)
    """Pages that could not be fetched anew, and answer from their old text."""
    restricted: int = 0
    others: Counter[str] = field(default_factory=Counter)
    """Files that are not documents, by suffix."""
    unchanged: int = 0

    @property
    def added(self) -> list[str]:
        return self._paths("added")

    @property
    def changed(self) -> list[str]:
        return self._paths("changed")

    @property
    def removed(self) -> list[str]:
        return self._paths("removed")

    def _paths(self, wanted: str) -> list[str]:
        return [path for verb, (_, path) in self.changes if verb == wanted]


def sync(
    database: Database, embedder: Embedder, sources: Sequence[Source], progress: Progress = silently
) -> SyncReport:
    """`sources` may change meanwhile, and is read again at each look."""
    with database.lock("sync"):
        run = _Sync(database, embedder, sources)
        run.index(progress(sorted(run.look(), key=lambda key: (run.breadth(key), key)), "Reading documents"))
        run.finish()
        return run.report()


def remove_what_is_gone(database: Database, embedder: Embedder, sources: Sequence[Source]) -> None:
    """The quick half of a sync: drops what must no longer be used. A sync that is under way does so by itself."""
    if (lock := database.lock("sync")).acquire(wait=False):
        try:
            _Sync(database, embedder, sources).look()
        finally:
            lock.release()


class _Sync:
    def __init__(self, database: Database, embedder: Embedder, sources: Sequence[Source]) -> None:
        self.ledger = Ledger(database)
        self._embedder = embedder
        self._database = database
        self._configured = sources
        self._sources: dict[str, Source] = {}
        self._withholding = Withholding(database, self.ledger, self._content_of)
        self._postponed: list[Key] = []
        self._before = set(self.ledger.indexed)
        self._written: set[Key] = set()
        self._connectors: dict[str, Folder | Mirror] = {}
        self._unlisted: Counter[str] = Counter()
        self._files: dict[Key, Item] = {}
        self._listings: dict[str, Listing] = {}
        self._others: Counter[str] = Counter()
        self._in_hand: list[Key] = []
        self._interruptions = 0
        self._next_look = 0.0
        if database.note("index_embedder") != embedder.name:
            if self.ledger.indexed:
                embedder.embed(["Does it answer?"])  # A misspelt model must not cost the index.
            skipped = {key for key, causes in self.ledger.causes.items() if not is_withheld(causes)}
            self.ledger.forget(list(self.ledger.indexed.keys() | skipped))
            database.set_note("index_embedder", embedder.name)

    def look(self) -> list[Key]:
        """Removes what is gone. Returns the files that need indexing and that the last look did not see so."""
        started = time.monotonic()
        sources = list(self._configured)
        self._sources = {source.name: source for source in sources}
        listings = self._listings = self._list(sources)
        seen, ledger = self._files, self.ledger
        self._files = {(name, path): file for name, found in listings.items() for path, file in found.files.items()}
        self._others = sum((listing.others for listing in listings.values()), Counter())
        refused = {(name, path): why for name, found in listings.items() for path, why in found.refused.items()}
        for name, listing in listings.items():
            if trouble := self._trouble_with(listing):
                refused[name, WHOLE_FOLDER] = trouble

        def stays(key: Key) -> bool:
            is_kept = (key[0], WHOLE_FOLDER) in refused and listings[key[0]].may_hold(key[1])
            return key in refused or is_kept

        lifted = self._review_withheld([name for name, path in refused if path == WHOLE_FOLDER])
        gone = [key for key in ledger.indexed | ledger.skipped if key not in self._files and not stays(key)]
        self._follow_moves(gone)
        known = (ledger.indexed | ledger.skipped).items()
        filtered_otherwise = [
            key for key, version in known if version.content and version.member_filter != self._filter_digest(key)
        ]
        read_again = {*lifted, *(key for key in filtered_otherwise if not is_withheld(ledger.causes.get(key, ())))}
        ledger.forget([*gone, *read_again])
        for key, cause in refused.items():
            ledger.skip(key, _NOT_OPENED, (cause,))
        # On a slow share, looking must not take more time than indexing.
        self._next_look = time.monotonic() + max(LOOK_AGAIN_SECONDS, 2 * (time.monotonic() - started) - 1)
        note_files_to_read(self._database, Counter(key[0] for key in self._unread()) + self._unlisted)
        due = ((key, file) for key, file in self._files.items() if not self._is_done(key, file))
        return [key for key, file in due if seen.get(key) != file or key in read_again]

    def index(self, keys: Iterable[Key]) -> None:
        with Reader() as reader:
            for key in keys:
                self._keep_up()
                if (file := self._files.get(key)) and not self._is_done(key, file):
                    self._in_hand.append(key)
                    self._index_file(reader, key, file)
                    self._in_hand.pop()

    def finish(self) -> None:
        while self._postponed:
            postponed, self._postponed = self._postponed, []
            self.index(sorted(postponed, key=self.breadth))
        self.ledger.forget(self._withholding.finish())
        note_files_to_read(self._database, self._unlisted)

    def breadth(self, key: Key) -> int:
        """Narrower sources are read first, so that copies of their files are recognised in wider ones."""
        return breadth(self._sources[key[0]].label) if key[0] in self._sources else 0

    def report(self) -> SyncReport:
        indexed = self.ledger.indexed.keys()
        changed = self._written & self._before & indexed
        by_verb = {
            "added": sorted(indexed - self._before),
            "changed": sorted(changed),
            "removed": sorted(self._before - indexed),
        }
        skips = [
            Skip(self._sources[k[0]], k[1], causes, k in indexed)
            for k, causes in sorted(self.ledger.causes.items())
            if k[0] in self._sources
        ]
        return SyncReport(
            changes=[(verb, key) for verb, keys in by_verb.items() for key in keys],
            skipped=[skip for skip in skips if skip.path != WHOLE_FOLDER and not is_withheld(skip.causes)],
            withheld=[skip for skip in skips if is_withheld(skip.causes)],
            unavailable=[skip for skip in skips if skip.path == WHOLE_FOLDER],
            others=self._others,
            unchanged=len(self._before & indexed) - len(changed),
        )

    def _list(self, sources: Sequence[Source]) -> dict[str, Listing]:
        database = self._database
        forget_all_but(database, sources)
        self._connectors = {
            source.name: Mirror(database, source) if source.is_remote else Folder(source, sources) for source in sources
        }
        mirrors = {name: each for name, each in self._connectors.items() if isinstance(each, Mirror)}
        known = states(database) if mirrors else {}  # First: a source that ends its sync meanwhile is listed in part.
        listings = {name: connector.listing() for name, connector in self._connectors.items()}
        self._unlisted = Counter()
        for name, mirror in mirrors.items():
            state = known.get(name, State())
            if not state.tried_at or (mirror.unchecked and not state.causes):
                self._unlisted[name] = UNCOUNTED
        return listings

    def _keep_up(self) -> None:
        """What changes during a long sync, or a long file, goes ahead of the backlog."""
        if time.monotonic() >= self._next_look and self._interruptions < _MOST_INTERRUPTIONS:
            fresh = [key for key in self.look() if key not in self._in_hand]
            narrowest = min(map(self.breadth, set(self._unread()).difference(fresh)), default=breadth(PUBLIC))
            self._postponed += [key for key in fresh if self.breadth(key) > narrowest]
            urgent = [key for key in fresh if self.breadth(key) <= narrowest]
            self._interruptions += 1
            self.index(sorted(urgent, key=lambda key: (self.breadth(key), -self._files[key].changed_at)))
            self._interruptions -= 1

    def _unread(self) -> Iterator[Key]:
        """The files of which the index has no text, or not the latest. A new format alone does not count."""
        for key, file in self._files.items():
            known = self.ledger.skipped.get(key) or self.ledger.indexed.get(key)
            if known == _NOT_OPENED:
                continue
            if not known or not known.digest or known.stamp.partition(":")[2] not in ("", file.version):
                yield key

    def _review_withheld(self, unavailable: list[str]) -> list[Key]:
        # A channel's readers have seen all that is in it, and its answers are meant to end up in the handbook.
        listings = {name: each for name, each in self._listings.items() if not each.source.is_conversation}
        survey = Survey(
            labels={name: listing.source.label for name, listing in listings.items()},
            files=self._files,
            unavailable=unavailable,
            around={
                name: [outer for outer, listing in listings.items() if surrounds(listing.source, source)]
                for name, source in self._sources.items()
            },
        )
        was_unavailable = [name for name, path in self.ledger.skipped if path == WHOLE_FOLDER]
        return self._withholding.review(
            survey, was_unavailable, lambda key: key[0] in listings and listings[key[0]].may_hold(key[1])
        )

    def _content_of(self, key: Key) -> str | None:
        try:
            return self._fetch(key, self._files[key])[1]
        except (OSError, Unreadable):
            return None

    def _fetch(self, key: Key, file: Item) -> tuple[Path | Document, str]:
        """The file, or the text that the mirror holds of it; and its hash."""
        body = self._connectors[key[0]].fetch(file).body
        assert not isinstance(body, bytes)
        return body, _hash(body) if isinstance(body, Path) else file.version

    def _trouble_with(self, listing: Listing) -> Cause | None:
        held = (path for name, path in self.ledger.indexed if name == listing.source.name)
        emptied = listing.is_empty and any(map(listing.may_hold, held))
        return listing.trouble or (Cause("folder_emptied") if emptied else None)

    def _follow_moves(self, gone: list[Key]) -> None:
        """A renamed folder is not indexed again. The digest is checked when each file's turn comes."""

        def looks(key: Key, stamp: str) -> tuple[str, ...]:
            return key[0], key[1].rpartition("/")[2], stamp.rpartition(" ")[0] or stamp

        ledger = self.ledger
        left = {looks(key, ledger.indexed[key].stamp): key for key in gone if key not in ledger.skipped}
        for key, file in self._files.items() if left else ():
            is_new = key not in ledger.indexed and key not in ledger.skipped
            if is_new and (old := left.pop(looks(key, _stamp(self._sources[key[0]], file)), None)):
                ledger.move(old, key[1])

    def _filter_digest(self, key: Key) -> str:
        members = self._listings[key[0]].member_filter(key[1]) if key[0] in self._listings else None
        return members.digest if members else ""

    def _is_done(self, key: Key, file: Item) -> bool:
        stamp = _stamp(self._sources[key[0]], file)
        if skipped := self.ledger.skipped.get(key):
            return skipped.stamp == stamp and skipped.digest in _skip_digests(skipped.digest.partition(" ")[0])
        return key in self.ledger.indexed and self.ledger.indexed[key].stamp == stamp

    def _index_file(self, reader: Reader, key: Key, file: Item) -> None:
        stamp = _stamp(self._sources[key[0]], file) if file.is_settled else ""
        members = self._listings[key[0]].member_filter(key[1])
        try:
            body, content = self._fetch(key, file)
        except FileNotFoundError:
            return  # Deleted or unmounted just now; the next look tells which.
        except (OSError, Unreadable) as error:
            self.ledger.skip(key, _NOT_OPENED, (cause_of(error),) if isinstance(error, OSError) else error.causes)
            return
        digest = f"{_format(self._sources[key[0]])}:{content}" + (f"+{members.digest}" if members else "")
        lasting, for_today = _skip_digests(digest)
        known = self.ledger.skipped.get(key) or self.ledger.indexed.get(key)
        if known and known.digest in (digest, lasting, for_today):
            self.ledger.restamp(key, stamp)
            return
        if cause := self._withholding.by_place(key, content):
            self.ledger.skip(key, Version(stamp, lasting), (cause,))
            return
        try:
            encoding = self._sources[key[0]].encoding
            document = reader.read(body, self._keep_up, members, encoding) if isinstance(body, Path) else body
        except Unopened as error:
            self.ledger.skip(key, _NOT_OPENED, (Cause("unopened", error.causes[0].details),))
            return
        except Unreadable as error:
            version = Version(stamp, for_today if isinstance(error, ReaderFailed) else lasting)
            is_left_out = members and error.causes == (Cause("no_text"),)
            self.ledger.skip(key, version, (Cause("members_left_out"),) if is_left_out else error.causes)
            return
        if key in self._files and (cause := self._withholding.by_text(key, content, document)):
            self.ledger.skip(key, Version(stamp, lasting), (cause,))
            return
        same_format = bool(known and known.digest.startswith((f"{INDEX_FORMAT}:", f"{INDEX_FORMAT}.")))
        entry = self._entry(document, self.ledger.vectors_of(key) if same_format else {})
        if key in self._files and Version(stamp, digest).member_filter == self._filter_digest(key):
            gaps = document.gaps[:_MOST_GAPS_KEPT]
            self.ledger.write(key, Version(stamp, digest), entry, gaps, Version(stamp, lasting))
            self._written.add(key)

    def _entry(self, document: Document, vectors: dict[str, bytes]) -> Entry:
        pieces = split(document)
        passages = [in_context(document.title, piece.section, piece.text) for piece in pieces]
        missing = [passage for passage in dict.fromkeys(passages) if passage not in vectors]
        for start in range(0, len(missing), _PASSAGES_PER_CALL):
            self._keep_up()
            batch = missing[start : start + _PASSAGES_PER_CALL]
            vectors.update(zip(batch, (vector.tobytes() for vector in self._embedder.embed(batch)), strict=True))
        language = language_of(document.text[:100_000])
        in_order = [vectors[passage] for passage in passages]
        return Entry(document.title, language, document.dated, pieces, in_order, document.edition)


def _hash(path: Path) -> str:
    limits.check_size(path.stat().st_size)
    with path.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()


def _format(source: Source) -> str:
    return f"{INDEX_FORMAT}.{READER_VERSION}{source.encoding or ''}"


def _stamp(source: Source, file: Item) -> str:
    return f"{_format(source)}:{file.version}"


def _skip_digests(digest: str) -> tuple[str, str]:
    """A skip holds until OCR is installed; or, if the machine may have been at fault, until tomorrow."""
    return f"{digest} {ocr_languages()}", f"{digest} {now().date()}"
