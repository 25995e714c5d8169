"""Lists the files of a source without opening any."""

import os
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from knowledge.readers.causes import Cause
from knowledge.readers.formats import CONTAINERS, DOCUMENTS, PICTURES, is_clutter
from knowledge.sources.source import MemberFilter, Source

# Some file systems count time in steps of two seconds, so a second edit may leave the same times.
_SETTLING_SECONDS = 2


@dataclass(frozen=True, slots=True)
class File:
    stamp: str
    """The file's size and times. While these are unchanged, its content is taken to be too."""
    changed_at: float
    is_settled: bool = field(compare=False)


@dataclass
class Listing:
    source: Source
    inner_sources: tuple[str, ...]
    """Folders in this one that are sources of their own, each ending in a slash."""
    files: dict[str, File] = field(default_factory=dict)
    refused: dict[str, Cause] = field(default_factory=dict)
    """By path."""
    others: Counter[str] = field(default_factory=Counter)
    """Files that are not documents, by suffix."""
    trouble: Cause | None = None
    """Why the folder itself cannot be listed."""
    is_empty: bool = True

    def may_hold(self, path: str) -> bool:
        return self.source.takes(path) and not path.startswith(self.inner_sources)

    def surrounds(self, other: Source) -> bool:
        return Path(os.path.realpath(other.folder)).is_relative_to(os.path.realpath(self.source.folder))

    def member_filter(self, path: str) -> MemberFilter | None:
        if path.lower().endswith(CONTAINERS) and (self.source.exclude or self.inner_sources):
            return MemberFilter(path, self.source.exclude, self.inner_sources)
        return None


def empty_listing(source: Source, sources: Sequence[Source]) -> Listing:
    """A folder that is a source of its own belongs to that source alone, because its audience may be narrower."""
    root, others = _real_folders(source, sources)
    inner = (f"{other.relative_to(root).as_posix()}/" for other in others if other.is_relative_to(root))
    return Listing(source, tuple(inner))


def list_folder(source: Source, sources: Sequence[Source]) -> Listing:
    root, others = _real_folders(source, sources)
    listing = empty_listing(source, sources)
    inner = listing.inner_sources
    # Folders are also compared by identity, because the settings may spell a folder in another letter case.
    taken = {_identity(other) for other in others} - {None}
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(root / folder) as found:
                entries = [entry for entry in found if not is_clutter(entry.name)]
        except OSError as error:
            if not folder:
                listing.trouble = Cause("folder_missing") if isinstance(error, FileNotFoundError) else cause_of(error)
            elif not isinstance(error, FileNotFoundError):
                listing.refused[_printable(folder)] = cause_of(error)
            continue
        for entry in entries:
            path = folder + entry.name
            try:
                if entry.is_symlink() or _is_junction(entry):
                    _note_link(listing, Path(entry.path), path, root, others)
                elif not entry.is_dir():
                    _note_file(listing, entry, path)
                elif source.excludes(f"{path}/"):
                    listing.is_empty = False
                elif f"{path}/" not in inner and not (taken and _identity(Path(entry.path)) in taken):
                    folders.append(f"{path}/")
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.refused[_printable(path)] = cause_of(error)
    return listing


def cause_of(error: OSError) -> Cause:
    return Cause("unopened", {"error": error.strerror or str(error)})


def _real_folders(source: Source, sources: Sequence[Source]) -> tuple[Path, list[Path]]:
    """Its own, and those of the others."""
    others = [Path(os.path.realpath(other.folder)) for other in sources if other.name != source.name]
    return Path(os.path.realpath(source.folder)), others


def _note_file(listing: Listing, entry: os.DirEntry[str], path: str) -> None:
    listing.is_empty = False
    source = listing.source
    if not source.takes(path):
        return
    suffix = path[dot:].lower() if (dot := path.rfind(".")) > path.rfind("/") else ""
    asked_for = suffix in PICTURES and any(pattern.lower().endswith(suffix) for pattern in source.include)
    if not (suffix in DOCUMENTS or asked_for) or not entry.is_file():
        listing.others[_printable(suffix)] += 1
    elif _printable(path) != path:
        listing.refused[_printable(path)] = Cause("name_not_utf8")
    else:
        status = entry.stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        listing.files[path] = File(stamp, status.st_ctime, abs(time.time() - status.st_mtime) > _SETTLING_SECONDS)


def _note_link(listing: Listing, link: Path, path: str, root: Path, others: list[Path]) -> None:
    """No link is followed. What one leads to within the sources is found under its own name."""
    target = Path(os.path.realpath(link))
    home = next((folder for folder in (root, *others) if target.is_relative_to(folder)), None)
    if home and not any(map(is_clutter, target.relative_to(home).parts)):
        return
    if (link.is_dir() and not listing.source.excludes(f"{path}/")) or (
        link.suffix.lower() in DOCUMENTS and listing.source.takes(path)
    ):
        listing.refused[_printable(path)] = Cause("link_leads_out")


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
