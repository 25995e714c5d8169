"""Finds what a reader could follow, dial or look up: links, mail addresses, channels, phone numbers and codes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from knowledge.language.currencies import codes
from knowledge.language.dates import MONTH_NAME
from knowledge.language.text import JAPANESE, Span

Kind = Literal["link", "mail", "channel", "handle", "phone", "code"]

_LETTER = rf"[^\W_{JAPANESE}]"
_LABEL = rf"(?:{_LETTER}|-){{1,63}}"
_DOT = r"(?:\.|\s?[\[(](?:\.|dot)[\])]\s?)"
_HOST = rf"{_LABEL}(?:{_DOT}{_LABEL}){{0,8}}{_DOT}[^\W\d_{JAPANESE}]{{2,24}}(?!{_LETTER})"
_PATH = r"[!#-'*-;=?-Z\\^-~]"
_ADDRESS = re.compile(
    rf"""(?<!{_LETTER})(?:
      (?P<mail>(?:mailto:)?[a-z0-9._%+-]{{1,64}}(?:@|\s?[\[(]at[\])]\s?){_HOST})
    | (?P<link>[a-z][a-z0-9+.-]{{0,20}}://(?:{_PATH}|{_LETTER})+ | (?:mailto|tel):{_PATH}+
        | (?:\d{{1,3}}(?:\.\d{{1,3}}){{3}}|(?![\d.]+[a-z]{{1,3}}\b(?!\.\w)){_HOST})(?::\d+)?(?:[/?]{_PATH}+)?
        | go/[a-z0-9-]+)
    | (?P<channel>\#(?!\d+(?![\w-]))(?:[a-z0-9_-]|[ァ-ヺー一-鿿])+)
    | (?P<handle>@[a-z][a-z0-9._-]*)
    | (?P<phone>(?<![\d.,])(?!\d{{4}}[-.]\d\d?[-.]\d\d?(?!\d))
        (?:\+\d{{1,3}}[-. ]?(?:\(?\d{{1,4}}\)?[-. ]?){{1,3}}\d{{3,4}}
          | (?:1[-. ])?(?:\(\d{{2,4}}\)\s?|\d{{2,4}}[-.])\d{{2,4}}[-.]\d{{3,4}}
          | 0\d{{1,4}}[ (]\d{{2,4}}[ )]\d{{3,4}} | 0\d{{9,10}})(?!\d))
    | (?P<code>(?-i:[A-Z][A-Za-z]{{0,5}}(?:[-_][A-Z]+)*[-_]?\d+[A-Za-z]?\d*(?:[-_.][A-Z]*\d+[A-Z]*|-[A-Z]+\b)*)
        (?!{_LETTER}) | 4\d\d\s?\([a-z]\) | 40[13][kb]\b)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_ONLY_A_NUMBER = re.compile(rf"(?:fy|q|h|v|no|utc|gmt|{MONTH_NAME})[-\d.]+", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    kind: Kind
    key: str
    """The same for every spelling."""
    span: Span

    def is_part_of(self, other: "Address") -> bool:
        """A site is part of a link to one of its pages, and a phone number of itself with a country code."""
        if self.kind == "link" and other.kind in ("link", "mail"):
            whole = other.key.rpartition("@")[2] if other.kind == "mail" else other.key
            return whole == self.key or whole.startswith(tuple(self.key + mark for mark in "/?#"))
        if self.kind == other.kind == "phone":
            return other.key.endswith(self.key) or (self.key.endswith(other.key) and len(self.key) < len(other.key) + 4)
        return (self.kind, self.key) == (other.kind, other.key)


def find_addresses(text: str) -> Iterator[Address]:
    for match in _ADDRESS.finditer(text):
        kind: Kind = match.lastgroup  # type: ignore[assignment]
        written = match[0].rstrip(".,;:!?*_`'")
        if kind == "code" and (_ONLY_A_NUMBER.fullmatch(written) or re.sub(r"[\d.]+[kKmM]?$", "", written) in codes()):
            continue
        yield Address(kind, _key(kind, written), (match.start(), match.start() + len(written)))


def _key(kind: Kind, written: str) -> str:
    if kind == "phone":
        return re.sub(r"\D", "", written.replace("(0)", "")).lstrip("0")
    if kind == "code":
        return re.sub(r"[\W_]", "", written).casefold()
    host, slash, path = re.sub(r"(?i)^(?:https?://|mailto:)?(?:www\.)?", "", written).partition("/")
    return (host.casefold() + slash + path).rstrip("/")
