import re
from typing import Annotated

from babel.core import get_global
from babel.numbers import get_territory_currencies
from pydantic import AfterValidator

from bot.app.currency_codes import Code, Currencies
from bot.app.section import Section, Url
from bot.app.settings import Endpoints, Settings
from knowledge.rates.frankfurter import Frankfurter


def _provider(written: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{1,19}", written.strip()):
        raise ValueError(f'"{written}" is not the key of one Frankfurter provider, such as "ECB"')
    return written.strip().upper()


class Currency(Section):
    provider: Annotated[str, AfterValidator(_provider)] = "ECB"
    currencies: Currencies = ("USD", "EUR", "JPY")


class CurrencyEndpoints(Endpoints):
    frankfurter: Url = "https://api.frankfurter.dev"


class CurrencySettings(Settings):
    home_currency: Code | None = None
    fx: Currency = Currency()

    @property
    def books_currency(self) -> str:
        """Unless it is set: that of the time zone's country, or else the first of the team's usual currencies."""
        zone = get_global("zone_aliases").get(self.timezone.key, self.timezone.key)
        country = get_global("zone_territories").get(zone)
        local = get_territory_currencies(country) if country else []
        return self.home_currency or next(iter(local), self.fx.currencies[0])

    @property
    def rate_service(self) -> Frankfurter:
        return Frankfurter(CurrencyEndpoints.of(self.endpoints).frankfurter, self.fx.provider)
