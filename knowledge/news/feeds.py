"""RSS and Atom."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin, urlsplit
from xml.sax import SAXException

import feedparser

from knowledge.news.article import Article
from knowledge.news.download import SourceFailed, download
from knowledge.watchlist.vendor import Vendor

_CLOSING_TAG = re.compile(rb"</(?:rss|feed|rdf:RDF)>", re.IGNORECASE)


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
        # Given bare bytes, feedparser would first try them as a file's name.
        feed = feedparser.parse(io.BytesIO(content), response_headers={"content-type": kind} if kind else None)
        if not feed.get("version"):
            raise SourceFailed("the reply is not an RSS or Atom feed")
        yield from map(self._article, feed.entries)
        # A stray "&" is common and costs nothing, but a feed that never ends has lost entries.
        if isinstance(feed.get("bozo_exception"), SAXException) and not _CLOSING_TAG.search(content):
            raise SourceFailed("the feed is cut short")

    def _article(self, entry: Any) -> Article:
        outlet = entry.get("source", {}).get("title")
        title = plain_text(entry.get("title", "")).removesuffix(f" - {outlet}")
        versions = [entry.get("summary", ""), *(part.get("value", "") for part in entry.get("content", ()))]
        text = max(map(plain_text, versions), key=len)
        if not text.removeprefix(title).removesuffix(outlet or "").strip():  # Aggregators repeat the headline.
            text = ""
        when = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
        published = datetime(*when[:5]).replace(tzinfo=UTC) if when and when[0] > 1970 else None  # noqa: DTZ001
        link = entry.get("link", "")
        return Article.of(title, text, urljoin(self.name, link) if re.match("/[^/]", link) else link, published, outlet)


def plain_text(markup: str) -> str:
    """The text of the HTML that feedparser has cleaned, or the little that a search result holds."""
    lines = re.sub(r"</(?:p|div|li|h\d|tr)>|<br\s*/?>", "\n", " ".join(markup.split()))
    text = html.unescape(re.sub(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>", "", lines))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
