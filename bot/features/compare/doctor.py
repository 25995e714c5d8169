from collections.abc import Iterator

from bot.app.core import Core
from bot.cli.doctor.checks import Checks
from bot.cli.doctor.finding import Finding
from bot.cli.doctor.models import check_chat
from bot.features.compare.settings import CompareSettings


def check_compared_models(core: Core) -> Iterator[Finding]:
    settings = CompareSettings.of(core.settings)
    for entry in settings.compare:
        yield check_chat(f"Compared model {entry.model}", entry, settings.models.timeout_seconds)


CHECKS = Checks({"Compared model": check_compared_models})
