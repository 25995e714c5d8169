from collections.abc import Iterator

from bot.app.core import Core
from bot.cli.doctor.checks import Checks, planned_posts
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, warned
from bot.features.currency.settings import CurrencySettings
from knowledge.rates.frankfurter import RatesUnavailable
from knowledge.rates.history import EURO, LONGEST_CLOSURE


def check_rates(core: Core) -> Iterator[Finding]:
    settings, today = CurrencySettings.of(core.settings), core.settings.today()
    posts = planned_posts(core, "fx")
    codes = {*settings.fx.currencies, *(code for entry in posts for code in entry.currencies)} - {EURO}
    provider = settings.fx.provider
    # Only a schedule depends on it: a machine with no internet can still answer questions.
    trouble = failed if posts else warned
    try:
        rates = settings.rate_service.fetch(codes, today - LONGEST_CLOSURE, today)
    except RatesUnavailable as error:
        yield trouble("Rates", str(error), f"Check [fx] provider and [endpoints] frankfurter. {NETWORK_FIX}")
        return
    if missing := sorted(code for code in codes if not rates[code]):
        fix = "Leave them out, or set [fx] provider to one that publishes them."
        yield trouble("Rates", f"{provider} has no recent rate for {', '.join(missing)}.", fix)
    else:
        yield passed("Rates", f"{provider}, up to {max(day for days in rates.values() for day in days)}.")


CHECKS = Checks({"Rates": check_rates})
