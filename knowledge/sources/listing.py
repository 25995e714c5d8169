"""What the index finds in a source at one look."""

from collections import Counter
from dataclasses import dataclass, field

from knowledge.readers.causes import Cause
from knowledge.readers.formats import CONTAINERS
from knowledge.sources.connector import Connector, Item, SourceError, Unread
from knowledge.sources.source import MemberFilter, Source


@dataclass
class Listing:
    source: Source
    inner_sources: tuple[str, ...]
    """Folders in this one that are sources of their own, each ending in a slash."""
    files: dict[str, Item] = field(default_factory=dict)
    refused: dict[str, Cause] = field(default_factory=dict)
    """By path."""
    others: Counter[str] = field(default_factory=Counter)
    """Files that are not documents, by suffix."""
    trouble: Cause | None = None
    """Why the source itself cannot be listed."""
    is_empty: bool = False

    def fill_from(self, connector: Connector) -> None:
        try:
            for listed in connector.items():
                if isinstance(listed, Item) and self.source.takes(listed.path):
                    self.files[listed.path] = listed
                elif isinstance(listed, Unread):
                    self.refused[listed.path] = listed.cause
        except SourceError as error:
            self.trouble = error.cause

    def may_hold(self, path: str) -> bool:
        return self.source.takes(path) and not path.startswith(self.inner_sources)

    def member_filter(self, path: str) -> MemberFilter | None:
        if path.lower().endswith(CONTAINERS) and (self.source.exclude or self.inner_sources):
            return MemberFilter(path, self.source.exclude, self.inner_sources)
        return None
