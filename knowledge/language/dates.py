"""Days, months and years as people type them, in English and Japanese. The text is folded."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from knowledge.language.errors import NotUnderstood

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTH_ABBREVIATION = f"(?:sept|{'|'.join(month[:3] for month in MONTHS)})"
MONTH_NAME = f"(?:{'|'.join(MONTHS)}|{MONTH_ABBREVIATION})"


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @property
    def is_day(self) -> bool:
        return self.first == self.last


def month_of(day: date) -> Period:
    return Period(day.replace(day=1), day + relativedelta(day=31))


def month_number(name: str) -> int:
    """Takes an English month's name or abbreviation."""
    return [month[:3] for month in MONTHS].index(name[:3]) + 1


_MONTH = rf"(?P<month>{MONTH_NAME})(?![a-z])\.?"
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![.,]?\d)"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![.,]?\d)"
_JAPANESE_YEAR = r"(?:(?P<year>\d{4})|(?P<era>令和|平成)(?P<era_year>\d\d?|元))年"
ERAS = {"令和": 2018, "平成": 1988}
_DAYS_AWAY = {"today": 0, "yesterday": -1, "tomorrow": 1}
_DAYS_AWAY |= {"今日": 0, "本日": 0, "一昨日": -2, "おととい": -2, "昨日": -1, "きのう": -1, "明日": 1}
_MONTHS_AWAY = {"this month": 0, "last month": -1, "今月": 0, "先月": -1, "前月": -1}
_YEARS_AWAY = {"this year": 0, "last year": -1, "今年": 0, "去年": -1, "昨年": -1}
_UNITS = {"day": "days", "week": "weeks", "month": "months", "year": "years"}
_UNITS |= {"日": "days", "週間": "weeks", "年": "years"} | {f"{ka}月": "months" for ka in "かヶカケヵ"}


_DAY_AND_MONTH = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?!\d)")


def _calendar(match: re.Match[str], today: date) -> Period:
    parts = match.groupdict()
    year = int(parts["year"]) if parts.get("year") else None
    if parts.get("era"):
        year = ERAS[parts["era"]] + int(parts["era_year"].replace("元", "1"))
    if not (month := parts.get("month")):
        return _year(year or today.year)
    number = int(month) if month.isdigit() else month_number(month)
    return _period(year, number, int(parts["day"]) if parts.get("day") else None, today)


def _period(year: int | None, month: int, day: int | None, today: date) -> Period:
    """With no year, the latest one that is not in the future."""
    if year is None:
        year = today.year - ((month, day or 1) > (today.month, today.day))
    return month_of(date(year, month, 1)) if day is None else _day(date(year, month, day))


def _day(day: date) -> Period:
    return Period(day, day)


def _year(year: int) -> Period:
    return Period(date(year, 1, 1), date(year, 12, 31))


def _either_order(match: re.Match[str], today: date) -> Period:
    one, other, year = int(match["one"]), int(match["other"]), int(match["year"]) if match["year"] else None
    if year is not None and year < 1000:
        raise NotUnderstood("short_year", written=match[0])
    # Japanese always puts the month first.
    if year is None and re.search("[ぁ-ヺ一-鿿]", match.string):
        return _period(None, one, other, today)
    # Beside 10/15, 10/1 is in October too.
    beside = {
        int(first) > 12 for first, second in _DAY_AND_MONTH.findall(match.string) if max(int(first), int(second)) > 12
    }
    if len(beside) == 1 and max(one, other) <= 12:
        return _period(year, *((other, one) if beside.pop() else (one, other)), today)
    if one != other and max(one, other) <= 12:
        first, second = (_period(year, *order, today).first for order in ((one, other), (other, one)))
        raise NotUnderstood("ambiguous_date", written=match[0], one=first, other=second, example=first.isoformat())
    return _period(year, min(one, other), max(one, other), today)


def _ago(match: re.Match[str], today: date) -> Period:
    count = int(match["count"]) if match["count"].isdigit() else 1
    return _day(today - relativedelta(**{_UNITS[match["unit"]]: count}))  # type: ignore[arg-type]


def _weekday(match: re.Match[str], today: date) -> Period:
    back = (today.weekday() - WEEKDAYS.index(match["name"])) % 7
    return _day(today - timedelta(days=back or (7 if match["last"] else 0)))


_Reader = Callable[[re.Match[str], date], Period]
_SPELLINGS: list[tuple[str, _Reader]] = [
    (r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)", _calendar),
    (r"(?P<year>\d{4})[-/](?P<month>\d\d?)(?!\d)", _calendar),
    (r"(?P<month>\d\d?)/(?P<year>\d{4})(?!\d)", _calendar),
    (r"(?P<one>\d\d?)([-/.])(?P<other>\d\d?)\2(?P<year>\d{4}|\d\d)(?!\d)", _either_order),
    (r"(?P<one>\d\d?)/(?P<other>\d\d?)(?P<year>)(?!\d)", _either_order),
    (rf"(?P<count>\d{{1,3}}|an?|one)\s?(?P<unit>{'|'.join(_UNITS)})(?:s? ago|前)", _ago),
    (rf"(?:{_JAPANESE_YEAR}\s?)?(?P<month>\d\d?)月\s?(?:(?P<day>\d\d?)日)?", _calendar),
    (rf"{_JAPANESE_YEAR}(?!度)", _calendar),
    (rf"{_DAY}(?: of |[- ])?{_MONTH}(?:,?[- ]?(?P<year>\d{{4}})(?![.,]?\d))?", _calendar),
    (rf"{_MONTH} ?{_DAY}(?:,? {_YEAR})?", _calendar),
    (rf"{_MONTH}(?:,?[- ]?{_YEAR})?", _calendar),
    (rf"(?P<last>last )?(?P<name>{'|'.join(WEEKDAYS)})", _weekday),
    ("|".join(_DAYS_AWAY), lambda match, today: _day(today + timedelta(days=_DAYS_AWAY[match[0]]))),
    ("|".join(_MONTHS_AWAY), lambda match, today: month_of(today + relativedelta(months=_MONTHS_AWAY[match[0]]))),
    ("|".join(_YEARS_AWAY), lambda match, today: _year(today.year + _YEARS_AWAY[match[0]])),
]
_PATTERNS = [(re.compile(rf"(?:{spelling})(?P<end>末日?)?"), reader) for spelling, reader in _SPELLINGS]


def period_at(text: str, position: int, today: date) -> tuple[Period, int] | None:
    """The date that starts at the position, and where it ends. Raises NotUnderstood."""
    start = position + len("end of ") if text.startswith("end of ", position) else position
    for pattern, reader in _PATTERNS:
        if match := pattern.match(text, start):
            try:
                period = reader(match, today)
            except ValueError as error:
                raise NotUnderstood("bad_date", written=match[0].strip()) from error
            return (_day(period.last) if match["end"] or start > position else period), match.end()
    return None
