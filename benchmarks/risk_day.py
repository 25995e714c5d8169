"""Scores the digest of labelled days, with no chat model: ./run python -m benchmarks.risk_day DAY ... [--mix DATA]

A day is a folder with company.txt, vendors.csv and articles.jsonl. Each article has `title`, `text` and `risk_to`: the
vendors at risk as the watch list names them, or OWN. `--mix` adds the real, unrelated articles of DATA/news-screen and
DATA/news-screen-disruption, which count as harmless.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from zoneinfo import ZoneInfo

from benchmarks.risk import EMBEDDER, read_cases
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.terminal import print_digest
from graphs.llm.gateway import Gateway
from graphs.risk.desk import RiskDesk
from graphs.risk.profile import own_company
from graphs.risk.ranking import split
from knowledge.news.article import Article
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.watchlist.file import read_watch_list

UTC = ZoneInfo("UTC")
MEASURES = ("Risks found, in the post or its thread", "Risks in the post itself", "Items in the post that are risks")


def read_day(folder):
    profile = (folder / "company.txt").read_text(encoding="utf-8").strip()
    lines = (folder / "articles.jsonl").read_text(encoding="utf-8").split("\n")
    cases = [json.loads(line) for line in lines if line.strip()]
    articles = [(Article.of(case.get("title"), case.get("text"), case.get("url")), case) for case in cases]
    return read_watch_list(folder / "vendors.csv").vendors, own_company(profile), profile, articles


def score(folder, unrelated, quiet):
    """A risk is found if its article's event is reported for a company that is at risk. So is an item a risk."""
    vendors, own, profile, cases = read_day(folder)
    with tempfile.TemporaryDirectory() as data:
        database = Database(Path(data))
        desk = RiskDesk(database, Gateway(database, [], []), EMBEDDER, vendors, profile, [], "en", UTC, own)
        preview = desk.preview(now(), [*(article for article, _ in cases), *unrelated])
        database.close()
    if not quiet:
        print_digest(preview.digest, Phrasing("en", UTC))
    post, _ = split(preview.digest.items)
    told = {i.event: {"OWN" if one.is_own else one.company for one in i.impacts} for i in preview.digest.items}
    risks = [(preview.labels[article.id].event, case) for article, case in cases if case["risk_to"]]
    found = [(event, case) for event, case in risks if told.get(event, set()) & set(case["risk_to"])]
    posted, right = {item.event for item in post}, {event for event, _ in found}
    print(f"\n== {folder.name}: {len(cases)} labelled articles and {len(unrelated)} unrelated")
    for event, case in risks:
        if (event, case) not in found or event not in posted:
            print(f"  {'in the thread' if (event, case) in found else 'missed'}: {case['title']} {case['risk_to']}")
    for item in post:
        if item.event not in right:
            print(f"  posted, but no risk: {item.title} {sorted(told[item.event])}")
    at_risk = {(event, name) for event, case in risks for name in case["risk_to"]}
    return Counter(
        risks=len(risks),
        found=len(found),
        in_post=sum(event in posted for event, _ in found),
        items=len(post),
        right=len(posted & right),
        first=len(post[:5]),
        first_right=sum(item.event in right for item in post[:5]),
        named=sum(len(told[event]) for event in posted),
        named_right=sum((event, name) in at_risk for event in posted for name in told[event]),
        thread=len(told) - len(post),
    )


def report(tally):
    shares = (("found", "risks"), ("in_post", "risks"), ("right", "items"), ("named_right", "named"))
    for measure, (part, whole) in zip((*MEASURES, "Companies in the post that are at risk"), shares, strict=True):
        print(f"{measure}: {tally[part] / (tally[whole] or 1):.0%} ({tally[part]}/{tally[whole]})")
    print(f"Of the first five: {tally['first_right']}/{tally['first']}. Items in the thread: {tally['thread']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("days", type=Path, nargs="+")
    parser.add_argument("--mix", type=Path, metavar="DATA")
    parser.add_argument("--quiet", action="store_true", help="Leave out the digest itself.")
    arguments = parser.parse_args()
    sets = ("news-screen", "news-screen-disruption") if arguments.mix else ()
    real = (Article.of(case.get("title"), case["text"]) for name in sets for case in read_cases(arguments.mix, name))
    unrelated = list({article.id: article for article in real}.values())
    total = Counter()
    for day in arguments.days:
        report(tally := score(day, unrelated, arguments.quiet))
        total += tally
    if len(arguments.days) > 1:
        print("\n== All days")
        report(total)


if __name__ == "__main__":
    main()
