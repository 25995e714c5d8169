"""A document's own links. They are kept beside its text, never in it, so no text can pose as one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

_LONGEST = 2000


@dataclass(frozen=True)
class Link:
    """`text[start:end]` are its words."""

    start: int
    end: int
    url: str
    """As the document has it, so it may be relative until `resolved`."""

    @property
    def host(self) -> str:
        """Where it leads. Letters that are not ASCII are spelt in Punycode, since some look like others."""
        parts = urlsplit(self.url)
        return parts.path if parts.scheme == "mailto" else (parts.hostname or "").encode("idna").decode()


def links_within(links: Iterable[Link], start: int, end: int) -> tuple[Link, ...]:
    """The links of `text[start:end]`, counted from its start."""
    touched = (link for link in links if link.start < end and link.end > start)
    return tuple(Link(max(link.start, start) - start, min(link.end, end) - start, link.url) for link in touched)


def shifted(links: Iterable[Link], by: int) -> tuple[Link, ...]:
    """The links of a text once `by` characters are put before it."""
    return tuple(Link(link.start + by, link.end + by, link.url) for link in links)


def resolved(links: Iterable[Link], page: str | None) -> tuple[Link, ...]:
    """Those that a reader can follow. A relative one needs the address of its page."""
    return tuple(replace(link, url=url) for link in links if (url := _followable(link.url, page)))


def pieces(text: str, links: Iterable[Link]) -> Iterator[tuple[str, Link | None]]:
    """The whole text in order, each piece with its link if it has one."""
    at = 0
    for link in links:
        if at <= link.start < link.end <= len(text):
            yield text[at : link.start], None
            yield text[link.start : link.end], link
            at = link.end
    yield text[at:], None


def spelled_out(text: str, links: Iterable[Link]) -> str:
    """For plain text: each address after its words."""
    return "".join(
        f"{words} ({link.url})" if link and words not in (link.url, link.url.removeprefix("mailto:")) else words
        for words, link in pieces(text, links)
    )


def _followable(address: str, page: str | None) -> str | None:
    try:
        # Browsers read a backslash as a slash, which would end the host sooner than we say.
        parts = urlsplit(urljoin(page or "", address.replace("\\", "/")))
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        is_sound = parts.scheme in ("http", "https", "mailto") and Link(0, 0, url).host and len(url) <= _LONGEST
    except ValueError:
        return None
    return url if is_sound and url.isprintable() else None
