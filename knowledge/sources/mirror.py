"""The mirror as the index and a search see it. Nothing here touches the network."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, Table, and_, delete, exists, func, or_, select, true, update

from knowledge.readers.document import Document
from knowledge.sources.connector import TITLE_NOTE, Connector, Content, Context, Item, Listed, Unread
from knowledge.sources.listing import Listing
from knowledge.sources.source import Source, clone_folder
from knowledge.sources.state import check_soon as check_soon
from knowledge.sources.tables import remote_items, remote_notes, remote_sources, remote_texts
from knowledge.store.database import Database, insert_new
from knowledge.store.schema import now

NO_TEXT = dict.fromkeys(("version", "text_digest", "content", "earlier_content"))
"""The columns of an item whose text must no longer be used."""

LAST_LOSS_NOTE = "source_access_lost_at"
"""Changes whenever a page is taken from its audience."""

_items = remote_items.c


class Mirror(Connector):
    """A remote source as it was last read."""

    def __init__(self, database: Database, source: Source) -> None:
        super().__init__(Context(source.name))
        self._database, self._listing = database, Listing(source, ())
        self.unchecked = 0
        """How many of the items listed give no answers until their access is checked again."""

    def listing(self) -> Listing:
        self._listing.fill_from(self)
        return self._listing

    def items(self) -> Iterator[Listed]:
        wanted = select(_items.key, _items.path, _items.content, _items.text_digest, _items.changed_at, _items.causes)
        is_checked = (_items.trusted_until > now()) & (_items.scope == self._listing.source.scope)
        wanted = wanted.add_columns(is_checked.label("is_checked")).where(_items.source == self.context.address)
        with self._database.transaction() as sql:
            for row in sql.execute(wanted):
                if row.content:
                    self.unchecked += not row.is_checked
                    members = self._listing.member_filter(row.path)
                    if row.text_digest.partition(" ")[2] == (members.digest if members else ""):
                        yield Item(row.key, row.path, row.content, changed_at=row.changed_at)
                elif row.causes and row.causes[0].code != "no_text" and self._listing.may_hold(row.path):
                    yield Unread(row.key, row.path, row.causes[0])

    def fetch(self, item: Item) -> Content:
        """Raises FileNotFoundError if it has changed or gone since it was listed."""
        same = (remote_texts.c.source == _items.source) & (remote_texts.c.key == _items.key)
        wanted = select(remote_texts.c.document, _items.naming).join_from(remote_items, remote_texts, same)
        this = (_items.source == self.context.address, _items.key == item.id, _items.content == item.version)
        with self._database.transaction() as sql:
            if not (row := sql.execute(wanted.where(*this)).first()):
                raise FileNotFoundError
        return Content(_named(_unpacked(row.document), *json.loads(row.naming)))


def packed(document: Document) -> bytes:
    return zlib.compress(_as_json().dump_json(document, exclude_defaults=True))


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def may_answer(sources: Collection[Source], documents: Table) -> ColumnElement[bool]:
    """Whether an indexed document may be used now, however far the index is behind the mirror."""
    source, path, indexed = documents.c.source, documents.c.path, documents.c.digest
    if not (scopes := {each.name: each.scope for each in sources if each.is_remote}):
        return true()
    is_listed = exists().where(
        _items.source == source,
        _items.path == path,
        _items.trusted_until > now(),
        or_(*(and_(_items.source == name, _items.scope == scope) for name, scope in scopes.items())),
        indexed.contains(_items.content) | indexed.contains(_items.earlier_content),
    )
    return source.not_in(scopes) | is_listed


def address_of(documents: Table) -> ColumnElement[str | None]:
    same = _items.source == documents.c.source, _items.path == documents.c.path
    return select(_items.url).where(*same).scalar_subquery().label("address")


class Counts(NamedTuple):
    read: int
    restricted: int
    outdated: int
    """Of those read, the ones whose new version could not be fetched."""


def counts(database: Database, source: str) -> Counts:
    read = func.count(_items.content)
    wanted = select(read, func.count().filter(_items.is_restricted), read.filter(_items.causes.is_not(None)))
    with database.transaction() as sql:
        return Counts(*sql.execute(wanted.where(_items.source == source)).one())


def source_title(database: Database, source: str) -> str | None:
    wanted = select(remote_notes.c.value).filter_by(source=source, key=digest(TITLE_NOTE))
    with database.transaction() as sql:
        title: str | None = sql.scalar(wanted)
    return title


def withdraw(database: Database, source: str, item_id: str) -> None:
    """The item stops answering at once, and is fetched again by a sync that starts after this."""
    _withdraw(database, source, {"source": source, "key": digest(item_id)})


def withdraw_all(database: Database, source: str) -> None:
    _withdraw(database, source, {"source": source})


def _withdraw(database: Database, source: str, this: dict[str, str]) -> None:
    with database.transaction() as sql:
        wanting = update(remote_sources).where(remote_sources.c.name == source).values(is_wanted=True)
        if (under_way := sql.scalar(wanting.returning(remote_sources.c.round))) is not None:
            if "key" in this:
                insert_new(sql, remote_items, this | {"round": 0, "is_restricted": False})
            nothing = NO_TEXT | dict.fromkeys(("path", "url", "naming", "causes"))  # A file's name is words too.
            sql.execute(update(remote_items).filter_by(**this).values(withdrawn_in=under_way, **nothing))
            sql.execute(delete(remote_texts).filter_by(**this))


def rewrite_texts(database: Database, source: str, change: Callable[[Document], Document]) -> None:
    """For a change that needs no fetch. For use under the source's lock."""
    wanted = select(_items.key, _items.content, _items.text_digest, _items.naming)
    with database.transaction() as sql:
        rows = sql.execute(wanted.where(_items.source == source, _items.content.is_not(None))).all()
    for row in rows:
        this = {"source": source, "key": row.key}
        with database.transaction() as sql:
            old = sql.scalar(select(remote_texts.c.document).filter_by(**this))
        if not old or (text := packed(change(_unpacked(old)))) == old:
            continue
        text_digest = f"{digest(text)} {row.text_digest.partition(' ')[2]}"
        new = {"text_digest": text_digest, "content": digest(text_digest, row.naming), "earlier_content": row.content}
        with database.transaction() as sql:  # Unless it was withdrawn meanwhile.
            if sql.execute(update(remote_items).filter_by(**this, content=row.content).values(new)).rowcount:
                sql.execute(update(remote_texts).filter_by(**this).values(document=text))


