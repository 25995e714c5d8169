"""Exchange rates, and vendors' exposure to them, as evidence."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bot.app.core import Core
from bot.app.tools import FeatureTool
from bot.features.currency import phrasing
from bot.features.currency.exposure import VendorExposure, exposure_of_vendors
from bot.features.currency.services import currency_services
from bot.wording import day, say
from graphs.currency.graph import look_up
from graphs.currency.outcome import Pair, Report
from graphs.currency.recognise import currencies_named, is_about_rates, latest_rates, rate_request
from graphs.currency.request import Refusal, Refused
from graphs.currency.state import Services
from graphs.tools import Tool
from knowledge.audience import COMPANY, PUBLIC, Audience
from knowledge.errors import JibikiError
from knowledge.evidence import Evidence, Query
from knowledge.language.text import Language, fold
from knowledge.watchlist.names import Names

_OUR_COSTS = re.compile(
    r"\b(?:we pay|costs? us|our (?:spend|costs?|bills?)|vendors?|suppliers?|exposure)\b|取引先|仕入|調達|支払"
)


def gather_rates(services: Services, exposure: VendorExposure, query: Query, audience: Audience) -> list[Evidence]:
    # Currencies and dates go to the rate service, so they come from the asker, whatever a model asks for.
    asked, language = query.asked_for or query.text, query.language
    today = services.today()
    try:
        request = rate_request(asked, services.usual, today)
    except Refusal as refusal:
        return [_refusal(refusal.refused, language)]
    if request is None and not query.asked_for:
        return []
    request = request or latest_rates(currencies_named(asked, today), services.usual)
    report = look_up(request, language, services)
    if isinstance(report, Refused):
        return [_refusal(report, language)]
    assert isinstance(report, Report)
    title = say(language, "currency.rates_title", provider=report.provider, date=day(language, report.date))
    notes = [phrasing.explain(note, language) for note in report.notes]
    with_history = bool(query.asked_for or is_about_rates(asked))
    lines = [line for pair in report.pairs for line in _lines(report, pair, language, with_history=with_history)]
    rates = Evidence(title=title, text="\n".join([*lines, *notes]), label=PUBLIC)
    return [rates, *(_exposure(exposure, query, report) if audience.may_read(COMPANY) else ())]


def _lines(report: Report, pair: Pair, language: Language, *, with_history: bool) -> Iterator[str]:
    yield phrasing.headline(report, pair)
    if with_history and pair.comparisons:
        yield phrasing.movement(report, pair, language)
        for when, date, rate, change, _ in phrasing.comparison_rows(report, pair, language):
            values = {"when": when, "date": date, "rate": rate, "change": change}
            yield say(language, "currency.earlier_rate", base=report.base, quote=pair.currency, **values)


def _exposure(exposure: VendorExposure, query: Query, report: Report) -> list[Evidence]:
    asked = query.asked_for or query.text
    try:
        vendors = exposure.read_vendors()
    except JibikiError:  # The vendors tool reports this; the rates still stand.
        return []
    named = Names(vendors).named_in(asked)
    if not named and (query.asked_for or _OUR_COSTS.search(fold(asked))):
        earlier = Names(vendors).named_in(query.earlier[-1]) if query.earlier else []
        named = earlier or list(vendors)
    lines = exposure.lines(named, report.date, query.language)
    title = say(query.language, "exposure.title")
    return [Evidence(title=title, text="\n".join(lines), label=COMPANY)] if lines else []


def _refusal(refused: Refused, language: Language) -> Evidence:
    if refused.reason == "service_down":
        raise JibikiError(phrasing.explain(refused, "en"))
    return Evidence(
        title=say(language, "currency.rates_refused"), text=phrasing.explain(refused, language), label=PUBLIC
    )


def _build(core: Core) -> Tool:
    gather = partial(gather_rates, replace(currency_services(core), gateway=None), exposure_of_vendors(core))
    return Tool(TOOL.name, "Exchange rates, and their cost to our vendor spend.", gather, PUBLIC, local=True)


TOOL: FeatureTool = FeatureTool(
    "rates", "currency.tool", _build, warm_up=lambda core: currencies_named("ready", core.settings.today())
)
