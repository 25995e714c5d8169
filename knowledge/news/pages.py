"""Fetches the text behind a headline. Strangers choose these addresses, so only public ones are opened."""

import logging
import socket
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

import httpx

from knowledge.language.moments import moment_of
from knowledge.language.terms import terms
from knowledge.news.article import Article, clean
from knowledge.news.download import HEADERS, SourceFailed, content_of, failures, trust

log = logging.getLogger(__name__)

MOST_BYTES = 3_000_000
MOST_SECONDS = 15
MOST_REDIRECTS = 5
MOST_SECONDS_FOR_ALL = 120

_NAT64 = ip_network("64:ff9b::/96")
_PRIVATE_SUFFIXES = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".intranet",
    ".lan",
    ".corp",
    ".home",
    ".arpa",
)


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if inner := IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def with_texts(articles: Sequence[Article]) -> list[Article]:
    """Adds each page's text to its article, in order. An article whose page does not come in time is unchanged."""
    pool = ThreadPoolExecutor(8, thread_name_prefix="pages")
    fetches = [pool.submit(_with_text, article) for article in articles]
    done, _ = wait(fetches, MOST_SECONDS_FOR_ALL)
    pool.shutdown(wait=False, cancel_futures=True)
    return [
        fetch.result() if fetch in done and not fetch.exception() else article
        for article, fetch in zip(articles, fetches, strict=True)
    ]


def fetch_page(address: str) -> bytes:
    deadline = time.monotonic() + MOST_SECONDS
    with failures():
        url = httpx.URL(address)
        for _ in range(MOST_REDIRECTS + 1):
            proxy = _proxy_for(url)
            target = _checked(url, behind_proxy=bool(proxy))
            headers = HEADERS | {"Host": url.netloc.decode()}
            name = {} if proxy else {"sni_hostname": url.raw_host.decode()}
            seconds = max(deadline - time.monotonic(), 0.01)
            with (
                httpx.Client(proxy=proxy, trust_env=False, verify=trust(), timeout=seconds) as client,
                client.stream("GET", target, headers=headers, extensions=name) as response,
            ):
                if response.has_redirect_location:
                    url = url.join(response.headers["location"])
                elif "html" in response.headers.get("content-type", "html").lower():
                    return content_of(response, MOST_BYTES, deadline)
                else:
                    raise SourceFailed("it is not a web page")
    raise SourceFailed("it redirects too often")


def _with_text(article: Article) -> Article:
    import trafilatura

    try:
        html = fetch_page(article.url or "")
    except SourceFailed as error:
        log.info("Only the headline of %s was read: %s.", article.url, error)
        return article
    # Only a date that the page states: a guessed one could pass today's news off as old.
    stated = {"extensive_search": False, "original_date": True}
    page = trafilatura.bare_extraction(html, include_comments=False, with_metadata=True, date_extraction_params=stated)
    if not page or isinstance(page, dict) or not _bears_out(clean(page.text), article.title):
        return article
    dates = filter(None, (article.published, page.date and moment_of(f"{page.date} 23:59")))
    return article.model_copy(update={"text": clean(page.text), "published": min(dates, default=None)})


def _bears_out(text: str, headline: str) -> bool:
    """A consent form or a paywall has next to none of the headline's words."""
    words = set(terms(headline))
    return len(words.intersection(terms(text))) >= len(words) / 4


def _proxy_for(url: httpx.URL) -> str | None:
    proxies = {} if proxy_bypass(url.host) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _checked(url: httpx.URL, *, behind_proxy: bool) -> httpx.URL:
    """The URL to open. It holds the IP address that was checked, since the name could resolve to another later.

    A proxy is given the name, because the network behind one often cannot look up outside names at all.
    """
    host = url.raw_host.decode().rstrip(".")
    if url.scheme not in ("http", "https") or url.userinfo or host.endswith(_PRIVATE_SUFFIXES):
        raise SourceFailed("it is not a public address")
    try:
        addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    except OSError as error:
        if behind_proxy and "." in host and host.rpartition(".")[2][:1].isalpha():
            return url
        raise SourceFailed("its name is unknown") from error
    if not all(map(is_public, addresses)):
        raise SourceFailed("it is not a public address")
    return url if behind_proxy else url.copy_with(host=min(addresses, key=lambda address: ":" in address))
