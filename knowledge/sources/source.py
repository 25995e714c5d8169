import hashlib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import quote

from pathspec import GitIgnoreSpec

from knowledge.audience import COMPANY
from knowledge.readers.formats import DOCUMENTS, PICTURES

FOLDER = "path"


@dataclass(frozen=True)
class Source:
    """One `[[documents]]` entry."""

    name: str
    """Identifies it in the index: its address, or a path that stays the same when the folder's parent moves."""
    folder: Path
    """Means nothing for a remote source."""
    label: str = COMPANY
    url: str | None = None
    include: tuple[str, ...] = ()
    """Patterns as in .gitignore, in any letter case. None means every file."""
    exclude: tuple[str, ...] = ()
    encoding: str | None = None
    """Of its text files that are not Unicode."""
    kind: str = FOLDER
    """The key that holds its address in the settings, or the file that defines it."""
    token_env: str | None = None
    check_seconds: float | None = None
    readers: tuple[str, ...] = ()
    """Groups of the service's that hold all of the audience."""
    neighbours: tuple[str, ...] = ()
    """The addresses of other sources on its host, which may lie inside it."""
    narrower_neighbours: tuple[str, ...] = ()

    @property
    def is_remote(self) -> bool:
        return self.kind != FOLDER

    @property
    def is_conversation(self) -> bool:
        return self.kind == "slack"

    @property
    def scope(self) -> str:
        """A page that was listed with other narrower neighbours may now be one of theirs."""
        return hashlib.sha256(repr(self.narrower_neighbours).encode()).hexdigest()[:8]

    def reads(self, suffix: str) -> bool:
        is_asked_for = suffix in PICTURES and any(pattern.lower().endswith(suffix) for pattern in self.include)
        return suffix in DOCUMENTS or is_asked_for

    def takes(self, path: str) -> bool:
        return (not self.include or self.matches(self.include, path)) and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        return bool(self.exclude) and self.matches(self.exclude, path)

    def matches(self, patterns: tuple[str, ...], path: str) -> bool:
        """In a wiki, a page is also the folder of those under it."""
        return _matches(patterns, path) or (self.is_remote and _matches(patterns, f"{path.rstrip('/')}/"))

    def link(self, path: str, anchor: str, address: str | None = None) -> str | None:
        """`address` is the page's own, where its service gave one. An anchor may be a whole address."""
        if self.is_conversation and anchor.startswith(("https://", "http://")):
            return anchor
        if self.url:
            address = f"{self.url.rstrip('/')}/{quote(path)}"
        return f"{address.partition('#')[0]}#{quote(anchor, safe='=')}" if address and anchor else address


def clone_folder(data_folder: Path, name: str) -> Path:
    """Hidden, so that it is never read as documents, wherever the data folder is."""
    return data_folder / ".sources" / hashlib.sha256(name.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class MemberFilter:
    """Applies a source's exclusions to the files inside an archive or a mail."""

    container: str
    """Its path in the source."""
    exclude: tuple[str, ...]
    inner_sources: tuple[str, ...]

    def __call__(self, member: PurePath) -> bool:
        """An archive may have been made from any folder, so each place that the member could unpack to counts."""
        container, parts = PurePosixPath(self.container), member.parts
        places = [PurePosixPath(*parts[start:]) for start in range(len(parts))]
        places += [container.parent / place for place in places]
        places += [container.with_suffix("").joinpath(*parts), PurePosixPath(container.stem, *parts)]
        inner = tuple(map(_comparable, self.inner_sources))
        return any(_matches(self.exclude, str(place)) or _comparable(str(place)).startswith(inner) for place in places)

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.exclude, sorted(self.inner_sources))).encode()).hexdigest()[:8]


@cache
def compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(_comparable(pattern) for pattern in patterns)


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return compiled(patterns).match_file(_comparable(path))


def _comparable(text: str) -> str:
    """macOS stores ガ as two characters. A slash in a page's title is stored as one that only looks like it."""
    return unicodedata.normalize("NFC", text).lower().replace("∕", "/")


def labels_of_conversations(sources: Collection[Source]) -> set[str]:
    """The channels that are a source, and no other's audience. When one is lost, that source says so itself."""
    others = {source.label for source in sources if not source.is_conversation}
    return {source.label for source in sources} - others