def forget_all_but(database: Database, sources: Sequence[Source]) -> None:
    """Drops what was read from sources that are no longer in the settings."""
    with database.transaction() as sql:
        gone = set(sql.scalars(select(remote_sources.c.name))) - {each.name for each in sources if each.is_remote}
    for name in gone:
        with database.transaction() as sql:
            _forget(sql, name)
    # Not by `gone`, which only the first replica sees.
    wanted = {clone_folder(database.folder, each.name) for each in sources}
    for folder in set(clone_folder(database.folder, "").parent.glob("*")) - wanted:
        shutil.rmtree(folder, ignore_errors=True)


def _forget(sql: Connection, name: str) -> None:
    sql.execute(delete(remote_sources).where(remote_sources.c.name == name))
    for table in (remote_items, remote_texts, remote_notes):
        sql.execute(delete(table).where(table.c.source == name))


@cache
def _as_json() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def _unpacked(text: bytes) -> Document:
    return _as_json().validate_json(zlib.decompress(text))


def _named(document: Document, title: str, file_name: str, dated: str | None) -> Document:
    """A title of the page's own that the service's replaces becomes its top heading."""
    sections = document.sections
    if title and document.title and title not in document.title and document.title not in title:
        sections = tuple(replace(each, headings=(document.title, *each.headings)) for each in sections)
    when = date.fromisoformat(dated) if dated and not document.edition.date else document.dated
    return replace(document, title=title or document.title or file_name, sections=sections, dated=when)
