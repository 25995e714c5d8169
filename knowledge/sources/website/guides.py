"""What a site tells crawlers: its robots.txt and its sitemaps."""

import re
import zlib
from collections.abc import Iterator
from urllib.parse import urlsplit

import lxml.etree
from protego import Protego

from knowledge.readers.causes import Cause
from knowledge.readers.document import Unreadable
from knowledge.readers.limits import MEGABYTE
from knowledge.sources.connector import Incomplete, Memory, SourceError
from knowledge.sources.http import AGENT, Http, Reply
from knowledge.sources.website.addresses import Prefix, normalised
from knowledge.true_time import now

REDIRECTS = (301, 302, 303, 307, 308)

_MOST_SITEMAP_BYTES = 53 * MEGABYTE  # The standard's limit.
_MOST_SITEMAPS = 500
_MOST_REDIRECTS = 5
_MISSED_FOR_SECONDS = 86_400


class Guides:
    def __init__(self, http: Http, prefix: Prefix, memory: Memory) -> None:
        """Raises SourceError if robots.txt fails with a 5xx, which allows nothing. A 4xx allows everything."""
        self._http, self._prefix, self._memory = http, prefix, memory
        reply = self._get(f"{prefix.origin}/robots.txt")
        if reply and reply.location and "robots" in urlsplit(reply.location).path:  # As the standard asks.
            reply = http.request("GET", reply.location, accept=range(400, 500), may_leave=True)
        rules = reply.body[:MEGABYTE] if reply and reply.status == 200 else b""
        self._robots = Protego.parse(rules.decode("utf-8-sig", "replace"))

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
                yield Incomplete(Cause("too_many_addresses", {"most": _MOST_SITEMAPS}))
                return
            try:
                for is_map, found in self._read(address, is_a_guess=address in usual) if address else ():
                    if is_map and (inner := normalised(found, address or "")) not in maps:
                        maps.append(inner)
                    elif not is_map and (page := normalised(found, address or "")):
                        yield page
            except SourceError as error:
                if error.cause.code == "rate_limited":
                    raise
                if address not in usual or address in named or self._memory.get(f"sitemap {address}"):
                    yield Incomplete(error.cause)
            except Unreadable as error:
                yield Incomplete(error.causes[0])

    def _read(self, address: str, *, is_a_guess: bool) -> Iterator[tuple[bool, str]]:
        """One that was there lately and now is not counts as a failure, or its pages would seem to be gone."""
        reply = self._get(address) if not is_a_guess or self.allows(address) else None
        note, moment = f"sitemap {address}", now().timestamp()
        if reply and (body := _sitemap_in(reply)):
            self._memory[note] = str(moment)
            yield from _entries(body)
            return
        was_taken_down = not reply or (is_a_guess and reply.status in (404, 410))
        if not was_taken_down and moment - float(self._memory.get(note) or 0) < _MISSED_FOR_SECONDS:
            raise SourceError("cut_short")

    def _get(self, address: str) -> Reply | None:
        """These files may lie outside the prefix, but not on another host."""
        reply = None
        for _ in range(_MOST_REDIRECTS):
            if not address.startswith(f"{self._prefix.origin}/"):
                break
            accepted = (*REDIRECTS, *range(400, 500))
            reply = self._http.request("GET", address, accept=accepted, most_bytes=_MOST_SITEMAP_BYTES)
            address = normalised(reply.location or "") or ""
            if not (self._prefix.holds(address) or re.search(r"/(robots\.txt|[^?]*sitemap[^?]*)$", address)):
                break
        return reply


def _sitemap_in(reply: Reply) -> bytes:
    """Empty if something else came in its place."""
    body = reply.body if reply.status == 200 else b""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, _MOST_SITEMAP_BYTES)
        except zlib.error:
            raise SourceError("cut_short") from None
    return body.lstrip() if re.search(rb"<(\w+:)?(urlset|sitemapindex)", body[:4000]) else b""


def _entries(body: bytes) -> Iterator[tuple[bool, str]]:
    """Each address, and whether it is another sitemap's."""
    parser = lxml.etree.XMLPullParser(("end",), tag=("{*}url", "{*}sitemap"), resolve_entities=False, recover=True)
    for start in range(0, len(body), 65_536):
        parser.feed(body[start : start + 65_536])
        for _, entry in parser.read_events():
            yield entry.tag.endswith("sitemap"), entry.findtext("{*}loc") or ""
            entry.clear()
    if not re.search(rb"(</(\w+:)?(urlset|sitemapindex)\s*|<(urlset|sitemapindex)[^<>]*/)>", body[-4000:]):
        raise SourceError("cut_short")
