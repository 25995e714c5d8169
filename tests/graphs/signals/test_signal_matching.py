import random
from datetime import timedelta

import pytest

from graphs.risk.profile import NOBODY
from graphs.signals.exposure import Exposure
from graphs.signals.revising import findings_in, revise
from graphs.signals.screening import screen
from knowledge.signals.signal import Area, Party, Quake, Reading, Signal
from knowledge.store.schema import now
from knowledge.watchlist.vendor import Vendor


@pytest.mark.parametrize(
    ("vendor", "listed", "match"),
    [
        ("Kestrel Import & Export Co., Ltd.", "KESTREL IMPORT AND EXPORT COMPANY LIMITED", "same"),
        ("Vektor-Prom OOO", "LIMITED LIABILITY COMPANY VEKTOR PROM", "same"),
        ("Müller Präzision GmbH", "MULLER PRAZISION GMBH", "same"),
        ("ZQT Corporation", "ZQT Corporation", "same"),
        ("Zhenrui", "Zhenrui Technologies Co., Ltd.", "similar"),
        ("Shenzhen Zhenrui Optics", "Zhenrui Optics Shenzhen Co", "similar"),
        ("Delta Inc.", "DELTA LLC", "similar"),
        ("Delta Inc.", "Delta Parts Supply FZC", None),
        ("Hebei Steel", "Hebei Semiconductor", None),
    ],
)
def test_names_are_compared_as_lists_write_them(vendor, listed, match):
    reading = Reading("US", parties=(Party(names=(listed,), listing="SDN"),))
    found = ["similar" if one.hits[0].is_vague else "same" for one in screen(reading, [Vendor(name=vendor)], now())]
    assert found == ([match] if match else [])


@pytest.mark.parametrize(
    ("site", "code", "is_hit"),
    [
        ("Kumamoto Prefecture", "43404", True),
        ("Tokyo", "13101", True),
        ("Tokyo", "13421", False),
        ("菊陽町", "43100", False),
    ],
)
def test_a_prefecture_is_hit_when_a_town_in_it_is(site, code, is_hit):
    areas = (Area(code=code, name="町", grade="6-"),)
    signal = Signal(ids=("e",), source="JMA", kind="quake", at=now(), updated=now(), title="", areas=areas)
    assert bool(Exposure([Vendor(name="Acme", sites=(site,))], NOBODY).hits(signal)) == is_hit


@pytest.mark.parametrize("seed", range(20))
def test_however_earthquakes_arrive_each_is_in_one_event_and_a_second_look_changes_nothing(seed):
    chance, moment, known, signals = random.Random(seed), now(), {}, []
    towns = ("Hualien", "Yilan", "Taitung")
    exposure = Exposure([Vendor(name=town, sites=(town,)) for town in towns], NOBODY)

    def look():
        readings = [Reading("USGS", tuple(signals))]
        found = findings_in(readings, exposure, moment)
        changed = revise([*known.values()], found, readings, watched=towns, first_read={}, moment=moment)
        known.update({event.id: event for event in changed})
        return found, changed

    for number in range(12):
        quake = Quake(magnitude=chance.uniform(5, 7.5), latitude=chance.uniform(22.5, 25), longitude=121.6)
        at = moment - timedelta(hours=chance.uniform(0, 10))
        signals.append(
            Signal(ids=(str(number),), source="USGS", kind="quake", at=at, updated=at, title="", quake=quake)
        )
        if chance.random() < 0.5:
            look()
    found, _ = look()
    kept = sorted(one.signal.ids for event in known.values() for one in event.findings)
    assert kept == sorted(one.signal.ids for one in found if one.hits)
    assert look()[1] == []
