import json
import threading

import pytest

from graphs.risk import history, nodes
from knowledge.store.schema import now
from tests.fakes.analyst import assessment, reading, review
from tests.fakes.openai import error

pytest_plugins = ["tests.risk_fixtures"]

ACME = "Acme Co., Ltd."
FIRE = ("Fire halts Acme plant", "A fire stopped two lines at Acme's motor plant on Monday. Shipments will be late.")
RETOLD = ("Acme motor plant stopped by fire", "Acme stopped two lines after a fire at its motor plant on Monday.")
WORSE = ("Acme plant fire: halt extended", "Acme's motor plant will be stopped for 6 weeks after Monday's fire.")
BREACH = ("Ransomware hits Foxconn", "Hackers encrypted Foxconn's order systems.")
TYPHOON = ("Typhoon nears Kaohsiung", "Factories in the city were told to close.")


def verdict(digest):
    ((impact,),) = (item.impacts for item in digest.items)
    return impact.verdict


def test_with_no_model_an_event_has_its_lead_lens_and_quote_but_no_level(digest_of):
    (item,) = (digest := digest_of(FIRE)).items
    assert (item.summary, item.lenses[0]) == (FIRE[1], "Operational")
    assert (verdict(digest).level, verdict(digest).quote) == (None, FIRE[1].partition(" Shipments")[0])


def test_events_are_assessed_and_the_worst_comes_first(model, digest_of):
    digest = digest_of("Hooli recalls batteries", TYPHOON, FIRE, "United win the cup final")
    assert [item.level for item in digest.items] == ["High", "Middle", "Low"]
    assert digest.items[0].impacts[0].verdict.mitigation == "Ask for a recovery plan."
    assert len(model.calls) == 3 * 3


def test_like_vendors_share_one_verdict_however_the_model_wavers(model, digest_of):
    levels = iter(["medium", "Low"])
    model.script["Assessment"] = lambda content: assessment(content, level=next(levels))
    (item,) = digest_of(TYPHOON).items
    assert {one.company: one.verdict.level for one in item.impacts} == {
        "Globex Corporation": "Middle",
        "Initech": "Middle",
    }


def test_a_doubtful_match_is_reported_only_if_a_model_confirms_it(digest_of, request):
    blockade = "Navy begins blockade of Taiwan"
    assert digest_of(blockade).items == ()
    model = request.getfixturevalue("model")
    model.script["Assessment"] = lambda c: assessment(c, level="High" if "Hooli" in c["subject"]["names"] else None)
    assert [impact.company for impact in digest_of(blockade).items[0].impacts] == ["Hooli"]


@pytest.mark.parametrize("headline", ["Earthquake strikes Osaka", "EU to ban imports of uncertified warehouse robots"])
def test_our_own_company_is_assessed_too(model, digest_of, headline):
    (item,) = digest_of(headline, company="We make warehouse robots in Osaka, for the EU.").items
    assert [(impact.is_own, impact.verdict.level) for impact in item.impacts] == [(True, "High")]


@pytest.mark.parametrize(
    ("reviews", "attempts", "uncertain"),
    [([(8, 8, 7, 7)], 1, False), ([(8, 7, 7, 7), (8, 8, 8, 8)], 2, False), ([(2, 2, 2, 2)] * 2, 2, True)],
)
def test_below_thirty_is_redone_once_and_then_kept_as_uncertain(model, digest_of, reviews, attempts, uncertain):
    scores = iter(reviews)
    model.script["AssessmentReview"] = lambda _: review(*next(scores))
    model.script["Assessment"] = lambda content: assessment(content, risk=content.get("critique", "It may stop."))
    assert verdict(digest_of(FIRE)).uncertain is uncertain
    assert [prompt.get("critique") for prompt in model.prompts("Assessment")] == [None, "Name the part."][:attempts]


