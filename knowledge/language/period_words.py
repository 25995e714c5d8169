"""The pieces that a period is said in: "Q2", "last year", 末. `periods` puts them on the calendar."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from dateutil.relativedelta import relativedelta

from knowledge.days_off import holidays_of
from knowledge.language.dates import ERAS, MONTH_NAME, WEEKDAYS, Period, month_number, period_at
from knowledge.language.errors import NotUnderstood

Unit = Literal["day", "week", "month", "quarter", "half", "year", "range"]
Basis = Literal["fiscal", "calendar"]
MONTHS_IN: dict[Unit, int] = {"month": 1, "quarter": 3, "half": 6, "year": 12}


@dataclass(frozen=True)
class Calendar:
    today: date
    year_end_month: int = 12
    holidays: str | None = None
    """The place whose holidays are no working days."""

    def around(self, day: date, unit: Unit, basis: Basis = "fiscal", away: int = 0) -> Period:
        """The period that holds the day, or the one so many later."""
        if unit in ("day", "week"):
            length = 7 if unit == "week" else 1
            first = day + timedelta(days=away * length - day.weekday() % length)
            return Period(first, first + timedelta(days=length - 1))
        months = MONTHS_IN[unit]
        into = (day.month - 1 - (self.year_end_month if basis == "fiscal" else 0)) % months
        return months_from(day.replace(day=1) + relativedelta(months=away * months - into), months)

    def working_day(self, day: date, way: int) -> date:
        """The day, or the nearest working day after it (1) or before it (-1)."""
        while day.weekday() > 4 or day in holidays_of(self.holidays):
            day += timedelta(days=way)
        return day

    def differs(self, unit: Unit) -> bool:
        """Whether the financial year cuts this unit elsewhere than the calendar does."""
        return bool(self.year_end_month % MONTHS_IN.get(unit, 1))

    def year_starting(self, year: int) -> Period:
        return months_from(date(year, self.year_end_month % 12 + 1, 1), 12)

    def year_named(self, year: int) -> Period:
        """FY2025 is the one that has most of its months in 2025. A year to June is named for its end."""
        return self.around(date(year, 6, 30), "year")


def months_from(first: date, months: int) -> Period:
    return Period(first, first + relativedelta(months=months, days=-1))


@dataclass(frozen=True)
class Said:
    """What some words say of a time. Pieces that fill different fields add up to one."""

    written: str = ""
    year: int | None = None
    within: tuple[Period, Unit] | None = None
    """A stretch that needs nothing more to be placed, such as last month or FY2025."""
    part: tuple[Unit, int] | None = None
    month: int | None = None
    day: int | None = None
    last_day: int | None = None
    weekday: int | None = None
    edge: Literal["start", "end"] | None = None
    edge_of: Unit | None = None
    to_date: Unit | None = None
    basis: Basis | None = None
    """As the words state it."""
    leaning: Basis | None = None
    """As the words are usually meant."""
    is_year_earlier: bool | None = None
    is_its_week: bool | None = None
    """The week that holds the day."""
    days_later: int | None = None
    """As in "the day after" another."""
    days_of_it: int | None = None
    """So many days from its start, or below zero, up to its end."""

    @property
    def is_placed(self) -> bool:
        """False for "month-end" or 前年同月, which lean on another period if there is one."""
        return any(getattr(self, name) is not None for name in _PLACING)

    def joined(self, other: "Said", written: str) -> "Said | None":
        """None if the two are different times."""
        mine, theirs = self._filled(), other._filled()
        if any(name in _PLACING or mine[name] != theirs[name] for name in mine.keys() & theirs.keys() - {"leaning"}):
            return None
        both = replace(self, **(theirs | mine), written=written)
        unit = both.within and both.within[1]
        clashes = (
            both.within and both.year,
            both.is_year_earlier and both.is_placed and "の" not in written and "earlier" not in written,
            both.part and (both.month or both.day or unit not in (None, "year")),
            both.month and unit not in (None, "year"),
            both.day and not both.month and (both.year or unit not in (None, "month")),
            both.to_date and (both.edge or both.month or both.day or both.part or unit not in (None, both.to_date)),
        )
        return None if any(clashes) else both

    def _filled(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        return {name: value for name, value in values.items() if value is not None}


_PLACING = ("year", "within", "part", "month", "day", "weekday", "to_date")
_Match = re.Match[str]
_Reader = Callable[[_Match, Calendar], Said]

_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(_COUNTS)})"
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "上": 1, "下": 2}
_UNITS: dict[str, Unit] = {"day": "day", "week": "week", "month": "month", "quarter": "quarter", "qtr": "quarter"}
_UNITS |= {"half-year": "half", "half year": "half", "half": "half", "year": "year", "yr": "year", "fy": "year"}
_UNITS |= {"日": "day", "週": "week", "月": "month", "四半期": "quarter", "半期": "half", "年": "year"}
_UNITS |= {"年度": "year", "期": "year", "事業年度": "year", "会計年度": "year", "決算期": "year"}
_UNITS |= {"d": "day", "w": "week", "m": "month", "q": "quarter", "y": "year"}
_FISCAL_UNITS = ("fy", "年度", "期", "事業年度", "会計年度", "決算期")
_UNIT = r"(?P<unit>week|month|quarter|qtr|half[- ]year|half|year|yr|fy)"
_JAPANESE_UNIT = r"(?P<unit>四半期|半期|(?:事業|会計)?年度|決算期|年|期|月|週)"
_LENGTH = r"(?P<unit>day|week|month|quarter|year|日|週|年|四半期|(?<=[かヶカケヵ箇])月)"
_BASIS = r"(?:(?P<basis>fiscal|financial|calendar) )?"
_AWAY = {"this": 0, "current": 0, "last": -1, "previous": -1, "prev": -1, "prior": -1, "next": 1}
_AWAY |= dict.fromkeys("今当本", 0) | dict.fromkeys("先前昨去", -1) | dict.fromkeys("来翌", 1)
_AWAY |= dict.fromkeys(("先々", "前々", "一昨", "先先", "前前"), -2) | {"再来": 2}
_AWAY |= dict.fromkeys(("前の", "直近の", "直近", "直前の"), -1)
_DAYS_AWAY = {"today": 0, "yesterday": -1, "tomorrow": 1, "day before yesterday": -2, "this morning": 0}
_DAYS_AWAY |= {
    "今日": 0,
    "本日": 0,
    "きょう": 0,
    "今朝": 0,
    "昨日": -1,
    "きのう": -1,
    "一昨日": -2,
    "おととい": -2,
    "前日": -1,
}
_DAYS_AWAY |= {"明日": 1, "あした": 1, "明後日": 2, "あさって": 2}
_ERAS = ERAS | {"昭和": 1925, "r": ERAS["令和"], "h": ERAS["平成"], "reiwa": ERAS["令和"], "heisei": ERAS["平成"]}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?:(?P<era>令和|平成|昭和|r|h(?=\d\d)) ?(?P<era_year>\d\d?|元)|'?(?P<year>\d{4}|\d\d))"
_MONTH = rf"(?P<month>{MONTH_NAME})(?![a-z])\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NO_MORE = r"(?![.,]?\d)"
_TO = r" ?(?:[-–~〜]|to|から) ?"
_CLOSE = r"(?:end|close|last (?:business |working |trading )?day)"
# In "the end of FY2025" the year belongs to its number.
_NOT_NAMED = r"(?!(?:(?<=fy)|(?<=al year)) ?'?\d\d)"
_OPEN = r"(?:start|beginning|first (?:business |working |trading )?day)"


def _year(match: _Match) -> int | None:
    parts = match.groupdict()
    if parts.get("era"):
        return _ERAS[parts["era"]] + int(parts["era_year"].replace("元", "1"))
    if not parts.get("year"):
        return None
    year = int(parts["year"])
    if len(parts["year"]) > 2 and not 1900 <= year < 2200:
        raise ValueError(year)
    return year if len(parts["year"]) > 2 else year + (1900 if year > 90 else 2000)


def _number(match: _Match, name: str) -> int | None:
    if not (written := match.groupdict().get(name)):
        return None
    if not written.isdigit():
        return month_number(written)
    if not int(written):
        raise ValueError(written)
    return int(written)


def _basis(match: _Match) -> Basis | None:
    parts = match.groupdict()
    if parts.get("basis") in ("calendar", "暦年", "cy") or parts.get("unit") == "年":
        return "calendar"
    return "fiscal" if parts.get("basis") or parts.get("unit") in _FISCAL_UNITS else None


def _count(match: _Match) -> int:
    written = match["count"]
    return int(written) if written.isdigit() else _COUNTS.index(written) + 1 if written in _COUNTS else 1


def _plain(match: _Match, _: Calendar) -> Said:
    month, day, last_day = (_number(match, name) for name in ("month", "day", "last_day"))
    return Said(year=_year(match), month=month, day=day, last_day=last_day, basis=_basis(match))


def _in_figures(match: _Match, calendar: Calendar) -> Said:
    """3/31 and 31.03.2026, whose order `dates` works out or refuses."""
    found = period_at(match.string, match.start(), calendar.today)
    assert found
    day = found[0].first
    return Said(year=day.year if match["year"] else None, month=day.month, day=day.day)


def _fiscal_year(match: _Match, calendar: Calendar) -> Said:
    year = _year(match)
    assert year
    if (following := match.groupdict().get("following")) and int(following) % 100 != (year + 1) % 100:
        raise ValueError(following)
    is_by_start = following or "度" in match[0]
    period = calendar.year_starting(year) if is_by_start else calendar.year_named(year)
    return Said(within=(period, "year"), basis="fiscal")


def _year_ending(match: _Match, calendar: Calendar) -> Said:
    month, today = _number(match, "month") or calendar.year_end_month, calendar.today
    year = _year(match) or today.year - (month >= today.month)
    period = months_from(date(year, month, 1) - relativedelta(months=11), 12)
    return Said(within=(period, "year"), basis="fiscal", edge="end" if match[0].startswith("fye") else None)


def _months_ending(match: _Match, calendar: Calendar) -> Said:
    """As in "the six months ended 30 September 2026"."""
    ended = _year_ending(match, calendar).within
    assert ended
    months = MONTHS_IN[_UNITS[match["unit"]]] * (_count(match) if match["count"] else 1)
    first = ended[0].last.replace(day=1) - relativedelta(months=months - 1)
    return Said(within=(months_from(first, months), "year" if months == 12 else "range"))


def _part(match: _Match, _: Calendar) -> Said:
    unit: Unit = "quarter" if re.search("q|四半期", match[0]) else "half"
    number = _NTH.get(match["nth"]) or int(match["nth"])
    is_fiscal = match[0].startswith(("上期", "下期", "fq", "fh"))
    return Said(year=_year(match), part=(unit, number), basis=_basis(match), leaning="fiscal" if is_fiscal else None)


def _relative(match: _Match, calendar: Calendar) -> Said:
    unit, basis, away = _UNITS[match["unit"]], _basis(match), _AWAY.get(match.groupdict().get("away", ""), -2)
    if unit == "year" and basis != "fiscal":
        return Said(year=calendar.today.year + away, basis=basis if match[0].isascii() else None)
    period = calendar.around(calendar.today, unit, basis or "fiscal", away)
    return Said(within=(period, unit), basis=basis, leaning="fiscal" if calendar.differs(unit) else None)


def _length(match: _Match) -> relativedelta:
    if not match.groupdict().get("unit"):
        return relativedelta(months=6)
    unit, count = _UNITS[match["unit"]], _count(match) if match["count"] else 1
    if unit in MONTHS_IN:
        return relativedelta(months=count * MONTHS_IN[unit])
    return relativedelta(days=count * (7 if unit == "week" else 1))


def _on(day: date) -> Said:
    return Said(within=(Period(day, day), "day"))


def _trailing(match: _Match, calendar: Calendar) -> Said:
    """The last months, quarters or years are whole ones, as the books have them. Anything else runs up to today."""
    unit = _UNITS.get(match.groupdict().get("unit") or "", "month")
    is_whole = unit in MONTHS_IN and (not match.groupdict().get("unit") or (match["count"] and _count(match) > 1))
    is_whole = is_whole or (unit == "year" and match["count"])
    is_whole = is_whole and match[0].startswith(("last", "previous", "trailing", "直近", "過去"))
    after = calendar.today + timedelta(days=1)
    if is_whole:
        is_own_unit = unit == "quarter" or match.groupdict().get("basis")
        after = calendar.around(calendar.today, unit if is_own_unit else "month", _basis(match) or "fiscal").first
    if (first := after - _length(match)) >= after:
        raise ValueError(match[0])
    return Said(within=(Period(first, after - timedelta(days=1)), "range"))


def _trailing_ends(match: _Match, calendar: Calendar) -> Said:
    return replace(_trailing(match, calendar), edge="end", edge_of=_UNITS[match["unit"]])


def _trailing_years(match: _Match, calendar: Calendar) -> Said:
    first, last = (calendar.around(calendar.today, "year", away=away) for away in (-_count(match), -1))
    return Said(within=(Period(first.first, last.last), "range"), basis="fiscal")


def _weekday(match: _Match, calendar: Calendar) -> Said:
    name = match["name"]
    number = [day[:3] for day in WEEKDAYS].index(name[:3]) if name.isascii() else "月火水木金土日".index(name)
    if away := match.groupdict().get("away"):
        ahead = (number - calendar.today.weekday()) % 7
        return _on(calendar.today + timedelta(days=(ahead or 7) if away == "next" else ahead - 7))
    return Said(weekday=number)


def _edge(edge: Literal["start", "end"]) -> _Reader:
    def read(match: _Match, _: Calendar) -> Said:
        unit = match.groupdict().get("unit")
        basis = "fiscal" if match[0] in ("fye", "決算日") else _basis(match)
        return Said(edge=edge, edge_of=_UNITS[unit] if unit else "year" if basis else None, basis=basis)

    return read


def _to_date(match: _Match, _: Calendar) -> Said:
    basis = "fiscal" if match[0] == "fytd" else "calendar" if match[0] == "cytd" else _basis(match)
    return Said(to_date=_UNITS[match["unit"]], basis=basis, leaning="fiscal")


def _year_earlier(match: _Match, _: Calendar) -> Said:
    return Said(is_year_earlier=True, edge_of=_UNITS.get(match["unit"]) if match["unit"] != "期" else None)


def _working_days_before(match: _Match, calendar: Calendar) -> Said:
    day = calendar.today
    for _ in range(_count(match) if match.groupdict().get("count") else 1):
        day = calendar.working_day(day - timedelta(days=1), -1)
    return _on(day)


def _first_months(match: _Match, _: Calendar) -> Said:
    return Said(within=(months_from(date(int(match["year"]), 1, 1), _count(match)), "range"))


def _days_of_it(match: _Match, _: Calendar) -> Said:
    return Said(days_of_it=_length(match).days * (1 if match["side"] in ("first", "1st", "第1", "最初の") else -1))


def _days_later(match: _Match, _: Calendar) -> Said:
    return Said(days_later=_length(match).days * (1 if match["side"] in ("after", "翌") else -1))


def _third_of_a_month(match: _Match, _: Calendar) -> Said:
    first, last = {"上": (1, 10), "中": (11, 20), "下": (21, 31)}[match["third"]]
    return Said(day=first, last_day=last)


def _end_of_a_week(match: _Match, calendar: Calendar) -> Said:
    return _on(calendar.around(calendar.today, "week", away=_AWAY[match["away"]]).first + timedelta(days=4))


_ENDED = rf"(?:ended|ending|to) (?:(?:on|in) )?(?:(?:28|29|30|31)(?:st|th)? )?{_MONTH}(?: (?:28|29|30|31)(?:st|th)?)?"
_PIECES: list[tuple[str, _Reader]] = [
    (rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)", _plain),
    (rf"{_YEAR}[-/](?P<month>\d\d?)(?![\d])", _plain),
    (rf"{_YEAR}\.?(?P<month>\d\d?)月?(?=末)", _plain),
    (rf"(?P<month>\d\d?)/{_YEAR}(?!\d)", _plain),
    (r"(?P<era>令和|平成|r|h)(?P<era_year>\d\d?|元)[./-](?P<month>\d\d?)(?:[./-](?P<day>\d\d?))?(?!\d)", _plain),
    (r"\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?P<year>\d{4}|\d\d)(?!\d)", _in_figures),
    (r"\d\d?/\d\d?(?P<year>)(?!\d)", _in_figures),
    (rf"{_ANY_YEAR} ?年(?!度|間|前|分(?<!\d{{4}}年分))", _plain),
    (r"(?P<era>令和|平成|r|reiwa|heisei) ?(?P<era_year>\d\d?)(?!\d)", _plain),
    (rf"(?P<basis>cy|calendar|暦年)(?: year)? ?{_ANY_YEAR}年?(?!\d)", _plain),
    (r"(?P<month>\d\d?) ?月(?:度|分|中(?!旬))?", _plain),
    (rf"(?P<month>\d\d?)(?={_TO}\d\d?月)", _plain),
    (r"(?P<day>\d\d?)日(?!間|前|分)", _plain),
    (r"(?P<month>\d\d?)月(?P<day>\d\d?)日分", _plain),
    (r"(?P<day>\d\d?)(?:st|nd|rd|th)", _plain),
    (rf"{_DAY}(?:{_TO}(?P<last_day>\d\d?)(?:st|nd|rd|th)?)?(?: of |[- ])?{_MONTH}", _plain),
    (rf"{_DAY}-?{_MONTH}-?(?P<year>\d{{4}}|\d\d){_NO_MORE}", _plain),
    (rf"{_MONTH} ?{_DAY}(?:{_TO}(?P<last_day>\d\d?)(?:st|nd|rd|th)?(?! ?{MONTH_NAME}))?{_NO_MORE}", _plain),
    (rf"{_MONTH}(?:-| ?['’])(?P<year>\d\d){_NO_MORE}", _plain),
    (rf"{_MONTH}[-/]?{_YEAR}{_NO_MORE}", _plain),
    (rf"(?:last |this past )?{_MONTH}", _plain),
    (r"(?:fy|(?:fiscal|financial)(?: year)?) ?'?(?P<year>\d{4}|\d\d)(?:[-/](?P<following>\d{4}|1[3-9]"
     r"|[2-9]\d))?(?!\d)", _fiscal_year),
    (rf"{_ANY_YEAR} ?(?:事業|会計)?年度", _fiscal_year),
    (rf"{_YEAR} ?(?:fy|(?:fiscal|financial) year)", _fiscal_year),
    (rf"(?:{_ANY_YEAR}[年/.] ?)?(?P<month>\d\d?)月?期(?!中|間)", _year_ending),
    (r"fye? ?(?P<year>\d{4}|\d\d)[-/.](?P<month>0?[1-9]|1[0-2])(?!\d)", _year_ending),
    (r"fye? ?(?P<month>0?[1-9]|1[0-2])/(?P<year>\d{4}|\d\d)(?!\d)", _year_ending),
    (rf"fye (?:{_MONTH} )?{_YEAR}", _year_ending),
    (rf"(?:fy|(?:fiscal|financial) year) {_ENDED}(?:,? {_YEAR})?", _year_ending),
    (rf"(?:{_COUNT}[ -])?(?P<unit>month|quarter|half[- ]year|year)s? {_ENDED}(?:,? {_YEAR})?", _months_ending),
    (rf"{_BASIS}f?(?:q(?=[1-4])|h(?=[12]))(?P<nth>\d)(?:(?:[-/]| ?['’])(?P<year>\d{{4}}|\d\d))?(?!\d)", _part),
    (rf"{_BASIS}(?P<nth>[1-4](?=q)|[12](?=h))[qh](?P<year>\d{{4}}|\d\d)?(?!\d)", _part),
    (rf"{_YEAR}[-/]?(?:q(?=[1-4])|h(?=[12]))(?P<nth>\d)(?!\d)", _part),
    (rf"(?P<nth>first|1st|second|2nd|third|3rd|fourth|4th)[ -]{_BASIS}quarter", _part),
    (rf"(?P<nth>first|1st|second|2nd)[ -]{_BASIS}(?:half|semester)", _part),
    (r"第?(?P<nth>[1-4]) ?(?:四半期|q)", _part),
    (r"(?P<nth>[上下])半?期", _part),
    (r"中間期|中間決算", lambda *_: Said(part=("half", 1), basis="fiscal")),
    (rf"(?P<away>this|current|last|previous|prev|prior|next)[ -]{_BASIS}{_UNIT}", _relative),
    (rf"{_UNIT} before last", _relative),
    (rf"(?P<away>先々|前々|先先|前前|一昨|再来|直[近前]の?|前の|[今当本先前昨去来翌]){_JAPANESE_UNIT}", _relative),
    (r"おととし", lambda _, calendar: Said(year=calendar.today.year - 2)),
    ("|".join(_DAYS_AWAY), lambda match, calendar: _on(calendar.today + timedelta(days=_DAYS_AWAY[match[0]]))),
    (r"(?:last|previous|prior) (?:business|working|trading) day(?! of| in)|前営業日", _working_days_before),
    (rf"{_COUNT} ?(?:(?:business|working|trading) days? (?:ago|back)|営業日前)", _working_days_before),
    (r"(?P<away>先々|先|前)週末", _end_of_a_week),
    (r"week (?:of|beginning|starting|commencing)|の週", lambda *_: Said(is_its_week=True)),
    (r"(?:the )?first(?= of )", lambda *_: Said(day=1)),
    (r"(?P<count>\d\d)[ -]?(?P<unit>週|week)(?=高値|安値| high| low)", _trailing),
    (r"(?P<basis>fiscal|financial|calendar) (?P<unit>year)[- ]start", _edge("start")),
    (rf"{_COUNT} ?[かヶカケヵ箇]?{_LENGTH}(?:s? (?:ago|back|before(?= today))(?: today)?"
     r"|間?前(?:の今日)?)", lambda match, on: _on(on.today - _length(match))),
    (rf"{_COUNT}[かヶカケヵ箇]?{_LENGTH}間?[後先]", lambda match, calendar: _on(calendar.today + _length(match))),
    (r"(?P<third>[上中下])旬", _third_of_a_month),
    (rf"first {_COUNT} months of {_YEAR}", _first_months),
    (rf"(?P<side>first|1st|last|final) (?:{_COUNT} )?(?P<unit>day(?=s)|week)s? (?:of|in)", _days_of_it),
    (r"(?P<side>第1|最初の|最終|最後の)(?P<count>)(?P<unit>週)", _days_of_it),
    (r"(?:this time|same day) last month|先月の今(?:頃|ごろ|日)",
     lambda _, calendar: _on(calendar.today - relativedelta(months=1))),
    (rf"(?:{_COUNT} )?(?P<unit>day|week)s? (?P<side>before|after)", _days_later),
    (r"(?<=[日末])の(?P<count>)(?P<side>[前翌])(?P<unit>日)(?!比)", _days_later),
    (r"半年後", lambda match, calendar: _on(calendar.today + _length(match))),
    (r"半年前|half a year ago", lambda match, calendar: _on(calendar.today - _length(match))),
    (rf"(?:last|past|previous|trailing|過去|直近|ここ|この|最近) ?{_COUNT} ?{_BASIS}[かヶカケヵ箇]?{_LENGTH}(?:s"
     r"|間|分)?", _trailing),
    (rf"(?:past|(?<=the )last(?= (?:week|month|year)(?![- ]end))) (?P<count>){_LENGTH}", _trailing),
    (rf"{_COUNT}[ -]?[かヶカケヵ箇]?{_LENGTH}(?:s|間|分|(?= (?:average|avg|high|low|trend|chart))"
     r"|(?<=[かヶカケヵ箇]月)(?=の))", _trailing),
    (r"(?:過去|直近|ここ|この)?半年[間分]?(?!前)", _trailing),
    (r"(?P<count>\d\d?)(?P<unit>[ywd]|yr)s?", _trailing),
    (r"(?P<count>\d\d?)(?P<unit>m)(?= (?:chart|trend|history|average|avg|high|low|change))", _trailing),
    (r"(?P<count>[1-9])[かヶカケヵ箇]?(?P<unit>年|(?<=[かヶカケヵ箇])月)(?![前度\d後]| ?\d)", _trailing),
    (rf"(?:last|previous) {_COUNT} {_BASIS}{_LENGTH}[- ]ends?", _trailing_ends),
    (r"(?:過去|直近)(?P<count>\d\d?)(?P<unit>期|年度)(?:間|分)?", _trailing_years),
    (r"(?:去|昨|前)年の今(?:頃|ごろ|日)", lambda *_: Said(is_year_earlier=True)),
    (r"christmas eve|クリスマスイブ", lambda *_: Said(month=12, day=24)),
    (r"christmas(?: day)?|クリスマス", lambda *_: Said(month=12, day=25)),
    (r"new year's eve|大晦日|大みそか", lambda *_: Said(month=12, day=31)),
    (rf"(?:(?P<away>last|next) )?(?P<name>{'|'.join(WEEKDAYS)}|mon|tues?|wed|thu(?:rs)?|fri)", _weekday),
    (r"(?P<name>[月火水木金土日])曜日?", _weekday),
    (r"\((?P<name>[月火水木金土日])\)", _weekday),
    (rf"(?:(?:last|latest|most recent|previous|prior) )?{_BASIS}{_UNIT}[- ]?ends?", _edge("end")),
    (rf"{_CLOSE}[- ]of[- ](?:the )?{_BASIS}{_UNIT}{_NOT_NAMED}(?! (?:before|end|of))", _edge("end")),
    (rf"{_CLOSE} (?:of|in)|end|eo(?P<unit>[mqy])|fye|決算日|末日?|最終(?:営業)?日|終わり", _edge("end")),
    (rf"{_JAPANESE_UNIT}末日?", _edge("end")),
    (rf"{_OPEN}[- ]of[- ](?:the )?{_BASIS}{_UNIT}{_NOT_NAMED}", _edge("start")),
    (rf"{_OPEN} (?:of|in)|初日|初め|はじめ|最初の営業日|第1営業日|[初首頭]", _edge("start")),
    (rf"{_JAPANESE_UNIT}[初首始]め?", _edge("start")),
    (rf"{_BASIS}{_UNIT}[- ]to[- ]date", _to_date),
    (rf"{_BASIS}[fc]?(?P<unit>[ymq])td", _to_date),
    (rf"{_JAPANESE_UNIT}[初首]来", _to_date),
    (r"(?:前|昨|去)年の?同じ?(?P<unit>月|期|日|四半期|時期)", _year_earlier),
    (r"(?:same|this) (?P<unit>day|date|time|month|quarter|period) (?:of )?(?:last year|a year (?:ago"
     r"|earlier))", _year_earlier),
    (r"a year (?:earlier|before)(?P<unit>)", _year_earlier),
    (r"(?P<basis>fiscal|financial|calendar|暦年)(?: year| basis|ベース)?", _plain),
]  # fmt: skip


@cache
def _patterns() -> list[tuple[re.Pattern[str], _Reader]]:
    return [(re.compile(rf"(?:{piece})(?:(?<![a-z])|(?![a-z]))"), reader) for piece, reader in _PIECES]


def said_at(text: str, position: int, calendar: Calendar) -> Said | None:
    """The longest piece that starts at the position. Raises NotUnderstood."""
    found = [(match, reader) for pattern, reader in _patterns() if (match := pattern.match(text, position))]
    if not found:
        return None
    match, reader = max(found, key=lambda each: each[0].end())
    try:
        return replace(reader(match, calendar), written=match[0])
    except (ValueError, OverflowError) as error:
        raise NotUnderstood("bad_date", written=match[0]) from error


def said_in_digits(written: str, today: date) -> Said | None:
    """2026, 202603, 2026.3, 20260331 or 0331, for callers that know it is not an amount."""
    spellings = (
        rf"{_YEAR}(?:(?P<month>\d\d)(?P<day>\d\d)?)?",
        rf"{_YEAR}\.(?P<month>\d\d?)",
        r"(?P<month>0\d)(?P<day>\d\d)",
    )
    match = next(filter(None, (re.fullmatch(spelling, written) for spelling in spellings)), None)
    try:
        said = _plain(match, Calendar(today)) if match else None
        if said and date(said.year or 2000, said.month or 1, said.day or 1).year <= today.year + 5:
            return replace(said, written=written)
    except ValueError:
        pass
    return None
