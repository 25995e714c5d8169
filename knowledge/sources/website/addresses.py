"""Which addresses belong to a site, and one spelling for each."""

import mimetypes
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urljoin, urlsplit

import httpx

from knowledge.readers.formats import DOCUMENTS

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cgi")

_LONGEST = 2000
_INDEX = re.compile(r"(?<=/)index\.html?$")
_SAYS_NOTHING = re.compile(r"utm_\w+|fbclid|gclid|ref|highlight|h|print|printable")
# What site generators add to the pages that people wrote.
_GENERATED = re.compile(
    r"(^|/)((_sources|_static|_modules|_images|_print|print_page|cdn-cgi)/"
    r"|(genindex(-[^/]*)?|py-modindex|print_page|404)(\.html|/index\.html)$|llms(-full)?\.txt$|robots\.txt$)"
)
_ASSETS = (".map", ".woff", ".woff2", ".ttf", ".webp", ".avif", ".inv", ".gz", ".dmg", ".yaml", ".yml")


def normalised(address: str, base: str = "") -> str | None:
    """As a server would take it, so that no spelling of `..` leads out of a prefix. None if it is no web address."""
    try:
        return _normalised(urljoin(base, address.strip().replace("\\", "/")).partition("#")[0])
    except ValueError:
        return None


@lru_cache(maxsize=4096)  # A site's navigation is on every page.
def _normalised(address: str) -> str | None:
    try:
        url = httpx.URL(re.sub(r"[\t\r\n]", "", address))
    except httpx.InvalidURL:
        return None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        return None
    path, _, query = url.raw_path.decode().partition("?")
    path = re.sub("%[0-9a-fA-F]{2}", _plainest, path)
    if ".." in re.split(r"[/\\;]", unquote(path)):
        return None
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    if len(kept := [pair for pair in pairs if not _SAYS_NOTHING.fullmatch(pair[0])]) < len(pairs):
        query = urlencode(kept, errors="surrogateescape")
    whole = f"{url.scheme}://{url.netloc.decode()}{path}{'?' if query else ''}{query}"
    return whole if len(whole) <= _LONGEST else None


def identity(address: str) -> str:
    return _INDEX.sub("", address)


def loosely(address: str) -> str:
    """The same for every spelling that some server would take for it."""
    return identity(re.sub("/+", "/", unquote(address.partition("://")[2]).casefold()))


def suffix_of(address: str) -> str:
    found = re.search(r"\.\w+$", urlsplit(address).path)
    return found[0].lower() if found else ""


def is_file(address: str) -> bool:
    return (suffix := suffix_of(address)) in DOCUMENTS and suffix not in PAGE_SUFFIXES


def is_asset(address: str) -> bool:
    """A picture, a script or the like."""
    suffix = suffix_of(address)
    kind = mimetypes.types_map.get(suffix, "")
    return suffix not in DOCUMENTS and suffix not in PAGE_SUFFIXES and (suffix in _ASSETS or bool(kind))


@dataclass(frozen=True)
class Prefix:
    text: str
    """Ends in a slash."""

    @classmethod
    def of(cls, start: str) -> Self:
        """The address of a page stands for the folder that it is in."""
        place = start.partition("?")[0]
        is_in_a_folder = suffix_of(start) in PAGE_SUFFIXES or is_file(start)
        return cls(place.rpartition("/")[0] + "/" if is_in_a_folder else place.rstrip("/") + "/")

    @property
    def origin(self) -> str:
        return "/".join(self.text.split("/")[:3])

    def holds(self, address: str) -> bool:
        return address.startswith(self.text) or address.partition("?")[0] == self.text[:-1]

    def path_of(self, address: str) -> str:
        """As in the site's own folder."""
        path, mark, query = address[len(self.text) - 1 :].removeprefix("/").partition("?")
        path += "index.html" if not path or path.endswith("/") else ""
        return _readable(path) + mark + _readable(query).replace("/", "∕")

    def is_generated(self, address: str) -> bool:
        return bool(_GENERATED.search(self.path_of(address.partition("?")[0])))


def _readable(escaped: str) -> str:
    """Older Japanese sites escape their names in Shift_JIS."""
    text = unquote(escaped)
    return unquote(escaped, "cp932") if "\ufffd" in text else text


def _plainest(escape: re.Match[str]) -> str:
    return quote(bytes.fromhex(escape[0][1:]), safe="")
