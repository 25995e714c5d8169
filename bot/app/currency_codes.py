"""Currencies as the settings spell them."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from graphs.currency.request import MOST_CURRENCIES
from knowledge.language import currencies


def _as_list(written: object) -> object:
    return re.findall(r"[^\s,/、]+", written) if isinstance(written, str) else written


def _code(written: str) -> str:
    code = written.strip().upper()
    if code not in currencies.codes():
        named = currencies.names().get(code.lower())
        like = ", ".join([named] if named else currencies.resembling(code))
        raise ValueError(f'"{code}" is not an ISO currency code' + (f"; did you mean {like}?" if like else ""))
    return code


def _codes(written: tuple[str, ...]) -> tuple[str, ...]:
    codes = tuple(dict.fromkeys(map(_code, written)))
    if not 2 <= len(codes) <= MOST_CURRENCIES:
        raise ValueError(f'list 2 to {MOST_CURRENCIES} currencies, the base first, as in ["USD", "JPY"]')
    return codes


Code = Annotated[str, AfterValidator(_code)]
Currencies = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_codes)]
