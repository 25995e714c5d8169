"""Requests one address of a site, and remembers what it gave, so that it need not be sent again."""

import hashlib
import json
import mimetypes
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from email.message import Message
from email.utils import parsedate_to_datetime
from urllib.parse import quote, unquote

from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import DOCUMENTS
from knowledge.sources.connector import Memory, SourceError
from knowledge.sources.http import Http, Reply, refusal
from knowledge.sources.once import once
from knowledge.sources.website.addresses import (
    PAGE_SUFFIXES,
    Prefix,
    identity,
    is_asset,
    is_file,
    normalised,
    suffix_of,
)
from knowledge.true_time import now

_MOST_PAGE_BYTES = 20 * limits.MEGABYTE
_NOTES_FORMAT = 1  # Raise this when pages would be judged or trimmed differently.
_ACCEPTED = (301, 302, 303, 304, 307, 308, 404, 410)
_NO_SUCH_PAGE = "jibiki-no-such-page"


@dataclass(frozen=True)
class Note:
    """What an address gave, which stands while the server says that it has not changed."""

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
    is_a_copy: bool = False
    title_digest: str = ""
    is_an_apology: bool = False
    file_name: str = ""
    """As a download script gives it."""


@dataclass(frozen=True)
class Moved:
    to: str


Found = Note | Moved | None
"""None if it is gone."""


class Loader:
    def __init__(self, http: Http, prefix: Prefix, memory: Memory) -> None:
        self._http, self._prefix, self._memory = http, prefix, memory

    def load(self, address: str, before: Note | None) -> tuple[Found, bytes | None]:
        """With what is for the readers, unless the server says that it is as `before`. Raises SourceError."""
        today, conditions = str(now().date()), {}
        if before and before.etag:
            conditions["If-None-Match"] = before.etag
        elif before and before.modified and before.fetched_on == today:  # A rollback can bring an older date.
            conditions["If-Modified-Since"] = before.modified
        most = _MOST_PAGE_BYTES if suffix_of(address) in PAGE_SUFFIXES or address[-1] == "/" else limits.MOST_BYTES
        reply = self._http.request("GET", address, headers=conditions, accept=_ACCEPTED, most_bytes=most)
        if reply.status == 304 and before:
            return replace(before, refused_since=None), None
        if reply.status in (404, 410):
            return None, None
        if reply.location:
            return self._moved(reply), None
        if reply.status != 200:
            raise refusal(reply)
        found, body = self._read(address, reply)
        if isinstance(found, Note):
            found = replace(found, etag=reply.headers.get("etag"), modified=_settled_date(reply), fetched_on=today)
        return found, body

    def is_given_everywhere(self, found: Found) -> bool:
        """A site that is down or locked may give one page, with a 200, at every address."""
        return is_the_same(found, self._at_no_address)

    def recall(self, address: str) -> Note | None:
        if not (stored := self._memory.get(f"{_NOTES_FORMAT} {identity(address)}")):
            return None
        note = Note(**json.loads(stored))
        return replace(note, links=tuple(note.links), rules=tuple(note.rules))

    def remember(self, address: str, note: Note) -> None:
        self._memory[f"{_NOTES_FORMAT} {identity(address)}"] = json.dumps(asdict(note))

    def links(self, *keys: str) -> list[str]:
        return [link for key in keys for link in (self._memory.get(key) or "").split()]

    @once
    def _at_no_address(self) -> Found:
        with suppress(SourceError, Unreadable):
            return self.load(self._prefix.text + _NO_SUCH_PAGE, None)[0]
        return None

    def _moved(self, reply: Reply) -> Moved:
        """A sign-in is a temporary redirect. A page that has left the prefix for good is simply no longer in it."""
        to = normalised(reply.location or "") or ""
        if reply.status not in (301, 308):
            if not self._prefix.holds(to):
                raise SourceError("moved_away", address=to.partition("?")[0])
            if re.search(r"(?i)/(log|sign)[-_]?in\b[^?]*\?", to):
                raise SourceError("login_page")
        return Moved(to)

    def _read(self, address: str, reply: Reply) -> tuple[Found, bytes | None]:
        from knowledge.sources.website.pages import read_page, rules_in

        kind, _, more = reply.headers.get("content-type", "").lower().partition(";")
        rules = ",".join(each for each in reply.headers.get_list("x-robots-tag") if not re.match(r"(?i)\w*bot:", each))
        looks_like_a_page = re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)", reply.body[:500], re.IGNORECASE)
        is_pdf = reply.body.startswith(b"%PDF-")
        name = "" if is_file(address) else _file_name(reply)
        is_a_download = is_pdf or (not looks_like_a_page and is_file(f"/{quote(name)}"))
        if is_a_download or ("html" not in kind and not (looks_like_a_page and not is_file(address))):
            named = suffix_of(address if is_file(address) else f"/{quote(name)}")
            suffix = ".pdf" if is_pdf else named or mimetypes.guess_extension(kind.strip()) or ""
            digest = _digest(reply.body)
            return Note(suffix in DOCUMENTS, rules_in(rules), digest, digest, suffix, file_name=name), reply.body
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
            return Moved(page.redirect), None
        if page.verdict == "gone":
            return None, None
        if page.verdict == "login_page" or page.verdict == "needs_scripts":
            raise SourceError(page.verdict)
        has_original = page.canonical and identity(page.canonical) != identity(address)
        canonical = page.canonical if has_original and self._prefix.holds(page.canonical or "") else None
        links = tuple(filter(None, map(self._store_links, (page.site_links, page.own_links))))
        is_content = page.verdict == "content"
        note = Note(is_content, page.rules, _digest(page.markup), page.text_digest, ".html", canonical, links)
        return replace(note, title_digest=_digest(page.title.encode()), is_an_apology=page.is_an_apology), page.markup

    def _store_links(self, links: list[str]) -> str:
        """Under their hash, so that a site's navigation is stored and followed once."""
        if not (text := "\n".join(link for link in links if self._prefix.holds(link) and not is_asset(link))):
            return ""
        self._memory[key := _digest(text.encode())] = text
        return key


def is_the_same(one: Found, other: Found) -> bool:
    if isinstance(one, Note) and isinstance(other, Note):
        return one.text_digest == other.text_digest
    return isinstance(one, Moved) and isinstance(other, Moved) and one.to.split("?")[0] == other.to.split("?")[0]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def _file_name(reply: Reply) -> str:
    header = Message()
    header["Content-Disposition"] = reply.headers.get("content-disposition", "")
    return unquote(header.get_filename("")).replace("\\", "/").rpartition("/")[2]


def _settled_date(reply: Reply) -> str | None:
    """A date has whole seconds, so one of just now may not change with the next edit."""
    try:
        modified, sent = (parsedate_to_datetime(reply.headers.get(name, "")) for name in ("last-modified", "date"))
        return reply.headers["last-modified"] if (sent - modified).total_seconds() >= 2 else None
    except (ValueError, TypeError):
        return None
