"""The holidays on which the company does not work."""

from collections.abc import Container
from datetime import date
from functools import cache


def checked_place(written: str) -> str:
    place = written.strip().upper()
    try:
        holidays_of(place)
    except NotImplementedError as error:
        raise ValueError(
            f'no holidays are known for "{written}"; write a code, as in "JP", "US-NY" or "XECB"'
        ) from error
    return place


@cache
def holidays_of(place: str | None) -> Container[date]:
    """Public holidays, and in Japan also 31 December to 3 January."""
    if place is None:
        return ()
    import holidays

    code, _, region = place.partition("-")
    if len(code) > 3:
        return holidays.financial_holidays(code)
    public = holidays.country_holidays(code, subdiv=region or None)
    # Elsewhere the banks' list has half days and days that offices work.
    return holidays.country_holidays(code, categories=("public", "bank")) if public.country == "JP" else public
