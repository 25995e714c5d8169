"""Every address here that is opened, or could be if a guard failed, is this test's own loopback server."""

import os
import socket
from datetime import date

import pytest

from knowledge.news import pages
from knowledge.news.article import Article
from knowledge.news.download import SourceFailed
from knowledge.news.pages import fetch_page, is_public, with_texts
from knowledge.store.schema import now
from tests.fakes.news import FakeSite, html
from tests.fakes.server import Response

pytest_plugins = ["tests.risk_fixtures"]

TEXT = "A fire stopped two lines at the plant of Acme on Monday, and the company expects its shipments to be late. " * 3
PAGE = f"<html><head>{{}}</head><body><nav>Home</nav><article><p>{TEXT}</p></article></body></html>"


@pytest.fixture
def dns(monkeypatch):
    """Maps a name to the answers that it gives in turn. Only those names and loopback can be looked up."""
    names, look_up = {}, socket.getaddrinfo

    def fake(host, *arguments, **options):
        if host in names:
            host = names[host].pop(0) if len(names[host]) > 1 else names[host][0]
        if host not in ("127.0.0.1", "localhost", "2130706433", "0x7f.1"):
            raise socket.gaierror
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", fake)
    return names


@pytest.fixture
def allow(monkeypatch, dns):
    """Lets the next few checks pass, so that a loopback server can stand in for a public site."""

    def allow_next(times):
        passes = iter([True] * times)
        monkeypatch.setattr(pages, "is_public", lambda address: next(passes, False) or is_public(address))

    return allow_next


def test_which_addresses_are_public():
    private = "127.0.0.1 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 240.0.0.1"
    private += " ::1 :: fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, ["93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "news.example"])
@pytest.mark.parametrize("behind_proxy", [False, True])
def test_a_private_address_gets_no_request(site, dns, host, behind_proxy):
    dns["news.example"] = ["127.0.0.1"]
    if behind_proxy:
        os.environ["HTTP_PROXY"] = site.url
    with pytest.raises(SourceFailed):
        fetch_page(site.url.replace("127.0.0.1", host))
    assert site.requests == []


def test_a_redirect_to_a_private_address_is_not_followed(site, allow):
    allow(1)
    with FakeSite() as private:
        site.pages["/"] = Response(b"", 302, {"Location": private.feed})
        with pytest.raises(SourceFailed, match="not a public address"):
            fetch_page(site.url)
        assert (len(site.requests), private.requests) == (1, [])


def test_the_address_that_was_checked_is_the_one_opened(site, dns, allow):
    allow(1)
    dns["news.example"] = ["127.0.0.1", "changed its mind"]
    site.pages["/"] = html("Hello")
    assert fetch_page(site.url.replace("127.0.0.1", "news.example")) == b"Hello"
    assert site.requests[0].headers["host"].startswith("news.example:")


def test_behind_a_proxy_an_outside_name_is_fetched_and_an_inside_one_is_not(site, dns):
    os.environ["HTTP_PROXY"] = site.url
    site.pages["/story"] = html("Hello")
    for inside in ("intranet", "wiki.corp", "db.internal."):
        with pytest.raises(SourceFailed):
            fetch_page(f"http://{inside}/story")
    assert fetch_page("http://news.example/story") == b"Hello"
    assert [request.headers["host"] for request in site.requests] == ["news.example"]


def test_a_page_gives_its_text_and_date_and_one_that_fails_stays_a_headline(site, allow):
    allow(100)
    site.pages = {
        "/old": html(PAGE.format('<meta property="article:published_time" content="2016-03-01T09:00:00Z">')),
        "/huge": html(PAGE.format(" " * pages.MOST_BYTES)),
        "/consent": html(PAGE.replace(TEXT, "We use cookies to deliver our services. Accept all to continue. " * 5)),
        "/loop": Response(b"", 302, {"Location": "/loop"}),
        "/pdf": Response(PAGE.encode(), headers={"Content-Type": "application/pdf"}),
    }
    old, *rest = with_texts([Article.of("Fire", None, site.url + path, now()) for path in [*site.pages, "/missing"]])
    assert (old.text, old.published.date()) == (TEXT.strip(), date(2016, 3, 1))
    assert [article.text for article in rest] == [""] * 5


def test_a_vendor_that_only_the_page_names_is_reported(site, allow, make_desk):
    allow(1)
    site.publish("Factory fire stops motor output")
    site.pages["/0"] = html(PAGE.format(""))
    (item,) = make_desk().preview(now()).digest.items
    assert (item.impacts[0].company, item.headline_only) == ("Acme Co., Ltd.", False)
