from string import Formatter
from typing import get_args

import pytest

from bot.app.unreadable import why_unread
from bot.wording import wording, wording_files
from knowledge.readers import causes
from knowledge.watchlist import problems


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@pytest.mark.parametrize("feature", sorted(wording_files()))
def test_every_phrase_is_in_both_languages_with_the_same_values(feature):
    for name, forms in wording(feature).items():
        assert placeholders(forms["en"]) == placeholders(forms["ja"]), name


@pytest.mark.parametrize(("codes", "file"), [(causes.Code, "unreadable"), (problems.Code, "watch_list")])
def test_every_reason_code_has_wording(codes, file):
    assert set(get_args(codes)) - set(wording(file)) == set()


def test_a_gap_is_named_by_its_member_and_its_first_pages():
    gap = causes.Cause("damaged", pages=tuple(range(1, 12))).inside("a.pdf").inside("b.zip")
    assert why_unread("en", gap) == "b.zip: a.pdf: p. 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 and more: damaged"
    assert why_unread("ja", causes.Cause("password", pages=(2,))) == "2 ページ: パスワードが必要です"
