"""What a request was taken to mean, in words. Every reply opens with it."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from babel.dates import format_date

from bot.features.currency.phrasing import figure, kind_name, period_name
from bot.wording import day, say
from graphs.currency.request import ConversionRequest, ExposureRequest, RateRequest, Request, SheetRequest
from knowledge.language.dates import Period
from knowledge.language.text import Language, shorten

_MOST_PERIODS = 4


def understood(request: Request, language: Language) -> str:
    return " · ".join(filter(None, _parts(request, language)))


def assumptions(request: Request, language: Language) -> Iterator[str]:
    if request.taken_as:
        month = format_date(date(2000, request.year_end_month, 1), "MMMM", locale=language)
        yield say(language, f"currency.taken_as_{request.taken_as}", month=month)
    if request.adds_up and len({leg.pair for leg in request.legs}) == 1:
        total = sum((leg.amount or Decimal(0) for leg in request.legs), Decimal(0))
        yield say(language, "currency.comes_to", amount=f"{figure(total)} {request.legs[0].base}")
    if request.working:
        yield say(language, "currency.working", working="; ".join(request.working))
    for key, words in (("aside", request.aside), ("left_to_model", request.left_to_model)):
        if words:
            quoted = (say(language, "currency.quoted", words=shorten(each, 80)) for each in words)
            yield say(language, f"currency.{key}", words=" ".join(quoted))


def _parts(request: Request, language: Language) -> Iterator[str]:
    if isinstance(request, ExposureRequest):
        yield from _exposure(request, language)
        return
    yield _money(request)
    match request:
        case RateRequest():
            yield day(language, request.on) if request.on else say(language, "currency.latest")
            yield say(language, "currency.measure_closing") if request.is_closing else ""
        case ConversionRequest(period=period) if period:
            yield period_name(period, language)
        case SheetRequest():
            yield from _periods(request, language)
    if request.limit:
        yield say(language, "currency.against_limit", limit=f"{figure(request.limit)} {request.legs[0].quote}")
    if own := request.own:
        is_alone = isinstance(request, ConversionRequest) and all(leg.amount is None for leg in request.legs)
        name = kind_name(own.kind, language) + (f" {figure(own.value)}" if own.value else "")
        yield (
            name
            if is_alone
            else say(
                language,
                "currency.at_own" if isinstance(request, ConversionRequest) else "currency.with_own",
                rate=name,
            )
        )


def _money(request: Request) -> str:
    legs = request.legs
    if all(leg.amount is None for leg in legs):
        return ", ".join(leg.name for leg in legs)
    amounts: dict[str, list[str]] = {}
    for leg in legs:
        amounts.setdefault(leg.quote, []).append(leg.base if leg.amount is None else f"{figure(leg.amount)} {leg.base}")
    targets: dict[str, list[str]] = {}
    for quote, given in amounts.items():
        targets.setdefault((" + " if request.adds_up else ", ").join(given).replace("+ -", "− "), []).append(quote)
    return "; ".join(f"{given} → {', '.join(quotes)}" for given, quotes in targets.items())


def _periods(request: SheetRequest, language: Language) -> Iterator[str]:
    periods = request.periods
    if request.step and (request.is_one_stretch or len(periods) > _MOST_PERIODS):
        whole = Period(request.whole.first, request.until) if request.until and len(periods) > 1 else request.whole
        yield period_name(whole, language) + ("" if request.is_one_stretch else " (…)")
    else:
        yield (" ⇔ " if request.compares else ", ").join(period_name(period, language) for period in periods)
    if request.step and len(periods) > 1:
        yield say(language, f"currency.by_{request.step}")
    if not all(period.is_day for period in periods):
        names = (say(language, f"currency.measure_{measure}") for measure in request.measures)
        yield ("・" if language == "ja" else ", ").join(names)


def _exposure(request: ExposureRequest, language: Language) -> Iterator[str]:
    yield say(language, "exposure.asked")
    yield ", ".join(leg.name for leg in request.legs) or say(language, "exposure.every_currency")
    is_named = len({each.currency for each in request.supposed}) > 1
    for each in request.supposed:
        name = f"{each.currency}: " if is_named else ""
        if each.level:
            yield name + say(language, "exposure.if_at", rate=figure(each.level))
        else:
            move = f"{each.percent:+,f}%" if each.percent else f"{each.shift:+,f}"
            yield name + say(language, "exposure.if_moved", move=move)
