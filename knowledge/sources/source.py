import hashlib
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import quote

from pathspec import GitIgnoreSpec

from knowledge.audience import COMPANY


@dataclass(frozen=True)
class Source:
    """A folder of documents."""

    name: str
    """Identifies it in the index, so it stays the same when the folder's parent moves."""
    folder: Path
    label: str = COMPANY
    url: str | None = None
    include: tuple[str, ...] = ()
    """Patterns as in .gitignore, in any letter case. None means every file."""
    exclude: tuple[str, ...] = ()
    encoding: str | None = None
    """Of its text files that are not Unicode."""

    def takes(self, path: str) -> bool:
        return (not self.include or _matches(self.include, path)) and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        return bool(self.exclude) and _matches(self.exclude, path)

    def link(self, path: str, anchor: str) -> str | None:
        if not self.url:
            return None
        return f"{self.url.rstrip('/')}/{quote(path)}" + (f"#{quote(anchor, safe='=')}" if anchor else "")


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
    """macOS stores ガ as two characters."""
    return unicodedata.normalize("NFC", text).lower()
