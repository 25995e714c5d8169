import csv
import json

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from bot.features.risk import demo
from knowledge.errors import JibikiError

pytest_plugins = ["tests.risk_fixtures"]


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(app, ["risk", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def articles(tmp_path):
    def write(*rows):
        (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        return "news.jsonl"

    return write


def test_json_labels_every_article_and_reads_no_other_source(jibiki, configure, risk, site):
    configure(risk=risk)
    result = jibiki("risk", "--watchlist", demo.VENDORS, "--articles", demo.ARTICLES, "--json")
    printed = json.loads(result.stdout)
    labels = {article["id"]: article for article in printed["articles"]}
    assert labels["fire-1"]["event"] == labels["fire-2"]["event"] in [event["id"] for event in printed["events"]]
    assert (labels["football"]["lenses"], labels["ransomware"]["lenses"][0]) == ([], "CyberThreat")
    assert (labels["anniversary"]["companies"], labels["passing"]["companies"]) == (["Quillon Cells"], [])
    assert [impact["level"] for event in printed["events"] for impact in event["impacts"]] == [None] * 4
    assert [event["place"] for event in printed["events"]] == ["post"] * 3
    assert (printed["unchecked"], site.requests) == ([], [])


def test_with_no_watch_list_even_empty_and_repeated_articles_are_labelled(run, articles):
    rows = [{"id": 1}, {"ID": 2, "Text": "A quake hit."}, {"id": 3, "text": "A quake hit.", "published": ""}]
    printed = json.loads(run("--articles", articles(*rows), "--json").stdout)
    assert [(row["id"], bool(row["lenses"])) for row in printed["articles"]] == [(1, False), (2, True), (3, True)]
    assert printed["events"] == []


def test_csv_keeps_a_headline_from_becoming_a_formula(run, configure, risk, site, tmp_path):
    configure(risk=risk)
    site.publish('=HYPERLINK("x") Fire halts Acme plant', "鴻海の工場でも火災。")
    assert "Not assessed" in run("--csv", "digest.csv").stdout
    rows = list(csv.DictReader((tmp_path / "digest.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert sorted((row["company"], row["title"][:2]) for row in rows) == [("Acme Co., Ltd.", "'="), ("Foxconn", "'=")]


def test_each_mistake_says_what_to_do(run, configure, risk, articles):
    configure(risk=risk | {"feeds": []})
    with pytest.raises(JibikiError, match=r'search = \["gdelt"\]'):
        run()
    with pytest.raises(JibikiError, match=r"line 1: published.*not a date"):
        run("--articles", articles({"id": "a", "published": "soon"}))
    with pytest.raises(JibikiError, match="day or month first"):
        run("--articles", articles({"id": "a", "published": "01/02/2026"}))
    with pytest.raises(JibikiError, match='needs "title" or "text", and this has body, headline'):
        run("--articles", articles({"id": "a", "headline": "Fire halts Acme plant", "body": "It burned."}))
    with pytest.raises(JibikiError, match="line 1: each line must be one"):
        run("--articles", articles([{"title": "Fire halts Acme plant"}]))
    with pytest.raises(JibikiError, match="would overwrite"):
        run("--csv", "vendors.csv")


def test_demo_shows_a_digest(make_core, capsys):
    demo.show(make_core(synced=False))
    printed = capsys.readouterr().out
    assert "Lanshan Circuits Inc., Tidewell Optics Ltd" in printed
    assert "7 articles read" in printed


def test_names_shows_what_each_vendor_is_found_by_and_what_is_too_vague(run, tmp_path):
    (tmp_path / "list.csv").write_text("name,sites\nLindqvist Seals ApS,Odense\nSummit Inc.,Zzyzxville\n")
    shown = run("--watchlist", "list.csv", "--names").stdout
    lindqvist, summit = shown.split("Summit Inc.")
    assert all(text in lindqvist for text in ("Found by: Lindqvist Seals, Lindqvist", "Odense → Odense"))
    assert ("Too vague" in lindqvist, "Too vague" in summit, "not in the gazetteer" in summit) == (False, True, True)
