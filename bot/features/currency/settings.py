import re
from typing import Annotated

from babel.core import get_global
from babel.numbers import get_territory_currencies
from pydantic import AfterValidator, BeforeValidator, Field

from bot.app.currency_codes import Code, Currencies
from bot.app.section import Location, Section, Url
from bot.app.settings import Endpoints, Settings
from knowledge.rates.frankfurter import Frankfurter


def _provider(written: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{1,19}", written.strip()):
        raise ValueError(f'"{written}" is not the key of one Frankfurter provider, such as "ECB"')
    return written.strip().upper()


def _one_or_many(written: object) -> object:
    return [written] if isinstance(written, str) else written


class Currency(Section):
    provider: Annotated[str, AfterValidator(_provider)] = "ECB"
    second_provider: Annotated[str, AfterValidator(lambda written: written and _provider(written))] = "BDI"
    """For the currencies that `provider` lacks. Empty for none."""
    currencies: Currencies = ("USD", "EUR", "JPY")
    year_end_month: Annotated[int, Field(ge=1, le=12)] | None = None
    own_rates: Annotated[tuple[Location, ...], BeforeValidator(_one_or_many)] = ()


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
    def year_end_month(self) -> int:
        """Unless it is set: March for books kept in yen or in Japanese, where 年度 means that, or else December."""
        return self.fx.year_end_month or (3 if self.books_currency == "JPY" or self.language == "ja" else 12)

    @property
    def second_rate_service(self) -> Frankfurter | None:
        return Frankfurter(self.rate_service.url, self.fx.second_provider) if self.fx.second_provider else None

    @property
    def rate_service(self) -> Frankfurter:
        return Frankfurter(CurrencyEndpoints.of(self.endpoints).frankfurter, self.fx.provider)
