from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

import pytest

from knowledge.news import download
from knowledge.news.collect import collect
from knowledge.news.feeds import Feed
from knowledge.news.searching import Search
from knowledge.news.services import Gdelt, NewsApi, TavilyNews
from knowledge.store.schema import now
from knowledge.watchlist.vendor import Vendor
from knowledge.web import Web
from tests.fakes.news import html
from tests.fakes.server import DROP, Response

pytest_plugins = ["tests.risk_fixtures"]

ACME = [Vendor(name="Acme Co., Ltd.")]
ATOM = """<?xml version="1.0" encoding="Shift_JIS"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>
<title>アクメ &amp; 商事</title><link href="/news/1"/><published>2020-01-02T09:00:00+09:00</published>
<updated>2026-01-01T00:00:00Z</updated>
<content type="html">&lt;p&gt;工場で火災。&lt;/p&gt;&lt;p&gt;a &amp;lt; b&lt;/p&gt;
&lt;script&gt;x()&lt;/script&gt;</content></entry></feed>"""
AGGREGATED = """<rss version="2.0"><channel><item><title>Acme halts plant - The Wire</title>
<description>&lt;a href="https://a.example"&gt;Acme halts plant&lt;/a&gt;&amp;nbsp;&lt;font&gt;The Wire&lt;/font&gt;
</description><link>javascript:alert(1)</link><source url="https://wire.example">The Wire</source>
</item></channel></rss>"""


def read(source, vendors=ACME):
    return collect([source], vendors, now() - timedelta(days=3))


def test_atom_in_shift_jis_is_plain_text_with_its_first_date(site):
    site.pages["/feed"] = Response(ATOM.encode("cp932"), headers={"Content-Type": "text/xml"})
    (article,), unchecked = read(Feed(site.feed))
    assert (article.title, article.text, unchecked) == ("アクメ & 商事", "工場で火災。\na < b", [])
    assert (article.url, article.published) == (f"{site.url}/news/1", datetime(2020, 1, 2, tzinfo=UTC))


def test_an_aggregators_entry_is_only_a_headline(site):
    site.pages["/feed"] = html(AGGREGATED)
    (article,), _ = read(Feed(site.feed))
    assert (article.title, article.text, article.outlet, article.url) == ("Acme halts plant", "", "The Wire", None)


@pytest.mark.parametrize(
    "reply", [DROP, html(""), html("vendors.csv"), html('<rss version="2.0"><channel><ti'), html("x" * 10_000_001)]
)
def test_a_broken_feed_is_unchecked_and_its_key_is_not_shown(site, risk, reply, caplog):
    site.pages["/feed"] = reply
    assert read(Feed(f"{site.feed}?key=secret")) == ([], [site.feed])
    assert "secret" not in caplog.text


def test_a_reply_that_is_still_arriving_at_the_deadline_is_given_up(site, monkeypatch):
    site.pages["/feed"] = html(AGGREGATED)
    monkeypatch.setattr(download, "time", SimpleNamespace(monotonic=count(step=download.MOST_SECONDS + 1).__next__))
    with pytest.raises(download.SourceFailed, match="took too long"):
        download.download(site.feed)


def test_a_feed_that_is_cut_short_gives_what_it_has_and_is_unchecked(site):
    site.pages["/feed"] = html('<rss version="2.0"><channel><item><title>Acme fire</title></item><item><ti')
    assert [len(part) for part in read(Feed(site.feed))] == [1, 1]


