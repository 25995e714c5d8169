"""The past week's earthquakes of magnitude 4.5 and up, from the US Geological Survey."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from knowledge.news.download import download
from knowledge.signals.signal import Pace, Quake, Reading, Signal, expecting, staleness

PATH = "/earthquakes/feed/v1.0/summary/4.5_week.geojson"
_STALE_AFTER = timedelta(hours=1)
_SURELY_LISTED = timedelta(days=6)


@dataclass(frozen=True)
class Usgs:
    endpoint: str
    name: str = "USGS"
    pace: Pace = "hazards"

    def read(self, moment: datetime) -> Reading:
        content, _ = download(self.endpoint.rstrip("/") + PATH)
        with expecting("USGS's GeoJSON"):
            feed = json.loads(content)
            made = _moment(feed["metadata"]["generated"])
            signals = tuple(self._signal(feature) for feature in feed["features"] if _is_an_earthquake(feature))
        return Reading(
            self.name,
            signals,
            failure=staleness(made, moment, _STALE_AFTER),
            # The world has a dozen a day, so an empty week is a fault and withdraws nothing.
            absent_means="withdrawn" if signals else "current",
            covers=(made - _SURELY_LISTED, made),
        )

    def _signal(self, feature: dict[str, Any]) -> Signal:
        about = feature["properties"]
        longitude, latitude, depth = feature["geometry"]["coordinates"]
        ids = dict.fromkeys([feature["id"], *(about.get("ids") or "").split(",")])
        return Signal(
            ids=tuple(f"usgs:{one}" for one in ids if one),
            source=self.name,
            kind="quake",
            at=_moment(about["time"]),
            updated=_moment(about.get("updated") or about["time"]),
            title=about.get("place") or f"{latitude:.1f}, {longitude:.1f}",
            url=about.get("url"),
            state="withdrawn" if about.get("status") == "deleted" else "current",
            quake=Quake(
                magnitude=about["mag"],
                latitude=latitude,
                longitude=longitude,
                depth_km=10 if depth is None else depth,
                greatest_mmi=about.get("mmi"),
            ),
        )


def _is_an_earthquake(feature: dict[str, Any]) -> bool:
    return bool(feature["geometry"]) and feature["properties"].get("type", "earthquake") == "earthquake"


def _moment(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)
