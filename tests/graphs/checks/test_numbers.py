from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs.checks.numbers import numbers_in
from graphs.checks.values import unsourced_figures


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("JPY 1,500", "1500"),
        ("１５００円", "1500"),
        ("fifteen hundred", "1500"),
        ("twenty-five days", "25"),
        ("2.5 million", "2500000"),
        ("1万8000円", "18000"),
        ("二十五日", "25"),
        ("3.50%", "3.5"),
        ("two hundred and fifty", "250"),
        ("$5k", "5000"),
        ("$5m", "5000000"),
        ("a 5m cable", "5"),
        ("a hundred and ten", "110"),
        ("two dozen", "24"),
        ("千円", "1000"),
    ],
)
def test_number_is_read_by_value(text, value):
    assert numbers_in(text) == {Decimal(value)}


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_only_the_sourced_number_passes(sourced, stated):
    assert bool(unsourced_figures(f"It is {stated}.", f"The limit is {sourced:,} yen.")) == (sourced != stated)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("4月1日に付与されます。", "granted every 1 April"),
        ("It is granted on 1 April.", "4月1日に付与する"),
        ("It starts in April.", "Start: 2026-04-01"),
        ("15時までです。", "until 3pm"),
        ("It ends at 3 p.m.", "15:00に終わる"),
        ("It ends at 15:30.", "午後3時半に終わる"),
        ("It opens at 7:00.", "7時から"),
        ("Take 0.5 days.", "半日休暇"),
        ("1時間半です。", "1.5 hours"),
        ("It is 30%.", "3割"),
        ("4日目から必要です。", "from the fourth day"),
        ("It is the third business day.", "第3営業日"),
        ("1泊あたり14,000円です。", "Hotel limit per night: JPY 14,000"),
        ("1年に20日です。", "20 days a year"),
        ("Passages 1 and 2 say:\n1. Ask.\n2. Wait (e1).", "Ask, then wait."),
        ("Ask one of the managers.", "Ask a manager."),
        ("You may take 5 days.", "Up to five days."),
    ],
)
def test_faithful_rewording_or_translation_passes(claim, source):
    assert unsourced_figures(claim, source) == []


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("5月1日に付与されます。", "granted every 1 April"),
        ("It is granted on 1 May.", "granted every 1 April"),
        ("You get 4 days.", "granted every 1 April"),
        ("You get 15 days.", "until 3pm"),
        ("16時までです。", "until 3pm"),
        ("15時までです。", "until 3am"),
        ("You get 1 day.", "20 days a year"),
        ("From the fifth day.", "from the fourth day"),
        ("You get one day.", "20 days a year"),
        ("25.", "20 days"),
        ("1. Pay 30 dollars.", "Pay 20 dollars."),
    ],
)
def test_changed_number_date_or_hour_is_caught(claim, source):
    assert unsourced_figures(claim, source)
