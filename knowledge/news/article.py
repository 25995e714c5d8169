import hashlib
import re
from contextlib import suppress
from datetime import datetime
from typing import Self
from urllib.parse import parse_qsl, urlencode, urlsplit

from knowledge.language.text import sentence_spans, shorten
from knowledge.value import Value

LONGEST_TEXT = 20_000

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_TRACKING = re.compile(r"utm_.*|.*clid|mc_.*|ref|ref_src|src|source|cmp|cmpid|ocid|smid|oc|n_cid", re.IGNORECASE)


class Article(Value):
    id: str
    """A digest of the article as it came, so one that is rewritten at the same address counts as new."""
    title: str
    text: str
    url: str | None
    outlet: str
    published: datetime | None

    @classmethod
    def of(
        cls,
        title: str | None,
        text: str | None = None,
        url: str | None = None,
        published: datetime | None = None,
        outlet: str | None = None,
    ) -> Self:
        title, text, url = shorten(" ".join(clean(title).split()), 500), clean(text), _web_address(clean(url))
        digest = hashlib.sha256(f"{canonical(url or '')}\n{title}\n{text}".encode()).hexdigest()[:16]
        outlet = shorten(clean(outlet), 60) or (urlsplit(url or "").hostname or "").removeprefix("www.")
        return cls(id=digest, title=title, text=text, url=url, outlet=outlet, published=published)

    @property
    def body(self) -> str:
        """The headline and the text. Every quote is a span of this."""
        return self.text if self.text.startswith(self.title) else f"{self.title}\n{self.text}".strip()

    @property
    def headline(self) -> str:
        return self.title or shorten(_opening(self.text, 1), 200)

    @property
    def lead(self) -> str:
        return shorten(" ".join(_opening(self.text, 2).split()), 500) or self.title


def clean(text: str | None) -> str:
    return _UNPRINTABLE.sub("", (text or "")[:LONGEST_TEXT]).strip()


def canonical(url: str) -> str:
    """A form of the address that is the same for every link to one page."""
    parts = urlsplit(url)
    query = urlencode(sorted(pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0])))
    return f"{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}?{query}"


def _web_address(url: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return url
    return None


def _opening(text: str, sentences: int) -> str:
    spans = sentence_spans(text[:2000])[:sentences]
    return text[: spans[-1][1]] if spans else ""
