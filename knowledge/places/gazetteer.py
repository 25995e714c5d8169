"""Which places a text names, in English or Japanese."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from babel.numbers import get_territory_currencies

from knowledge.language.spelling import TOKEN, key_of, plain, token_key
from knowledge.places.index import begins_a_name, called, nearest_town
from knowledge.places.place import Place

COORDINATES = re.compile(r"(?<![\d.])(-?[0-8]?\d\.\d+) ?[, ] ?(-?(?:1[0-7]\d|\d?\d)\.\d+)")

_INSIDE_A_NAME = re.compile(r"[ \-‐.'’・=]{0,2}")
_KATAKANA = re.compile("[ァ-ヺー]{2}")
_KANJI = re.compile("[一-鿿々]{2}")
_ENDS_A_PLACE = re.compile("[都道府県省州郡市区町村]")
_PRECEDES_A_PLACE = re.compile("[都道府県省州郡部日米独英仏]")
_FOLLOWS_A_PLACE = re.compile(
    "[都道府県省州郡市区町村港湾沖内産発]|[東西南北中][部岸]|地[方域区震]|周辺|近[郊海]|郊外|全[域土県]|沿岸|一帯|半島|本島|平野"
    "|工[場業]|空港|本社|豪雨|当局|政府|直撃|上陸"
)
_REGION_AFTER = re.compile(r" (?:prefecture|province|state|region)\b|[州省県]", re.IGNORECASE)
_SECOND_NAME_COUNTS_AS = 0.02


@dataclass(frozen=True)
class Named:
    written: str
    start: int
    end: int
    """In the text once it is `plain`."""
    places: tuple[Place, ...]
    """All that have this name, the likeliest first."""


def places_named(text: str) -> list[Named]:
    """Where the text gives a name's region or country too, as in "Hamilton, Ontario", its namesakes are left out."""
    found = list(_names_in(plain(text)))
    return [replace(one, places=_narrowed(one, found)) for one in found]


def locate(site: str, around: Sequence[str] = (), currency: str | None = None) -> Place | None:
    """The place that a site's name, address or coordinates mean.

    Of several with one name, it takes the one that is in or beside the places `around` it, then one that uses the
    `currency`, then the largest.
    """
    if point := COORDINATES.search(plain(site)):
        latitude, longitude = float(point[1]), float(point[2])
        town = nearest_town(latitude, longitude) or Place(0, "town", site, "", "", 0, 0, 0)
        return replace(town, latitude=latitude, longitude=longitude)
    named = places_named(site if site[:1].isupper() and not site.isupper() else site.title())
    if not named:
        return None
    named = [one for one in named if not plain(site).startswith("郡", one.end)] or named
    # An address in Japanese ends with its smallest part, and one in English begins with it.
    towns = [one for one in named if one.places[0].kind == "town"]
    inner = [one for one in named if not any(_lies_in(other, one) for other in named if other is not one)]
    candidates = (towns or inner or named)[0].places
    hints = [one.places[0] for text in around if text != site for one in places_named(text)]

    def fit(place: Place) -> tuple[bool, bool, bool, bool]:
        is_inside = any(hint.kind != "town" and hint.contains(place) for hint in hints)
        is_paid_in = currency not in (None, "USD") and currency in get_territory_currencies(place.country)
        # "Osaka" is the city before it is the prefecture, but "Texas" is not a village of that name.
        is_its_seat = place.kind == "town" and candidates[0].contains(place) and place.population > 100_000
        return is_inside, is_paid_in, any(hint.country == place.country for hint in hints), is_its_seat

    return max(candidates, key=fit)


def region_of(place: Place) -> Place | None:
    areas = (area for area, _ in called(key_of(place.region)) if area.kind == "region")
    return next((area for area in areas if area.contains(place)), None)


def is_a_place(name: str, least_population: int = 0) -> bool:
    return any(
        place.population >= least_population and (main or not name.isascii()) for place, main in called(key_of(name))
    )


def _names_in(text: str) -> Iterator[Named]:
    tokens = list(TOKEN.finditer(text))
    taken = 0
    for first, token in enumerate(tokens):
        start = token.start()
        if start < taken or token[0][0].islower() or token[0][0].isdigit():
            continue
        pair = text[max(start - 1, 0) : start + 1]
        if _KATAKANA.match(pair) or (_KANJI.match(pair) and start != taken and not _PRECEDES_A_PLACE.match(pair)):
            continue
        key, longest = "", None
        for at in range(first, len(tokens)):
            end = tokens[at].end()
            key += token_key(tokens[at][0])
            if not begins_a_name(key) or (
                at > first and not _INSIDE_A_NAME.fullmatch(text, tokens[at - 1].end(), tokens[at].start())
            ):
                break
            if len(key) > 1 and called(key) and _ends_here(text, end):
                longest = Named(text[start:end], start, end, _likeliest(key, bool(_REGION_AFTER.match(text, end))))
        if longest:
            taken = longest.end
            yield longest


def _ends_here(text: str, end: int) -> bool:
    """川崎 is a place in 川崎港, but not in 川崎重工."""
    if _KANJI.match(text, end - 1):
        return bool(
            _ENDS_A_PLACE.match(text, end - 1) or _FOLLOWS_A_PLACE.match(text, end) or called(text[end : end + 2])
        )
    return not _KATAKANA.match(text, end - 1)


def _likeliest(key: str, is_a_region: bool) -> tuple[Place, ...]:
    ranked = sorted(called(key), key=lambda one: -one[0].population * (1 if one[1] else _SECOND_NAME_COUNTS_AS))
    places = tuple(place for place, _ in ranked)
    return tuple(place for place in places if is_a_region and place.kind == "region") or places


def _lies_in(inner: Named, outer: Named) -> bool:
    return any(area != one and area.contains(one) for area in outer.places for one in inner.places)


def _narrowed(one: Named, found: Sequence[Named]) -> tuple[Place, ...]:
    areas = [other.places[0] for other in found if other.written != one.written and other.places[0].kind != "town"]
    for kind in ("region", "country"):
        inside = [p for p in one.places if any(area.kind == kind and area != p and area.contains(p) for area in areas)]
        if inside and one.places[0].kind != "country":
            return tuple(inside)
    return one.places
