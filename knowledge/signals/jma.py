"""Follows the Japan Meteorological Agency's Atom feeds."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import urlsplit

from pydantic import AwareDatetime
from sqlalchemy import delete, select

from knowledge.news.download import SourceFailed, download
from knowledge.signals.jma_reports import GRAVE_WEATHER, Report, read_report, signals_in
from knowledge.signals.signal import Pace, Reading, expecting, parse_xml, staleness, text_at
from knowledge.signals.tables import reports
from knowledge.store.database import Database, insert_new
from knowledge.value import Value

FEEDS = "/developer/xml/feed/"
_KEPT = timedelta(days=7)
_STALE_AFTER = timedelta(hours=6)  # A feed's date is that of its last entry, and ash forecasts come every three hours.
_SHORT_FEED_HOLDS = timedelta(minutes=9)
_LONG_FEED_CHANGES = timedelta(hours=1)
_LONG_FEED_RESTS = timedelta(minutes=5)
_MOST_SECONDS = 60


class Entry(Value):
    title: str
    office: str
    path: str
    at: AwareDatetime
    summary: str


@dataclass(frozen=True)
class Jma:
    endpoint: str
    database: Database
    feed: Literal["eqvol", "extra"]
    pace: Pace = "hazards"

    @property
    def name(self) -> str:
        return "JMA" if self.feed == "eqvol" else "JMA weather"

    def read(self, moment: datetime) -> Reading:
        failures: list[str] = []
        entries = self._entries(self.feed, moment, failures)
        was_long = self._age("short", moment) > _SHORT_FEED_HOLDS or self._age("long", moment) > _LONG_FEED_CHANGES
        if was_long:
            entries += self._entries(f"{self.feed}_l", moment, failures)
        known = self._stored(moment)
        wanted = self._wanted([entry for entry in entries if entry.at > moment - _KEPT], known.values())
        new = {entry.path: entry for entry in wanted if entry.path not in known}
        with ThreadPoolExecutor(4) as pool:
            give_up = time.monotonic() + _MOST_SECONDS
            newest_first = sorted(new.values(), key=lambda entry: entry.at, reverse=True)
            failures += filter(None, pool.map(lambda entry: self._fetch(entry, give_up), newest_first))
        if not failures:
            _while_failing.pop(f"{self.endpoint.rstrip('/')}{FEEDS}{self.feed}_l.xml", None)
            for length in ("short", "long") if was_long else ("short",):
                self.database.set_note(f"jma {self.feed} {length}", moment.isoformat())
        found = (self._stored(moment) if new else known).values()
        return Reading(self.name, tuple(signals_in(filter(None, found), self.name)), failure=next(iter(failures), None))

    def _age(self, length: str, moment: datetime) -> timedelta:
        last = self.database.note(f"jma {self.feed} {length}")
        return abs(moment - datetime.fromisoformat(last)) if last else timedelta.max

    def _entries(self, feed: str, moment: datetime, failures: list[str]) -> list[Entry]:
        address = f"{self.endpoint.rstrip('/')}{FEEDS}{feed}.xml"
        try:
            made, entries = _long_feed(address, moment) if feed.endswith("_l") else read_feed(download(address)[0])
        except SourceFailed as error:
            failures.append(f"{feed}.xml: {error}")
            return []
        if stale := staleness(made, moment, _STALE_AFTER):
            failures.append(f"{feed}.xml: {stale}")
        return entries

    def _wanted(self, entries: list[Entry], known: Iterable[Report | None]) -> list[Entry]:
        """Chosen without regard to our sites, so that the requests tell nothing of them."""
        if self.feed == "eqvol":
            return [one for one in entries if one.title.startswith(("震源・震度", "津波警報"))]
        warnings = [one for one in entries if "警報" in one.title and "時系列" not in one.title]
        grave = [one for one in warnings if GRAVE_WEATHER.search(one.summary.partition("】")[2] or one.summary)]
        # An office's later reports say when its warning is lifted.
        since = [(one.office, one.at) for one in grave] + [
            (one.office, one.issued) for one in known if one and one.areas
        ]
        first = dict(sorted(since, reverse=True))
        return [one for one in warnings if one.office in first and one.at >= first[one.office]]

    def _fetch(self, entry: Entry, give_up: float) -> str | None:
        """From our endpoint, whatever host the feed names. Returns the cause of a failure."""
        if time.monotonic() > give_up:
            return "its reports took too long"
        try:
            report = read_report(download(self.endpoint.rstrip("/") + entry.path)[0])
        except SourceFailed as error:
            return f"one of its reports: {error}"
        row = {"path": entry.path, "feed": self.feed, "at": entry.at, "report": report and report.model_dump_json()}
        with self.database.transaction() as sql:
            insert_new(sql, reports, row)
            sql.execute(delete(reports).where(reports.c.at < entry.at - 2 * _KEPT))
        return None

    def _stored(self, moment: datetime) -> dict[str, Report | None]:
        with self.database.transaction() as sql:
            rows = sql.execute(select(reports).where(reports.c.feed == self.feed, reports.c.at > moment - _KEPT)).all()
        return {row.path: Report.model_validate_json(row.report) if row.report else None for row in rows}


_while_failing: dict[str, tuple[datetime, tuple[datetime, list[Entry]]]] = {}


def _long_feed(address: str, moment: datetime) -> tuple[datetime, list[Entry]]:
    """It is megabytes long. Fetched each minute through a day of failures, it would get our address blocked."""
    last = _while_failing.get(address)
    if not last or abs(moment - last[0]) > _LONG_FEED_RESTS:
        last = _while_failing[address] = moment, read_feed(download(address, scale=3)[0])
    return last[1]


def read_feed(content: bytes) -> tuple[datetime, list[Entry]]:
    with expecting("JMA's Atom feed"):
        root = parse_xml(content)
        entries = [
            Entry(
                title=text_at(entry, "title"),
                office=text_at(entry, "author/name"),
                path="/" + urlsplit(entry.findall("link")[0].get("href", "")).path.lstrip("/"),
                at=text_at(entry, "updated"),
                summary=text_at(entry, "content"),
            )
            for entry in root.iterfind("entry")
        ]
        return datetime.fromisoformat(text_at(root, "updated")).astimezone(), entries
