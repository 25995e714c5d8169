"""A busy day: ./run python -m benchmarks.risk_scale DATA HANDBOOK

`jibiki run` reads 10,000 articles from loopback feeds for 5,000 vendors, with no chat model, while someone asks it
about the HANDBOOK every other second. First, every capture in DATA/feeds is read.
"""

import argparse
import csv
import itertools
import json
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil
import tomli_w

from benchmarks.harm import GOODS
from benchmarks.mentions import peak_megabytes, seconds_to_reply, wait_until_indexed
from benchmarks.risk import read_cases
from graphs.risk.history import History
from knowledge.news.feeds import Feed
from knowledge.news.services import Gdelt, NewsApi, TavilyNews
from knowledge.places.sources import rows_of
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.web import Web
from tests.bot_process import BotProcess
from tests.fakes.news import FakeSite
from tests.fakes.server import Response
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN

ARTICLES = 10_000
VENDORS = 5000
REAL_VENDORS = 50
TOWNS = 1000
FEEDS = 4
HERE = Path(__file__).parent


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


def invented_vendors(count, towns, real_names=()):
    """Rows of a watch list, in real towns of 100,000 people or more."""
    chance = random.Random(0)
    syllables = ["bran", "kel", "mor", "vis", "tal", "dun", "rho", "zen", "pol", "gar", "nex", "sut", "lim", "fav"]
    coined = chance.sample(list(itertools.product(syllables, repeat=4)), count - len(real_names))
    names = [*real_names, *(f"{''.join(parts).title()} Parts Ltd" for parts in coined)]
    large = [town["name"] for town in rows_of("towns") if town["population"] >= 100_000]
    sites, goods = chance.sample(large, towns), ",".join(GOODS.values()).split(",")
    return [(name, chance.choice(sites), chance.choice(goods), chance.choice("ABC")) for name in names]


def vendor_news(vendors):
    """A headline and a text about each."""
    lines = [
        line for file in sorted(HERE.glob("news/name.*")) for line in file.read_text(encoding="utf-8").splitlines()
    ]
    for (name, *_), line in zip(vendors, itertools.cycle(lines), strict=False):
        _, headline, text = line.replace("@", name.split()[0]).split("|")
        yield headline, text or headline


def watch_list(data):
    """A few companies that are in the news, among invented ones."""
    business = read_cases(data, "news-companies")
    troubled = Counter(one["name"] for case in business for one in case["companies"] if one["label"] == "negative")
    return invented_vendors(VENDORS, TOWNS, [name for name, _ in troubled.most_common(REAL_VENDORS)])


def news(data, vendors, count):
    """Real articles, each several times under another headline so that none is read from a cache, and vendors' own."""
    about_vendors = count // 10
    sets = ("news-screen", "news-screen-disruption", "news-events", "news-companies")
    real = itertools.cycle([case for name in sets for case in read_cases(data, name)])
    for number, case in zip(range(count - about_vendors), real, strict=False):
        yield f"{number}: {case.get('title') or case['text'][:80]}", case["text"]
    for number, (headline, text) in enumerate(vendor_news(vendors[::-1][:about_vendors])):
        yield f"{headline} ({number})", text


def publish_a_day(stack, folder, data, articles=ARTICLES):
    """Starts the feeds and writes the watch list. Returns the [risk] settings."""
    vendors = watch_list(data)
    sites = [stack.enter_context(FakeSite()) for _ in range(FEEDS)]
    for site, article in zip(itertools.cycle(sites), news(data, vendors, articles), strict=False):
        site.publish(*article)
    with (folder / "vendors.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "sites", "supplies", "criticality"), *vendors])
    return {"watchlist": "vendors.csv", "feeds": [site.feed for site in sites]}


def busy_day(data, handbook):
    lines = (HERE / "questions/demo.jsonl").read_text(encoding="utf-8").splitlines()
    questions = itertools.cycle(json.loads(line)["question"] for line in lines)
    with ExitStack() as stack:
        folder, slack = Path(stack.enter_context(tempfile.TemporaryDirectory())), stack.enter_context(FakeSlack())
        os.environ.update(SLACK_BOT_TOKEN=BOT_TOKEN, SLACK_APP_TOKEN=APP_TOKEN, JIBIKI_DATA_DIR=str(folder / ".jibiki"))
        for number in range(10):
            slack.add_channel(f"C{number}", [slack.add_user(f"U{number}")])
        slack.limits_posting = False
        settings = {
            "documents": [{"path": str(handbook.absolute())}],
            "risk": publish_a_day(stack, folder, data),
            "endpoints": {"slack": slack.url},
        }
        (folder / "jibiki.toml").write_text(tomli_w.dumps(settings))
        bot = stack.enter_context(BotProcess(folder).start(seconds=900))
        wait_until_indexed(folder)
        # Each question once first, so that the models for answering are loaded.
        for turn in range(len(lines)):
            seconds_to_reply(slack, slack.mention(next(questions), f"U{turn % 10}", f"C{turn % 10}"))
        history, process = History(Database(folder / ".jibiki")), psutil.Process(bot.process.pid)
        started, cpu, waits, idle = time.perf_counter(), sum(process.cpu_times()[:2]), [], peak_megabytes(bot)
        slack.command("/risk", "U0", "C0")
        while not history.last_run():
            time.sleep(2)
            turn = len(waits) % 10
            waits.append(seconds_to_reply(slack, slack.mention(next(questions), f"U{turn}", f"C{turn}")))
        seconds, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu
        (digest,) = history.runs_after(now().replace(year=2000))
        print(
            f"{digest.coverage.articles} articles read, {digest.coverage.unread} unread, {VENDORS} vendors:"
            f" {seconds:.0f} s ({cpu:.0f} s of CPU, load {os.getloadavg()[0]:.1f}); {len(digest.items)} items\n"
            f"{len(waits)} mentions meanwhile: median {statistics.median(waits):.2f} s,"
            f" p95 {statistics.quantiles(waits, n=20)[-1]:.2f} s, slowest {max(waits):.2f} s\n"
            f"Peak memory {peak_megabytes(bot):.0f} MB, and {idle:.0f} MB before the digest"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("handbook", type=Path)
    arguments = parser.parse_args()
    read_captures(arguments.data / "feeds")
    busy_day(arguments.data, arguments.handbook)


if __name__ == "__main__":
    main()
