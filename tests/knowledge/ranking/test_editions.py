from datetime import date

import pytest

from knowledge.edition import Edition
from knowledge.evidence import Evidence
from knowledge.ranking.editions import Page, current_first
from knowledge.ranking.withdrawn import is_withdrawn

TODAY = date(2027, 1, 2)


def page(name, title, score, dated=None, limit=100, text="The hotel limit is ${} a night.", **edition):
    return Evidence(
        title=title, document=name, text=text.format(limit), score=score, dated=dated, edition=Edition(**edition)
    )


def order(*ranked, question="What is the hotel limit?", successors=()):
    return [(each.document, bool(each.replaced_by)) for each in current_first(ranked, successors, question, TODAY)]


OLD = page("old", "Travel Policy 2022", 2, date(2022, 4, 1))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OLD, page("new", "Business trips", -1, limit=150, supersedes=("the 2022 travel policy",))),
        (OLD, page("new", "Travel Policy", -1, date(2026, 4, 1), 150)),
        (OLD, page("new", "Travel Policy 2026", -1, limit=150)),
        (page("old", "Travel", 2, version="1.9"), page("new", "Travel", -1, limit=150, version="1.10")),
        (page("old", "Travel", 2, superseded_by="Trips guide"), page("new", "Trips guide", -1, limit=150)),
        (
            page("old", "旅費規程（2022年版）", 2, text="宿泊費の上限は{}円とする。"),
            page("new", "旅費規程（2026年改定）", -1, limit=150, text="宿泊費の上限は{}円とする。"),
        ),
    ],
)
def test_newer_edition_takes_the_lead_and_the_older_is_marked(old, new):
    assert order(old, page("other", "Taxis", 1), new) == [("new", False), ("old", True), ("other", False)]


@pytest.mark.parametrize(
    "other",
    [
        page("new", "Travel Policy for Contractors", -1, date(2026, 4, 1), 150),
        page("new", "Travel Policy", -1, date(2028, 4, 1), 150),
        page("new", "Travel Policy", -1, date(2026, 4, 1)),
        page("new", "Leave Policy", -1, date(2026, 4, 1), 150, supersedes=("the 2022 leave policy",)),
        page("new", "Trips", -1, date(2026, 4, 1), 150, supersedes=("Travel Policy 2019",)),
    ],
)
def test_page_on_something_else_or_not_yet_in_force_or_that_agrees_displaces_nothing(other):
    assert order(OLD, other) == [("old", False), ("new", False)]


def test_older_edition_stays_first_when_it_is_asked_for_and_is_marked_when_the_newer_was_not_found():
    new = page("new", "Travel Policy 2026", -1, limit=150, supersedes=("Travel Policy 2022",))
    assert order(OLD, new, question="What was the hotel limit in 2022?") == [("old", True), ("new", False)]
    assert order(OLD, successors=[Page.of(new)]) == [("old", True)]


def test_last_of_three_editions_leads():
    middle, last = (page(str(year), f"Travel Policy {year}", 2024 - year, limit=year) for year in (2024, 2026))
    assert order(OLD, middle, last)[0] == ("2026", False)


def test_successor_leads_with_a_rule_and_not_with_its_notice_and_is_not_made_sure():
    says = {"supersedes": ("Travel Policy 2022",)}
    notice = page("new", "Trips", 1, text="This replaces Travel Policy 2022 and its hotel limit.", **says)
    rule = page("new", "Trips", -3, text="Lodging may cost {} dollars.", **says)
    first, second, _ = current_first([OLD, notice, rule], [Page.of(rule)], "What is the hotel limit?", TODAY)
    assert (first.text, first.probability, second.replaced_by) == (rule.text, 0.5, "Trips")


@pytest.mark.parametrize(
    ("title", "opening", "expected"),
    [
        ("[ARCHIVED] Gym subsidy", "", True),
        ("Deprecated: VPN set-up", "", True),
        ("慶弔見舞金規程（廃止）", "", True),
        ("【旧】旅費規程", "", True),
        ("Phones", "Note: this page is no longer in force.", True),
        ("Phones", "Status: Withdrawn\nWe pay $30.", True),
        ("旅費規程", "※この規程は2024年3月31日をもって廃止されました。", True),
        ("Archived records", "Records are archived after a year.", False),
        ("Retired employees", "If this page is out of date, tell us.", False),
        ("Contracts", "This document is archived when the contract ends.", False),
        ("旧姓の使用", "住宅手当は廃止しました。", False),
        ("規程管理規程", "この規程は、廃止された場合も5年間保管する。", False),
    ],
)
def test_page_is_withdrawn_only_if_it_says_so_of_itself(title, opening, expected):
    assert is_withdrawn(title, opening) == expected


def test_rule_that_the_successor_dropped_does_not_make_another_of_its_rules_sure():
    old = page("old", "旅費規程", 3, text="第2条 宿泊費は{}円とする。")
    new = page("new", "出張規則", -2, text="第1条 日当と交通費は{}円とする。", supersedes=("旅費規程",))
    assert current_first([old, new], [Page.of(new)], "宿泊費は？", TODAY)[0].probability <= 0.5
