"""Where a vendor's sites are."""

from dataclasses import dataclass

from knowledge.memory import working_cache
from knowledge.places.gazetteer import locate
from knowledge.places.place import Place
from knowledge.watchlist.vendor import Vendor


@dataclass(frozen=True)
class Site:
    written: str
    place: Place | None
    """None if the gazetteer does not know it. The news must then spell it as the watch list does."""


def sites_of(vendor: Vendor) -> tuple[Site, ...]:
    return _located(vendor.sites, vendor.regions, vendor.currency)


@working_cache
def _located(written: tuple[str, ...], regions: tuple[str, ...], currency: str | None) -> tuple[Site, ...]:
    sites = [Site(site, locate(site, regions + written[:10], currency)) for site in written]
    towns = [site.place for site in sites if site.place and site.place.kind == "town"]
    # The "Texas" of "Austin, Texas" only says where Austin is.
    return tuple(
        site
        for site in sites
        if not (site.place and site.place.kind != "town" and any(map(site.place.contains, towns)))
    )
