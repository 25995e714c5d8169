"""Official feeds: ./run python -m benchmarks.signals CAPTURES

Serves every capture in the folder from a loopback server, and reads it as of its own date with the real readers. Then
times one look at feeds of full size, for 5,000 vendors.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.features.risk.signals.phrasing import SignalPhrasing
from graphs.risk.profile import NOBODY
from graphs.signals.exposure import Exposure
from graphs.signals.watch import look
from knowledge.places.sources import rows_of
from knowledge.signals import jma, sanctions, usgs
from knowledge.signals.jma_reports import read_report
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.watchlist.vendor import Vendor
from tests.fakes.signals import QUAKE, FakeSignals

VENDORS = [
    Vendor(name="Formosa Marble", sites=("Hualien",), criticality="high"),
    Vendor(name="Northern Wafers", sites=("Hsinchu",), criticality="high"),
    Vendor(name="石巻水産", sites=("宮城県石巻市",), criticality="high"),
    Vendor(name="Sinobright Import & Export Co., Ltd."),
    Vendor(name="Hebei Semiconductor Research Institute"),
    Vendor(name="SME Bank JSC"),
    Vendor(name="Academy of Aerospace Solid Propulsion Technology"),
    Vendor(name="Hebei Steel"),
]


def serve(file, fake, database):
    """Returns the source that reads this capture, and the moment at which it was fresh."""
    content = file.read_bytes()
    if file.suffix == ".geojson":
        fake.fixed[usgs.PATH] = content
        return usgs.Usgs(fake.url), datetime.fromtimestamp(json.loads(content)["metadata"]["generated"] / 1000, UTC)
    if file.suffix == ".csv":
        fake.fixed[sanctions.US_PATH] = content
        return sanctions.us_list(fake.url), now()
    if b"<feed" in content[:200]:
        fake.fixed |= {f"{jma.FEEDS}{name}.xml": content for name in ("eqvol", "eqvol_l")}
        made, entries = jma.read_feed(content)
        print(f"  {len(entries)} entries; the reports that they link to were not captured")
    else:
        fake.made = made = read_report(content).issued
        fake.reports.append({"title": QUAKE, "path": "/r.xml", "at": made, "xml": content.decode(), "summary": ""})
    return jma.Jma(fake.url, database, "eqvol"), made


def read_capture(file):
    words = SignalPhrasing("en", ZoneInfo("UTC"))
    with FakeSignals() as fake, tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder))
        source, made = serve(file, fake, database)
        seen = look(database, [source], Exposure(VENDORS, NOBODY), made)
        asked = [request.path for request in fake.requests]
        reading = source.read(made)
        areas = sum(len(signal.areas) for signal in reading.signals)
        print(f"  {len(reading.signals)} signals, {areas} municipalities, {len(reading.parties)} organisations")
        print(f"  {len(asked)} requests; not checked: {seen.unchecked or 'nothing'}")
        for event in seen.events:
            print(f"  {'ALERT' if event.urgent_for and not event.is_old_news else 'digest'}: {words.title(event)}")
            for line in [
                *(f"{hit.company} · {words.effect(one, hit)}" for one, hit in event.hits),
                *words.details(event),
            ]:
                print(f"    {line}")
        print(f"  a month later: {source.read(made + timedelta(days=30)).failure or 'a list has no date to go stale'}")
        database.close()


def time_full_size():
    chance = random.Random(1)
    cities = [city for city in rows_of("towns") if city["population"] > 200_000]

    def name():
        coined = "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(4)).title()
        return f"{coined} {chance.choice(['Trading', 'Precision', 'Shipping'])} {chance.choice(['Ltd', 'GmbH', 'LLC'])}"

    vendors = [Vendor(name=name(), sites=tuple(one["name"] for one in chance.sample(cities, 2))) for _ in range(5000)]
    with FakeSignals() as fake, tempfile.TemporaryDirectory() as folder:
        for number, city in enumerate(chance.sample(cities, 150)):
            fake.quake(f"q{number}", 4.5 + chance.expovariate(2.3), city["latitude"] + 0.3, city["longitude"])
        for _ in range(25_000):
            fake.list_party(name(), alt_names=f"{name()}; {name()}")
        database, exposure = Database(Path(folder)), Exposure(vendors, NOBODY)
        for label, source in (
            ("150 earthquakes, first look", usgs.Usgs(fake.url)),
            ("150 earthquakes, each later look", usgs.Usgs(fake.url)),
            ("25,000 listed organisations with 75,000 names", sanctions.us_list(fake.url)),
        ):
            started = time.process_time()
            look(database, [source], exposure, now())
            print(f"{label}: {time.process_time() - started:.2f} CPU s")
        database.close()
    print(f"peak memory, with the server's: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("captures", type=Path)
    for capture in sorted(parser.parse_args().captures.glob("*/*")):
        print(f"{capture.parent.name}/{capture.name}")
        read_capture(capture)
    time_full_size()
