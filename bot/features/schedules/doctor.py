from collections.abc import Iterator

from bot.app.core import Core
from bot.app.reports import offered_reports
from bot.cli.doctor.checks import ChannelUse, Checks, PlannedReport
from bot.features.schedules.settings import Schedule, ScheduleSettings
from bot.features.schedules.store import Subscription, made_in_slack


def _active(core: Core) -> list[Schedule | Subscription]:
    """Unlike the bot's own list, this starts none of them."""
    stored = (entry for entry in made_in_slack(core.database) if not entry.paused)
    return [*ScheduleSettings.of(core.settings).schedule, *stored]


def _channels(core: Core) -> Iterator[ChannelUse]:
    for entry in _active(core):
        purpose = f"{entry.report} at {entry.at:%H:%M} {core.settings.timezone}"
        yield ChannelUse(entry.channel, purpose, staff_only=not offered_reports()[entry.report].fit_for_outsiders)


def _planned(core: Core) -> list[PlannedReport]:
    return [PlannedReport(entry.report, entry.currencies) for entry in _active(core)]


CHECKS = Checks(channels=_channels, planned=_planned)
