"""The addresses that a browser shows for a space, or for a page in one."""

import re
from base64 import b64decode
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, quote_plus, unquote, unquote_plus, urlsplit

_FIRST_PART = re.compile(r"/(spaces|display|pages|x)/")
_IN_SPACE = re.compile(r"/spaces/([^/]+)(?:/(?:pages|folder|blog)(?:/edit(?:-v2)?|/\d{4}/\d\d/\d\d)?/(\d+))?(?:/.*)?")
_BY_TITLE = re.compile(r"/display/([^/]+)(?:/([^/]+))?/?")
_SHORT = re.compile(r"/x/([\w-]{1,11})/?", re.ASCII)
_WHAT_TO_PASTE = "paste the address of a space or a page, such as https://example.atlassian.net/wiki/spaces/HR"


@dataclass(frozen=True)
class Address:
    base: str
    """With the context path, which is /wiki in Cloud."""
    space: str = ""
    page: str = ""
    """The id of a page or a folder."""
    title: str = ""

    @property
    def host(self) -> str:
        return urlsplit(self.base).hostname or ""

    @property
    def is_at_atlassian(self) -> bool:
        return self.host.endswith((".atlassian.net", ".jira.com"))

    def __str__(self) -> str:
        key = quote(self.space, safe="~:@")
        if self.title:
            return f"{self.base}/display/{key}/{quote_plus(self.title)}"
        if not self.space:
            return f"{self.base}/pages/viewpage.action?pageId={self.page}"
        return f"{self.base}/spaces/{key}" + (f"/pages/{self.page}" if self.page else "")


def parse(address: str) -> Address:
    address = address.strip()
    parts = urlsplit(address if "://" in address else f"https://{address}")
    start = _FIRST_PART.search(parts.path)
    if parts.scheme not in ("http", "https") or not parts.hostname or not start:
        raise ValueError(_WHAT_TO_PASTE)
    base, path = f"{parts.scheme}://{parts.netloc.lower()}{parts.path[: start.start()]}", parts.path[start.start() :]
    if Address(base).is_at_atlassian:
        base = f"https://{parts.hostname}/wiki"
    if path.endswith(".action"):
        query = dict(parse_qsl(parts.query))
        if query.get("pageId", "").isdecimal():
            return Address(base, page=query["pageId"])
        if key := query.get("spaceKey") or query.get("key"):
            return Address(base, _key(key), title=query.get("title", ""))
    elif found := _IN_SPACE.fullmatch(path):
        return Address(base, _key(unquote(found[1])), found[2] or "")
    elif found := _BY_TITLE.fullmatch(path):
        return Address(base, _key(unquote(found[1])), title=unquote_plus(found[2] or ""))
    elif found := _SHORT.fullmatch(path):
        # A short link is the page's id, lowest byte first.
        return Address(base, page=str(int.from_bytes(b64decode(found[1].ljust(11, "A") + "=", b"_-"), "little")))
    raise ValueError(_WHAT_TO_PASTE)


def _key(key: str) -> str:
    if not re.fullmatch(r"\w+|~[^/\x00-\x1f]+", key):
        raise ValueError(_WHAT_TO_PASTE)
    return key
