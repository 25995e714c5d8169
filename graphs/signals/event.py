"""Signals that touch someone on the watch list, gathered into events."""

from datetime import datetime
from enum import IntEnum

from knowledge.places.place import Place
from knowledge.signals.signal import Kind, Signal, State
from knowledge.value import Value
from knowledge.watchlist.vendor import Criticality, Money, Vendor


class Strength(IntEnum):
    NOTABLE = 1
    STRONG = 2
    SEVERE = 3


class Hit(Value):
    """How one signal touches one company."""

    company: str
    is_own: bool = False
    criticality: Criticality | None = None
    spend: tuple[Money, ...] = ()
    strength: Strength
    site: str = ""
    grade: str = ""
    """JMA's intensity or warning, the estimated Mercalli intensity in Roman numerals, or a listed name."""
    km: int | None = None
    """From the epicentre, if the grade is an estimate."""
    area: str = ""
    """Where the grade applies, if that may not be the site itself."""
    is_vague: bool = False
    """The site is a whole country, or the name is only similar."""

    @classmethod
    def on(cls, vendor: Vendor, strength: Strength, **fields: object) -> "Hit":
        about = {"company": vendor.name, "criticality": vendor.criticality, "spend": vendor.spend}
        return cls.model_validate(about | {"strength": strength} | fields)

    @property
    def weight(self) -> tuple[bool, bool, Strength, bool]:
        return self.is_urgent, not self.is_vague, self.strength, self.criticality == "high"

    @property
    def is_urgent(self) -> bool:
        """A vendor that nobody has rated may be critical."""
        if self.is_vague:
            return False
        if not self.site and self.grade:  # A listing forbids a small order as much as a large one.
            return True
        least = Strength.SEVERE if self.criticality == "middle" else Strength.STRONG
        return self.criticality != "low" and self.strength >= least


class Finding(Value):
    signal: Signal
    hits: tuple[Hit, ...]


class SignalEvent(Value):
    """An earthquake with its tsunami and aftershocks, a spell of weather, an outage, or a vendor's listing."""

    id: str
    findings: tuple[Finding, ...]
    found: datetime
    changed: datetime
    """When a reader would last have learned something."""
    revision: int = 1
    is_old_news: bool = False
    """It dates from before Jibiki began to watch, so it is for the digest alone."""
    worsened_in: int = 0
    """The last revision that brought an urgent shock, or made it urgent or graver for someone."""
    earlier_hits: tuple[tuple[Kind, Hit], ...] = ()
    """As of the revision before."""

    @property
    def standing(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.hits and finding.signal.state != "withdrawn"]

    @property
    def main(self) -> Signal:
        def merit(finding: Finding) -> tuple[bool, Strength, float]:
            signal, strengths = finding.signal, (hit.strength for hit in finding.hits)
            magnitude = signal.quake.magnitude if signal.quake else 0
            return signal.kind == "quake", max(strengths, default=Strength.NOTABLE), magnitude or 0

        return max(self.standing or self.findings, key=merit).signal

    @property
    def kind(self) -> Kind:
        return self.main.kind

    @property
    def state(self) -> State:
        """ "Withdrawn" also where a revision leaves no site touched."""
        if not self.standing:
            return "withdrawn"
        return "current" if any(finding.signal.state == "current" for finding in self.standing) else "over"

    @property
    def hits(self) -> list[tuple[Signal, Hit]]:
        """The worst of each kind at each site, and the worst first."""
        worst: dict[tuple[str, str, Kind], tuple[Signal, Hit]] = {}
        pairs = [(finding.signal, hit) for finding in self.standing for hit in finding.hits]
        main = self.main
        for signal, hit in sorted(pairs, key=lambda pair: (pair[1].weight, pair[0] is main), reverse=True):
            worst.setdefault((hit.company, hit.site, signal.kind), (signal, hit))
        return list(worst.values())

    @property
    def companies(self) -> list[str]:
        return list(dict.fromkeys(hit.company for _, hit in self.hits))

    @property
    def urgent_for(self) -> set[str]:
        current = (finding for finding in self.standing if finding.signal.state == "current")
        return {hit.company for finding in current for hit in finding.hits if hit.is_urgent}

    @property
    def other_quakes(self) -> list[Signal]:
        """Its foreshocks and aftershocks, each once though two agencies report it."""
        quakes = [self.main]
        for finding in self.standing:
            if finding.signal.quake and not any(is_same_quake(finding.signal, one) for one in quakes):
                quakes.append(finding.signal)
        return quakes[1:]

    @property
    def urgent_shocks(self) -> list[Finding]:
        """Those of its other earthquakes that would have been an alert alone, the latest last."""
        others = self.other_quakes
        found = (one for one in self.standing if one.signal in others and any(hit.is_urgent for hit in one.hits))
        return sorted(found, key=lambda finding: finding.signal.at)

    def is_worse_than(self, old: "SignalEvent") -> bool:
        def dangers(event: SignalEvent) -> dict[tuple[str, str, Kind], Strength]:
            urgent = ((one, hit) for one, hit in event.hits if hit.is_urgent and one.state == "current")
            return {(hit.company, hit.site, one.kind): hit.strength for one, hit in urgent}

        before = dangers(old)
        is_graver = any(strength > before.get(key, 0) for key, strength in dangers(self).items())
        return is_graver or len(self.urgent_shocks) > len(old.urgent_shocks)

    @property
    def gist(self) -> object:
        """What must differ for an update to be worth a reader's time."""
        hits = {(hit.company, hit.site, hit.grade, hit.strength, one.state, one.stage) for one, hit in self.hits}
        strong = [one.signal for one in self.standing if any(hit.strength > Strength.NOTABLE for hit in one.hits)]
        listings = {party.listing for finding in self.standing for party in finding.signal.parties}
        return self.state, hits, listings, sum(quake in strong for quake in self.other_quakes)


def km_between(one: Signal, other: Signal) -> float:
    """Infinite unless both have an epicentre."""
    here, there = one.quake, other.quake
    if not here or not there or here.latitude is None or there.latitude is None:
        return float("inf")
    epicentre = Place(0, "town", "", "", "", here.latitude, here.longitude or 0, 0)
    return epicentre.km_from(there.latitude, there.longitude or 0)


def is_same_quake(one: Signal, other: Signal) -> bool:
    """JMA gives the time only to the minute."""
    if one.source == other.source:
        return one.ids == other.ids
    return abs((one.at - other.at).total_seconds()) <= 90 and km_between(one, other) <= 150
