from datetime import date
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from knowledge.language.amounts import Unit, read_amount, read_money, unit_in
from knowledge.language.dates import period_at
from knowledge.language.errors import NotUnderstood
from knowledge.language.numbers import find_numbers
from knowledge.language.text import fold


@given(st.integers(0, 10**14), st.sampled_from(["en", "ja", "de", "fr", "de_CH", "en_IN"]))
def test_amount_survives_each_countrys_grouping(cents, locale):
    amount = Decimal(cents) / 100
    written = fold(format_decimal(amount, "#,##,##0.00" if locale == "en_IN" else "#,##0.00", locale=locale))
    assert read_amount(written) == read_money(f"€{written}").value == amount


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1億2000万", 120_000_000),
        ("2千5百万", 25_000_000),
        ("3千500", 3500),
        ("二十五万", 250_000),
        ("0千", 0),
        ("2.5 million", 2_500_000),
        ("3bn", 3_000_000_000),
    ],
)
def test_request_cell_and_prose_give_the_same_value(written, value):
    assert read_amount(written) == read_money(f"{written}円").value == value
    assert [number.value for number in find_numbers(f"{written}円" if not written.isascii() else written)] == [value]


@pytest.mark.parametrize(
    ("written", "reason"),
    [("1.200", "ambiguous_amount")]
    + [
        (bad, "bad_amount")
        for bad in ("", "1,2000", "1,2,3", "5 5", "1億2000", "一億二千", "1万2億", "1m 200", "1億万")
    ],
)
def test_unclear_amount_is_refused_with_its_reason(written, reason):
    for read in (read_amount, read_money):
        with pytest.raises(NotUnderstood) as refusal:
            read(written)
        assert (refusal.value.reason, refusal.value.details["written"]) == (reason, written)


@pytest.mark.parametrize("written", ["千円", "$5 000 €", "5 $ 000", "-5"])
def test_unit_alone_or_two_currencies_is_not_money(written):
    with pytest.raises(NotUnderstood):
        read_money(written)


def test_long_decimals_are_read_where_they_are_expected():
    assert (
        read_amount("1.085", decimals_expected=True)
        == read_amount("1,0850", decimals_expected=True)
        == Decimal("1.085")
    )


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("spend (€m)", Unit(10**6, ("EUR",))),
        ("金額(十億円)", Unit(10**9, ("JPY",))),
        ("spend in australian dollars", Unit(1, ("AUD",))),
        ("元請金額", Unit()),
        ("ブランド別", Unit()),
        ("all sites, per dozen", Unit()),
    ],
)
def test_heading_gives_a_unit_only_if_it_names_one(heading, unit):
    assert unit_in(heading) == unit


@pytest.mark.parametrize(
    ("written", "reason"), [("2026-02-30", "bad_date"), ("3/4/2026", "ambiguous_date"), ("13/4/26", "short_year")]
)
def test_unclear_date_is_refused_with_its_reason(written, reason):
    with pytest.raises(NotUnderstood) as refusal:
        period_at(written, 0, date(2026, 6, 1))
    assert refusal.value.reason == reason
