from datetime import timedelta

import pytest

from graphs.risk.profile import own_company
from knowledge.news.article import Article
from knowledge.store.schema import now
from knowledge.watchlist.names import Names
from knowledge.watchlist.vendor import Vendor

pytest_plugins = ["tests.risk_fixtures"]

ACME = "Acme Co., Ltd."


def companies(digest):
    return sorted(impact.company for item in digest.items for impact in item.impacts)


def is_about(name, text):
    return any(mention.role == "subject" for mention in Names([Vendor(name=name)]).mentions(text))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Acme", "Acme Co., Ltd. halted output."),
        ("ACME CO., LTD.", "Fire at Acme's plant"),
        ("acme", "ＡＣＭＥ recalls motors"),
        ("株式会社アクメ", "アクメの工場で火災"),
        ("アクメ", "株式会社アクメが民事再生"),
        ("㈱ｱｸﾒ", "アクメグループが減産"),
        ("Nestlé S.A.", "Nestle recalls chocolate"),
        ("JPMorgan Chase & Co", "JP Morgan Chase is fined"),
        ("Johnson & Johnson", "Johnson and Johnson is sued"),
        ("Apple Inc.", "Apple recalls chargers"),
        ("Target", "Target said hackers had found an easy target."),
        ("Target", "Target Recalls Toys Over Choking Risk"),
        ("Shell plc", "Workers Walk Out at Shell Refinery"),
        ("Gap Inc.", "Hackers Steal Gap Records\nThe thieves took card numbers from Gap in May."),
        ("Oracle", "Oracle Cloud Outage Stalls Banks"),
        ("Toyota", "Floods Swamp Toyota Supply Lines"),
        ("thyssenkrupp AG", "Strike at thyssenkrupp AG"),
        ("Acme", "Acme halts output. Details are at acme.com today."),
        ("Acme", "An analyst at Globex said Acme would fail."),
        ("Acme", "Analysts at Globex expect Acme to fail."),
        ("Acme", "Analysts with doubts about Acme cut their forecasts."),
    ],
)
def test_name_is_found_however_it_is_written(name, text):
    assert is_about(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Apple Inc.", "Apple growers lose crop to frost"),
        ("Apple Inc.", "Apple Growers Lose Crop To Frost"),
        ("Apple Inc.", "Apple prices soar. The Washington Apple Commission blames frost for the small apple supply."),
        ("Shell plc", "The money went through a shell company."),
        ("Target", "Hackers Target Hospital Workers With Ransomware"),
        ("Gap Inc.", "Banks Struggle to Close the Gap"),
        ("Apple Inc.", "STORM FLOODS THE BIG APPLE"),
        ("Shell plc", "Shell Companies Hid Stolen Funds"),
        ("Visa Inc.", "New Visa Rules Strand Workers"),
        ("Amazon", "Fires spread across the Amazon rainforest"),
        ("News Corp", "News of the fire spread quickly."),
        ("Acme", "Acmetech files for bankruptcy"),
        ("アクメ", "アクメディアが倒産"),
        ("Acme", '"Coffee will be dear," said an analyst at Acme.'),
        ("Acme", "Coffee will be dear, Acme's chief economist said."),
        ("Acme", "Coffee will be dear, said analysts at investment bank Acme."),
        ("アクメ", "アクメのアナリストはコーヒーが値上がりすると話す。"),
    ],
)
def test_namesake_or_passing_mention_is_not_about_the_vendor(name, text):
    assert not is_about(name, text)


def test_a_question_names_vendors_in_any_case_and_the_longer_name_wins():
    vendors = [Vendor(name=name) for name in ("Mitsubishi", "Mitsubishi Electric", ACME)]
    assert Names(vendors).named_in("anything on acme or mitsubishi electric?") == [vendors[2], vendors[1]]


@pytest.mark.parametrize(
    ("article", "reported"),
    [
        (("Longhorns beat Sooners 34-27", "A late touchdown won the college football game, shown by AT&T."), []),
        (("Typhoon nears Kaohsiung", "It will reach southern Taiwan tonight."), ["Globex Corporation", "Initech"]),
        (("Typhoon nears Manila", "KAOHSIUNG (Wire) - A typhoon will reach the Philippines tonight."), []),
        ("Kaohsiung opens a new library", []),
        ("熊本で震度6の地震、停電も", ["Foxconn"]),
        ("Apple growers lose crop to frost", []),
        ("鴻海の工場で火災、生産を停止", ["Foxconn"]),
        ("Hon Hai halts production after power cut", ["Foxconn"]),
        (("Bank fails", '"More will go bankrupt," said an analyst at Acme.'), []),
        (("Ten years since the Acme plant fire", "The fire halted production for a month."), []),
        (("Bank hacked", "Thieves took data from the bank. " * 40 + "Its doors have Acme motors."), []),
        ("Lithium prices soar after export ban", ["Hooli"]),
        ("Acme's film unit files for bankruptcy after box office flop", [ACME]),
    ],
)
def test_what_is_reported_with_no_chat_model(digest_of, article, reported):
    assert companies(digest_of(article)) == reported


def test_old_article_is_labelled_but_not_reported(make_desk):
    old = Article.of("Fire halts Acme plant", published=now() - timedelta(days=40))
    preview = make_desk().preview(now(), [old])
    assert (preview.digest.items, preview.labels[old.id].companies) == ((), (ACME,))


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("Ten years since the Acme plant fire", True),
        ("Ten years after Acme fire killed nine, families remember", True),
        ("Acme marks anniversary of blast that killed nine", True),
        ("アクメ工場火災から10年", True),
        ("Two years after fire, Acme files for bankruptcy", False),
        ("Two years since its last strike, Acme halts production", False),
        ("アクメ工場火災から2年　再び生産停止", False),
        ("Acme posts first loss in ten years on weak demand", False),
        ("Acme halts plant that opened two years ago", False),
        ("Acme profit halves from a year ago", False),
        ("Acme shuts plant two years after opening it", False),
    ],
)
def test_looking_back_is_told_from_news_with_a_past(digest_of, headline, expected):
    assert companies(digest_of(headline)) == ([] if expected else [ACME])


@pytest.mark.parametrize(
    ("profile", "name", "sites"),
    [
        ("Kumo Robotics makes robots in Osaka and Penang, for Germany.", "Kumo Robotics", ("Osaka", "Penang")),
        ("We make robots in Osaka.", "", ("Osaka",)),
        ("Industrial robots, made in Osaka.", "", ("Osaka",)),
        ("株式会社クモは大阪の工場でロボットを作っています。", "株式会社クモ", ("大阪",)),
    ],
)
def test_profile_gives_our_name_and_sites(profile, name, sites):
    own = own_company(profile)
    assert (own.name, own.sites) == (name, sites)
