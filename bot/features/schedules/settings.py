import re
from datetime import time
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, field_validator, model_validator

from bot.app.currency_codes import Currencies
from bot.app.section import Channel, Section
from bot.app.settings import Settings
from bot.runtime.recurrence import FIRST_WORKING_DAY
from knowledge.language.text import fold

if TYPE_CHECKING:
    from bot.app.reports import Report

WEEKDAYS = frozenset(range(5))
EVERY_DAY = frozenset(range(7))

_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {name[:length]: day for day, name in enumerate(_NAMES) for length in range(3, 10)}
_DAYS |= {name + ending: day for day, name in enumerate("月火水木金土日") for ending in ("", "曜", "曜日")}
_SETS = dict.fromkeys(("weekdays", "平日"), WEEKDAYS) | dict.fromkeys(("daily", "everyday", "*", "毎日"), EVERY_DAY)
_SETS |= dict.fromkeys(("weekends", "土日"), EVERY_DAY - WEEKDAYS)
_SETS["first"] = frozenset({FIRST_WORKING_DAY})


def _time_of_day(written: object) -> time:
    if isinstance(written, time):
        return written
    match = re.fullmatch(r"(\d\d?)(?:[:.時](\d\d)(?::00|分)?|時|(?= ?[ap]m)) ?([ap]m)?", fold(str(written)).strip())
    if match:
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if minute < 60 and hour <= (12 if half else 23):
            return time(hour % 12 + (12 if half == "pm" else 0) if half else hour, minute)
    raise ValueError(f'"{written}" is not a time of day; write one like "09:00" or "17:30"')


def _days(written: object) -> frozenset[int]:
    """Names only, because programs disagree on which day is number one."""
    text = fold(",".join(map(str, written)) if isinstance(written, list) else str(written))
    text = re.sub(
        r"(?:the )?(?:first|1st)[ -](?:working|business)[ -]day(?: of (?:the|each) month)?|(?:毎月"
        r"|月初の?)?第[1一]営業日|月初",
        "first",
        text,
    )
    text = re.sub(r"\s*(?:[-–~〜]|\bto\b)\s*", "-", text.replace("every day", "daily"))
    days: set[int] = set()
    for part in re.findall(r"[^\s,、・/]+", text) or [""]:
        ends = [_DAYS[name] for name in part.split("-") if name in _DAYS]
        if part in _SETS:
            days |= _SETS[part]
        elif len(ends) == part.count("-") + 1 <= 2:
            days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
        else:
            raise ValueError(
                f'"{part}" is not a day of the week; write "mon-fri", "mon,thu", "daily" or "first working day"'
            )
    return frozenset(days)


class Schedule(Section):
    report: str
    channel: Channel
    at: Annotated[time, BeforeValidator(_time_of_day)] = time(9)
    days: Annotated[frozenset[int], BeforeValidator(_days)] = WEEKDAYS
    """Monday is 0. It may also hold FIRST_WORKING_DAY."""
    currencies: Currencies = ()
    """Left out, the team's usual ones."""

    @field_validator("report")
    @classmethod
    def _is_offered(cls, written: str) -> str:
        if written not in _reports():
            raise ValueError(f"Input should be {' or '.join(map(repr, _reports()))}")
        return written

    @model_validator(mode="after")
    def _currencies_suit_the_report(self) -> Self:
        if self.currencies and not _reports()[self.report].currencies:
            suited = " or ".join(f'"{name}"' for name, report in _reports().items() if report.currencies)
            raise ValueError(f"currencies go only with report = {suited}")
        return self


class ScheduleSettings(Settings):
    schedule: tuple[Schedule, ...] = ()


def _reports() -> dict[str, "Report"]:
    from bot.app.reports import offered_reports  # It loads Slack's client, which most commands never need.

    return offered_reports()
