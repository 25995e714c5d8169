"""What the digest makes of news that is written as the press writes it. None of it is among the fitted examples."""

import pytest

from graphs.risk.ranking import split
from knowledge.watchlist.legal import short_name

pytest_plugins = ["tests.risk_fixtures"]

LIST = """name,sites,supplies,criticality,spend
Lindqvist Seals ApS,Odense,gaskets,high,900000
株式会社髙嶋澤精機,熊本県菊陽町,歯車,high,5000
Torvanel Polymers Sp. z o.o.,"Hamilton, New Zealand",sugar,low,100
ミナカミ電装株式会社,合志市,配線,middle,100
Ostrava Kelmor s.r.o.,,,high,10
"""
LINDQVIST, GEARS, TORVANEL, WIRING, KELMOR = (line.split(",")[0] for line in LIST.splitlines()[1:])


@pytest.fixture
def told(digest_of, tmp_path):
    (tmp_path / "vendors.csv").write_text(LIST, encoding="utf-8")
    return lambda *articles: digest_of(*articles).items


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("Brandt Pumpen GmbH & Co. KG", "Brandt Pumpen"),
        ("PT Sinar Kelmor Tbk", "Sinar Kelmor"),
        ("Aceros Norte, S.A. de C.V.", "Aceros Norte"),
        ("Kelmor Public Co., Ltd.", "Kelmor"),
        ("（株）アクメホールディングス", "アクメ"),
    ],
)
def test_any_countrys_legal_form_is_dropped(name, short):
    assert short_name(name) == short


@pytest.mark.parametrize(
    ("article", "companies"),
    [
        ("Lindqvist Seals files for bankruptcy", {LINDQVIST}),
        ("Fire stops production at Lindqvist", {LINDQVIST}),
        ("高島沢精機が民事再生を申請", {GEARS}),
        ("トルバネル、工場火災で出荷を停止", {TORVANEL}),
        ("Minakami halts shipments after ransomware attack", {WIRING}),
        ("Kelmor recalls faulty valves", {KELMOR}),
        ("Powerful earthquake halts factories in Kumamoto Prefecture", {GEARS, WIRING}),
        ("菊陽町で洪水、工業団地が浸水", {GEARS, WIRING}),
        (("砂糖が世界的に不足、価格が急騰", "産地の不作で在庫が減っている。"), {TORVANEL}),
        ("Lindqvist Bakery files for bankruptcy", set()),
        ("Police arrest Anna Lindqvist over fraud", set()),
        ("Floods shut factories in Hamilton, Ontario", set()),
        ("Lindqvist Seals opens a second plant", set()),
        (("Lindqvist Seals denies insolvency rumours", "The reports are false, and it is trading normally."), set()),
        (("菊陽町で防災訓練", "震度7の地震を想定し、住民が避難の手順を確かめた。"), set()),
    ],
)
def test_who_is_told_of(told, article, companies):
    assert {impact.company for item in told(article) for impact in item.impacts} == companies


def test_the_same_trouble_is_ranked_by_criticality_and_then_spend(told):
    items = told(*(f"Fire halts {name} plant" for name in ("Torvanel Polymers", "Ostrava Kelmor", "Lindqvist Seals")))
    assert [item.impacts[0].company for item in items] == [LINDQVIST, KELMOR, TORVANEL]
    assert [item.level for item in items] == [None] * 3


def test_an_unlikely_risk_goes_in_the_thread_and_one_stored_by_the_release_in_the_post(told):
    (item,) = told("Fire halts Lindqvist Seals plant")
    unlikely, stored = (
        item.model_copy(update={"impacts": (item.impacts[0].model_copy(update={"harm": harm}),)})
        for harm in (0.3, None)
    )
    assert split([item, unlikely, stored]) == ([item, stored], [unlikely])


def test_our_own_names_and_sites_can_be_set(digest_of):
    own = {"company": "We make robots.", "name": ["Kumo Robotics", "雲機械"], "sites": ["Sendai"]}
    digest = digest_of("雲機械にサイバー攻撃、出荷を停止", "仙台市で震度6強、停電相次ぐ", **own)
    assert sorted((one.is_own, one.tie) for item in digest.items for one in item.impacts) == [
        (True, "name"),
        (True, "site"),
    ]
