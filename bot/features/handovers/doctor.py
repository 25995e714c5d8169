from collections.abc import Iterator

from bot.app.core import Core
from bot.cli.doctor.checks import ChannelUse, Checks
from bot.cli.doctor.finding import Finding, warned
from bot.features.handovers.settings import HandoverSettings

_NOBODY = "It is public and lists no people, so no expert may answer.", "Set people, or make the channel private."


def check_experts(core: Core) -> Iterator[Finding]:
    if not HandoverSettings.of(core.settings).experts:
        yield warned("Experts", "Unanswered questions reach no expert.", "Add [[experts]] with a channel.")


def _channels(core: Core) -> Iterator[ChannelUse]:
    for team in HandoverSettings.of(core.settings).experts:
        yield ChannelUse(team.channel, "experts", if_public=None if team.people else _NOBODY, must_be_private=True)


def _people(core: Core) -> list[str]:
    return [entry for team in HandoverSettings.of(core.settings).experts for entry in team.people]


CHECKS = Checks({"Experts": check_experts}, channels=_channels, people=_people)
