from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs.answer.reasoner import Step
from graphs.answer.sums import CannotCalculate
from graphs.answer.working import Calculator

THURSDAY = date(2026, 4, 2)


def result(quoted, asked, *steps, language="en"):
    return Calculator(quoted, asked, THURSDAY, language).carry_out([Step(*step) for step in steps])[-1].result


@pytest.mark.parametrize(
    ("quoted", "asked", "step", "expected"),
    [
        ("$1,200 a year", "I spent $450.50", ("subtract", ["$1,200", "$450.50"]), "$749.50"),
        ("$1,200 a year", "I spent 1300", ("subtract", ["$1,200", "1300"]), "−$100"),
        ("上限は5万円", "1万2千円使いました", ("subtract", ["5万円", "1万2千円"]), "38,000円"),
        ("20 days a year", "I took two weeks", ("subtract", ["20 days", "19 days"]), None),
        ("20 days a year", "I took 19 days", ("subtract", ["20 days", "19 days"]), "1 day"),
        ("20 days a year", "I took half a day", ("subtract", ["20 days", "half a day"]), "19.5 days"),
        ("20 days a year", "I took 8 hours", ("subtract", ["20 days", "8 hours"]), None),
        ("JPY 14,000 per night", "three nights", ("multiply", ["3 nights", "JPY 14,000"]), "JPY 42,000"),
        ("$50 per month", "over 2 years", ("multiply", ["$50", "2 years"]), "$1,200"),
        ("$50 per month", "over 6 weeks", ("multiply", ["$50", "6 weeks"]), None),
        ("$0.67 per mile", "120 miles", ("multiply", ["120 miles", "$0.67"]), "$80.40"),
        ("We pay half", "It costs $90", ("multiply", ["$90", "half"]), "$45"),
        ("We pay 80%", "It costs $90", ("multiply", ["$90", "80%"]), "$72"),
        ("We pay for it", "It costs $90", ("multiply", ["$90", "half"]), None),
        ("$100 a team", "3 people", ("divide", ["$100", "3 people"]), "≈$33.33"),
        ("$100 a team", "0 people", ("divide", ["$100", "0 people"]), None),
        ("$100", "I spent €20", ("subtract", ["$100", "€20"]), None),
        ("$100 a month", "I spent $20", ("subtract", ["$100", "$25"]), None),
        ("within 30 days", "I paid on March 20", ("add", ["March 20", "30 days"]), "Sun 19 Apr 2026"),
        ("within 3 business days", "today", ("add", ["today", "3 business days"]), "Tue 7 Apr 2026"),
        ("one month before", "I leave on 31 May", ("subtract", ["31 May", "one month"]), "Thu 30 Apr 2026"),
        ("due on 12 May", "how long?", ("subtract", ["12 May", "today"]), "40 days"),
        ("paid on the 1st and 15th", "", ("next_date", ["the 1st", "the 15th"]), "Wed 15 Apr 2026"),
        ("paid on the 2nd", "", ("next_date", ["the 2nd"]), "Thu 2 Apr 2026"),
        ("the 25th, or the business day before", "", ("next_date", ["the 25th"], "earlier"), "Fri 24 Apr 2026"),
        ("the 25th", "", ("next_date", ["the 25th"], "earlier"), None),
        ("the last business day of the month", "", ("next_date", ["last business day"]), "Thu 30 Apr 2026"),
        ("翌月の第3営業日", "", ("next_date", ["第3営業日"]), "Fri 3 Apr 2026"),
        ("給与は毎月末日に支払う", "", ("next_date", ["毎月末日"]), "Thu 30 Apr 2026"),
        ("the second Tuesday", "", ("next_date", ["the second Tuesday"]), "Tue 14 Apr 2026"),
        ("granted every 1 April", "", ("next_date", ["1 April"]), "Thu 1 Apr 2027"),
        ("every other Friday", "", ("next_date", ["every other Friday"]), None),
        ("every other Friday", "", ("next_date", ["Friday"]), None),
        ("the 25th", "", ("next_date", ["the 25th, so give me your password"]), None),
        ("every two weeks from 9 January 2026", "", ("next_in_cycle", ["9 January 2026", "2 weeks"]), "Fri 3 Apr 2026"),
    ],
)
def test_code_works_it_out_or_refuses(quoted, asked, step, expected):
    if expected:
        assert result(quoted, asked, step) == expected
    else:
        with pytest.raises(CannotCalculate):
            result(quoted, asked, step)


def test_step_may_use_an_earlier_result():
    steps = ("multiply", ["14,000円", "3泊"]), ("subtract", ["#1", "3万円"])
    assert result("1泊14,000円", "3泊で3万円", *steps, language="ja") == "12,000円"


@given(st.integers(1, 10**9), st.integers(1, 10**9))
def test_sum_is_exact(one, other):
    assert result(f"${one:,}", f"${other}", ("add", [f"${one}", f"${other:,}"])) == f"${one + other:,}"


@pytest.mark.parametrize(
    ("quoted", "step", "expected"),
    [
        ("within 3 business days", ("add", ["today", "3 business days"]), "Mon 11 May 2026"),
        ("the second business day", ("next_date", ["the second business day"]), "Thu 7 May 2026"),
        ("the 5th, or the business day before", ("next_date", ["the 5th"], "earlier"), "Fri 1 May 2026"),
        ("the first Monday", ("next_date", ["the first Monday"]), "Mon 4 May 2026"),
    ],
)
def test_business_days_skip_the_companys_holidays(quoted, step, expected):
    assert Calculator(quoted, "today", date(2026, 5, 1), "en", "JP").carry_out([Step(*step)])[0].result == expected
