"""What a feature asks `jibiki doctor` to look at."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from bot.app.core import Core
from bot.app.features import parts
from bot.cli.doctor.finding import Finding
from knowledge.audience import COMPANY, PUBLIC


@dataclass(frozen=True)
class ChannelUse:
    channel: str
    purpose: str
    staff_only: bool = True
    if_public: tuple[str, str] | None = None
    """What is wrong if anyone can join it, and the fix."""
    must_be_private: bool = False


@dataclass(frozen=True)
class PlannedReport:
    report: str
    currencies: tuple[str, ...]


@dataclass(frozen=True)
class Checks:
    """In a feature's `doctor.py`. None may post or touch the index, since the bot may be running."""

    checks: Mapping[str, Callable[[Core], Iterable[Finding]]] = field(default_factory=dict)
    """By the subject to name if the check itself breaks."""
    channels: Callable[[Core], Iterable[ChannelUse]] = lambda _: ()
    people: Callable[[Core], Iterable[str]] = lambda _: ()
    """The member ids and user groups that its settings name."""
    planned: Callable[[Core], Iterable[PlannedReport]] = lambda _: ()


def all_checks() -> tuple[Checks, ...]:
    return parts("doctor", Checks)


def planned_posts(core: Core, report: str) -> list[PlannedReport]:
    """The schedules that depend on this report."""
    return [entry for checks in all_checks() for entry in checks.planned(core) if entry.report == report]


def audience_channels(labels: Iterable[tuple[str, str]]) -> list[ChannelUse]:
    """For sources or tools, each given as its name and its audience."""
    anyone = "It is public, so any member of staff can join it and read that source.", "Make the channel private."
    tied = ((name, label) for name, label in labels if label not in (COMPANY, PUBLIC))
    return [ChannelUse(label, f"audience of {name}", if_public=anyone) for name, label in tied]
