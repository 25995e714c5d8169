from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs.numbers import numbers_in, unsourced_numbers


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
    ],
)
def test_number_is_read_by_value(text, value):
    assert numbers_in(text) == {Decimal(value)}


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_only_the_sourced_number_passes(sourced, stated):
    assert bool(unsourced_numbers(f"It is {stated}.", f"The limit is {sourced:,} yen.")) == (sourced != stated)