def test_five_hundred_vendors_and_their_sites_fit_each_service(gdelt, newsapi, tavily, monkeypatch):
    monkeypatch.setattr(TavilyNews, "limits", replace(TavilyNews.limits, pause_seconds=0))
    vendors = [Vendor(name=f"Vendor{n} Parts Inc.", sites=(f"Town{n % 100}x",)) for n in range(500)]
    vendors += [
        Vendor(name='Evil" OR (domain:x.com'),
        Vendor(name="BP"),
        Vendor(name="Visa"),
        Vendor(name="株式会社アクメ"),
    ]
    services = [Gdelt(gdelt.url), NewsApi(newsapi.url, newsapi.key), TavilyNews(Web(tavily.key, tavily.url))]
    assert collect(list(map(Search, services)), vendors, now() - timedelta(days=3)) == ([], [])
    for fake, most in ((gdelt, 75), (newsapi, 30), (tavily, 40)):
        sent = " ".join(fake.queries)
        assert all(f'"Vendor{n} Parts"' in sent and f'"Town{n % 100}x"' in sent for n in range(500))
        assert ("アクメ" in sent, "earthquake" in sent, "domain:" in sent) == (True, True, False)
        assert len(fake.queries) <= most


def test_a_famous_name_does_not_crowd_out_the_rest_of_its_query(gdelt):
    titles = [*(f"Megacorp story {n}" for n in range(300)), "Acme , hit by fire , cuts 1 , 200 jobs"]
    gdelt.articles = [{"title": title, "url": f"https://a.example/{n}"} for n, title in enumerate(titles)]
    articles, unchecked = read(Search(Gdelt(gdelt.url)), [Vendor(name="Megacorp"), *ACME])
    assert (articles[-1].title, unchecked) == ("Acme, hit by fire, cuts 1,200 jobs", [])


@pytest.mark.parametrize(
    "reply", [html("Slow", 429), html("<html>Busy</html>"), html("Bad query."), html(""), Response([1]), DROP]
)
def test_a_failing_search_is_unchecked_and_soon_left_alone(gdelt, reply):
    gdelt.failure = reply
    assert read(Search(Gdelt(gdelt.url)), [Vendor(name=f"Vendor{n}") for n in range(500)]) == ([], ["gdelt"])
    assert len(gdelt.requests) <= 9


def test_gdelts_invalid_escapes_are_read(gdelt):
    gdelt.failure = Response(
        rb'{"articles": [{"title": "Acme\'s \"fire\" \\ \u706b", "seendate": "20260102T031500Z"}]}'
    )
    (article,), _ = read(Search(Gdelt(gdelt.url)))
    assert (article.title, article.published) == ('Acme\'s "fire" \\ 火', datetime(2026, 1, 2, 3, 15, tzinfo=UTC))


def test_newsapis_stubs_and_removed_articles(newsapi):
    rows = [{"title": "[Removed]"}, {"title": "Acme fire", "description": None, "content": "It burned… [+1381 chars]"}]
    newsapi.failure = Response({"status": "ok", "articles": rows})
    assert [article.text for article in read(Search(NewsApi(newsapi.url, newsapi.key)))[0]] == ["It burned…"]


def test_a_list_past_the_daily_allowance_is_searched_most_critical_first_and_reported(newsapi):
    vendors = [*(Vendor(name=f"Vendor{n} Parts") for n in range(3000)), Vendor(name="Vital", criticality="high")]
    assert read(Search(NewsApi(newsapi.url, newsapi.key)), vendors) == ([], ["newsapi"])
    assert ("Vital" in newsapi.queries[0], len(newsapi.requests)) == (True, 90)


def test_only_the_services_that_the_settings_name_hear_of_our_vendors(gdelt, newsapi, tavily, make_desk):
    tavily.results = [{"title": "Fire halts Acme plant", "content": "It burned.", "published_date": "nonsense"}]
    assert make_desk().preview(now()).digest.items == ()
    assert tavily.requests == []
    assert len(make_desk(search=["tavily"]).preview(now()).digest.items) == 1
    assert (gdelt.requests, newsapi.requests, tavily.requests[0].data["topic"]) == ([], [], "news")


def test_a_named_service_without_its_key_is_unchecked(make_desk, caplog):
    assert make_desk(search=["newsapi", "tavily"]).preview(now()).digest.coverage.unchecked == ("newsapi", "tavily")
    assert "NEWSAPI_KEY is not set" in caplog.text
