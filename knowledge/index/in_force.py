"""Applies the settings to search results, since the index follows them only at a sync's next look.

That can be late: another process may hold the sync for hours, with the settings as they were when it began.
"""

from collections.abc import Sequence

from sqlalchemy import select, tuple_

from knowledge.evidence import Evidence
from knowledge.index.ledger import Version
from knowledge.index.tables import documents
from knowledge.sources.folders import empty_listing
from knowledge.sources.source import Source
from knowledge.sources.tables import remote_items
from knowledge.store.database import Database


def still_allowed(database: Database, sources: Sequence[Source], found: Sequence[Evidence]) -> list[Evidence]:
    """Without the passages of files that their source now excludes, or that now belong to a source inside it."""
    listings = [empty_listing(source, sources) for source in sources]
    wanted = {(item.label, item.document or "") for item in found}
    suspect = {
        (listing.source.name, path): (listing, label)
        for label, path in wanted
        for listing in listings
        if listing.source.label == label and (not listing.may_hold(path) or listing.member_filter(path))
    }
    if not suspect:
        return list(found)
    stored = select(documents.c.source, documents.c.path, documents.c.digest)
    with database.transaction() as sql:
        rows = sql.execute(stored.where(tuple_(documents.c.source, documents.c.path).in_(list(suspect)))).all()
    barred = set()
    for source, path, digest in rows:
        listing, label = suspect[source, path]
        members = listing.member_filter(path)
        if not listing.may_hold(path) or (members and Version(digest=digest).member_filter != members.digest):
            barred.add((label, path))
    return [item for item in found if (item.label, item.document) not in barred]


def labelled_paths(database: Database, sources: Sequence[Source]) -> set[tuple[str, str]]:
    """The label and path of each indexed file that the settings, and its service, still allow."""
    listings = {source.name: empty_listing(source, sources) for source in sources}
    folders = [source.name for source in sources if not source.is_remote]
    with database.transaction() as sql:
        indexed = select(documents.c.source, documents.c.path).where(documents.c.source.in_(folders))
        mirrored = select(remote_items.c.source, remote_items.c.path).where(remote_items.c.content.is_not(None))
        rows = [*sql.execute(indexed), *sql.execute(mirrored.where(remote_items.c.source.in_(listings)))]
    return {(listings[source].source.label, path) for source, path in rows if listings[source].may_hold(path)}
