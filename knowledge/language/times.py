"""Finds dates, weekdays and times of day in prose. A date keeps only the parts that are written. The text is folded."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass

from knowledge.language.dates import ERAS, MONTH_NAME, MONTHS, WEEKDAYS, month_number
from knowledge.language.numbers import ORDINAL, find_numbers, ordinal_value
from knowledge.language.text import Span

Parts = tuple[int | None, int | None, int | None]
"""Year, month and day."""

_TO = r"\s?(?:[-–—~〜・、]|to|through|until|and|から|と)\s?"
_MONTH = rf"(?<![a-z])(?P<month>{MONTH_NAME})(?![a-z])\.?"
_NO_MORE = r"(?![.,:]?\d|\s?(?:[ap]\.?m\b|%|days?\b|hours?\b|weeks?\b))"
_DAY = rf"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?{_NO_MORE}"
_OTHER_DAY = _DAY.replace("<day>", "<other_day>")
_YEAR = r"(?P<year>(?:19|20)\d\d)(?![.,]?\d)"
_ERA_YEAR = r"(?:(?P<year>(?:19|20)\d\d)|(?P<era>令和|平成)(?P<era_year>\d\d?|元))\s?年度?"
_END = r"(?P<end>(?:end|last day) of )?"
_DATES = [
    re.compile(rf"(?<![\d$€£¥])(?<!\d[.,:])(?:{spelling})")
    for spelling in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)",
        r"(?P<one>\d\d?)([-/.])(?P<other>\d\d?)\2(?P<year>\d{4}|(?<=/)\d\d)(?!\d)",
        rf"(?:{_ERA_YEAR}の?\s?)?(?:(?P<other_month>\d\d?)[-~〜・、])?0*(?P<month>\d\d?)\s?月\s?"
        rf"(?:0*(?P<day>\d\d?)\s?日(?:(?:\(.\))?{_TO}0*(?P<other_day>\d\d?)日(?!間|以内))?|の?(?P<end>末日?))?",
        _ERA_YEAR,
        rf"(?:{_OTHER_DAY}{_TO}(?:the )?)?{_DAY}(?: of |[- ])?{_MONTH}(?! ?\d\d?\b)(?:,?[- ]?{_YEAR})?",
        rf"{_MONTH} *(?:the +)?{_DAY}(?:{_TO}{_OTHER_DAY}(?! {MONTH_NAME}\b))?(?:,? {_YEAR})?",
        rf"{_END}{_MONTH}(?:,?(?: of)?[- ]?{_YEAR})?",
        r"(?P<year>20\d\d)[-/](?P<month>0\d|1[0-2])(?![\d-])",
        r"(?P<one>\d\d?)/(?P<other>\d\d?)(?![\d/])",
    )
]
_NAMED_DAYS: dict[str, Parts] = {
    "new year's day|元[日旦]": (None, 1, 1),
    "christmas eve": (None, 12, 24),
    "christmas day": (None, 12, 25),
    "new year's eve|大晦日": (None, 12, 31),
}
# These are ordinary words too, so they are months only where a date would stand.
_ALSO_A_WORD = re.compile(r"(?:may|march|mar|jan|sep|dec|aug)\.?")
_LEADS_TO_A_MONTH = re.compile(r"(?:\b(?:in|of|by|from|until|through|every|each|since|early|late)|mid)[- ]$")
_VERB_FOLLOWS = re.compile(r" (?:be|not|have|only|also|take|use|apply|request)\b")

_CLOCK = r"0*?(?P<hour>[0-2]?\d)(?:[:.](?P<minute>[0-5]\d)(?::00)?)?"
_HALF_DAY = r"\s?(?:(?P<half>[ap])\.?m\b\.?|(?:o'clock )?(?:in the|at) (?P<part>morning|afternoon|evening|night))"
_TIMES = [
    re.compile(rf"(?<![\d$€£¥])(?<!\d[.,:])(?:{spelling})")
    for spelling in (
        r"(?:(?P<part>午前|午後|朝|昼|夕方|深夜|夜|晩)の?\s?)?0*?(?P<hour>[0-2]?\d)"
        r"(?:時(?!間|点)(?:0*(?P<minute>\d\d?)分|(?P<thirty>半))?|:(?P<colon_minute>[0-5]\d)(?![\d:]"
        r"|\s?[ap]\.?m\b| in the))",
        rf"(?:(?P<thirty>half past )|(?P<quarter>quarter (?:past|to) ))?{_CLOCK}(?:{_HALF_DAY}|\s?o'clock)",
        r"(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d):\d\d",
        r"(?P<thirty>half past )0*(?P<hour>\d\d?)",
        r"(?:12 )?(?P<word>\b(?:noon|midday|midnight)\b|正午)",
    )
]
_OPENS_A_RANGE = re.compile(r"(?<![\d.,:])(?P<hour>[01]?\d)(?=\s?(?:[-–—~〜]|to|and|until)\s?$)")
_WEEKDAY = re.compile(
    rf"\b(?:{'|'.join(WEEKDAYS)})(?=s?\b)|\b(?:mon|tues?|wed|thu(?:rs?)?|fri)\b|(?<=[-–])(?:sat|sun)\b"
    r"|[月火水木金土日]曜日?|[月火水木金](?=[~〜・-][火水木金土])|(?<=[月火水木][~〜・-])[火水木金土]|土(?=日)"
    r"|(?<=土)日"
)
_A_DAY = rf" ?(?:(?:business |working )day|day of (?:the|each|every) month|{'|'.join(WEEKDAYS)}|.曜|営業日)"
_TURNS = (
    {
        "first": f"(?:first|1st|第[1一]|最初の){_A_DAY}|月初",
        "between": f"(?:second|third|2nd|3rd|第[23]){_A_DAY}",
        "last": f"(?:last|final|最終|最後の){_A_DAY}|月末",
    },
    {
        "previous": "(?:previous|preceding|prior) month|前月",
        "same": "(?:same|that) month|[当同]月|その月",
        "next": "(?:next|following) month|month after|翌月|次の月",
    },
    {
        "previous": r"(?:previous|preceding|prior) (?:\w+ )?day|day before|前(?:営業)?日|(?:直前|前)の(?:営業日|平日)",
        "same": r"same[- ](?:\w+ )?day|that day|当日|即日|その日",
        "next": r"(?:next|following)[- ](?:\w+ )?day|day after|翌(?:営業)?日|次の(?:営業日|平日)",
    },
)
_KANJI_WEEKDAYS = "月火水木金土日"
_AFTER_A_MONTH = "|".join(f"(?<={month} )|(?<={month} the )" for month in MONTHS if month != "may")
_ORDINAL_BY_A_MONTH = re.compile(rf"(?:{_AFTER_A_MONTH}){ORDINAL}|{ORDINAL}(?= of {MONTH_NAME}\b)")
_SPELT = re.compile(r"[月日時分年]| o'clock| ?[ap]\.?m\b| in the (?:morning|afternoon|evening)")


@dataclass(frozen=True)
class Day:
    readings: frozenset[Parts]
    """More than one for 4/5."""
    span: Span


@dataclass(frozen=True)
class Clock:
    readings: frozenset[int]
    """Minutes from midnight. More than one if it may be morning or afternoon."""
    span: Span


def find_dates(text: str) -> list[Day]:
    text = _in_figures(text)
    found = [
        Day(frozenset({day}), match.span()) for name, day in _NAMED_DAYS.items() for match in re.finditer(name, text)
    ]
    for pattern in _DATES:
        for match in pattern.finditer(text):
            if days := list(_days(match)):
                found += days
                text = blank(text, match.span())
    return found


def find_times(text: str) -> list[Clock]:
    text, found = _in_figures(text), []
    for pattern in _TIMES:
        for match in pattern.finditer(text):
            found.append(Clock(_minutes(match), match.span()))
            text = blank(text, match.span())
            if first := _OPENS_A_RANGE.search(text, max(match.start() - 12, 0), match.start()):
                found.append(Clock(_minutes(first), first.span()))
    return found


def find_weekdays(text: str, *, with_those_between: bool = False) -> dict[int, Span]:
    """Monday is 0."""
    found: dict[int, Span] = {}
    last = None
    for match in _WEEKDAY.finditer(text):
        number = ([name[:3] for name in WEEKDAYS] + list(_KANJI_WEEKDAYS)).index(
            match[0][: 3 if match[0].isascii() else 1]
        ) % 7
        if (
            with_those_between
            and last
            and re.fullmatch(r"(?:s|曜日?)?\s?(?:[-–~〜]|to|through|から)\s?", text[last[1] : match.start()])
        ):
            found |= dict.fromkeys(range(last[0], number), match.span())
        found[number], last = match.span(), (number, match.end())
    return found


def find_turns(text: str) -> list[dict[str, Span]]:
    """Which day of its month, which month and which day the text speaks of, each apart."""
    return [
        {name: match.span() for name, spelling in kind.items() if (match := re.search(spelling, text))}
        for kind in _TURNS
    ]


def blank(text: str, span: Span) -> str:
    """Hides what has been read from the readers that follow, and keeps every position."""
    return text[: span[0]] + "\0" * (span[1] - span[0]) + text[span[1] :]


def _in_figures(text: str) -> str:
    """十二月 as 12月 and 二十五日 as 025日, each at its old length so that positions hold."""
    text = _ORDINAL_BY_A_MONTH.sub(lambda match: f"{ordinal_value(match[0])}th".rjust(len(match[0])), text)
    for number in find_numbers(text):
        is_spelt = not number.written[0].isdigit() and _SPELT.match(text, number.end)
        if is_spelt or (number.written.isalpha() and text.endswith("half past ", 0, number.start)):
            figure = str(number.value)
            if len(figure) <= len(number.written):
                text = text[: number.start] + figure.rjust(len(number.written), "0") + text[number.end :]
    return text


def _days(match: re.Match[str]) -> Iterator[Day]:
    parts = {name: value for name, value in match.groupdict().items() if value}
    year = int(parts["year"]) if "year" in parts else None
    year = year + 2000 if year is not None and year < 100 else year
    if "era" in parts:
        year = ERAS[parts["era"]] + int(parts["era_year"].replace("元", "1"))
    if "one" in parts:
        one, other = int(parts["one"]), int(parts["other"])
        orders = {
            (year, month, day) for month, day in ((one, other), (other, one)) if 0 < month <= 12 and 0 < day <= 31
        }
        is_a_fraction = not year and one < other <= 4 and not _stands_as_a_date(match)
        if orders and not is_a_fraction and match[0] != "24/7":
            yield Day(frozenset(orders), match.span())
        return
    if "month" not in parts:
        yield Day(frozenset({(year, None, None)}), match.span())
        return
    if _is_only_a_word(match):
        return
    month = int(parts["month"]) if parts["month"].isdigit() else month_number(parts["month"])
    if not 0 < month <= 12:
        return
    day = monthrange(year or 2001, month)[1] if "end" in parts else int(parts["day"]) if "day" in parts else None
    yield Day(frozenset({(year, month, day)}), match.span())
    if "other_day" in parts:
        yield Day(frozenset({(year, month, int(parts["other_day"]))}), match.span())
    if "other_month" in parts:
        yield Day(frozenset({(year, int(parts["other_month"]), None)}), match.span())


def _stands_as_a_date(match: re.Match[str]) -> bool:
    """Tells the 3rd of January from a third."""
    before, after = match.string[max(match.start() - 9, 0) : match.start()], match.string[match.end() : match.end() + 3]
    return bool(
        re.search(r"(?:[-–~〜]|から|\b(?:by|on|until|through|due)) ?$", before)
        or re.match(r" ?[(~〜]|まで|から", after)
    )


def _is_only_a_word(match: re.Match[str]) -> bool:
    text = match.string
    if match["month"] == "may" and _VERB_FOLLOWS.match(text, match.end()):
        return True
    before = text[max(match.start() - 12, 0) : match.start()]
    is_listed = re.search(rf"{MONTH_NAME},? (?:and |or |to )?$", before)
    return bool(_ALSO_A_WORD.fullmatch(match[0])) and not (_LEADS_TO_A_MONTH.search(before) or is_listed)


def _minutes(match: re.Match[str]) -> frozenset[int]:
    parts = {name: value for name, value in match.groupdict().items() if value}
    if "word" in parts:
        return frozenset({0, 1439} if parts["word"] == "midnight" else {720})
    hour, minute = int(parts["hour"]), int(parts.get("minute") or parts.get("colon_minute") or 0)
    minute += 30 * ("thirty" in parts) + {"quarter past ": 15, "quarter to ": -15}.get(parts.get("quarter", ""), 0)
    half = parts.get("half") or parts.get("part")
    if half in ("a", "morning", "午前", "朝"):
        hours = {hour % 12}
    elif half in ("night", "深夜", "夜", "晩"):
        hours = {hour % 12 + 12 * (hour % 12 >= 6)}
    elif half and (half, hour) != ("昼", 11):
        hours = {hour % 12 + 12}
    else:
        # An office's "5:30" is in the afternoon, but its "10:00" is not at night.
        is_open = not re.match(r"0\d:", match[0]) and (hour < 7 or (hour < 12 and match.re is _OPENS_A_RANGE))
        hours = {hour, hour + 12} if is_open else {hour}
    return frozenset((each * 60 + minute) % 1440 for each in hours)
