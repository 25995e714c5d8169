"""What a site tells crawlers: its robots.txt and its sitemaps."""

import zlib
from collections.abc import Iterator

import lxml.etree
from protego import Protego

from knowledge.readers.document import Unreadable
from knowledge.readers.limits import MEGABYTE
from knowledge.sources.connector import Incomplete, SourceError
from knowledge.sources.http import AGENT, Http, Reply
from knowledge.sources.website.addresses import Prefix, normalised

REDIRECTS = (301, 302, 303, 307, 308)

_MOST_SITEMAP_BYTES = 53 * MEGABYTE  # The standard's limit.
_MOST_SITEMAPS = 500
_MOST_REDIRECTS = 5


class Guides:
    def __init__(self, http: Http, prefix: Prefix) -> None:
        """Raises SourceError if robots.txt fails with a 5xx, which allows nothing. A 4xx allows everything."""
        self._http, self._prefix = http, prefix
        reply = self._get(f"{prefix.origin}/robots.txt")
        self._robots = Protego.parse(reply.body[:MEGABYTE].decode("utf-8-sig", "replace") if reply else "")

    @property
    def seconds_apart(self) -> float:
        return float(self._robots.crawl_delay(AGENT) or 0)

    def allows(self, address: str) -> bool:
        return bool(self._robots.can_fetch(address, AGENT))

    def mapped(self) -> Iterator[str | Incomplete]:
        """The addresses in the sitemaps, wherever they are."""
        named = [normalised(each, self._prefix.origin) for each in self._robots.sitemaps]
        usual = [f"{self._prefix.text}sitemap.xml", *([] if named else [f"{self._prefix.origin}/sitemap.xml"])]
        maps = list(dict.fromkeys([*usual, *named]))
        for number, address in enumerate(maps):
            if number == _MOST_SITEMAPS:
                yield Incomplete(SourceError("too_many_addresses", most=_MOST_SITEMAPS).cause)
                return
            try:
                reply = self._get(address) if address and (address not in usual or self.allows(address)) else None
                for is_map, found in _entries(reply.body) if reply else ():
                    if is_map and (inner := normalised(found, address or "")) not in maps:
                        maps.append(inner)
                    elif not is_map and (page := normalised(found, address or "")):
                        yield page
            except SourceError as error:
                if error.cause.code == "rate_limited":
                    raise
                yield Incomplete(error.cause)
            except Unreadable as error:
                yield Incomplete(error.causes[0])

    def _get(self, address: str) -> Reply | None:
        """None if it is not there. These files may lie outside the prefix, but not on another host."""
        for _ in range(_MOST_REDIRECTS):
            if not address.startswith(f"{self._prefix.origin}/"):
                break
            reply = self._http.request(
                "GET", address, accept=(*REDIRECTS, *range(400, 500)), most_bytes=_MOST_SITEMAP_BYTES
            )
            if not reply.location:
                return reply if reply.status == 200 else None
            address = normalised(reply.location) or ""
            if not (self._prefix.holds(address) or "sitemap" in address or address.endswith("robots.txt")):
                break
        return None


def _entries(body: bytes) -> Iterator[tuple[bool, str]]:
    """Each address, and whether it is another sitemap's. Nothing if this is a web page in place of a sitemap."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, _MOST_SITEMAP_BYTES)
        if b"<urlset" not in body[:4000] and b"<sitemapindex" not in body[:4000]:
            return
        parser = lxml.etree.XMLPullParser(("end",), tag=("{*}url", "{*}sitemap"), resolve_entities=False)
        body = body.lstrip()
        for start in range(0, len(body), 65_536):
            parser.feed(body[start : start + 65_536])
            for _, entry in parser.read_events():
                yield entry.tag.endswith("sitemap"), entry.findtext("{*}loc") or ""
                entry.clear()
        parser.close()
    except (zlib.error, lxml.etree.XMLSyntaxError):
        raise SourceError("cut_short") from None
