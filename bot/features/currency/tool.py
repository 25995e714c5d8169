"""Exchange rates, and vendors' exposure to them, as evidence."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bot.app.core import Core
from bot.app.tools import FeatureTool
from bot.features.currency import phrasing
from bot.features.currency.exposure import VendorExposure, exposure_of_vendors
from bot.features.currency.layout import Line, Table, lay_out, providers_of
from bot.features.currency.services import currency_services
from bot.features.currency.understood import understood
from bot.wording import day, say
from graphs.currency.graph import look_up
from graphs.currency.outcome import Conversion, ExposureReport, Figures, Report, Sheet
from graphs.currency.recognise import currencies_named, is_about_rates, latest_rates, rate_request
from graphs.currency.request import ExposureRequest, Refusal, Refused, Request, SheetRequest, Typed
from graphs.currency.restating import understand_with_help
from graphs.currency.state import Services
from graphs.tools import Tool
from knowledge.audience import COMPANY, PUBLIC, Audience
from knowledge.errors import JibikiError
from knowledge.evidence import Evidence, Query
from knowledge.language.parts import questions_in
from knowledge.language.text import Language, fold
from knowledge.value import Value
from knowledge.watchlist.names import Names

_OUR_COSTS = re.compile(
    r"\b(?:we pay|costs? us|our (?:spend|costs?|bills?)|vendors?|suppliers?|exposure)\b|取引先|仕入|調達|支払"
)
_FOLLOWS_UP = re.compile(
    r"^\W*(?:(?:thanks|ok)\W+)?(?:and|also|(?:what|how) about|same for|じゃあ|では|あと)|(?:も|だと"
    r"|なら)(?:お願い|教えて|\W*$)|^[^ぁ-ゖ]+は\?$"
)
_MOST_ROWS = 40


class _Files(Value):
    request: SheetRequest
    language: Language


def gather_rates(services: Services, exposure: VendorExposure, query: Query, audience: Audience) -> list[Evidence]:
    # Currencies and dates go to the rate service, so they come from the asker, whatever a model asks for.
    asked, language = query.asked_for or query.text, query.language
    try:
        request = _request(query, services)
    except Refusal as refusal:
        return [_refusal(refusal.refused, query)]
    if request is None and not query.asked_for:
        return []
    request = request or latest_rates(currencies_named(asked, services.conventions), services.usual)
    outcome = look_up(request, language, replace(services, gateway=None))
    if isinstance(outcome, Refused):
        return [_refusal(outcome, query)]
    is_moving = isinstance(outcome, Report) and outcome.request.with_history
    text = "\n".join(_lines(outcome, language, with_history=bool(query.asked_for) or is_moving))
    is_private = isinstance(request, ExposureRequest) or (request.own and not request.own.value and services.books)
    has_files = isinstance(outcome, Sheet) and outcome.request.file
    rates = Evidence(
        title=_title(outcome, language),
        text=text,
        label=COMPANY if is_private else PUBLIC,
        is_reply=not query.asked_for,
        is_whole_reply=_is_all_that_is_asked(query),
        files=_Files(request=outcome.request, language=language).model_dump_json() if has_files else None,
    )
    wants_vendors = isinstance(outcome, Report) and audience.may_read(COMPANY)
    return [rates, *(_exposure(exposure, query, outcome) if isinstance(outcome, Report) and wants_vendors else ())]


def _request(query: Query, services: Services) -> Request | None:
    """The whole message is read, since its date or amount may stand in another sentence than its question."""
    conventions = services.conventions
    part = query.asked_for or query.text
    message = query.message or part
    is_a_part = part != message and part.split()[-1] in message
    earlier = [text for text in query.earlier if text.split() and not (is_a_part and text.split()[-1] in message)]
    follows_up = bool(earlier and _FOLLOWS_UP.search(fold(message)) and _is_a_request(earlier[-1], services))
    typed = Typed(text=message, earlier=earlier[-1] if follows_up else None)
    if is_a_part and not is_about_rates(part):
        return None
    try:
        return rate_request(typed, conventions) or (rate_request(Typed(text=part), conventions) if is_a_part else None)
    except Refusal as refusal:
        if refusal.refused.reason != "unknown_word":
            raise
        if is_a_part:  # The words may belong to another question in the message.
            return rate_request(Typed(text=part), conventions)
        if follows_up and not is_about_rates(message):
            return None
        run_id = f"fx:{hashlib.sha256(message.encode()).hexdigest()[:16]}"
        return understand_with_help(typed, conventions, services.gateway, run_id)


def _is_all_that_is_asked(query: Query) -> bool:
    return not query.asked_for and query.text == (query.message or query.text) and len(questions_in(query.text)[1]) < 2


def _is_a_request(text: str, services: Services) -> bool:
    try:
        return rate_request(Typed(text=text), services.conventions) is not None
    except Refusal:
        return False


def _title(outcome: Figures, language: Language) -> str:
    match outcome:
        case Report():
            return say(
                language, "currency.rates_title", provider=providers_of(outcome), date=day(language, outcome.date)
            )
        case Sheet():
            return say(language, "currency.sheet_title", provider=providers_of(outcome))
        case ExposureReport():
            return say(language, "exposure.title")
        case Conversion():
            return understood(outcome.request, language)


def _lines(outcome: Figures, language: Language, *, with_history: bool) -> Iterator[str]:
    """Each row of a table stands alone, so that it can be quoted."""
    is_cut = False
    opening, *parts = lay_out(outcome, language)
    if isinstance(outcome, Report):  # The evidence's title has the date.
        parts.remove(Line(phrasing.title(outcome, language)))
    if providers_of(outcome):  # The evidence's title names them.
        parts.pop()
    assert isinstance(opening, Line)
    figures = [part for part in parts if isinstance(part, Line) and part.style == "strong"]
    # A lone figure joins the opening, unless a doubt about it must be read first.
    if len(figures) == 1 and not isinstance(outcome, Sheet) and all(note.reason == "gap" for note in outcome.notes):
        opening = Line(f"{opening.text} — {figures[0].text}")
        parts.remove(figures[0])
    for part in (opening, *parts):
        if isinstance(part, Line) and (with_history or part.style != "history"):
            yield part.text
        elif isinstance(part, Table) and (with_history or not part.is_history):
            is_cut |= len(part.rows) > _MOST_ROWS
            for row in part.rows if len(part.rows) <= _MOST_ROWS else ():
                cells = (f"{part.headings[at]} {row[at]}" for at in sorted(part.figures))
                is_open = row[-1] == say(language, "currency.incomplete")
                yield f"{row[0]} {row[1]}: {', '.join(cells)}" + (f" ({row[-1]})" if is_open else "")
    if is_cut:
        yield say(language, "currency.too_long_for_a_reply")


def _exposure(exposure: VendorExposure, query: Query, report: Report) -> list[Evidence]:
    asked = query.asked_for or query.text
    try:
        vendors = exposure.read_vendors()
    except JibikiError:  # The vendors tool reports this; the rates still stand.
        return []
    named = Names(vendors).named_in(asked)
    is_a_conversion = any(leg.amount for leg in report.request.legs)
    if not named and (query.asked_for or (_OUR_COSTS.search(fold(asked)) and not is_a_conversion)):
        earlier = Names(vendors).named_in(query.earlier[-1]) if query.earlier else []
        named = earlier or list(vendors)
    lines = exposure.lines(named, report.date, query.language)
    title = say(query.language, "exposure.title")
    return [Evidence(title=title, text="\n".join(lines), label=COMPANY)] if lines else []


def _refusal(refused: Refused, query: Query) -> Evidence:
    language = query.language
    if refused.reason == "service_down":
        raise JibikiError(phrasing.explain(refused, "en"))
    label = COMPANY if refused.reason in ("own_table_unread", "no_own_rate", "no_exposure", "far_rate") else PUBLIC
    return Evidence(
        title=say(language, "currency.rates_refused"),
        text=phrasing.explain(refused, language),
        label=label,
        is_reply=not query.asked_for,
    )


def _gather(core: Core, query: Query, audience: Audience) -> list[Evidence]:
    return gather_rates(currency_services(core, audience), exposure_of_vendors(core), query, audience)


def _files(core: Core, wanted: str, audience: Audience) -> Iterator[tuple[str, bytes]]:
    from bot.features.currency.posting import files_of_sheet

    files = _Files.model_validate_json(wanted)
    sheet = look_up(files.request, files.language, currency_services(core, audience))
    if not isinstance(sheet, Sheet):  # Its rates were stored a moment ago, so the job tries again.
        raise JibikiError("The rate sheet could not be made again for its file.")
    return files_of_sheet(sheet, files.language)


def _build(core: Core) -> Tool:
    return Tool(
        TOOL.name, "Exchange rates, and their cost to our vendor spend.", partial(_gather, core), PUBLIC, local=True
    )


TOOL: FeatureTool = FeatureTool(
    "rates",
    "currency.tool",
    _build,
    warm_up=lambda core: currencies_named("ready", currency_services(core).conventions),
    files=_files,
)
