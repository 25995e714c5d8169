"""Runs a connector by itself against a fake, to see exactly what it lists and fetches."""

from dataclasses import dataclass, field, replace

from knowledge.readers.document import Unreadable
from knowledge.readers.formats import DOCUMENTS, read_bytes
from knowledge.sources.connector import Context, Incomplete, Item, Missing, Restricted, SourceError, Unread


@dataclass
class Seen:
    items: dict = field(default_factory=dict)
    """By path."""
    documents: dict = field(default_factory=dict)
    """Those that were fetched this time."""
    unread: dict = field(default_factory=dict)
    restricted: set = field(default_factory=set)
    missing: set = field(default_factory=set)
    failure: str | None = None
    details: dict = field(default_factory=dict)

    def text(self, path):
        return "\n".join(section.text for section in self.documents[path].sections)

    def anchors(self, path):
        return [section.anchor for section in self.documents[path].sections]


class Lister:
    def __init__(self, kind, address, secrets, endpoint):
        self.kind, self.address = kind, address
        self.options = {"secrets": secrets, "endpoint": endpoint, "label": "company", "memory": {}}
        self._versions = {}

    def context(self, **options):
        return Context(self.kind.canonical(self.address), **self.options | options)

    def probe(self):
        with (context := self.context(memory={})).on_exit:
            return self.kind(context).probe()

    def __call__(self, **options):
        seen, context = Seen(), self.context(**options)
        with context.on_exit:
            connector = self.kind(context)
            try:
                for listed in connector.items():
                    self._take(connector, listed, seen)
            except SourceError as error:
                seen.failure, seen.details = error.cause.code, error.cause.details
        return seen

    def _take(self, connector, listed, seen):
        match listed:
            case Incomplete():
                seen.failure = listed.cause.code
            case Restricted():
                seen.restricted.add(listed.id)
            case Missing():
                seen.missing.add(listed.id)
            case Unread():
                seen.unread[listed.path] = listed.cause.code
            case Item():
                seen.items[listed.path] = listed
                if listed.suffix in DOCUMENTS and self._versions.get(listed.id) != listed.version:
                    self._fetch(connector, listed, seen)

    def _fetch(self, connector, item, seen):
        try:
            if isinstance(content := connector.fetch(item), Restricted):
                seen.restricted.add(seen.items.pop(item.path).id)
                return
            self._versions[item.id] = item.is_settled and item.version
            document = read_bytes(content.body, f"file{item.suffix}")
        except (SourceError, Unreadable) as error:
            if isinstance(error, Unreadable):
                self._versions[item.id] = item.is_settled and item.version
            seen.unread[item.path] = str(error)
            return
        anchor = content.anchor or (lambda section: section.anchor)
        sections = tuple(replace(section, anchor=anchor(section)) for section in document.sections)
        seen.documents[item.path] = replace(document, sections=sections)
