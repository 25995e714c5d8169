"""Sites as a watch list writes them, and as the news does."""

import re
import unicodedata
from functools import cache

from babel import Locale

from knowledge.watchlist.phrases import key_of

_FACILITY = re.compile(
    r"\s+(?:plants?|factory|factories|fab|works|mill|site|office|hq|warehouse|city|prefecture|province)(?:\s*\d+)?$"
    r"|^(?:plant|factory|port|hq)(?::|\s+(?:in|of|at))\s+|(?:第.)?(?:工場|事業所|製作所|本社|支社|倉庫|拠点)$",
    re.IGNORECASE,
)
_JAPANESE_ADDRESS = re.compile(
    r"(東京都|北海道|(?:京都|大阪)府|.{2,3}県)?(?:.{1,4}郡)?(.{1,6}?市(?!市)|.{1,6}?[区町村])?"
)
_SHORT_FORMS = {"US": ("USA", "U.S."), "GB": ("UK", "Britain"), "KR": ("Korea",), "HK": ("Hong Kong", "香港")}
_CITY_STATES = ("SG", "HK")


def places_in(entry: str, *, commas_qualify: bool) -> tuple[list[str], list[str]]:
    """The sites in one entry of a cell, and the regions that only say where they are.

    "Osaka, Nagoya" is two sites and "Hsinchu, Taiwan" is one. So is "Austin, Texas" if `commas_qualify`.
    """
    entry = re.sub(r"\(([^)]*)\)", r",\1", unicodedata.normalize("NFKC", entry))
    sites: list[str] = []
    regions: list[str] = []
    for part in filter(None, (_FACILITY.sub("", part.strip()) for part in entry.split(","))):
        is_state_code = len(part) == 2 and part.isascii()
        follows_a_town = bool(sites) and not is_country(sites[-1])
        is_region = follows_a_town and (commas_qualify or is_state_code or is_country(part))
        (regions if is_region else sites).append(part)
    return sites, regions


def spellings(place: str) -> list[str]:
    """A country in both languages; 熊本県菊陽町 as 熊本 and 菊陽."""
    if country := _countries().get(key_of(place)):
        return list(country[1:])
    address = _JAPANESE_ADDRESS.match(place)
    parts = [part for part in address.groups() if part] if address else []
    return [part[:-1] if len(part) > 2 and part != "北海道" else part for part in parts] or [place]


def is_country(place: str) -> bool:
    country = _countries().get(key_of(place))
    return country is not None and country[0] not in _CITY_STATES


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """Each country's code and names, by any of its names."""
    english, japanese = Locale("en").territories, Locale("ja").territories
    named = [(code, name, japanese.get(code, name), *_SHORT_FORMS.get(code, ())) for code, name in english.items()]
    return {key_of(name): country for country in named for name in country[1:]}