@pytest.mark.parametrize("made_up", [{"quote": "Acme lost 70 machines."}, {"risk": "Output falls by 70%."}])
def test_made_up_quote_or_number_is_never_shown(model, digest_of, made_up):
    model.script["Assessment"] = lambda content: assessment(content, **made_up)
    model.script["EventReading"] = lambda content: reading(content, summary="A fire killed 70 people.")
    digest = digest_of(FIRE)
    assert "70" not in digest.items[0].summary + verdict(digest).model_dump_json()
    assert verdict(digest).uncertain
    assert verdict(digest).quote in "\n".join(FIRE)


def test_one_article_that_fails_spoils_nothing_and_is_assessed_next_time(model, make_desk, site, post):
    model.script["EventReading"] = lambda content: "{" if "Ransomware" in json.dumps(content) else reading(content)
    site.publish(*FIRE), site.publish(*BREACH)
    digest = post(desk := make_desk())
    assert [(item.title, item.level) for item in digest.items] == [(FIRE[0], "High"), (BREACH[0], None)]
    assert digest.coverage.unread == 1
    assert post(desk).items == ()
    model.script["EventReading"] = reading
    assert [(item.title, item.level, item.is_update) for item in post(desk).items] == [(BREACH[0], "High", True)]


def test_assessment_survives_a_judge_that_fails(model, digest_of):
    model.script["AssessmentReview"] = error(500)
    assert verdict(digest_of(FIRE)).model_dump(include={"level", "uncertain"}) == {"level": "High", "uncertain": True}


def test_spent_budget_leaves_the_events_listed(model, digest_of):
    digest = digest_of(FIRE, models={"daily_tokens": 0})
    assert (verdict(digest).level, digest.coverage.trouble, model.calls) == (None, "budget_spent", [])


def test_events_are_read_in_parallel(model, digest_of):
    together = threading.Barrier(3, timeout=20)
    model.script["EventReading"] = lambda content: reading(content, reason=str(together.wait()))
    assert digest_of(FIRE, BREACH, TYPHOON).coverage.unread == 0


def test_killed_run_resumes_without_paying_twice_or_needing_the_feed(model, make_desk, site, post, monkeypatch):
    site.publish(*FIRE), site.publish(*TYPHOON)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(history, "_remember", lambda *_, **__: 1 / 0)
        post(make_desk())
    site.entries.clear()
    assert [item.level for item in post(make_desk()).items] == ["High", "Middle"]
    assert len(model.calls) == 6


def test_one_story_is_one_item_and_returns_only_when_it_changes(make_desk, site, post):
    for outlet in range(12):
        site.publish(*(FIRE if outlet % 2 else RETOLD), url=f"https://news{outlet}.example/fire?utm_source=a")
    site.publish(*FIRE, url="https://www.news1.example/fire/?utm_source=b&fbclid=1")
    (first,) = post(desk := make_desk()).items
    assert (len(first.links), first.is_update) == (12, False)
    site.publish("Blaze at Acme motor plant halts two lines", "Acme's shipments will be late after Monday's fire.")
    assert post(desk).items == ()
    site.publish(*WORSE)
    (update,) = post(desk).items
    assert (update.event, update.is_update, update.title) == (first.event, True, WORSE[0])


def test_the_model_decides_whether_a_retelling_is_news_and_is_not_asked_about_a_reprint(model, make_desk, site, post):
    site.publish(*FIRE)
    (first,) = post(desk := make_desk()).items
    site.publish(*FIRE)
    assert (post(desk).items, len(model.calls)) == ((), 3)
    model.script["EventReading"] = lambda content: reading(content, is_news=False)
    site.publish(*RETOLD)
    assert post(desk).items == ()
    assert model.prompts("EventReading")[-1]["already_reported"] == first.summary


@pytest.mark.parametrize(
    "pair",
    [
        (FIRE, [text.replace("Acme", "Foxconn") for text in FIRE]),
        ("Acme plant halted by fire", "Acme plant halted by ransomware"),
        ("Acme's profit falls by half", "Acme sued over patents"),
        (TYPHOON, [text.replace("Kaohsiung", "Nagoya") for text in TYPHOON]),
    ],
)
def test_look_alike_events_stay_apart(digest_of, pair):
    assert len(digest_of(*pair).items) == 2


