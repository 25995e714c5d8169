"""A website: the pages and files under an address, from its sitemaps and by following its links."""

import hashlib
import json
import mimetypes
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from knowledge.readers import limits
from knowledge.readers.causes import Cause
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import DOCUMENTS
from knowledge.sources.connector import (
    Connector,
    Content,
    Context,
    Incomplete,
    Item,
    Listed,
    Restricted,
    Secret,
    SourceError,
    Unread,
)
from knowledge.sources.http import Http, Reply, refusal
from knowledge.sources.website.addresses import Prefix, identity, is_asset, is_file, normalised, suffix_of
from knowledge.true_time import now

if TYPE_CHECKING:
    from knowledge.sources.website.guides import Guides

MOST_ADDRESSES = 100_000
REFUSED_FOR_SECONDS = 86_400
"""A refusal may be a firewall's mistake, so a page goes on answering for this long."""

_MOST_PAGE_BYTES = 20 * limits.MEGABYTE
_MOST_QUERIES_OF_A_PATH = 1_000
_MOST_REDIRECTS = 10
_MOST_FAILURES_IN_A_ROW = 10
_LONGEST_CRAWL_DELAY = 60
_NOTES_FORMAT = 1  # Raise this when pages would be judged or trimmed differently.
_REFUSALS = ("forbidden", "login_page", "moved_away")


@dataclass(frozen=True)
class _Note:
    """What an address gave last time, which stands while the server says that it has not changed."""

    is_content: bool = False
    rules: tuple[str, ...] = ()
    version: str = ""
    text_digest: str = ""
    format: str = ""
    canonical: str | None = None
    links: tuple[str, ...] = ()
    """The keys of the notes that list its links."""
    etag: str | None = None
    modified: str | None = None
    fetched_on: str = ""
    refused_since: float | None = None


@dataclass(frozen=True)
class _Moved:
    to: str


