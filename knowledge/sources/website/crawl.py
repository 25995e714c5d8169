"""A website: the pages and files under an address, from its sitemaps and by following its links."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import unquote

from knowledge.readers.document import Unreadable
from knowledge.sources.connector import (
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
    Unread,
)
from knowledge.sources.http import Http
from knowledge.sources.once import once
from knowledge.sources.website.addresses import Prefix, identity, is_file, loosely, normalised
from knowledge.sources.website.frontier import Frontier
from knowledge.sources.website.loading import Found, Loader, Moved, Note, is_the_same
from knowledge.true_time import now

if TYPE_CHECKING:
    from knowledge.sources.website.guides import Guides

REFUSED_FOR_SECONDS = 86_400
"""A refusal may be a firewall's mistake, so a page goes on answering for this long."""

_MOST_REDIRECTS = 10
_MOST_FAILURES_IN_A_ROW = 10
_LONGEST_CRAWL_DELAY = 60
_REFUSALS = ("forbidden", "login_page", "moved_away", "same_page")


class Website(Connector):
    service = "Website"
    check_seconds = 1800
    has_restrictions = False
    permissions_note = (
        "Only what is under that address is read. "
        "A website does not say who may read a page, so its whole audience gets answers from all of it."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._prefix = Prefix.of(context.address)
        token = context.secrets.get("")
        self._http = Http(context, self._prefix.origin, {"Authorization": f"Bearer {token}"} if token else {})
        self._loader = Loader(self._http, self._prefix, context.memory)
        self._frontier: Frontier
        self._start, self._ignored_rules, self._has_content = context.address, tuple[str, ...](), False
        self._failures = 0
        self._in_hand: bytes | SourceError | None = None
        """For the item just listed. None if the server said that it had not changed."""
        # Hashes, to save memory.
        self._texts: set[int] = set()
        self._followed: set[int] = set()
        self._found_in_a_copy: set[int] = set()
        self._put_off: set[int] = set()

    @classmethod
    def canonical(cls, address: str) -> str:
        whole = normalised(address if "://" in address else f"https://{address}")
        if not whole or re.search(r"\s", address.split("://")[-1].partition("/")[0]):
            raise ValueError("paste the site's address, such as https://docs.example.com/guide/")
        return identity(whole)

    @classmethod
    def secrets(cls, address: str) -> tuple[Secret, ...]:
        how = "The site needs a Bearer token that may read it."
        return (Secret("", how, is_optional=True),)

    @classmethod
    def within_source(cls, address: str, pattern: str) -> str:
        prefix, pattern = Prefix.of(address), unquote(pattern)
        place = unquote(prefix.text.removeprefix(prefix.origin))
        from_the_host = "/" + pattern.removeprefix(prefix.origin).lstrip("/")
        is_inside = from_the_host.startswith(place) and from_the_host != place and "://" not in from_the_host
        return from_the_host[len(place) - 1 :] if is_inside and (place != "/" or "://" in pattern) else pattern

    def items(self) -> Iterator[Listed]:
        self._start, note = self._open()
        # What the first page forbids is meant for search engines: an internal site says it on every page.
        self._ignored_rules = note.rules
        self._frontier = Frontier(self.context, self._prefix, self._guides.allows, self._start)
        yield from self._listed(self._start, replace(note, canonical=None))
        for mapped in self._guides.mapped():
            if isinstance(mapped, Incomplete):
                yield mapped
            else:
                self._frontier.meet([mapped])
        for address in self._frontier:
            yield from self._visit(address)
        yield from self._frontier.limits_passed
        if not self._has_content:
            raise SourceError("no_pages_found")

    def fetch(self, item: Item) -> Content:
        body = self._loader.load(item.url or "", None)[1] if self._in_hand is None else self._in_hand
        if not isinstance(body, bytes):
            raise body or SourceError("bad_reply")
        return Content(body)

    def depth_in(self, address: str, item: Item) -> int:
        """Beside an entry for its folder, the address of a page stands for that page alone."""
        folder, page, asked = map(loosely, (Prefix.of(address).text, address, item.id))
        if not f"{asked.partition('?')[0]}/".startswith(folder):
            return -1
        if len(page) > len(folder):
            return len(page) if asked.partition("?")[0] == page or asked == page else len(folder) - 1
        return len(folder)

    def probe(self) -> str:
        self._open()
        return f"The site answers, and its robots.txt lets Jibiki read what is under {self._prefix.text}."

    @once
    def _guides(self) -> "Guides":
        from knowledge.sources.website.guides import Guides

        guides = Guides(self._http, self._prefix, self.context.memory)
        self._http.seconds_apart = min(guides.seconds_apart, _LONGEST_CRAWL_DELAY)
        return guides

    def _open(self) -> tuple[str, Note]:
        """The first page, which must be there: without it, the others would all seem to be gone."""
        for address in dict.fromkeys([self.context.address, self._prefix.text, f"{self._prefix.text}index.html"]):
            try:
                found = self._first_page_from(address)
            except SourceError as error:
                is_locked = error.cause.code == "token_refused" and not self.context.secrets
                raise SourceError("needs_sign_in") if is_locked else error from None
            if found:
                self._compare_with_the_last_start(*found)
                return found
        # A folder of a site need not have a page of its own.
        if any(isinstance(each, str) and self._prefix.holds(each) for each in self._guides.mapped()):
            return self.context.address, Note()
        raise SourceError("no_such_page")

    def _compare_with_the_last_start(self, address: str, note: Note) -> None:
        """The first address may have led elsewhere before, so that it has no text of its own to compare."""
        last = self.context.memory.get("start") or address
        before = self._loader.recall(last) if last != address else None
        if before and not is_the_same(note, before):
            is_bare = len(self._loader.links(*note.links)) <= 1
            if self._stands_in(note, before) or (is_bare and self._loader.is_given_everywhere(Moved(address))):
                raise SourceError("same_page")
        self.context.memory["start"] = address

    def _first_page_from(self, address: str) -> tuple[str, Note] | None:
        for _ in range(_MOST_REDIRECTS):
            if not self._guides.allows(address):
                raise SourceError("robots_forbid")
            found = self._load(address, self._loader.recall(address))
            if not isinstance(found, Moved):
                return (address, found) if found else None
            if not self._prefix.holds(address := found.to):
                raise SourceError("moved_away", address=address.partition("?")[0])
        raise SourceError("redirect_loop")

    def _load(self, address: str, before: Note | None) -> Found:
        found, self._in_hand = self._loader.load(address, before)
        had_text = before and before.is_content and not before.is_a_copy
        if found and before and had_text and not is_the_same(found, before) and self._stands_in(found, before):
            raise SourceError("same_page")
        return found

    def _stands_in(self, found: Note | Moved, before: Note) -> bool:
        """Whether what has replaced a page is a notice, as of maintenance: it says so, or has replaced others too."""
        if isinstance(found, Note) and hash(found.text_digest) in self._texts:
            return True
        if isinstance(found, Note) and found.is_an_apology and found.title_digest != before.title_digest:
            return True
        if isinstance(found, Note) and (found.format != ".html" or len(self._loader.links(*found.links)) > 1):
            return False
        if isinstance(found, Moved) and not self._prefix.holds(found.to):
            return False
        if self._guides.allows(self._prefix.text) and self._loader.is_given_everywhere(found):
            return True
        if self._texts or isinstance(found, Moved):
            return False
        # It is the first page, so more is at stake: ask for one that it used to lead to.
        earlier = (link for link in self._loader.links(*before.links) if identity(link) != self._prefix.text)
        other = next((link for link in earlier if not is_file(link) and self._guides.allows(link)), None)
        if not other:
            return False
        if there := self._loader.load(other, None)[0]:
            return is_the_same(found, there)
        if found.links or found.title_digest == before.title_digest:
            return False
        # A server's placeholder after a bad deployment; or, if it lasts, all that is left of the site.
        since = self.context.memory["bare since"] = self.context.memory.get("bare since") or str(now().timestamp())
        return now().timestamp() - float(since) < REFUSED_FOR_SECONDS

    def _visit(self, address: str) -> Iterator[Listed]:
        before = self._loader.recall(address)
        try:
            found = self._load(address, before)
            if isinstance(found, Moved) and identity(found.to) == identity(address):
                found = self._load(address := found.to, before)
        except SourceError as error:
            yield from self._failed(address, before, error)
            return
        except Unreadable as error:
            self._follow(before or Note())
            yield Unread(identity(address), self._prefix.path_of(address), error.causes[0])
            return
        self._failures = 0
        if (
            before
            and self._is_for_the_index(before)
            and not (isinstance(found, Note) and self._is_for_the_index(found))
        ):
            yield Missing(identity(address))  # Or it would answer for as long as another part of the listing fails.
        if isinstance(found, Moved):
            self._frontier.meet([found.to])
        elif found:
            yield from self._listed(address, found)

    def _listed(self, address: str, note: Note) -> Iterator[Item]:
        is_put_off = bool(note.canonical) and hash(address) not in self._put_off
        is_a_copy = (is_put_off and note.is_a_copy) or hash(note.text_digest) in self._texts
        self._loader.remember(address, replace(note, is_a_copy=is_a_copy))
        self._has_content |= note.is_content
        if is_put_off and note.canonical:
            # Its original goes first. It is still compared, since a template can name the same original everywhere.
            self._put_off.add(hash(address))
            self._frontier.meet([note.canonical])
            self._frontier.visit_again(address)
        elif self._is_for_the_index(note) and self.context.wants(self._prefix.path_of(address)):
            if is_a_copy:
                # A server that gives one page at any address would lead on for ever through its relative links.
                if hash(address) not in self._found_in_a_copy:
                    self._found_in_a_copy.update(map(hash, self._follow(note)))
                return
            self._texts.add(hash(note.text_digest))
            yield self._item(address, note)
        self._follow(note)

    def _failed(self, address: str, before: Note | None, error: SourceError) -> Iterator[Listed]:
        """The page keeps its text and its links, so that nothing behind it seems to be gone."""
        code = error.cause.code
        if code == "rate_limited":
            raise error
        self._failures += code in ("unreachable", "service_error")
        if code == "token_refused" or self._failures == _MOST_FAILURES_IN_A_ROW:
            self._loader.load(self._start, self._loader.recall(self._start))  # Raises if the whole site fails.
            self._failures = 0
        if before:
            self._follow(before)
            if code in (*_REFUSALS, "needs_scripts") and not before.refused_since:
                self._loader.remember(address, before := replace(before, refused_since=now().timestamp()))
        has_text = before and self._is_for_the_index(before) and not before.is_a_copy
        refused_for = now().timestamp() - before.refused_since if before and before.refused_since else 0
        if code == "token_refused" or (code in _REFUSALS and (not has_text or refused_for > REFUSED_FOR_SECONDS)):
            if code != "same_page" and (code != "moved_away" or has_text):
                yield Restricted(identity(address))
        elif code == "needs_scripts" and refused_for > REFUSED_FOR_SECONDS:
            yield Unread(identity(address), self._prefix.path_of(address), error.cause)
        elif not before or has_text:
            self._in_hand = error
            yield replace(self._item(address, before or Note(format=".html")), version="", is_settled=False)

    def _is_for_the_index(self, note: Note) -> bool:
        return note.is_content and not self._heeds("noindex", note)

    def _heeds(self, rule: str, note: Note) -> bool:
        return rule in note.rules and rule not in self._ignored_rules

    def _item(self, address: str, note: Note) -> Item:
        path = "/".join(filter(None, (self._prefix.path_of(address), note.file_name)))
        return Item(identity(address), path, note.version, address, note.format)

    def _follow(self, note: Note) -> list[str]:
        """Returns the addresses that were new."""
        keys = [] if self._heeds("nofollow", note) else [key for key in note.links if hash(key) not in self._followed]
        self._followed.update(map(hash, keys))
        return self._frontier.meet(self._loader.links(*keys))
