from collections.abc import Iterator

from bot.app.core import Core
from bot.cli.doctor.checks import Checks, planned_posts
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, warned
from bot.features.currency.services import own_rates
from bot.features.currency.settings import CurrencySettings
from knowledge.errors import JibikiError
from knowledge.rates.frankfurter import RatesUnavailable
from knowledge.rates.history import EURO, LONGEST_CLOSURE


def check_rates(core: Core) -> Iterator[Finding]:
    settings, today = CurrencySettings.of(core.settings), core.settings.today()
    posts = [*planned_posts(core, "fx"), *planned_posts(core, "fx_sheet")]
    codes = {*settings.fx.currencies, *(code for entry in posts for code in entry.currencies)} - {EURO}
    provider = settings.fx.provider
    # Only a schedule depends on it: a machine with no internet can still answer questions.
    trouble = failed if posts else warned
    try:
        rates = settings.rate_service.fetch(codes, today - LONGEST_CLOSURE, today)
        lacking = [code for code in codes if not rates[code]]
        if lacking and (second := settings.second_rate_service):
            rates |= second.fetch(lacking, today - LONGEST_CLOSURE, today)
            provider += f" with {second.provider}" if any(rates[code] for code in lacking) else ""
    except RatesUnavailable as error:
        yield trouble("Rates", str(error), f"Check [fx] provider and [endpoints] frankfurter. {NETWORK_FIX}")
        return
    if missing := sorted(code for code in codes if not rates[code]):
        fix = "Leave them out, or set [fx] provider to one that publishes them."
        yield trouble("Rates", f"{provider} has no recent rate for {', '.join(missing)}.", fix)
    else:
        yield passed("Rates", f"{provider}, up to {max(day for days in rates.values() for day in days)}.")


def check_own_rates(core: Core) -> Iterator[Finding]:
    settings = CurrencySettings.of(core.settings)
    try:
        entries = own_rates(settings)
    except JibikiError as error:
        yield failed("Own rates", str(error), "Mend the file, or take it out of [fx] own_rates.")
        return
    if entries:
        kinds = sorted({f"{entry.base}/{entry.quote} {entry.kind or 'budget or booking'}" for entry in entries})
        yield passed("Own rates", f"{len(entries):,} rates: {', '.join(kinds)}.")


CHECKS = Checks({"Rates": check_rates, "Own rates": check_own_rates})
