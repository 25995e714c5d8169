"""RSS and Atom."""

import html
import io
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urljoin, urlsplit
from xml.sax import SAXException

import feedparser

from knowledge.language.moments import moment_of
from knowledge.language.text import shorten
from knowledge.news.article import Article
from knowledge.news.download import SourceFailed, download
from knowledge.watchlist.vendor import Vendor

_CLOSING_TAG = re.compile(rb"</(?:rss|feed|rdf:RDF)>", re.IGNORECASE)
# Parsing is pure Python. Several feeds at once are no faster, and hold up the answers to questions.
_parsing = threading.Lock()


@dataclass(frozen=True)
class Feed:
    url: str

    @property
    def name(self) -> str:
        """The address without its password or query, where a paid feed keeps its key."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def read(self, vendors: Sequence[Vendor], since: datetime) -> Iterator[Article]:
        content, kind = download(self.url)
        with _parsing:
            # Given bare bytes, feedparser would first try them as a file's name.
            feed = feedparser.parse(io.BytesIO(content), response_headers={"content-type": kind} if kind else None)
            if not feed.get("version"):
                raise SourceFailed("the reply is not an RSS or Atom feed")
            moments, unreadable = _moments(feed.entries)
            articles = list(map(self._article, feed.entries, moments))
        yield from articles
        # A stray "&" is common and costs nothing, but a feed that never ends has lost entries.
        if isinstance(feed.get("bozo_exception"), SAXException) and not _CLOSING_TAG.search(content):
            raise SourceFailed("the feed is cut short")
        if unreadable:
            raise SourceFailed(f"its dates cannot be read, such as {shorten(unreadable[0], 40)!r}")

    def _article(self, entry: Any, published: datetime | None) -> Article:
        outlet = entry.get("source", {}).get("title")
        title = plain_text(entry.get("title", "")).removesuffix(f" - {outlet}")
        versions = [entry.get("summary", ""), *(part.get("value", "") for part in entry.get("content", ()))]
        text = max(map(plain_text, versions), key=len)
        if not text.removeprefix(title).removesuffix(outlet or "").strip():  # Aggregators repeat the headline.
            text = ""
        link = entry.get("link", "")
        return Article.of(title, text, urljoin(self.name, link) if re.match("/[^/]", link) else link, published, outlet)


def _moments(entries: Sequence[Any]) -> tuple[list[datetime | None], list[str]]:
    """When each was published, and the dates that could not be placed. feedparser takes 2026/12/31 for 1 January."""
    stamps = [
        [stamp for name in ("published", "updated", "created") if (stamp := dict.get(entry, name))] for entry in entries
    ]
    read = [next((each for each in map(moment_of, its) if each and each.year > 1970), None) for its in stamps]
    known = [moment for moment in read if moment]
    is_newest_first = len(known) > 1 and known == sorted(known, reverse=True)
    moments: list[datetime | None] = []
    unreadable = []
    for its, moment in zip(stamps, read, strict=True):
        if its and not moment and is_newest_first:
            moment = moments[-1] if moments else None  # It is no newer than the one above it.
        elif its and not any(map(moment_of, its)):
            unreadable.append(its[0])
        moments.append(moment)
    return moments, unreadable


def plain_text(markup: str) -> str:
    """The text of the HTML that feedparser has cleaned, or the little that a search result holds."""
    lines = re.sub(r"</(?:p|div|li|h\d|tr)>|<br\s*/?>", "\n", " ".join(markup.split()))
    text = html.unescape(re.sub(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>", "", lines))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
