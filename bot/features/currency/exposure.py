"""Vendors' exposure to the rates, in words. It is `company` content."""

import logging
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from bot.app.core import Core
from bot.features.currency.phrasing import figure, percent
from bot.features.currency.services import currency_services
from bot.features.risk.services import watch_list
from bot.wording import say
from graphs.currency.exposure import COMPARED, Exposed, Exposure, exposure_of
from graphs.currency.outcome import Report, Span
from knowledge.audience import COMPANY, Audience
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.watchlist.vendor import Vendor

log = logging.getLogger(__name__)

_MOST_AFFECTED = 5


def report_exposure(core: Core, report: Report, audience: Audience, language: Language) -> list[str]:
    """For the vendors that are paid in one of the report's currencies."""
    if not audience.may_read(COMPANY):
        return []
    try:
        vendors = watch_list(core.settings).vendors
    except JibikiError as error:
        log.warning("%s", error)
        return [say(language, "exposure.unread")]
    reported = {report.base, *report.request.quotes}
    return exposure_lines(core, [vendor for vendor in vendors if vendor.currency in reported], report.date, language)


def exposure_lines(core: Core, vendors: Sequence[Vendor], on: date, language: Language) -> list[str]:
    """The total, then the most affected vendors. Each line stands alone, so that it can be quoted."""
    exposure = exposure_of(vendors, core.settings.books_currency, on, currency_services(core).read_rates)
    if exposure is None:
        return []
    lines = [_total(exposure, language)] if len(exposure.vendors) > 1 else []
    lines += [_vendor(vendor, exposure.home, language) for vendor in exposure.vendors[:_MOST_AFFECTED]]
    if exposure.unpriced:
        names = ", ".join(exposure.unpriced[:_MOST_AFFECTED]) + "…" * (len(exposure.unpriced) > _MOST_AFFECTED)
        lines.append(say(language, "exposure.unpriced", vendors=names))
    return lines


def _total(exposure: Exposure, language: Language) -> str:
    moves = (_move(exposure.extra(span), span, exposure.home, language) for span in COMPARED)
    return say(
        language,
        "exposure.total",
        count=len(exposure.vendors),
        currencies=", ".join(sorted({vendor.currency for vendor in exposure.vendors})),
        cost=f"{figure(exposure.cost)} {exposure.home}",
        moves=say(language, "exposure.and").join(moves),
    )


def _vendor(vendor: Exposed, home: str, language: Language) -> str:
    moves = (
        f"{_move(move.extra, move.span, home, language)} ({percent(move.change_percent)})" for move in vendor.moves
    )
    return say(
        language,
        "exposure.vendor",
        vendor=vendor.vendor,
        spend=f"{figure(vendor.spend)} {vendor.currency}",
        cost=f"{figure(vendor.cost)} {home}",
        moves=say(language, "exposure.and").join(moves),
    )


def _move(extra: Decimal, span: Span, home: str, language: Language) -> str:
    phrase = "exposure.more" if extra >= 0 else "exposure.less"
    return say(language, phrase, amount=f"{figure(abs(extra))} {home}", when=say(language, f"exposure.ago_{span}"))
