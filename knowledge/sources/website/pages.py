"""Reads a page for its content and its links, and recognises what only stands in for a page."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import lxml.html
from lxml.html import HtmlElement

from knowledge.readers.html import html_text, parse
from knowledge.sources.website.addresses import normalised
from knowledge.sources.website.trimming import main_of, trim

Verdict = Literal["content", "generated", "gone", "login_page", "needs_scripts"]

_SEARCH_RESULTS = ".//*[@id='search-results' or @id='mkdocs-search-results' or @id='search-documentation']"
_SIGN_IN = re.compile(
    r"(sign|log)[ _-]?(in|on)\b|\b(sso|saml|oauth2?)\b|continue with|ログイン|サインイン", re.IGNORECASE
)
_BARS_THE_WAY = re.compile(
    r"(please )?(sign|log)[ -]?(in|on)( required| to .*)?|(40[13]\W*)?(access denied|unauthori[sz]ed|forbidden)"
    r"|authentication required|session expired|(just a moment|attention required|checking your browser|verify you).*"
    r"|(ログイン|サインイン|認証)(してください|が必要です)?",
    re.IGNORECASE,
)
_REFRESH = re.compile(r"\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_NOT_FOUND = re.compile(
    r"(error )?404\W*((page |file )?not found)?|(page|file) not found|not found"
    r"|(404\W*)?(お探しの|指定された)?ページ[がは]見つかり.*",
    re.IGNORECASE,
)
_APOLOGY = re.compile(
    r"back (soon|shortly)|(for|under|scheduled) maintenance|unavailable|try again later|went wrong|server error"
    r"|メンテナンス|しばらく(お待ち|して|経って)",
    re.IGNORECASE,
)
_FEW_CHARACTERS = 300
_ROOM_ON_A_SIGN_IN_PAGE = 1500


@dataclass(frozen=True)
class Page:
    verdict: Verdict
    rules: tuple[str, ...]
    """For robots: "noindex", "nofollow" or both."""
    markup: bytes
    """Its content alone."""
    text_digest: str
    site_links: list[str]
    """Those around the content, which most pages share."""
    own_links: list[str]
    canonical: str | None
    redirect: str | None
    title: str
    is_an_apology: bool
    """It says little but that it is unavailable."""


def read_page(body: bytes, address: str, charset: str | None = None, robots_header: str = "") -> Page:
    page = parse(_decoded(body, charset))
    base = normalised(next(iter(page.xpath("//base/@href")), ""), address) or address
    meta = {
        (each.get("name") or each.get("http-equiv") or "").lower(): each.get("content", "")
        for each in page.iter("meta")
    }
    main = main_of(page)
    own = _links(main, base)
    around = sorted(set(_links(page, base)).difference(own))
    has_scripts, has_navigation = page.find(".//script") is not None, main.tag != "body" and len(around) > 2
    trim(main, base)
    text = _words(" ".join(main.itertext()))
    heading = _words("".join(main.xpath("(.//h1)[1]//text()")))
    in_tab = re.split(r" [-–—|·] ", _words(page.findtext("head/title") or ""))[0]
    title = heading or in_tab
    refresh = _REFRESH.match(meta.get("refresh", ""))
    is_short = len(text) < _FEW_CHARACTERS
    is_all_pages_in_one = re.search(r"/print(\.html|/)?$", address) and len(main.findall(".//h1")) > 2
    verdict: Verdict = "content"
    if _asks_to_sign_in(main, text) or (is_short and not has_navigation and _BARS_THE_WAY.fullmatch(title)):
        verdict = "login_page"
    elif is_short and (_NOT_FOUND.fullmatch(title) or _NOT_FOUND.fullmatch(in_tab)):
        verdict = "gone"
    elif has_scripts and not (own or around or heading or refresh) and len(text) < 40:
        verdict = "needs_scripts"
    elif (is_short and main.xpath(_SEARCH_RESULTS)) or is_all_pages_in_one:
        verdict = "generated"
    canonical = next(iter(page.xpath("//link[@rel='canonical']/@href")), None)
    return Page(
        verdict,
        rules_in(meta.get("robots", ""), meta.get("jibiki", ""), robots_header),
        _alone(page, main, title),
        hashlib.sha256(text.encode()).hexdigest()[:16],
        around,
        own,
        canonical and normalised(canonical, base),
        normalised(refresh[2], base) if refresh and is_short else None,
        title,
        is_short and not has_navigation and bool(_APOLOGY.search(f"{title} {text}")),
    )


def rules_in(*said: str) -> tuple[str, ...]:
    words = {each.strip() for each in re.split(r"[,; ]", " ".join(said).lower())}
    return tuple(rule for rule in ("noindex", "nofollow") if words & {rule, "none"})


def _decoded(body: bytes, charset: str | None) -> str:
    """Servers often claim Latin-1 for everything, so what reads as UTF-8 is taken for that."""
    for encoding in ("utf-8-sig", charset) if charset and "2022" not in charset else ():
        with suppress(UnicodeError, LookupError):
            if "8859" not in encoding:
                return body.decode(encoding)
    return html_text(body)


def _links(element: HtmlElement, base: str) -> list[str]:
    written = element.xpath(
        ".//a[not(contains(@rel, 'nofollow'))]/@href | .//area/@href | .//frame/@src | .//iframe/@src"
    )
    places = dict.fromkeys(each.partition("#")[0] for each in written)
    return list(dict.fromkeys(filter(None, (normalised(place, base) for place in places if place))))


def _asks_to_sign_in(main: HtmlElement, text: str) -> bool:
    if main.xpath(".//input[translate(@type, 'PASWORD', 'pasword')='password']"):
        return len(text) < _ROOM_ON_A_SIGN_IN_PAGE
    controls = main.xpath(".//form/@action | .//button//text() | .//input[@type='submit']/@value")
    return len(text) < _FEW_CHARACTERS and any(map(_SIGN_IN.search, controls))


def _alone(page: HtmlElement, main: HtmlElement, title: str) -> bytes:
    """With the page's own styles and dates, and its title without the site's name."""
    head = lxml.html.Element("head")
    head.append(lxml.html.Element("meta", charset="utf-8"))
    head.append(named := lxml.html.Element("title"))
    named.text = re.sub(r"[\x00-\x1f]", "", title)
    kept: Iterable[HtmlElement] = page.xpath(
        "head/meta[@name or @property] | head/base | head/style | head/link[@rel='stylesheet']"
    )
    head.extend(kept)
    head.append(lxml.html.Element("script"))  # Tells the reader that folded answers and tabs can be opened.
    whole = lxml.html.Element("html")
    whole.append(head)
    main.tail = None
    if main.tag == "html":
        main.tag = "body"
    whole.append(main)
    markup: bytes = lxml.html.tostring(whole, encoding="utf-8")
    return markup


def _words(text: str) -> str:
    return " ".join(text.split())
