from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from bot.features.currency.phrasing import explain
from graphs.currency.request import Refusal, Typed
from graphs.currency.scan import language_of_request
from graphs.currency.understand import Conventions, understand
from knowledge.language.dates import Period
from knowledge.language.period_words import Calendar

TODAY = date(2026, 11, 23)


def read(text, **parts):
    return understand(Typed(text=text, **parts), Conventions(("USD", "EUR", "JPY"), "JPY", Calendar(TODAY, 3)))


def refusal(text, **parts):
    with pytest.raises(Refusal) as raised:
        read(text, **parts)
    return explain(raised.value.refused, language_of_request(text, "en"))


@pytest.mark.parametrize(
    ("text", "currencies", "amount"),
    [
        *((text, "USD JPY", None) for text in ("usd jpy", "USD/JPY", "usdjpy", "usd->jpy", "ドル円", "yen per dollar")),
        ("to JPY", "USD JPY", None),
        ("", "USD EUR JPY", None),
        ("gbp", "GBP JPY USD EUR", None),
        ("try all", "TRY ALL", None),
        ("100ドルは何円？", "USD JPY", "100"),
        ("何円で１００ドル", "USD JPY", "100"),
        ("How many yen is $100?", "USD JPY", "100"),
        ("USD 100 JPY", "USD JPY", "100"),
        ("jpy $100", "USD JPY", "100"),
        ("usd vs jpy 100", "USD JPY", "100"),
        ("1,000.50 EUR in yen", "EUR JPY", "1000.5"),
        ("100 USD to EUR, JPY", "USD EUR JPY", "100"),
        ("100 to EUR, JPY", "USD EUR JPY", "100"),
        ("$100 CAD in yen", "CAD JPY", "100"),
        ("$100 USD", "USD JPY EUR", "100"),
        ("¥100 CNY to USD", "CNY USD", "100"),
        ("HK$50 in Swiss francs", "HKD CHF", "50"),
        ("1万5000円を豪ドルに", "JPY AUD", "15000"),
        ("百万円はいくらですか", "JPY USD EUR", "1000000"),
        ("2.5m usd jpy", "USD JPY", "2500000"),
        ("100mxn usd", "MXN USD", "100"),
        ("1.234 million eur usd", "EUR USD", "1234000"),
        ("1,234 eur usd", "EUR USD", "1234"),
        ("0.125 eur usd", "EUR USD", "0.125"),
        ("12,5 eur usd", "EUR USD", "12.5"),
        ("1.234 kwd usd", "KWD USD", "1.234"),
        *((text, "USD JPY", "-100") for text in ("-100 usd jpy", "-$100 in yen", "$-100 in yen", "−USD 100 to JPY")),
        ("▲1,200万円は何ドル", "JPY USD", "-12000000"),
        *((text, "CAD JPY", "100") for text in ("CAD $100 in yen", "100$ CAD in yen", "100 CAD $ in yen")),
        ("usd-jpy 100", "USD JPY", "100"),
        ("2020 usd jpy", "USD JPY", "2020"),
    ],
)
def test_requests_are_read_as_people_type_them(text, currencies, amount):
    request = read(text)
    base, *quotes = currencies.split()
    assert request.legs == tuple((base, quote, amount and Decimal(amount)) for quote in quotes)
    assert request.on is None


@given(st.integers(1, 10**13), st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "ja_JP"]))
def test_money_is_read_as_each_country_writes_it(cents, locale):
    amount = Decimal(cents) / 100
    written = format_decimal(amount, "#,##,##0.00" if locale == "en_IN" else "#,##0.00", locale=locale)
    if locale == "de_CH":  # Babel leaves out some of its apostrophes.
        written = f"{amount:,.2f}".replace(",", "’")
    assert read(f"{written} EUR in USD").legs == read("EUR USD", amount=written).legs == (("EUR", "USD", amount),)


