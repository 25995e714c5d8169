import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path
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

    def takes(self, path: str) -> bool:
        return (not self.include or _matches(self.include, path)) and not self.excludes(path)

    def excludes(self, path: str) -> bool:
        """A folder's path ends in a slash."""
        return bool(self.exclude) and _matches(self.exclude, path)

    def link(self, path: str, anchor: str) -> str | None:
        if not self.url:
            return None
        return f"{self.url.rstrip('/')}/{quote(path)}" + (f"#{quote(anchor, safe='=')}" if anchor else "")


@cache
def compiled(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(_comparable(pattern) for pattern in patterns)


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return compiled(patterns).match_file(_comparable(path))


def _comparable(text: str) -> str:
    """macOS stores ガ as two characters."""
    return unicodedata.normalize("NFC", text).lower()
