"""The risk graph's local steps on labelled news: ./run python -m benchmarks.risk DATA [--half tuning|checking]

DATA holds news-screen, news-screen-disruption, news-events and news-companies, each with a cases.jsonl.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from zoneinfo import ZoneInfo

from graphs.llm.gateway import Gateway
from graphs.risk.desk import RiskDesk
from knowledge.models.encoders import DEFAULT_EMBEDDER, LocalEmbedder
from knowledge.news.article import Article
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.watchlist.vendor import Vendor

EMBEDDER = LocalEmbedder(DEFAULT_EMBEDDER)


def read_cases(data, name, half=None):
    """The halves take alternate lines, or alternate topics so that no event is in both."""
    lines = (data / name / "cases.jsonl").read_text(encoding="utf-8").split("\n")
    cases = [json.loads(line) for line in lines if line]
    units = [int(case["id"].split("_")[0]) if "topic" in case else at for at, case in enumerate(cases)]
    kept = set(sorted(set(units))[half == "checking" :: 2] if half else units)
    return [case for case, unit in zip(cases, units, strict=True) if unit in kept]


def labelled(cases, vendors=()):
    """Each case with what the whole graph made of it. Dates are left out."""
    articles = [Article.of(case.get("title"), case["text"]) for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder))
        desk = RiskDesk(database, Gateway(database, [], []), EMBEDDER, vendors, "", [], "en", ZoneInfo("UTC"))
        labels = desk.preview(now(), articles).labels
        database.close()
    return [(case, labels[article.id]) for case, article in zip(cases, articles, strict=True)]


def share(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes) / len(outcomes):.1%} ({sum(outcomes)}/{len(outcomes)})"


def screen(cases):
    pairs = labelled(cases)
    kept = share(bool(label.lenses) for case, label in pairs if case["relevant"])
    dropped = share(not label.lenses for case, label in pairs if not case["relevant"])
    lens = share(case["lens"] in label.lenses for case, label in pairs if case.get("lens"))
    return f"risk news kept {kept}, the rest dropped {dropped}, labelled lens given {lens}"


def events(cases):
    pairs = [(case["event"], label.event) for case, label in labelled(cases)]
    both, true, found = Counter(pairs), Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    precision = sum(both[pair] / found[pair[1]] for pair in pairs) / len(pairs)
    recall = sum(both[pair] / true[pair[0]] for pair in pairs) / len(pairs)
    return f"B-cubed precision {precision:.3f}, recall {recall:.3f}, F1 {2 / (1 / precision + 1 / recall):.3f}"


def companies(cases):
    watched = sorted({one["name"] for case in cases for one in case["companies"] if one["label"] == "negative"})
    pairs = labelled(cases, [Vendor(name=name) for name in watched])
    mentions = [(one, label) for case, label in pairs for one in case["companies"] if one["name"] in watched]
    negative, neutral = (
        share(one["name"] in label.companies for one, label in mentions if one["label"] == sentiment)
        for sentiment in ("negative", "neutral")
    )
    return f"{len(watched)} watched; negative mentions matched {negative}, neutral ones {neutral}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "checking"])
    arguments = parser.parse_args()
    sets = {"news-screen": screen, "news-screen-disruption": screen, "news-events": events, "news-companies": companies}
    for name, measure in sets.items():
        print(f"{name}: {measure(read_cases(arguments.data, name, arguments.half))}", flush=True)
    by_event = {}
    for case in read_cases(arguments.data, "news-events", arguments.half):
        by_event.setdefault(case["event"], []).append(case)
    print(f"news-events, two articles an event: {events([case for all_ in by_event.values() for case in all_[:2]])}")


if __name__ == "__main__":
    main()
