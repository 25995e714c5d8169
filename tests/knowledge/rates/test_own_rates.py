from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest

from knowledge.language.dates import Period, month_of
from knowledge.language.period_words import Calendar
from knowledge.rates.own import find
from knowledge.rates.own_file import UnusableRates, read_own_rates

DAY = date(2026, 10, 15)


@pytest.fixture
def read(tmp_path):
    def read(text, name="rates.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return read_own_rates(tmp_path / name, "JPY", Calendar(date(2026, 11, 24), 3))

    return read


def rate_of(entries, kind, code="USD", period=Period(DAY, DAY)):  # noqa: B008
    found = find(entries, kind, (code, "JPY"), period)
    assert found is None or (found.base, found.quote) == (code, "JPY")
    return found and found.rate


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("budget", "currency,rate\nUSD,150\nEUR,170"),
        ("budget", "FY2026 budget rates\n\nCurrency,H1,H2\nUSD,145,150\nEUR,160,165"),
        ("budget", "2026年度 想定為替レート（単位:円）\n通貨,第1四半期,第2四半期,第3四半期\n米ドル,140,145,150円"),
        ("budget", "Pair;FY2025;FY2026\nUSD/JPY;140,5;150,0"),
        ("budget", "Currency,2025,2026\nUSD,140,150\nEUR,160,170"),
        ("budget", "年度,通貨,予算レート,前年比\n2025,USD,140,1.5\n,EUR,160,2\n2026,USD,150,7.1\n,EUR,170,3"),
        ("budget", "No.,Currency,Budget,Actual,Note\n1,US dollar,¥150.00,158.2,set in March 2025"),
        ("budget", "Currency,Rate,Valid from,Valid to\nUSD,145,2026-04-01,2026-09-30\nUSD,150,2026-10-01,2027-03-31"),
        ("budget", "Base,Quote,Rate\nUSD,JPY,150\nEUR,USD,1.1"),
        ("budget", "Currency,Month,Budget rate\nEUR,2026-09,\nUSD,2026-10,1.5E+02"),
        ("booking", "Booking rates\nMonth,USD/JPY,KRW (100)\nSep 2026,149,11\nOct 2026,150,11.2"),
        ("booking", "社内レート 2026年度\n,9月,10月,1月\nUSD,149,150,\nEUR,170,171,-"),
        ("booking", "年,月,USD,EUR\n2026,9,149,170\n2026,10,150,171"),
        ("booking", "適用開始日,通貨,社内レート\n2026/4/1,USD,145\n2026/10/10,USD,150\n2026/11/1,USD,155"),
        ("booking", "Date,USD\n01/09/2026,149\n01/10/2026,150\n01/11/2026,151"),
        ("ttm", "日付,通貨,TTS,TTB,TTM\n2026/10/15,USD,151,149,150\n2026/10/15,EUR,171.5,168.5,170"),
        ("ttm", ",USD,,,EUR,,\n日付,TTS,TTB,TTM,TTS,TTB,TTM\n令和8年10月15日(木),151,149,150,171.5,168.5,170"),
        ("ttm", "Bank TTM\nDate\tUSD\n14/10/2026\t149\n15/10/2026\t150\nAverage\t149.5"),
        ("ttm", "USD\nDate,TTM\n2026-10-15,150\n\nEUR\nDate,TTM\n2026-10-15,170"),
        ("ttm", "Date,Currency,Type,Rate\n20261015,USD,TTS,151\n20261015,USD,TTM,150"),
    ],
)
def test_a_table_is_read_however_it_is_laid_out(read, kind, text):
    assert rate_of(read(text), kind) == 150


def test_a_workbook_with_months_stored_as_days(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Budget"
    for row in (["Currency", "Units", *(datetime(2026, month, 1) for month in (9, 10))], ["KRW", 100, 11, 11.25]):  # noqa: DTZ001
        book.active.append(row)
    book.save(tmp_path / "fx.xlsx")
    entries = read_own_rates(tmp_path / "fx.xlsx", "JPY", Calendar(DAY, 3))
    assert (rate_of(entries, "budget", "KRW"), rate_of(entries, "booking", "KRW")) == (Decimal("0.1125"), None)


def test_a_table_that_names_no_kind_is_never_a_banks(read):
    assert rate_of(read("currency,rate\nUSD,150"), "ttm") is None
    assert rate_of(read("通貨,レート\nUSD,150", "仲値.csv", "cp932"), "ttm") == 150


def test_daily_rates_give_an_average_only_for_a_period_that_they_fill(read):
    entries = read("Date,USD TTM\n" + "\n".join(f"2026-10-{day:02},{140 + day}" for day in (1, 8, 15, 22, 29)))
    assert rate_of(entries, "ttm", period=month_of(DAY)) == 155
    assert rate_of(entries, "ttm", period=Period(date(2026, 9, 1), date(2026, 10, 31))) is None
    assert rate_of(entries, "ttm", period=Period(date(2026, 11, 3), date(2026, 11, 3))) is None


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("name,phone\nAnn,123", "no_rates"),
        ("currency,rate\nEUR,170\nUSD,15o", "bad_rate"),
        ("currency,rate\nUSD,#DIV/0!\nEUR,170", "bad_rate"),
        ("currency,rate\nUSD,150\nEuri,170", "bad_currency"),
        ("currency,rate\nUSD,150\nUSD,151", "two_rates"),
        ("date,USD\n2026-02-30,150", "bad_date"),
        ("date,USD\nsoon,150", "bad_date"),
        ("date,USD\n03/04/2026,150", "unclear_date"),
        ("month,USD\nApril,150", "no_year"),
    ],
)
def test_a_flawed_table_is_refused_with_the_cause(read, text, code):
    with pytest.raises(UnusableRates, match=code):
        read(text)