def test_one_event_in_two_languages_is_one_item(digest_of):
    assert len(digest_of("Fire at Hon Hai factory stops production", "鴻海の工場で火災、生産を停止").items) == 1


def test_each_channel_hears_all_that_it_has_missed(make_desk, site, post):
    desk = make_desk()
    post(desk, "weekly")
    site.publish(*FIRE)
    post(desk, "daily")
    site.publish(*WORSE), site.publish(*BREACH)
    assert {item.title: item.is_update for item in post(desk, "daily").items} == {WORSE[0]: True, BREACH[0]: False}
    assert {item.title: item.is_update for item in post(desk, "weekly").items} == {WORSE[0]: False, BREACH[0]: False}


def test_preview_and_an_undelivered_post_mark_nothing_as_reported(make_desk, site, post):
    site.publish(*FIRE)
    desk = make_desk()
    assert desk.preview(now()).digest.items
    lost = desk.digest_for("C1", "lost", now())
    assert desk.digest_for("C1", "lost", now()) == lost
    assert desk.preview(now()).digest.items == post(desk).items == lost.items != ()
    assert desk.preview(now()).digest.items == ()


def test_muted_event_gets_no_update_and_teaches_the_screen(model, make_desk, site, post):
    site.publish(*FIRE)
    (item,) = post(desk := make_desk()).items
    desk.history.set_muted(item.event, muted=True)
    site.publish(*WORSE), site.publish(*BREACH)
    assert [item.title for item in post(desk).items] == [BREACH[0]]
    assert model.prompts("EventReading")[-1]["not_relevant"] == [FIRE[0]]
    assert desk.history.of_vendor(ACME) == []


def test_stale_article_in_a_fresh_feed_is_dropped_and_a_bare_headline_is_marked(make_desk, site, post):
    site.publish(*FIRE, days_ago=40), site.publish(BREACH[0])
    assert [(item.title, item.headline_only) for item in post(make_desk()).items] == [(BREACH[0], True)]


def test_past_the_limit_vendors_news_is_read_first_and_the_rest_is_counted(make_desk, site, post, monkeypatch):
    monkeypatch.setattr(nodes, "MOST_ARTICLES", 1)
    site.publish("Rain is forecast", "Take a coat."), site.publish(*FIRE)
    digest = post(make_desk())
    assert ([item.title for item in digest.items], digest.coverage.unread) == ([FIRE[0]], 1)


CLUB = ("Norrvik FC faces bankruptcy", "The third-tier football club cannot pay its players.")
INSOLVENCIES = [
    ("スウェーデン集成材大手ノルビックが経営破綻", "ノルビック・ティンバーは裁判所に会社更生を申請した。"),
    ("Norrvik Timber files for bankruptcy", "The Swedish maker of glulam beams asked a court for protection."),
    ("Norrvik files for bankruptcy", "The Swedish sawmill group asked a court for protection."),
]


@pytest.fixture
def norrvik(tmp_path, risk):
    (tmp_path / "vendors.csv").write_text("name\nNorrvik Timber AB")


def headlines(digest):
    return {title for item in digest.items for title in (item.title, *(one.title for one in item.also_reported))}


@pytest.mark.parametrize("insolvency", INSOLVENCIES)
def test_a_namesakes_story_does_not_hide_the_vendors_own(norrvik, digest_of, insolvency):
    retold = [(CLUB[0], f"{CLUB[1]} It has debts of {amount} million.") for amount in range(2, 6)]
    assert insolvency[0] in headlines(digest_of(*retold, insolvency))


@pytest.mark.parametrize("muted", [False, True])
@pytest.mark.parametrize("insolvency", INSOLVENCIES)
def test_nor_does_a_namesakes_story_of_an_earlier_day(norrvik, make_desk, site, post, insolvency, muted):
    site.publish(*CLUB)
    (item,) = post(desk := make_desk()).items
    desk.history.set_muted(item.event, muted=muted)
    site.publish(*insolvency)
    assert [item.title for item in post(desk).items] == [insolvency[0]]


def test_a_retelling_adds_no_headline(digest_of):
    assert len(headlines(digest_of(FIRE, RETOLD))) == 1
