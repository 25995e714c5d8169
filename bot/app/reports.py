"""What a feature offers for a schedule to post."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from bot.app.context import Bot
from bot.app.features import parts
from bot.app.settings import Settings
from knowledge.language.text import Language
from knowledge.value import Value


class ScheduledPost(Value):
    """One slot of one schedule."""

    key: str
    """For `Delivery.post`."""
    schedule: str
    """The same for every slot of the schedule."""
    channel: str
    day: date
    currencies: tuple[str, ...] = ()


@dataclass(frozen=True)
class CurrencyChoice:
    usual: Callable[[Settings], Sequence[str]]
    read: Callable[[Settings, str, Language], tuple[str, ...]]
    """What someone typed into the form. Raises JibikiError, in their language."""
    describe: Callable[[Settings, Sequence[str]], str] = lambda _, codes: f"{codes[0]} → {', '.join(codes[1:])}"


@dataclass(frozen=True)
class Report:
    """In a feature's `report.py`."""

    name: str
    """As in `report = "fx"`."""
    title: str
    """The key of its wording."""
    post: Callable[[Bot, ScheduledPost], None]
    """Runs inside a job."""
    fit_for_outsiders: bool = False
    currencies: CurrencyChoice | None = None
    """Set if a schedule may name the report's currencies."""


def offered_reports() -> dict[str, Report]:
    return {report.name: report for report in parts("report", Report)}
