import csv
import io
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.risk.watch_list import explain, open_watch_list
from knowledge.errors import JibikiError
from knowledge.watchlist.file import read_watch_list
from knowledge.watchlist.places import spellings
from knowledge.watchlist.problems import Unusable
from knowledge.watchlist.spend import money_of
from knowledge.watchlist.vendor import Money, Vendor

HEADER = ["name", "aliases", "sites", "supplies", "criticality", "currency", "spend"]
ROWS = [
    ["Foxconn", "鴻海, Hon Hai Co., Ltd.", "Taipei, Taiwan; Austin, Texas", "assembly", "high", "USD", "1,200,000"],
    ["株式会社髙橋", "", "大阪工場、名古屋", "", "", "", ""],
]
EXPECTED = (
    Vendor(
        name="Foxconn",
        aliases=("鴻海", "Hon Hai Co., Ltd."),
        sites=("Taipei", "Austin"),
        regions=("Taiwan", "Texas"),
        supplies=("assembly",),
        criticality="high",
        currency="USD",
        spend=(Money(amount=1_200_000, currency="USD"),),
    ),
    Vendor(name="株式会社髙橋", sites=("大阪", "名古屋")),
)


@pytest.fixture
def read(tmp_path):
    def save_and_read(rows, separator=",", encoding="utf-8"):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        (tmp_path / "vendors.csv").write_bytes(text.getvalue().encode(encoding))
        return open_watch_list(tmp_path / "vendors.csv", "en")

    return save_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("separator", ",;\t")
def test_separator_and_encoding_do_not_matter(read, separator, encoding):
    assert read([HEADER, *ROWS], separator, encoding).vendors == EXPECTED


@pytest.mark.parametrize(
    "rows",
    [
        [["Vendors"], ["As of March", "", "confidential"], [], HEADER, [], ROWS[0], [""] * 7, ROWS[1], []],
        [[heading.upper() for heading in HEADER], [*ROWS[0][:4], "HIGH.", "usd", "$1.2M"], ROWS[1]],
        [
            ["取引先名", "別名", "拠点", "調達品", "重要度", "通貨", "年間取引額（千）"],
            [*ROWS[0][:4], "高", "米ドル", "1200"],
            ROWS[1],
        ],
        [
            ["Supplier Name", "Also known as", "Plant locations", "Products", "Priority", "Currency", "Annual spend"],
            *ROWS,
        ],
        [["Name", "Website", "Supplier", *HEADER[1:]], *(["Ann", "a.example", *row] for row in ROWS)],
        [HEADER, ROWS[0], HEADER, ROWS[1], ["Total", "", "", "", "", "", "1,200,000"]],
        [HEADER, ROWS[0], ["株式会社髙橋", "", "大阪", "n/a"], ["株式会社髙橋", "-", "名古屋"], ROWS[0]],
    ],
)
def test_a_list_as_people_keep_it_reads_like_a_clean_one(read, rows):
    watched = read(rows)
    assert (watched.vendors, watched.problems) == (EXPECTED, ())


@pytest.mark.parametrize(
    ("cell", "searched_as"),
    [
        ("Osaka, Nagoya and Penang", ["Osaka", "Nagoya", "Penang"]),
        ("Hsinchu, Taiwan, Osaka plant (Japan)", ["Hsinchu", "Osaka"]),
        ("Taiwan, Hsinchu", ["Hsinchu"]),
        ("Hsinchu Taiwan", ["Hsinchu"]),
        ("12 Main St, Austin, TX 78701, USA", ["Austin"]),
        ("New Mexico / Ho Chi Minh City", ["New Mexico", "Ho Chi Minh"]),
        ("Singapore plant", ["Singapore", "シンガポール"]),
        ("Vietnam", ["Vietnam", "ベトナム"]),
        ("大阪・名古屋", ["大阪", "名古屋"]),
        ("中国広東省深圳市", ["広東", "深圳"]),
        ("三重県四日市市山之一色町800", ["三重", "四日市"]),
        ("四日市工場", ["四日市"]),
    ],
)
def test_sites_as_people_write_them(read, cell, searched_as):
    (vendor,) = read([["name", "sites"], ["Acme", cell]]).vendors
    assert [spelling for site in vendor.sites for spelling in spellings(site)] == searched_as


def test_a_list_with_no_vendor_says_so(read):
    (problem,) = read([HEADER, ["---"]]).problems
    assert explain(problem, "en") == "vendors.csv lists no vendor."


def test_one_column_under_a_title(read):
    assert read([["Vendors"], [], ["Name"], ["Acme Co., Ltd."]]).vendors == (Vendor(name="Acme Co., Ltd."),)


def test_every_sheet_of_a_workbook_that_has_vendors_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for row in ROWS:
        sheet = book.create_sheet()
        sheet.append(HEADER), sheet.append(row)
    book.save(tmp_path / "vendors.xlsx")
    assert read_watch_list(tmp_path / "vendors.xlsx").vendors == EXPECTED


def test_an_ambiguous_cell_is_named_and_its_vendor_is_still_watched(read):
    watched = read([["name", "criticality", "spend", "currency"], ["Acme", "1", "1.200", "gold"]])
    assert watched.vendors == (Vendor(name="Acme"),)
    assert [explain(problem, "en").split('"')[:2] for problem in watched.problems] == [
        [f"vendors.csv, row 2: the {kind} ", cell]
        for kind, cell in (("currency", "gold"), ("spend", "1.200"), ("criticality", "1"))
    ]
    assert explain(watched.problems[1], "ja").startswith("vendors.csv の 2 行目：取引額「1.200」は 1200 とも")


def test_a_list_with_no_name_column_or_no_file_is_refused(read, tmp_path):
    with pytest.raises(JibikiError, match='no column headed "name"'):
        read([["Acme", "Osaka"]])
    with pytest.raises(JibikiError, match=r"missing\.csv: No such file"):
        open_watch_list(tmp_path / "missing.csv", "en")


@pytest.mark.parametrize(
    ("written", "heading", "row_currency", "amount", "currency"),
    [
        ("¥1,200万", "", None, 12_000_000, "JPY"),
        ("１億２０００万円", "", None, 120_000_000, "JPY"),
        ("1.25E+11", "", "JPY", 125_000_000_000, "JPY"),
        ("3千万", "", "JPY", 30_000_000, "JPY"),
        ("$1.2M", "", "SGD", 1_200_000, "SGD"),
        ("¥500k", "", "USD", 500_000, "JPY"),
        ("EUR 1.200.000,50", "", None, Decimal("1200000.5"), "EUR"),
        ("1 200 000 / year", "", None, 1_200_000, None),
        ("1,5 million", "", None, 1_500_000, None),
        ("12", "取引額（百万円）", "USD", 12_000_000, "JPY"),
        ("12", "Spend (USD '000)", None, 12_000, "USD"),
    ],
)
def test_spend_as_people_write_it(written, heading, row_currency, amount, currency):
    assert money_of(written, heading, row_currency) == Money(amount=amount, currency=currency)


@pytest.mark.parametrize("written", ["1.200", "1-2M", "a lot", "-5", "1,2,3", "5 5", "1M 2M", "$5 €", "1億2000"])
def test_unclear_spend_is_not_guessed(written):
    with pytest.raises(Unusable, match="_spend"):
        money_of(written)


@given(st.integers(0, 10**12), st.sampled_from([",", "", " ", "'"]))
def test_any_whole_amount_survives_its_grouping(amount, separator):
    assert money_of(f"{amount:,}".replace(",", separator)).amount == amount
