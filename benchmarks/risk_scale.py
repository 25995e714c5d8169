"""A busy day: ./run python -m benchmarks.risk_scale DATA

1,000 real articles come through a loopback feed, for watch lists of 500 and 5,000 vendors. The chat model is
scripted and answers at once, so the time is all Jibiki's own. First, every capture in DATA/feeds is read.
"""

import argparse
import os
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.risk import read_cases
from bot.app.core import Core
from bot.app.settings import parse_settings
from bot.features.risk.services import risk_desk
from knowledge.news.feeds import Feed
from knowledge.news.services import Gdelt, NewsApi, TavilyNews
from knowledge.store.schema import now
from knowledge.watchlist.file import WatchList
from knowledge.watchlist.vendor import Vendor
from knowledge.web import Web
from tests.fakes.analyst import SCRIPT
from tests.fakes.news import FakeSite
from tests.fakes.openai import FakeOpenAI
from tests.fakes.server import Response

ARTICLES = 1000
REAL_VENDORS = 50


def read_captures(folder):
    with FakeSite() as site:
        searches = {
            "gdelt": Gdelt(site.url),
            "newsapi": NewsApi(site.url, "key"),
            "tavily": TavilyNews(Web("key", site.url)),
        }
        for path in sorted(folder.iterdir()):
            search = searches.get(path.name.split("-")[0])
            if search or path.suffix in (".rss", ".atom", ".rdf"):
                reply = Response(path.read_bytes(), headers={} if search else {"Content-Type": "text/xml"})
                site.handle = lambda _, reply=reply: reply
                articles = search.ask("query", now()) if search else list(Feed(site.feed).read([], now()))
                counts = {
                    part: sum(bool(getattr(one, part)) for one in articles) for part in ("text", "url", "published")
                }
                print(f"{path.name}: {len(articles)} articles, {counts}, such as {articles[0].title[:40]!r}")


def busy_day(cases, vendors):
    with tempfile.TemporaryDirectory() as folder, FakeSite() as site, FakeOpenAI() as model:
        model.script |= SCRIPT
        for case in cases:
            site.publish(case.get("title") or case["text"][:80], case["text"])
        os.environ.update(
            JIBIKI_DATA_DIR=folder, JIBIKI_DATABASE_URL="", OPENAI_BASE_URL=model.base_url, OPENAI_API_KEY=""
        )
        written = {"risk": {"feeds": [site.feed]}, "models": {"requests_per_minute": 100_000}}
        started, cpu = time.perf_counter(), time.process_time()
        with Core(parse_settings(written, Path(folder) / "jibiki.toml")) as core:
            digest = risk_desk(core, WatchList(tuple(vendors))).digest_for("C1", "key", now())
        print(
            f"{digest.coverage.articles} articles, {len(vendors)} vendors: {time.perf_counter() - started:.0f} s"
            f" ({time.process_time() - cpu:.0f} s of CPU, load {os.getloadavg()[0]:.1f});"
            f" {digest.coverage.events} events,"
            f" {len(digest.items)} matched, {sum(len(item.impacts) for item in digest.items)} impacts;"
            f" {len(model.calls)} model calls, where three an article would be {3 * len(cases)}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    read_captures(data / "feeds")
    business = read_cases(data, "news-companies")
    cases = [*read_cases(data, "news-screen"), *read_cases(data, "news-events")[:320], *business][:ARTICLES]
    troubled = Counter(one["name"] for case in business for one in case["companies"] if one["label"] == "negative")
    real = [Vendor(name=name) for name, _ in troubled.most_common(REAL_VENDORS)]
    for size in (500, 5000):
        invented = (Vendor(name=f"Vendor{n} Parts", sites=(f"Town{n}",), supplies=(f"part{n}",)) for n in range(size))
        busy_day(cases, [*real, *invented][:size])
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