class Website(Connector):
    service = "Website"
    check_seconds = 1800
    has_restrictions = False
    permissions_note = "A website does not say who may read a page, so its whole audience gets answers from all of it."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._prefix = Prefix.of(context.address)
        token = context.secrets.get("")
        self._http = Http(context, self._prefix.origin, {"Authorization": f"Bearer {token}"} if token else {})
        self._guides: Guides
        # Pages with plain addresses go first, so that of two copies, that one is cited.
        self._pages: deque[str] = deque()
        self._later: deque[str] = deque()
        self._met: set[int] = set()
        self._texts: set[int] = set()
        self._followed: set[int] = set()
        self._found_in_a_copy: set[int] = set()
        self._put_off: set[int] = set()
        self._queries: Counter[int] = Counter()
        self._notices: list[Listed] = []
        self._failures = 0
        self._start, self._ignored_rules, self._has_content = context.address, tuple[str, ...](), False
        self._body: bytes | SourceError | None = None
        """Of the item in hand. None if the server said that it had not changed."""
        self._address = ""

    @classmethod
    def canonical(cls, address: str) -> str:
        whole = normalised(address if "://" in address else f"https://{address}")
        if not whole or re.search(r"\s", address.split("://")[-1].partition("/")[0]):
            raise ValueError("paste the site's address, such as https://docs.example.com/guide/")
        return identity(whole)

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        how = "If the site takes a Bearer token, put one in .env, and name its variable in token_env."
        return (Secret("", how, is_optional=True),)

    def items(self) -> Iterator[Listed]:
        start, note = self._open()
        # What the first page forbids is meant for search engines: an internal site says it on every page.
        self._start, self._ignored_rules = start, note.rules
        self._met.add(hash(identity(start)))
        yield from self._listed(start, note, is_start=True)
        for mapped in self._guides.mapped():
            if isinstance(mapped, Incomplete):
                yield mapped
            else:
                self._meet([mapped])
        while self._pages or self._later:
            yield from self._visit((self._pages or self._later).popleft())
        yield from self._notices
        if not self._has_content:
            raise SourceError("no_pages_found")

    def fetch(self, item: Item) -> Content:
        if self._body is None:
            self._load(self._address, None)
        if not isinstance(self._body, bytes):
            raise self._body or SourceError("bad_reply")
        return Content(self._body)

    def depth_in(self, address: str, item: Item) -> int:
        prefix = Prefix.of(address)
        return len(prefix.text) if prefix.holds(item.id) else -1

    def probe(self) -> str:
        self._open()
        return "The site answers, and its robots.txt lets Jibiki in."

    def _open(self) -> tuple[str, _Note]:
        """The first page, which must be there: without it, the others would all seem to be gone."""
        from knowledge.sources.website.guides import Guides

        self._guides, address = Guides(self._http, self._prefix, self.context.memory), self.context.address
        self._http.seconds_apart = min(self._guides.seconds_apart, _LONGEST_CRAWL_DELAY)
        for _ in range(_MOST_REDIRECTS):
            if not self._guides.allows(address):
                raise SourceError("robots_forbid")
            before = self._recall(address)
            match self._load(address, before):
                case _Moved(to) if self._prefix.holds(to):
                    address = to
                case _Moved(to):
                    raise SourceError("moved_away", address=to.partition("?")[0])
                case _Note() as note:
                    if before and before.text_digest != note.text_digest:
                        self._refuse_a_stand_in(address, before, note)
                    return address, note
                case None if address == self.context.address and self._is_mapped():
                    return address, _Note()
                case None:
                    raise SourceError("not_found")
        raise SourceError("redirect_loop")

    def _is_mapped(self) -> bool:
        """A folder of a site need not have a page of its own."""
        return any(isinstance(each, str) and self._prefix.holds(each) for each in self._guides.mapped())

    def _refuse_a_stand_in(self, address: str, before: _Note, note: _Note) -> None:
        """A site that is down or locked may give one page at every address, with a 200."""
        if any(identity(link) != identity(address) for key in note.links for link in self._links(key)):
            return
        body = self._body
        earlier = (link for key in before.links for link in self._links(key) if identity(link) != identity(address))
        if other := next((link for link in earlier if not is_file(link) and self._guides.allows(link)), None):
            found = self._load(other, None)
            if isinstance(found, _Note) and found.text_digest == note.text_digest:
                raise SourceError("same_page")
        self._body = body

    def _visit(self, address: str) -> Iterator[Listed]:
        if self._is_a_raw_copy(address):
            return
        before = None
        try:
            for _ in range(_MOST_REDIRECTS):
                found = self._load(address, before := self._recall(address))
                if not (isinstance(found, _Moved) and identity(found.to) == identity(address)):
                    break
                address = found.to
        except SourceError as error:
            yield from self._failed(address, before, error)
            return
        except Unreadable as error:
            yield Unread(identity(address), self._prefix.path_of(address), error.causes[0])
            return
        self._failures = 0
        if isinstance(found, _Moved):
            self._meet([found.to], at_once=True)
        elif found:
            yield from self._listed(address, found)

    def _listed(self, address: str, note: _Note, *, is_start: bool = False) -> Iterator[Item]:
        self._remember(address, note)
        if not is_start and note.canonical and hash(address) not in self._put_off:
            # Its original goes first. It is still compared, since a template can name the same original everywhere.
            self._put_off.add(hash(address))
            self._meet([note.canonical])
            self._later.append(address)
            self._follow(note)
            return
        self._has_content |= note.is_content
        is_wanted = self._is_for_the_index(note) and self.context.wants(self._prefix.path_of(address))
        if is_wanted and hash(note.text_digest) in self._texts:
            # A server that gives one page at any address would lead on for ever through its relative links.
            if hash(identity(address)) not in self._found_in_a_copy:
                self._found_in_a_copy.update(self._follow(note))
            return
        if is_wanted:
            self._texts.add(hash(note.text_digest))
            self._address = address
            yield self._item(address, note)
        self._follow(note)

    def _failed(self, address: str, before: _Note | None, error: SourceError) -> Iterator[Listed]:
        """The page keeps its text and its links, so that nothing behind it seems to be gone."""
        code = error.cause.code
        self._failures += code in ("unreachable", "service_error")
        if code == "rate_limited":
            raise error
        if code == "token_refused" or self._failures == _MOST_FAILURES_IN_A_ROW:
            self._load(self._start, self._recall(self._start))  # Raises if it is the whole site that fails.
            self._failures = 0
        if before:
            self._follow(before)
            if code in _REFUSALS and not before.refused_since:
                self._remember(address, before := replace(before, refused_since=now().timestamp()))
        has_text = before and self._is_for_the_index(before)
        refused_for = now().timestamp() - before.refused_since if before and before.refused_since else 0
        if code == "token_refused" or (code in _REFUSALS and (not has_text or refused_for > REFUSED_FOR_SECONDS)):
            if code != "moved_away" or has_text:
                yield Restricted(identity(address))
        elif not before or has_text:
            self._body = error
            yield replace(self._item(address, before or _Note(format=".html")), version="", is_settled=False)

    def _is_for_the_index(self, note: _Note) -> bool:
        return note.is_content and not self._heeds("noindex", note)

    def _heeds(self, rule: str, note: _Note) -> bool:
        return rule in note.rules and rule not in self._ignored_rules

    def _item(self, address: str, note: _Note) -> Item:
        return Item(identity(address), self._prefix.path_of(address), note.version, address, note.format)

    def _load(self, address: str, before: _Note | None) -> _Note | _Moved | None:
        """None if it is gone."""
        self._body, today = None, str(now().date())
        conditions = {}
        if before and before.etag:
            conditions["If-None-Match"] = before.etag
        elif before and before.modified and before.fetched_on == today:  # A rollback can bring an older date.
            conditions["If-Modified-Since"] = before.modified
        accepted = (301, 302, 303, 304, 307, 308, 404, 410)
        most = limits.MOST_BYTES if is_file(address) else 5 * _MOST_PAGE_BYTES
        reply = self._http.request("GET", address, headers=conditions, accept=accepted, most_bytes=most)
        if reply.status == 304 and before:
            return replace(before, refused_since=None)
        if reply.status in (404, 410):
            return None
        if reply.location:
            to = normalised(reply.location) or ""
            if reply.status not in (301, 308) and not self._prefix.holds(to):
                raise SourceError("moved_away", address=to.partition("?")[0])
            if reply.status not in (301, 308) and re.search(r"(?i)/(log|sign)[-_]?in\b[^?]*\?", to):
                raise SourceError("login_page")
            return _Moved(to)
        if reply.status != 200:
            raise refusal(reply)
        found = self._read(address, reply)
        if isinstance(found, _Note):
            return replace(found, etag=reply.headers.get("etag"), modified=_settled_date(reply), fetched_on=today)
        return found

    def _read(self, address: str, reply: Reply) -> _Note | _Moved | None:
        from knowledge.sources.website.pages import read_page, rules_in

        kind, _, more = reply.headers.get("content-type", "").lower().partition(";")
        rules = ",".join(each for each in reply.headers.get_list("x-robots-tag") if not re.match(r"(?i)\w*bot:", each))
        looks_like_a_page = re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", reply.body[:500], re.IGNORECASE)
        if "html" not in kind and not (looks_like_a_page and not is_file(address)):
            suffix = suffix_of(address) if is_file(address) else mimetypes.guess_extension(kind.strip()) or ""
            if suffix not in DOCUMENTS:
                return _Note()
            self._body = reply.body
            return _Note(True, rules_in(rules), _digest(reply.body), _digest(reply.body), suffix)
        if len(reply.body) > _MOST_PAGE_BYTES:
            raise Unreadable("too_large", megabytes=_MOST_PAGE_BYTES // limits.MEGABYTE)
        charset = re.search(r"charset=\W?([\w-]+)", more)
        try:
            page = read_page(reply.body, address, charset and charset[1], rules)
        except RecursionError:
            raise Unreadable("too_deep") from None
        except ValueError:
            raise Unreadable("not_html") from None
        if page.redirect and identity(page.redirect) != identity(address):
            return _Moved(page.redirect)
        if page.verdict == "gone":
            return None
        if page.verdict == "login_page" or page.verdict == "needs_scripts":
            raise SourceError(page.verdict)
        self._body = page.markup
        has_original = page.canonical and identity(page.canonical) != identity(address)
        canonical = page.canonical if has_original and self._prefix.holds(page.canonical or "") else None
        links = tuple(filter(None, map(self._store_links, (page.site_links, page.own_links))))
        is_content = page.verdict == "content"
        return _Note(is_content, page.rules, _digest(page.markup), page.text_digest, ".html", canonical, links)

    def _is_a_raw_copy(self, address: str) -> bool:
        """Some sites offer each page's Markdown beside it."""
        stem = re.sub(r"(?<=/)index\.(html\.)?md$|(\.html)?\.md$", "", address)
        return stem != address and any(hash(f"{stem}{end}") in self._met for end in ("", "/", ".html"))

    def _follow(self, note: _Note) -> set[int]:
        """Returns the hashes of the addresses that were new."""
        new = set()
        for key in () if self._heeds("nofollow", note) else note.links:
            if hash(key) not in self._followed:
                self._followed.add(hash(key))
                links = self._links(key)
                new |= {hash(identity(link)) for link in links} - self._met
                self._meet(links)
        return new

    def _meet(self, addresses: Iterable[str], *, at_once: bool = False) -> None:
        for address in addresses:
            if not self._prefix.holds(address) or hash(identity(address)) in self._met:
                continue
            if len(self._met) >= MOST_ADDRESSES:
                self._notices = [Incomplete(Cause("too_many_addresses", {"most": MOST_ADDRESSES}))]
                return
            self._met.add(hash(identity(address)))
            path, (place, _, query) = self._prefix.path_of(address), address.partition("?")
            is_unwanted = self.context.excludes(path) or (is_file(address) and not self.context.wants(path))
            if is_unwanted or self._prefix.is_generated(address) or not self._guides.allows(address):
                continue
            if query:
                self._queries[hash(place)] += 1
                if self._queries[hash(place)] == _MOST_QUERIES_OF_A_PATH + 1:
                    cause = Cause("too_many_addresses", {"most": _MOST_QUERIES_OF_A_PATH})
                    self._notices.append(Unread(f"{place}?", f"{self._prefix.path_of(place)}?…", cause))
                if self._queries[hash(place)] > _MOST_QUERIES_OF_A_PATH:
                    continue
            queue = self._later if query or is_file(address) else self._pages
            queue.insert(0 if at_once and not query else len(queue), address)

    def _store_links(self, links: list[str]) -> str:
        """Under their hash, so that a site's navigation is stored and followed once."""
        if not (text := "\n".join(link for link in links if self._prefix.holds(link) and not is_asset(link))):
            return ""
        self.context.memory[key := _digest(text.encode())] = text
        return key

    def _links(self, key: str) -> list[str]:
        return (self.context.memory.get(key) or "").split()

    def _recall(self, address: str) -> _Note | None:
        if not (stored := self.context.memory.get(f"{_NOTES_FORMAT} {identity(address)}")):
            return None
        note = _Note(**json.loads(stored))
        return replace(note, links=tuple(note.links), rules=tuple(note.rules))

    def _remember(self, address: str, note: _Note) -> None:
        self.context.memory[f"{_NOTES_FORMAT} {identity(address)}"] = json.dumps(asdict(note))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _settled_date(reply: Reply) -> str | None:
    """A date has whole seconds, so one of just now may not change with the next edit."""
    try:
        modified, sent = (parsedate_to_datetime(reply.headers.get(name, "")) for name in ("last-modified", "date"))
        return reply.headers["last-modified"] if (sent - modified).total_seconds() >= 2 else None
    except (ValueError, TypeError):
        return None
