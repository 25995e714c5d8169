import math
from dataclasses import dataclass
from typing import Literal

_EARTH_RADIUS_KM = 6371


@dataclass(frozen=True)
class Place:
    id: int
    kind: Literal["town", "region", "country"]
    """A region is a state, province or prefecture."""
    name: str
    country: str
    """Its ISO code."""
    region: str
    """In English. Empty for a country."""
    latitude: float
    longitude: float
    """For a region or a country, the middle of its population."""
    population: int
    code: str = ""
    """In Japan, the five-digit municipal code or the two-digit prefectural one."""

    def km_from(self, latitude: float, longitude: float) -> float:
        here, there = math.radians(self.latitude), math.radians(latitude)
        across = math.sin(math.radians(longitude - self.longitude) / 2) ** 2
        chord = math.sin((there - here) / 2) ** 2 + math.cos(here) * math.cos(there) * across
        return 2 * _EARTH_RADIUS_KM * math.asin(min(1, math.sqrt(chord)))

    def contains(self, other: "Place") -> bool:
        if self.kind == "town":
            return self.id == other.id
        return self.country == other.country and self.region in ("", other.region)
