"""Which sites an article reaches: those in a place that it names, or near one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from graphs.risk.cues import kinds_in
from graphs.risk.harm import Passage
from graphs.risk.match import SURE, Match
from graphs.risk.topics import MASK, touches
from knowledge.language.spelling import plain
from knowledge.places.gazetteer import Named, locate, places_named, region_of
from knowledge.places.place import Place
from knowledge.watchlist.echoes import Echoes
from knowledge.watchlist.headlines import is_a_word
from knowledge.watchlist.phrases import Phrases
from knowledge.watchlist.places import spellings
from knowledge.watchlist.sites import Site, sites_of
from knowledge.watchlist.vendor import Vendor

# "TOKYO (Reuters) -" says where the reporter sat.
_DATELINE = re.compile(
    r"^[A-Z][A-Z ./]{2,30}(?:,[\w ,.]{0,25})?(?:\([\w ]+\))? ?(?:[-–—]+ |[–—:])|^【[^】]*】|^［[^］]*］"
)
_SENTENCES = 4
_NEXT_DOOR_KM = 15
_IN_REACH_OF_NATURE_KM = 50
_CITY = 100_000
# How certain each way of reaching a site is. Below a half, only a chat model can confirm it.
_NAMED, _INSIDE, _NEXT_DOOR, _LESSER_NAMESAKE, _IN_REACH, _SOMEWHERE = 1, 0.85, 0.75, 0.7, 0.6, 0.3

Owned = tuple[Vendor, Site]
Reach = tuple[Owned, float, int | None]


class Sites:
    def __init__(self, companies: Sequence[Vendor]) -> None:
        owned = [(company, site) for company in companies for site in sites_of(company)]
        self._at: dict[int, list[Owned]] = defaultdict(list)
        self._within: dict[tuple[str, str], list[Owned]] = defaultdict(list)
        self._grid: dict[tuple[int, int], list[Owned]] = defaultdict(list)
        for one in owned:
            if place := one[1].place:
                self._at[place.id].append(one)
                for region in {"", place.region}:
                    self._within[place.country, region].append(one)
                if place.kind == "town":
                    self._grid[round(place.latitude), round(place.longitude)].append(one)
        self._areas = {(p.country, p.region): p.id for _, s in owned if (p := s.place) and p.kind != "town"}
        unknown = [one for one in owned if not one[1].place]
        for one in unknown:
            for area in filter(None, map(locate, one[0].regions)):
                self._within[area.country, area.region].append(one)
        self._unknown = Phrases((spelling, one) for one in unknown for spelling in spellings(one[1].written))
        self._unknown_by_sound = Echoes((one[1].written, one) for one in unknown)
        abroad = {(site.written, site.place) for _, site in owned if site.place and site.place.country != "JP"}
        abroad |= {(state.name, state) for _, place in abroad if (state := region_of(place))}
        names = sorted({(name, place) for written, place in abroad for name in (written, place.name)}, key=str)
        self._by_sound = Echoes(names, least_likeness=0.65)
        self._is_empty = not owned

    def matches(self, sentences: Sequence[str]) -> list[Match]:
        """The first sentence is the headline."""
        sentences = sentences[:_SENTENCES]
        if self._is_empty or not touches(" ".join(sentences[:2])):
            return []
        lines = [_DATELINE.sub("", plain(sentence)) for sentence in sentences]
        text = "\n".join(lines)
        named = self._places_in(text)
        is_wide = bool(kinds_in(text) & {"quake", "storm"})
        found = [(one.start, one.written, reach) for one in named for reach in self._reached(one, named, is_wide)]
        areas = {one.written for one in named if one.places[0].kind != "town"}
        covers_an_area = touches(text, "nature", "strong_quake", "outage", "unrest")
        spelt = (hit for hit in self._unknown.find(text) if not hit.written.islower())
        found += [(len(hit.before), hit.written, (hit.owner, _NAMED, None)) for hit in spelt]
        heard = self._unknown_by_sound.find(text)
        found += [(len(hit.before), hit.written, (hit.owner, _INSIDE, None)) for hit in heard]
        for written in sorted({written for _, written, _ in found}, key=len, reverse=True):
            lines = [line.replace(written, MASK) for line in lines]
        passage = Passage("site", lines[0], " ".join(lines[1:])) if found else None
        spreads = touches(text, "nature", "strong_quake")
        is_one_firms = touches(lines[0], "insolvency", "distress", "misconduct", "retreat")
        is_one_firms &= not (spreads or touches(lines[0], "unrest"))
        matches = []
        for start, written, ((company, site), certainty, km) in found:
            at = text.count("\n", 0, start)
            is_elsewhere_in_it = written in areas and site.place and site.place.kind == "town" and certainty < _NAMED
            if is_one_firms or (km and not spreads) or (is_elsewhere_in_it and not covers_an_area):
                certainty = min(certainty, _SOMEWHERE)
            elif at >= (1 if km else 2):
                certainty *= _INSIDE
            matches.append(Match(company, "site", site.written, sentences[at], certainty, written, km, passage))
        return matches

    def _places_in(self, text: str) -> list[Named]:
        named = places_named(text)
        for hit in self._by_sound.find(text):
            start = len(hit.before)
            if not any(one.start <= start < one.end for one in named):
                named.append(Named(hit.written, start, start + len(hit.written), (hit.owner,)))
        return named

    def _reached(self, named: Named, everywhere: Sequence[Named], is_wide: bool) -> Iterator[Reach]:
        first = named.places[0]
        others = [one.places[0] for one in everywhere if one.written != named.written and _is_surely_a_place(one)]
        for place in named.places:
            certainty: float = _NAMED
            if place is not first and not first.contains(place):
                # With nothing to say which is meant, it is most likely the largest.
                is_as_large = place.population * 2 > first.population
                is_possible = place.population * 5 > first.population or any(o.country == place.country for o in others)
                is_likely = is_as_large or place.country == first.country
                certainty = _LESSER_NAMESAKE if is_likely else SURE if is_possible else _SOMEWHERE
            if place.kind == "country":
                certainty = _SOMEWHERE if any(map(place.contains, others)) else _IN_REACH if is_wide else SURE
            yield from ((one, certainty, None) for one in self._at.get(place.id, ()))
        if not _is_surely_a_place(named):
            return
        if first.kind != "town":
            yield from self._inside(first, others, is_wide, in_headline=named.start < 40)
        if seat := next((place for place in named.places[:2] if place.kind == "town" and first.contains(place)), None):
            yield from self._near(seat, is_wide)
            for region, certainty in ((seat.region, _INSIDE), ("", _SOMEWHERE)):
                area = self._areas.get((seat.country, region), -1)
                yield from ((one, certainty if region else _SOMEWHERE, None) for one in self._at.get(area, ()))

    def _inside(self, area: Place, others: Sequence[Place], is_wide: bool, in_headline: bool) -> Iterator[Reach]:
        """Trouble in a prefecture reaches its towns, unless the news says just where it is."""
        is_narrowed = any(area.contains(other) and other != area for other in others)
        if area.kind == "country" and is_narrowed:
            return
        for one in self._within.get((area.country, area.region), ()):
            if area.kind == "country" or (is_narrowed and not (is_wide and in_headline)):
                yield one, _SOMEWHERE, None
            else:
                is_small = one[1].place and one[1].place.km_from(area.latitude, area.longitude) < 100
                yield one, _INSIDE if is_small and not is_narrowed else _IN_REACH, None

    def _near(self, town: Place, is_wide: bool) -> Iterator[Reach]:
        row, column = round(town.latitude), round(town.longitude)
        for cell in ((row + down, column + across) for down in (-1, 0, 1) for across in (-1, 0, 1)):
            for one in self._grid.get(cell, ()):
                assert one[1].place
                km = one[1].place.km_from(town.latitude, town.longitude)
                if km <= _NEXT_DOOR_KM:
                    yield one, _NEXT_DOOR if is_wide else _IN_REACH, max(1, round(km))
                elif km <= _IN_REACH_OF_NATURE_KM and is_wide:
                    yield one, _IN_REACH, round(km)


def _is_surely_a_place(named: Named) -> bool:
    """There are towns called Police, Union and Mobile."""
    place = named.places[0]
    return place.population >= _CITY or not (is_a_word(named.written) or len(named.written) <= 2)