@given(
    st.dates(date(1999, 1, 4), date(2026, 11, 22)),
    st.sampled_from(["y-MM-dd", "y/M/d", "y.M.d", "d MMM y", "MMMM d, y", "dd-MMM-y", "y年M月d日"]),
)
def test_a_date_is_read_in_any_clear_spelling_wherever_it_stands(day, pattern):
    written = format_date(day, pattern, locale="en")
    requests = [read(f"{written} 100 usd jpy"), read(f"100 usd jpy on {written}"), read("100 usd jpy", date=written)]
    assert {(request.on, request.legs[0].amount) for request in requests} == {(day, 100)}


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("usd jpy 25/12/2025", "2025-12-25"),
        ("usd jpy 12/25/2025", "2025-12-25"),
        ("usd jpy Dec 25th", "2025-12-25"),
        ("usd jpy last friday", "2026-11-20"),
        ("usd jpy end of Feb 2024", "2024-02-29"),
        ("usd jpy 20260105", "2026-01-05"),
        ("昨日のドル円", "2026-11-22"),
        ("1/2のドル円", "2026-01-02"),
        ("3か月前の100ドルは何円でしたか", "2026-08-23"),
        ("令和6年5月1日 ドル円", "2024-05-01"),
        ("2026年3月末のドル円", "2026-03-31"),
    ],
)
def test_days_in_words(text, day):
    assert read(text).on == date.fromisoformat(day)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("monthly usd jpy", "2025-11-01", "2026-10-31"),
        ("csv usd jpy 2025", "2025-01-01", "2025-12-31"),
        ("usd jpy in 2026", "2026-01-01", "2026-11-30"),
        ("usd jpy from 2026-01 to June 2026", "2026-01-01", "2026-06-30"),
        ("usd jpy 2026-01 – 2026-03", "2026-01-01", "2026-03-31"),
        ("先月のドル円の月平均", "2026-10-01", "2026-10-31"),
    ],
)
def test_months_and_years_ask_for_the_monthly_table(text, first, last):
    request = read(text)
    assert (request.pairs, request.step) == ([("USD", "JPY")], "month")
    assert request.whole == Period(date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("usd xyz", "“XYZ” as a currency"),
        ("usd jpu", "Did you mean JPY?"),
        ("100 pesos", "MXN, PHP"),
        ("100ペソは何円", "「ペソ」がどの通貨か"),
        ("usd usd", "Both currencies are USD"),
        ("1.234 eur usd", "“1.234” is ambiguous"),
        ("1.000ユーロは何円", "1000 または 1.0000"),
        ("1,23,4 eur", "“1,23,4” as an amount"),
        ("($1,250.50) in yen", "Write 1,250.50 or -1,250.50"),
        ("100- eur usd", "Write 100 or -100"),
        ("0 usd", "“0” as an amount"),
        ("1" * 16 + " usd", "at most 15 digits"),
        ("100 usd 20 jpy", "more than one amount"),
        ("usd jpy 2000", "an amount or a date"),
        ("usd jpy 01/02/2026", "2 Jan 2026 or 1 Feb 2026"),
        ("usd jpy 24/12/25", "which part is the year"),
        ("usd jpy 2026-02-30", "“2026-02-30” is not a date"),
        ("usd jpy 31/31/2025", "is not a date"),
        ("2025年2月29日のドル円", "という日付はありません"),
        ("usd jpy tomorrow", "24 Nov 2026 is in the future"),
        ("usd jpy 1998-12-31", "starts on 4 Jan 1999"),
        ("usd jpy 2026-06-01 to 2026-01-06", "as a range"),
        ("100 usd jpy end of Q2", "fiscal (2026-07-01 – 2026-09-30) or calendar"),
        ("monthly usd jpy 2001 2020", "120 months"),
        ("usd " * 200, "too long"),
    ],
)
def test_what_cannot_be_read_gets_its_cause(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize("parts", [{"amount": "lots"}, {"amount": "NaN"}, {"date": "soon"}, {"date": "20260230"}])
def test_options_that_cannot_be_read_are_quoted(parts):
    assert f"“{next(iter(parts.values())).lower()}”" in refusal("usd jpy", **parts)


@given(
    st.lists(
        st.sampled_from([*"0129.,-/ $円万年月日末%\0e", "usd", "jpy", "may", "0000", "9999", " ago", "years", "to"])
    )
)
def test_nothing_typed_fails_without_a_reason(pieces):
    with suppress(Refusal):
        request = read("".join(pieces))
        assert request.pairs


@pytest.mark.parametrize(("text", "language"), [("usd jpy 100", "ja"), ("usd in yen", "en"), ("100 USD 円", "ja")])
def test_codes_alone_take_the_default_language(text, language):
    assert language_of_request(text, "ja") == language
