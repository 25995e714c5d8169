from collections.abc import Iterator

from bot.app.core import Core
from bot.cli.doctor.checks import ChannelUse, Checks
from bot.features.answers.settings import AnswerSettings


def _channels(core: Core) -> Iterator[ChannelUse]:
    for channel in AnswerSettings.of(core.settings).answers.listen:
        yield ChannelUse(channel, "listen", staff_only=False)


CHECKS = Checks(channels=_channels)
