from collections.abc import Iterator

from bot.app.core import Core
from bot.cli.doctor.checks import Checks
from bot.cli.doctor.finding import Finding, warned
from bot.features.access.doubts import doubts_of


def check_withheld(core: Core) -> Iterator[Finding]:
    for doubt in doubts_of(core):
        yield warned("Withheld", doubt.described("en"), f"If that is intended, run jibiki confirm {doubt.id}.")


CHECKS = Checks({"Withheld": check_withheld})
