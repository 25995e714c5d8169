"""Which companies a signal touches, and how hard. All of it is worked out here, on our own machine."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from graphs.signals.event import Hit, Strength
from knowledge.language.spelling import key_of
from knowledge.places.index import nearest_town
from knowledge.places.place import Place
from knowledge.signals.signal import Area, Quake, Signal
from knowledge.watchlist.legal import short_name
from knowledge.watchlist.sites import sites_of
from knowledge.watchlist.vendor import Vendor

_JMA_SCALE = ("4", "5-", "5+", "6-", "6+", "7")
_JMA_STRENGTHS = dict(zip(_JMA_SCALE, map(Strength, (1, 2, 2, 3, 3, 3)), strict=True))
_IMPACTS = {"minor": Strength.NOTABLE, "major": Strength.STRONG, "critical": Strength.SEVERE}
_ROMAN = {5: "V", 6: "VI", 7: "VII", 8: "VIII", 9: "IX"}
_KM_PER_DEGREE = 111
_TOKYO_ISLANDS = ("1336", "1338", "134")


def mercalli(magnitude: float, km: float, depth_km: float) -> float:
    """The hypocentral equation of Allen, Wald and Worden (2012). It knows nothing of soil or faults."""
    distance = math.hypot(km, depth_km)
    near_source = -0.209 + 2.042 * math.exp(magnitude - 5)
    far = 0.078 * math.log(distance / 50) if distance > 50 else 0
    return 2.085 + 1.428 * magnitude - 1.402 * math.log(math.hypot(distance, near_source)) + far


class Exposure:
    def __init__(self, vendors: Sequence[Vendor], own: Vendor) -> None:
        self.vendors, self.own = vendors, own

    @cached_property
    def places(self) -> dict[Place, list[tuple[Vendor, str]]]:
        places = defaultdict(list)
        for vendor in (self.own, *self.vendors):
            for site in sites_of(vendor):
                if site.place:
                    places[site.place].append((vendor, site.written))
        return places

    def listed_as(self, name: str) -> Vendor | None:
        return self._by_name.get(key_of(name)) or self._by_name.get(key_of(short_name(name)))

    def hits(self, signal: Signal, *, measured_in_japan: bool = False) -> tuple[Hit, ...]:
        if signal.kind == "outage":
            return (Hit.on(self.listed_as(signal.vendor) or Vendor(name=signal.vendor), _IMPACTS[signal.impact]),)
        if signal.quake and signal.source == "USGS":
            found = self._estimated(signal.quake, measured_in_japan)
        else:
            found = self._reported(signal)
        return tuple(
            Hit.on(vendor, strength, site=site, is_own=vendor is self.own, is_vague=place.kind == "country", **fields)
            for place, strength, fields in found
            if place.kind != "country" or strength > Strength.NOTABLE
            for vendor, site in self.places[place]
        )

    @cached_property
    def _by_name(self) -> dict[str, Vendor]:
        short = {key_of(short_name(name)): vendor for vendor in self.vendors for name in vendor.names}
        return short | {key_of(vendor.name): vendor for vendor in self.vendors}

    def _estimated(self, quake: Quake, skips_japan: bool) -> Iterator[tuple[Place, Strength, dict[str, object]]]:
        magnitude, latitude, longitude = quake.magnitude, quake.latitude, quake.longitude
        if magnitude is None or latitude is None or longitude is None or mercalli(magnitude, 0, quake.depth_km) < 5:
            return
        has_areas = any(place.kind != "town" for place in self.places)
        nearest = nearest_town(latitude, longitude) if has_areas else None
        reach = next((km for km in range(20, 2000, 20) if mercalli(magnitude, km, quake.depth_km) < 5), 2000)
        for place in self.places:
            if place.kind == "town" and abs(place.latitude - latitude) * _KM_PER_DEGREE > reach:
                continue
            if skips_japan and place.country == "JP":
                continue
            # Of a region or a country, take the town nearest the epicentre.
            point = nearest if nearest and place.kind != "town" and place.contains(nearest) else place
            km = point.km_from(latitude, longitude)
            mmi = min(mercalli(magnitude, km, quake.depth_km), quake.greatest_mmi or 12)
            if mmi >= 5:
                # A great earthquake shakes for longer, which stops precise machines further away.
                is_strong = mmi >= (5.5 if magnitude >= 6 else 6)
                strength = Strength.SEVERE if mmi >= 7 else Strength.STRONG if is_strong else Strength.NOTABLE
                area = "" if place.kind == "town" else point.name
                yield place, strength, {"grade": _ROMAN[min(round(mmi), 9)], "km": round(km), "area": area}

    def _reported(self, signal: Signal) -> Iterator[tuple[Place, Strength, dict[str, object]]]:
        by_code: defaultdict[str, list[Area]] = defaultdict(list)
        for area in signal.areas:
            if _strength(signal, area):
                by_code[area.code].append(area)
                if len(area.code) > 2 and not area.code.startswith(_TOKYO_ISLANDS):
                    by_code[f"in {area.code[:2]}"].append(area)
        for place in self.places if by_code else ():
            if place.country != "JP" or not place.code:
                continue
            codes = (place.code, place.code[:2]) if place.kind == "town" else (place.code, f"in {place.code}")
            if areas := [area for code in codes for area in by_code.get(code, ())]:
                worst = max(areas, key=lambda one: (_strength(signal, one) or 0, _rung(one.grade)))
                is_the_site = place.kind == "town" and worst.code == place.code
                if strength := _strength(signal, worst):
                    yield place, strength, {"grade": worst.grade, "area": "" if is_the_site else worst.name}


def _strength(signal: Signal, area: Area) -> Strength | None:
    if signal.kind == "quake":
        return _JMA_STRENGTHS.get(area.grade)
    return Strength.SEVERE if area.grade == "大津波警報" or "特別警報" in area.grade else Strength.STRONG


def _rung(grade: str) -> int:
    return _JMA_SCALE.index(grade) if grade in _JMA_SCALE else 0
