"""Daily rates from Frankfurter v2."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated

import httpx
from pydantic import BaseModel, Field, TypeAdapter
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from knowledge.errors import JibikiError
from knowledge.rates.history import EURO

TIMEOUT_SECONDS = 15
# The service refuses more than five years of daily rates at once.
_LONGEST_RANGE = timedelta(days=5 * 365 - 1)


class RatesUnavailable(JibikiError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Frankfurter gave no rates: {cause}.")
        self.cause = cause


class _Row(BaseModel):
    date: date
    base: str
    quote: str
    rate: Annotated[Decimal, Field(gt=0)]


_ROWS = TypeAdapter(list[_Row])


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error
    return isinstance(error, httpx.NetworkError | httpx.RemoteProtocolError)


@dataclass(frozen=True)
class Frankfurter:
    url: str
    provider: str
    """A provider is always named: otherwise the service blends dozens, and its figures match nobody's books."""
    base: str = EURO

    def fetch(self, currencies: Collection[str], first: date, last: date) -> dict[str, dict[date, Decimal]]:
        """Units per `base`. The service's own cross rates are rounded, some to two digits."""
        found: dict[str, dict[date, Decimal]] = {currency: {} for currency in currencies}
        try:
            while first <= last:
                until = min(first + _LONGEST_RANGE, last)
                for row in self._rows(currencies, first, until):
                    if row.quote in found and row.base == self.base:
                        found[row.quote][row.date] = row.rate
                first = until + timedelta(days=1)
        except httpx.HTTPStatusError as error:
            raise RatesUnavailable(f"HTTP {error.response.status_code}") from error
        except httpx.HTTPError as error:
            raise RatesUnavailable(type(error).__name__) from error
        except ValueError as error:
            raise RatesUnavailable("unreadable reply") from error
        return found

    @retry(retry=retry_if_exception(_is_passing), stop=stop_after_attempt(2), wait=wait_fixed(0.3), reraise=True)
    def _rows(self, currencies: Collection[str], first: date, last: date) -> list[_Row]:
        query = {"base": self.base, "providers": self.provider, "from": first.isoformat(), "to": last.isoformat()}
        with httpx.Client(base_url=self.url, timeout=TIMEOUT_SECONDS, follow_redirects=True) as client:
            reply = client.get("v2/rates", params=query | {"quotes": ",".join(sorted(currencies))})
            if reply.status_code == httpx.codes.UNPROCESSABLE_ENTITY:
                # One code that the service does not know fails the whole request.
                reply = client.get("v2/rates", params=query)
        return _ROWS.validate_python(json.loads(reply.raise_for_status().content, parse_float=Decimal))
