"""The times that a request names, placed on the calendar."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from graphs.currency.request import Refusal
from graphs.currency.tokens import Token, role_at, token_at
from knowledge.language.dates import Period
from knowledge.language.errors import NotUnderstood
from knowledge.language.period_words import Calendar, Said
from knowledge.language.periods import When, months_before, narrowed, place, place_range

_CLOSE_A_RANGE = ("まで", "にかけて")
_PASSED_OVER = {"filler", "rate"}


def times_in(tokens: Sequence[Token], calendar: Calendar) -> list[When]:
    """Raises Refusal."""
    for one, link, other in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if one.said and other.said and link.written == "of":  # "The last Friday of October" is neither of the two.
            raise Refusal("bad_date", written=f"{one.written} of {other.written}")
    if any(token.written in ("was", "were", "did") for token in tokens):
        tokens = [_a_week_back(token, calendar) for token in tokens]
    try:
        return _times([token for token in tokens if token.role not in _PASSED_OVER], calendar)
    except NotUnderstood as error:
        raise Refusal(error.reason, **error.details) from error


def _a_week_back(token: Token, calendar: Calendar) -> Token:
    """Asked on a Tuesday, "what was it on Tuesday?" is not about today."""
    if token.said != Said(token.written, weekday=calendar.today.weekday()):
        return token
    day = calendar.today - timedelta(days=7)
    return replace(token, said=Said(token.written, within=(Period(day, day), "day")))


def _times(tokens: list[Token], calendar: Calendar) -> list[When]:
    today = Said(within=(Period(calendar.today, calendar.today), "day"))
    # "Now" is a time only beside another: "from April to now", "now against last year".
    if any(token.said and token.said.is_placed for token in tokens) or any(token.role == "versus" for token in tokens):
        tokens = [
            replace(token, role="time", said=today) if token.role == "now" and _is_set_against(tokens, at) else token
            for at, token in enumerate(tokens)
        ]
    tokens = _with_loose_pieces_joined(_in_each_year(tokens))
    places = [at for at, token in enumerate(tokens) if token.said]
    leaning = [at for at in places if not _said(tokens, at).is_placed and not _is_an_end_of_a_range(tokens, at)]
    leaning = [at for at in leaning if not _is_listed_with_a_day(tokens, at)]
    if len(leaning) == len(places):
        leaning = [at for at in places[1:] if _said(tokens, at).is_year_earlier]
    found: list[When] = []
    own = [at for at in places if at not in leaning]
    while own:
        at = own.pop(0)
        said = _said(tokens, at)
        if own and _is_range(tokens, at, own[0], len(places) - len(leaning)):
            start, end = said, _said(tokens, own.pop(0))
            found.append(place_range(start, end, calendar))
            if start.edge == end.edge == "end" and any(token.role == "by_month" for token in tokens):
                found[-1] = replace(found[-1], edge="end", step="month")
            continue
        if said.is_year_earlier and not said.is_placed and not said.edge and re.search("期|period", said.written):
            raise Refusal("which_time", written=said.written)
        when = place(_with_neighbours_year(said, [_said(tokens, other) for other in places], at == places[0]), calendar)
        if _runs_on(tokens, at):
            when = replace(when, period=Period(when.meant.first, calendar.today), unit="range", edge=None, step=None)
        elif role_at(tokens, at - 1) == "until" or (role_at(tokens, at + 1) == "until" and not when.meant.is_day):
            raise NotUnderstood("bad_range", written=said.written)
        if found and _is_one_time_in_two(tokens, at, found[-1], when):
            raise NotUnderstood("bad_range", written=" … ".join(tokens[each].written for each in places))
        found.append(when)
    for said in (_said(tokens, at) for at in leaning):
        if said.days_later or said.days_of_it or said.is_its_week:
            raise NotUnderstood("bad_date", written=said.written)
        if said.is_year_earlier:
            found += [months_before(when, 12) for when in found]
        elif said.edge:
            found = [when if when.period.is_day else narrowed(when, said) for when in found]
    return list(dict.fromkeys(found))


def _is_one_time_in_two(tokens: list[Token], at: int, one: When, other: When) -> bool:
    """As in "the 3-month average as of 30 September", which is neither of the two."""
    if (
        any(token.role in ("and", "versus", "comma", "change") for token in tokens)
        and role_at(tokens, at - 1) != "time"
    ):
        return False
    is_shared = one.meant.first <= other.meant.last and other.meant.first <= one.meant.last
    is_shared = is_shared and role_at(tokens, at - 1) == "time"
    return one.meant != other.meant and (is_shared or "range" in (one.unit, other.unit))


def _said(tokens: list[Token], at: int) -> Said:
    said = tokens[at].said
    assert said
    return said


def _in_each_year(tokens: list[Token]) -> list[Token]:
    """ "October, this year against last year" is two Octobers, and so is "October against last year"."""
    times = {at: token.said for at, token in enumerate(tokens) if token.said}
    years = [at for at, said in times.items() if _is_a_whole_year(said)]
    others = [at for at in times if at not in years]
    if len(others) != 1 or not years or not ((piece := times[others[0]]).month or piece.part):
        return tokens
    tokens, first = list(tokens), years[0]
    if piece.year or piece.within:  # It has taken the first of the years already.
        if role_at(tokens, first - 1) not in ("versus", "and", "comma"):
            return tokens
        piece = replace(piece, year=None, within=None)
    elif len(years) > 1:
        tokens[others[0]] = tokens[others[0]].as_filler()
    else:
        is_compared = any(token.role == "versus" for token in tokens) and first > others[0]
        if is_compared and re.search("last|prior|previous|[去昨前]", times[first].written):
            tokens[first] = replace(tokens[first], said=Said("a year earlier", is_year_earlier=True))
        return tokens
    for at in years:
        tokens[at] = replace(tokens[at], said=piece.joined(times[at], times[at].written) or times[at])
    return tokens


def _is_a_whole_year(said: Said) -> bool:
    is_narrowed = said.month or said.part or said.edge or said.to_date or said.day
    return not is_narrowed and bool(said.year or (said.within and said.within[1] == "year"))


def _with_loose_pieces_joined(tokens: list[Token]) -> list[Token]:
    """The pieces of one time may stand apart: "the Q2 average for FY2025", 2025年度のドル円の上期平均."""
    places = [at for at, token in enumerate(tokens) if token.said]
    if len(places) == 3 and _is_range(tokens, places[1], places[2], 2) and not _said(tokens, places[0]).month:
        places = (
            places[:2] if _said(tokens, places[0]).year or _said(tokens, places[0]).within else places
        )  # 去年の夏、7月から8月.
    if len(places) != 2:
        return tokens
    one, other = (_said(tokens, at) for at in places)
    between = {token.role for token in tokens[places[0] + 1 : places[1]]}
    has_two_times = between & {"to", "until", "dash", "versus"} or (between & {"and"} and "code" not in between)
    is_edge_alone = any(said.edge and not said.is_placed for said in (one, other))
    if has_two_times or is_edge_alone or one.is_year_earlier or other.is_year_earlier:
        return tokens
    if not (both := one.joined(other, f"{one.written} {other.written}")):
        return tokens
    return [
        replace(token, said=both) if at == places[0] else token for at, token in enumerate(tokens) if at != places[1]
    ]


def _is_set_against(tokens: list[Token], at: int) -> bool:
    has_time = any(token.said for token in tokens)
    is_joined = {role_at(tokens, at - 1), role_at(tokens, at + 1)} & {"to", "until", "and"}
    is_compared = any(token.role in ("versus", "and", "change") for token in tokens)
    return has_time and bool(is_joined or (is_compared and not any(token.role == "since" for token in tokens)))


def _is_an_end_of_a_range(tokens: list[Token], at: int) -> bool:
    after = role_at(tokens, at + 1)
    if token_at(tokens, at - 1).written in _CLOSE_A_RANGE:
        return False
    is_start = (
        after in ("to", "until", "versus")
        or (after in ("from", "since") and not tokens[at + 1].written.isascii())
        or role_at(tokens, at - 1) in ("from", "since")
    )
    if _said(tokens, at).is_year_earlier and not _said(tokens, at).edge:
        return False
    return (is_start and role_at(tokens, at + 2) != "code") or (
        role_at(tokens, at - 1) in ("until", "versus", "from") and not _said(tokens, at).is_year_earlier
    )


def _is_listed_with_a_day(tokens: list[Token], at: int) -> bool:
    """期首と9月末 are two days, while "month-end and average for March" is one month."""
    beside = [at + way * 2 for way in (-1, 1) if role_at(tokens, at + way) in ("and", "comma")]
    times = [_said(tokens, other) for other in beside if role_at(tokens, other) == "time"]
    return not _said(tokens, at).is_year_earlier and any(said.edge or said.day for said in times)


def _is_range(tokens: list[Token], one: int, other: int, count: int) -> bool:
    between = [token.role for token in tokens[one + 1 : other]]
    if between and set(between) <= {"to", "until", "dash", "from", "since"}:
        return not any(token.written.startswith("compare") for token in tokens[:one]) or "to" not in between
    if between == ["and"]:
        return role_at(tokens, one - 1) == "between" and not any(token.written == "difference" for token in tokens)
    first, last = _said(tokens, one), _said(tokens, other)
    # Two months or two years side by side, as in `usd jpy 2026-01 2026-06`.
    is_bare = not any(said.day or said.edge or not (said.year or said.month) for said in (first, last))
    is_in_order = (first.year or 0, first.month or 0) <= (last.year or 9999, last.month or 12)
    return not between and count == 2 and is_bare and is_in_order


def _with_neighbours_year(said: Said, everything: list[Said], is_first: bool) -> Said:
    """ "March and April 2025" and 2025年3月と4月 are both of 2025."""
    dated = [other for other in everything if other.day and other.month]
    if said.day and not said.month and not said.within and len(dated) == 1:  # "The 1st and 15th of October."
        return replace(said, month=dated[0].month, year=dated[0].year, within=dated[0].within)
    weeks = [other.within for other in everything if other.weekday is not None and other.within]
    if said.weekday is not None and not said.within and not said.day and weeks and weeks[0][1] == "week":
        return replace(said, within=weeks[0])
    if said.year or said.within or not (said.month or said.part):
        return said
    for other in everything[::-1] if is_first else everything:
        if (other.month or other.part) and (other.year or other.within):
            return replace(said, year=other.year, within=other.within, basis=said.basis or other.basis)
    return said


def _runs_on(tokens: list[Token], at: int) -> bool:
    """ "Since April", 4月以降 and "this year so far" run up to today."""
    before, after = (tokens[place] if 0 <= place < len(tokens) else Token("", "") for place in (at - 1, at + 1))
    is_led = before.role in ("since", "from") and before.written.isascii()
    is_led = is_led or (
        sum(bool(each.said) for each in tokens) == 1
        and any(each.written in ("since", "since then", "そこから") for each in tokens)
    )
    is_followed = after.role in ("since", "from") and not after.written.isascii()
    is_a_day = bool(_said(tokens, at).day or (_said(tokens, at).within or (None, ""))[1] == "day")
    # "The rate from yesterday" and "from last month" mean that time's.
    if before.written == "from" and (is_a_day or _said(tokens, at).within or _said(tokens, at).edge == "end"):
        is_led = any(token.role in ("change", "up", "down", "average") and is_a_day for token in tokens)
    return is_led or is_followed or after.role == "so_far"
