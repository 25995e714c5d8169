"""A vendor's own status page: Statuspage and those compatible with it, Google Cloud, AWS, or an RSS feed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from typing import Any
from urllib.parse import urljoin, urlsplit

from knowledge.language.moments import moment_of
from knowledge.language.text import shorten
from knowledge.news.article import clean
from knowledge.news.download import download
from knowledge.signals.signal import Pace, Reading, Signal, expecting, parse_xml, text_at

_CLOUDS = {
    "health.aws.amazon.com": "https://health.aws.amazon.com/public/currentevents",
    "status.cloud.google.com": "https://status.cloud.google.com/incidents.json",
    "azure.status.microsoft": "https://azure.status.microsoft/en-us/status/feed/",
}
_IS_A_FEED = re.compile(r"(?:\.json|\.rss|\.xml|/feed|/rss|/currentevents)/?$")
# summary.json holds only what is open, and Statuspage's own feeds give no impact.
_STATUSPAGE_PART = re.compile(r"/(?:api/v2(?:/.*)?|history(?:\.rss|\.atom)?|incidents(?:/\w+)?)?/?$")


@dataclass(frozen=True)
class StatusPage:
    vendor: str
    address: str
    pace: Pace = "status"

    @property
    def name(self) -> str:
        return f"{self.vendor} ({urlsplit(self.address).hostname})"

    @property
    def feed(self) -> str:
        parts = urlsplit(self.address)
        if cloud := _CLOUDS.get(parts.hostname or ""):
            return cloud
        path = _STATUSPAGE_PART.sub("", parts.path)
        if _IS_A_FEED.search(path):
            return self.address
        return parts._replace(path=f"{path}/api/v2/incidents.json", fragment="").geturl()

    def read(self, moment: datetime) -> Reading:
        content, _ = download(self.feed, scale=2)
        with expecting("a status feed that Jibiki knows"):
            if content.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
                signals = list(self._rss(content, moment))
            elif isinstance(listed := json.loads(content), dict):  # From bytes, it also reads AWS's UTF-16.
                signals = [self._statuspage(one) for one in listed["incidents"] if one.get("impact") != "maintenance"]
            else:
                signals = [self._google(one) if "external_desc" in one else self._aws(one) for one in listed]
        return Reading(self.name, tuple(signals), absent_means="over")

    def _statuspage(self, incident: dict[str, Any]) -> Signal:
        updates = incident.get("incident_updates") or [{}]
        latest = max(updates, key=lambda one: _moment(one.get("display_at") or incident["created_at"]))
        impact = incident.get("impact")
        if impact not in ("major", "critical"):  # A real outage can have the impact "none".
            is_down = any(part.get("status") == "major_outage" for part in incident.get("components") or ())
            impact = "major" if is_down else "minor"
        return self._signal(
            incident["id"],
            incident["name"],
            latest.get("body"),
            at=_moment(incident.get("started_at") or incident["created_at"]),
            updated=_moment(incident.get("updated_at") or incident["created_at"]),
            url=incident.get("shortlink") or self.address,
            state="over" if incident["status"] in ("resolved", "postmortem") else "current",
            stage=incident["status"] if incident["status"] in ("investigating", "identified", "monitoring") else "",
            impact=impact,
        )

    def _google(self, incident: dict[str, Any]) -> Signal:
        return self._signal(
            incident["id"],
            incident["external_desc"],
            ", ".join(product["title"] for product in incident.get("affected_products") or ()),
            at=_moment(incident["begin"]),
            updated=_moment(incident.get("end") or incident.get("modified") or incident["begin"]),
            url=urljoin(self.feed, incident.get("uri", "")),
            state="over" if incident.get("end") else "current",
            impact="major" if incident.get("severity") == "high" else "minor",
        )

    def _aws(self, event: dict[str, Any]) -> Signal:
        began, where = _moment(event["date"]), " ".join(filter(None, (event["service_name"], event.get("region_name"))))
        return self._signal(
            f"{where} {event['date']}",
            f"{where}: {event['summary']}",
            None,
            at=began,
            updated=began,
            url=self.address,
            state="over" if str(event["status"]) == "0" or "[RESOLVED]" in event["summary"] else "current",
            impact="major" if str(event["status"]) == "3" else "minor",
        )

    def _rss(self, content: bytes, moment: datetime) -> Iterator[Signal]:
        """Azure's lists only what is both open and widespread. Nothing says how grave another feed's items are."""
        (channel,) = parse_xml(content).findall("channel")
        is_azure = "azure" in f"{self.address} {text_at(channel, 'title')}".lower()
        for item in channel.iterfind("item"):
            published = _moment(text_at(item, "pubDate") or moment.isoformat())
            yield self._signal(
                text_at(item, "guid") or text_at(item, "title"),
                text_at(item, "title"),
                text_at(item, "description"),
                at=published,
                updated=published,
                url=text_at(item, "link") or self.address,
                impact="major" if is_azure else "minor",
            )

    def _signal(self, key: str, title: str, detail: str | None, **fields: Any) -> Signal:
        return Signal(
            ids=(f"status:{self.vendor}:{key}",),
            source=self.name,
            kind="outage",
            vendor=self.vendor,
            title=_plain(title, 200),
            detail=_plain(detail, 500),
            **fields,
        )


def _plain(markup: str | None, longest: int) -> str:
    return shorten(" ".join(unescape(re.sub(r"</?[A-Za-z][^<>]*>", " ", clean(markup))).split()), longest)


def _moment(written: object) -> datetime:
    if str(written).isdigit():
        return datetime.fromtimestamp(int(str(written)), UTC)
    if moment := moment_of(written):
        return moment
    raise ValueError("not a date")
