"""The moments that publishers stamp on their news, in English and Japanese."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from knowledge.language.dates import Period, period_at
from knowledge.language.errors import NotUnderstood
from knowledge.language.text import fold

# Hours from UTC. Where a name has several meanings, it has the one that feeds use most.
_ZONES = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "west": 1, "cet": 1, "cest": 2, "eet": 2, "sast": 2,
    "eest": 3, "msk": 3, "gst": 4, "pkt": 5, "ist": 5.5, "ict": 7, "wib": 7, "sgt": 8, "hkt": 8, "myt": 8, "pht": 8,
    "awst": 8, "jst": 9, "日本時間": 9, "kst": 9, "acst": 9.5, "aest": 10, "acdt": 10.5, "aedt": 11, "nzst": 12,
    "nzdt": 13, "brt": -3, "adt": -3, "ast": -4, "edt": -4, "est": -5, "et": -5, "cdt": -5, "cst": -6, "ct": -6,
    "mdt": -6, "mst": -7, "pdt": -7, "pst": -8, "pt": -8, "akdt": -8, "akst": -9, "hst": -10,
}  # fmt: skip
_ZONE = re.compile(rf"(?<![a-z])({'|'.join(_ZONES)})(?![a-z])")
_CLOCK = re.compile(
    r"(?:(?<=\d)t)?(?P<half>午前|午後)?\s*(?<!\d)(?P<hour>\d\d?)(?:[:時](?P<minute>\d\d?)分?|時|(?=\s*[ap]\.?m\b))"
    r"(?::?(?P<second>\d\d?)(?:[.,]\d+|秒)?)?\s*(?:(?P<meridiem>[ap])\.?m\b\.?)?"
    r"\s*(?:(?:gmt|utc)?\s*(?P<sign>[-+−])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![-/\d]))?"
)
_PACKED = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?)?(?!\d)")
_WEEKDAY = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?,?|\([月火水木金土日]\)|[月火水木金土日]曜日?|^[月火水木金土日],"
)


def moment_of(written: object, *, now: datetime | None = None) -> datetime | None:
    """None for what is not a date. A time with no zone is UTC, or Japan's if it is written in Japanese.

    Where the words leave room, as with a day or a month alone, it is the latest moment that they allow up to now.
    So nothing fresh is taken for stale, and nothing that is old in every reading for fresh.
    """
    now = now or datetime.now(UTC)
    text = fold(str(written or ""))[:200].strip()
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"1\d{9}(\d{3})?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        text = _PACKED.sub(lambda d: f"{d[1]}-{d[2]}-{d[3]} " + (f"{d[4]}:{d[5]}:{d[6] or 0}" if d[4] else ""), text)
        clock, named = _CLOCK.search(text), _ZONE.search(text)
        hours = _ZONES[named[1]] if named else 9 if re.search("[年月時]", text) else 0
        if clock and clock["sign"]:
            hours = (int(clock["hours"]) + int(clock["minutes"] or 0) / 60) * (1 if clock["sign"] == "+" else -1)
        zone = timezone(timedelta(hours=hours))
        rest = _WEEKDAY.sub(" ", _ZONE.sub(" ", text.replace(clock[0], " ", 1) if clock else text))
        if not (period := _period(" ".join(rest.split()), (now + timedelta(hours=14)).date())):
            return None
        first, last = (datetime.combine(day, time(), zone).astimezone(UTC) for day in (period.first, period.last))
        if clock and period.is_day:
            return first + _time_of_day(clock)
        return max(first, min(last + timedelta(hours=23, minutes=59), now))
    return None


def _time_of_day(clock: re.Match[str]) -> timedelta:
    hour, half = int(clock["hour"]), clock["meridiem"] or clock["half"]
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half in ("p", "午後"))
    return timedelta(hours=hour, minutes=int(clock["minute"] or 0), seconds=int(clock["second"] or 0))


def _period(text: str, today: date) -> Period | None:
    text = re.sub(
        r"(?<=[年月]) |(?<=\d) (?=[年月日])", "", re.sub(r"^(\d\d?) (\d\d?)月 (\d{4})", r"\3年\2月\1日", text)
    )
    text = re.sub(r"^(\d\d?[- ][a-z]{3}[- ])(\d\d)$", lambda d: f"{d[1]}{19 if d[2] > '69' else 20}{d[2]}", text)
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", text)
    for start in re.finditer(r"(?<![\w/.-])\w", text):
        try:
            found = period_at(text, start.start(), today)
        except NotUnderstood as error:
            days = sorted(day for day in error.details.values() if isinstance(day, date))
            if days:  # 01/02/2026, read either way.
                day = days[-1] if days[-1] <= today else days[0]
                return Period(day, day)
            break
        if found and (not year or found[0].first.year == int(year[0])):
            return found[0]
    return Period(date(int(year[0]), 1, 1), date(int(year[0]), 12, 31)) if year and int(year[0]) < today.year else None
