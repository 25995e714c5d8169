"""A folder as a source. It lists the files without opening any."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from knowledge.readers.causes import Cause
from knowledge.readers.formats import DOCUMENTS, is_clutter
from knowledge.sources.connector import Connector, Content, Context, Item, Listed, SourceError, Unread
from knowledge.sources.listing import Listing
from knowledge.sources.source import Source

# Some file systems count time in steps of two seconds, so a second edit may leave the same times.
_SETTLING_SECONDS = 2


class Folder(Connector):
    """A file's version is its size and times. It is on this machine already, so the index reads it with no mirror."""

    def __init__(self, source: Source, sources: Sequence[Source]) -> None:
        super().__init__(Context(source.name))
        self._source = source
        self._root, self._other_roots = _real_folders(source, sources)
        self._listing = empty_listing(source, sources)
        self._others: Counter[str] = Counter()
        self._is_empty = True

    def listing(self) -> Listing:
        self._listing.fill_from(self)
        self._listing.others, self._listing.is_empty = self._others, self._is_empty
        return self._listing

    def items(self) -> Iterator[Listed]:
        # Folders are also compared by identity, because the settings may spell a folder in another letter case.
        taken = {_identity(other) for other in self._other_roots} - {None}
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self._root / folder) as found:
                    entries = [entry for entry in found if not is_clutter(entry.name)]
            except FileNotFoundError:
                if not folder:
                    raise SourceError("folder_missing") from None
                continue
            except OSError as error:
                if not folder:
                    raise SourceError("unopened", **cause_of(error).details) from None
                yield _unread(folder, cause_of(error))
                continue
            for entry in entries:
                path = folder + entry.name
                try:
                    if entry.is_symlink() or _is_junction(entry):
                        yield from self._link(Path(entry.path), path)
                    elif not entry.is_dir():
                        yield from self._file(entry, path)
                    elif self._source.excludes(f"{path}/"):
                        self._is_empty = False
                    elif f"{path}/" not in self._listing.inner_sources and not (
                        taken and _identity(Path(entry.path)) in taken
                    ):
                        folders.append(f"{path}/")
                except FileNotFoundError:
                    continue
                except OSError as error:
                    yield _unread(path, cause_of(error))

    def fetch(self, item: Item) -> Content:
        return Content(self._source.folder / item.path)

    def _file(self, entry: os.DirEntry[str], path: str) -> Iterator[Listed]:
        self._is_empty = False
        if not self._source.takes(path):
            return
        suffix = path[dot:].lower() if (dot := path.rfind(".")) > path.rfind("/") else ""
        if not self._source.reads(suffix) or not entry.is_file():
            self._others[_printable(suffix)] += 1
        elif _printable(path) != path:
            yield _unread(path, Cause("name_not_utf8"))
        else:
            status = entry.stat()
            version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            is_settled = abs(time.time() - status.st_mtime) > _SETTLING_SECONDS
            yield Item(path, path, version, changed_at=status.st_ctime, is_settled=is_settled)

    def _link(self, link: Path, path: str) -> Iterator[Unread]:
        """No link is followed. What one leads to within the sources is found under its own name."""
        target = Path(os.path.realpath(link))
        home = next((folder for folder in (self._root, *self._other_roots) if target.is_relative_to(folder)), None)
        if home and not any(map(is_clutter, target.relative_to(home).parts)):
            return
        if (link.is_dir() and not self._source.excludes(f"{path}/")) or (
            link.suffix.lower() in DOCUMENTS and self._source.takes(path)
        ):
            yield _unread(path, Cause("link_leads_out"))


def empty_listing(source: Source, sources: Sequence[Source]) -> Listing:
    """A folder that is a source of its own belongs to that source alone, because its audience may be narrower."""
    if source.is_remote:
        return Listing(source, ())
    root, others = _real_folders(source, sources)
    inner = (f"{other.relative_to(root).as_posix()}/" for other in others if other.is_relative_to(root))
    return Listing(source, tuple(inner))


def surrounds(outer: Source, inner: Source) -> bool:
    if outer.is_remote or inner.is_remote:
        return False
    return Path(os.path.realpath(inner.folder)).is_relative_to(os.path.realpath(outer.folder))


def cause_of(error: OSError) -> Cause:
    return Cause("unopened", {"error": error.strerror or str(error)})


def _real_folders(source: Source, sources: Sequence[Source]) -> tuple[Path, list[Path]]:
    """Its own, and those of the others."""
    others = (other for other in sources if other.name != source.name and not other.is_remote)
    return Path(os.path.realpath(source.folder)), [Path(os.path.realpath(other.folder)) for other in others]


def _unread(path: str, cause: Cause) -> Unread:
    return Unread(path, _printable(path), cause)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and entry.is_dir() and Path(os.path.realpath(entry)) != Path(entry.path)


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()
