"""A Notion page or database, with all that is below it."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from knowledge.sources.connector import (
    TITLE_NOTE,
    Connector,
    Content,
    Context,
    Incomplete,
    Item,
    Listed,
    Missing,
    Restricted,
    Secret,
    SourceError,
    path_of,
)
from knowledge.sources.notion.address import is_at_notion, page_id
from knowledge.sources.notion.api import TOKEN, Api, Refused, bare, parent_of, plain
from knowledge.sources.notion.blocks import (
    IN_MARKDOWN,
    Parts,
    files_in,
    markdown_of,
    name_and_version,
    read_parts,
    whole_markdown,
)
from knowledge.sources.notion.finder import Finder
from knowledge.sources.notion.markdown import as_html
from knowledge.sources.notion.mentions import Mentions
from knowledge.sources.notion.properties import number_formats, stated, title_of, uploaded_files
from knowledge.sources.scratch import Scratch

_SETTLES_IN_SECONDS = 120
_MOST_FAILURES = 10


class _Place(NamedTuple):
    titles: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    holders: tuple[str, ...] = ()
    """The parent, and its blocks that hold pages. What names another parent has moved away."""


class _Visit(NamedTuple):
    kind: str
    id: str
    place: _Place


class Notion(Connector):
    service = "Notion"
    paths_are_titles = True
    permissions_note = (
        "Notion does not say who may read a page. Everyone in the audience gets answers from every page below this "
        "one that the connection can see, even one that Notion shows to a few people."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._root = page_id(context.address)
        self._api = Api(context)
        self._failures = 0
        self._fetch_current: Callable[[], Content]

    @classmethod
    def recognises(cls, address: str) -> bool:
        return is_at_notion(address)

    @classmethod
    def canonical(cls, address: str) -> str:
        return f"https://app.notion.com/p/{page_id(address)}"

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        how = (
            'At https://www.notion.so/developers/connections, make an internal connection that can "Read content". '
            "Add it to the page under ••• > Connections, and copy its token."
        )
        return (Secret(TOKEN, how),)

    def items(self) -> Iterator[Listed]:
        self._waiting, self._seen = Scratch[_Visit](self.context), Scratch[bool](self.context)
        self._finder, self._mentions = Finder(self.context, self._api), Mentions(self.context, self._api, self._seen)
        self._waiting[self._root] = _Visit("page", self._root, _Place())
        for visit in self._waiting.values():
            try:
                yield from self._visit(visit)
            except SourceError as error:
                yield self._gone_past(error)
        self._finder.finish()

    def _gone_past(self, error: SourceError) -> Incomplete:
        """One page that fails must not keep the others from being checked."""
        self._failures += 1
        if error.cause.code not in ("service_error", "cut_short") or self._failures >= _MOST_FAILURES:
            raise error
        return Incomplete(error.cause)

    def _visit(self, visit: _Visit) -> Iterator[Listed]:
        kind, id, place = visit
        if id in self._seen:
            return
        # An address does not say which it is, and a wiki is a database that passes for a page.
        found = (kind == "page" and self._finder.page(id)) or self._api.find(f"/databases/{id}")
        if id == self._root:
            if not found or _is_put_away(found):
                raise SourceError("not_connected")
            self.context.memory[TITLE_NOTE] = title_of(found) if found["object"] == "page" else plain(found["title"])
        if not found:
            yield Restricted(id)
        elif not _is_put_away(found) and (id == self._root or self._lies_in(found, place)):
            yield from self._page(found, place, {}) if found["object"] == "page" else self._database(found, place)
        else:
            yield Missing(id)

    def _lies_in(self, found: Any, place: _Place) -> bool:
        while parent_of(found) not in place.holders:
            if "block_id" not in found["parent"] or not (found := self._api.find(f"/blocks/{parent_of(found)}")):
                return False
        return True

    def _database(self, database: Any, place: _Place) -> Iterator[Listed]:
        id = bare(database["id"])
        self._seen[id] = True
        inside = _Place(self._titles(place, id, plain(database["title"])), (*place.within, id), (id,))
        sources = [bare(source["id"]) for source in database["data_sources"]]
        for source in sources:
            try:
                yield from self._rows(source, id, inside._replace(within=(source, *inside.within)))
            except Refused:
                yield Restricted(source)
        yield from self.context.missing(id, sources)

    def _rows(self, source: str, database: str, place: _Place) -> Iterator[Listed]:
        formats, ids = number_formats(self._api.find(f"/data_sources/{source}") or {}), set()
        for row in self._api.rows(source):
            if row["object"] != "page":  # A wiki lists the databases in it too.
                if "parent" in row:
                    ids.add(parent_of(row))
                    self._wait_for("database", parent_of(row), place)
                continue
            row = row if "properties" in row else self._api.find(f"/pages/{row['id']}")
            # A linked view gives another database's rows, and a wiki gives the pages below its rows too.
            if row and parent_of(row) == database and not _is_put_away(row):
                ids.add(id := bare(row["id"]))
                if id not in self._seen:
                    yield from self._page(row, place, formats)
        yield from self.context.missing(f"{database}/{source}", ids)

    def _page(self, page: Any, place: _Place, formats: Mapping[str, str]) -> Iterator[Listed]:
        id, title, edited = bare(page["id"]), title_of(page), page["last_edited_time"]
        self._seen[id] = True
        changed, titles = datetime.fromisoformat(edited), self._titles(place, id, title)
        # The time has whole minutes, so a second edit within one would go unseen.
        is_settled = self._api.now - changed.timestamp() >= _SETTLES_IN_SECONDS
        path, parts, markdown = path_of(*titles or [title]), Parts.from_note(self.context.memory.get(id)), None
        if parts.edited != edited:
            markdown = self._try_markdown(id) if self.context.wants(path) else None
            try:
                before, parts = parts, self._parts(page, markdown)
                yield from map(Missing, {each for _, each in before.below} - {each for _, each in parts.below})
                self.context.memory[id] = replace(parts, edited=edited if is_settled else "").as_note()
            except SourceError as error:
                markdown = None
                yield self._gone_past(error)
        inside = _Place(titles, (*place.within, id), (id, *parts.holders))
        for kind, below in parts.below:
            self._wait_for(kind, below, inside)

        properties = stated(page, formats)
        version = hashlib.sha256(repr((edited, title, properties)).encode()).hexdigest()[:16]
        item = Item(id, path, version, page["url"], dated=changed.date(), changed_at=changed.timestamp())
        self._fetch_current = partial(self._text, page, properties, markdown, parts)
        yield replace(item, format=".html", title=title, within=place.within, is_settled=is_settled)
        in_properties = [(None, *name_and_version(file)) for file in uploaded_files(page)]
        for block, name, stored_at in [*parts.files, *in_properties]:
            digest = hashlib.sha256(stored_at.encode()).hexdigest()[:16]
            self._fetch_current = partial(self._file, id, block, stored_at)
            own_id, url = (block, f"{item.url}#{block}") if block else (f"{id}-{digest}", item.url)
            yield replace(item, id=own_id, path=path_of(*titles, name), version=digest, url=url, within=inside.within)

    def _titles(self, place: _Place, id: str, title: str) -> tuple[str, ...]:
        """Paths start below the root, as they do in a folder."""
        return () if id == self._root else (*place.titles, title)

    def _wait_for(self, kind: str, id: str, place: _Place) -> None:
        """By its parent too: while it is being moved, the old one may still list it."""
        if (key := f"{place.within[-1]}/{id}") not in self._waiting:
            self._waiting[key] = _Visit(kind, id, place)

    def _try_markdown(self, id: str) -> Any:
        """If it fails, so does the page's fetch, but the listing need not."""
        try:
            return self._api.find(f"/pages/{id}/markdown")
        except SourceError as error:
            if error.cause.code != "service_error":
                raise
            return None

    def _parts(self, page: Any, markdown: Any) -> Parts:
        is_row = "database_id" in page["parent"]
        return read_parts(self._api, bare(page["id"]), markdown and markdown["markdown"], is_row=is_row)

    def fetch(self, item: Item) -> Content:
        return self._fetch_current()

    def _text(self, page: Any, properties: list[tuple[str, str]], markdown: Any, parts: Parts) -> Content:
        id = bare(page["id"])
        if not markdown:
            if not (markdown := self._api.find(f"/pages/{id}/markdown")):
                raise SourceError("not_found")
            parts = self._parts(page, markdown)
        whole = self._mentions.as_links(whole_markdown(self._api, id, markdown, parts))
        if "database_id" in page["parent"] and not properties and not whole.strip():  # Its name is all that it says.
            properties = [
                (name, title_of(page)) for name in page["properties"] if page["properties"][name].get("title")
            ]
        return Content(as_html(title_of(page), properties, whole, parts.headings))

    def _file(self, page: str, block: str | None, stored_at: str) -> Content:
        """Asks for the address anew, since it is signed for an hour."""
        if block == IN_MARKDOWN:
            files = files_in(markdown_of(self._api, page))
        elif found := self._api.find(f"/blocks/{block}" if block else f"/pages/{page}"):
            files = [found[found["type"]]] if block else list(uploaded_files(found))
        else:
            files = []
        for file in files:
            if "file" in file and (block or name_and_version(file)[1] == stored_at):
                return Content(self._api.download(file["file"]["url"]), anchor=lambda section: "")
        raise SourceError("not_found")

    def probe(self) -> str:
        page = self._api.find(f"/pages/{self._root}")
        found = page or self._api.find(f"/databases/{self._root}")
        if not found or _is_put_away(found):
            raise SourceError("not_connected")
        if page:
            self._api.find(f"/pages/{self._root}/markdown")
        return f'It reads "{title_of(page) if page else plain(found["title"])}".'


def _is_put_away(found: Any) -> bool:
    return bool(found.get("in_trash") or found.get("is_archived"))
