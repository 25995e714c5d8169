"""Sites as a watch list writes them, and as the news does."""

import re
import unicodedata
from functools import cache

from babel import Locale

from knowledge.language.spelling import key_of
from knowledge.places.gazetteer import COORDINATES
from knowledge.places.sources import SHORT_FORMS

_FACILITY = re.compile(
    r"\s+(?:plants?|factory|factories|fab|works|mill|site|office|hq|warehouse|city|prefecture|province)(?:\s*\d+)?$"
    r"|^(?:plant|factory|port|hq)(?::|\s+(?:in|of|at))\s+|(?:第.)?(?:工場|事業所|製作所|本社|支社|倉庫|拠点)$",
    re.IGNORECASE,
)
_JAPANESE_ADDRESS = re.compile(
    r"(東京都|北海道|(?:京都|大阪)府|.{2,3}[県省])?(?:.{1,4}郡)?(.{1,6}?市(?!市)|.{1,6}?[区町村])?"
)
_BETWEEN_PLACES = re.compile(r",| and | & |(?<=[一-鿿])[・ ]|[・ ](?=[一-鿿])")
_STREET_OR_STATE_CODE = re.compile(r"\d|[A-Za-z]{2}(?: \d+)?$")
_NAMES_THAT_END_IN_CITY = ("四日市", "廿日市", "野々市")
_CITY_STATES = ("SG", "HK")


def places_in(entry: str, *, commas_qualify: bool) -> tuple[list[str], list[str]]:
    """The sites in one entry of a cell, and the regions that only say where they are.

    "Osaka, Nagoya" is two sites and "Hsinchu, Taiwan" is one. So is "Austin, Texas" if `commas_qualify`.
    """
    if COORDINATES.search(unicodedata.normalize("NFKC", entry)):
        return [entry.strip()], []
    entry = re.sub(r"\(([^)]*)\)", r",\1", unicodedata.normalize("NFKC", entry))
    pieces = [entry] if is_country(entry) else _BETWEEN_PLACES.split(entry)
    parts = [part for piece in pieces for part in _without_country(_FACILITY.sub("", piece.strip())) if part]
    towns = [part for part in parts if not is_country(part) and not _STREET_OR_STATE_CODE.match(part)]
    sites = (towns[:1] if commas_qualify else towns) or parts
    return sites, [part for part in parts if part not in sites]


def spellings(place: str) -> list[str]:
    """A country in both languages; 熊本県菊陽町 as 熊本 and 菊陽."""
    place = COORDINATES.sub("", place).strip(" ()@,")
    if country := _countries().get(key_of(place)):
        return list(country[1:])
    address = None if place in _NAMES_THAT_END_IN_CITY else _JAPANESE_ADDRESS.match(place)
    parts = [part for part in address.groups() if part] if address else []
    return [part[:-1] if len(part) > 2 and part != "北海道" else part for part in parts] or [place]


def is_country(place: str) -> bool:
    country = _countries().get(key_of(place))
    return country is not None and country[0] not in _CITY_STATES


def _without_country(place: str) -> list[str]:
    """Splits "Hsinchu Taiwan" and 台湾新竹 into a town and a country. "New Mexico" stays whole."""
    for cut in range(2, 0 if is_country(place) or len(place) > 100 else len(place) - 1):
        head, tail = place[:cut].strip(), place[cut:].strip()
        if is_country(head) and re.match("[一-鿿]", tail) and not tail.startswith(("地方", "橋")):
            return [tail, head]
        if place[cut] == " " and is_country(tail) and head.casefold() not in ("new", "north", "south", "northern"):
            return [head, tail]
    return [place]


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """Each country's code and names, by any of its names."""
    english, japanese = Locale("en").territories, Locale("ja").territories
    named = [(code, name, japanese.get(code, name), *SHORT_FORMS.get(code, ())) for code, name in english.items()]
    return {key_of(name): country for country in named for name in country[1:]}
