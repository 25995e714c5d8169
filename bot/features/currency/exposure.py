"""Vendors' exposure to the rates, in words. It is `company` content."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

from bot.app.core import Core
from bot.features.currency.phrasing import figure, percent
from bot.features.currency.services import currency_services, watched_vendors
from bot.features.currency.settings import CurrencySettings
from bot.wording import say
from graphs.currency.exposure import COMPARED, Exposed, Exposure, exposure_of
from graphs.currency.figures import Span
from graphs.currency.outcome import Report
from knowledge.audience import COMPANY, Audience
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.rates.history import ReadRates
from knowledge.watchlist.vendor import Vendor

log = logging.getLogger(__name__)

_MOST_AFFECTED = 5


@dataclass(frozen=True)
class VendorExposure:
    read_vendors: Callable[[], Sequence[Vendor]]
    home_currency: str
    read_rates: ReadRates

    def for_report(self, report: Report, audience: Audience, language: Language) -> list[str]:
        """For the vendors that are paid in one of the report's currencies."""
        if not audience.may_read(COMPANY):
            return []
        try:
            vendors = self.read_vendors()
        except JibikiError as error:
            log.warning("%s", error)
            return [say(language, "exposure.unread")]
        reported = {code for pair in report.request.pairs for code in pair}
        return self.lines([vendor for vendor in vendors if vendor.currency in reported], report.date, language)

    def lines(self, vendors: Sequence[Vendor], on: date, language: Language) -> list[str]:
        exposure = exposure_of(vendors, self.home_currency, on, self.read_rates)
        return lines_of(exposure, language) if exposure else []


def lines_of(exposure: Exposure, language: Language) -> list[str]:
    """The total, then the most affected vendors. Each line stands alone, so that it can be quoted."""
    lines = [_total(exposure, language)] if len(exposure.vendors) > 1 else []
    lines += [_vendor(vendor, exposure.home, language) for vendor in exposure.vendors[:_MOST_AFFECTED]]
    if exposure.unpriced:
        names = ", ".join(exposure.unpriced[:_MOST_AFFECTED]) + "…" * (len(exposure.unpriced) > _MOST_AFFECTED)
        lines.append(say(language, "exposure.unpriced", vendors=names))
    return lines


def exposure_of_vendors(core: Core) -> VendorExposure:
    home_currency = CurrencySettings.of(core.settings).books_currency
    return VendorExposure(partial(watched_vendors, core.settings), home_currency, currency_services(core).read_rates)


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
