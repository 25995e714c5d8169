from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from knowledge.audience import COMPANY


@dataclass(frozen=True)
class Source:
    """A folder of documents."""

    name: str
    """Identifies it in the index, so it stays the same when the folder's parent moves."""
    folder: Path
    label: str = COMPANY
    url: str | None = None

    def link(self, path: str, anchor: str) -> str | None:
        if not self.url:
            return None
        return f"{self.url.rstrip('/')}/{quote(path)}" + (f"#{quote(anchor, safe='=')}" if anchor else "")
