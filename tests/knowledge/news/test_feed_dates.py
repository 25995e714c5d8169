import pytest

from knowledge.news import feeds
from knowledge.news.download import SourceFailed


def published(monkeypatch, *dates):
    items = "".join(f"<item><title>Fire</title><pubDate>{each}</pubDate></item>" for each in dates)
    content = f'<rss version="2.0"><channel>{items}</channel></rss>'.encode()
    monkeypatch.setattr(feeds, "download", lambda _: (content, None))
    return [str(article.published)[:13] for article in feeds.Feed("https://news.example/rss").read([], None)]


def test_an_entry_with_an_unreadable_date_is_no_newer_than_the_one_above(monkeypatch):
    dates = published(monkeypatch, "2020/12/31 21:00:00", "Wed, 01 Jan 2020 09:00:00 JST", "a while ago")
    assert dates == ["2020-12-31 21", "2020-01-01 00", "2020-01-01 00"]


def test_dates_that_cannot_be_placed_are_reported(monkeypatch):
    with pytest.raises(SourceFailed, match="dates cannot be read"):
        published(monkeypatch, "a while ago")
