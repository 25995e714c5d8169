"""An official signal in plain words, for alerts and digests alike."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.wording import day, say
from graphs.signals.event import Hit, SignalEvent
from knowledge.language.text import Language, shorten
from knowledge.signals.signal import Signal

_MOST_ENTRIES = 3


@dataclass(frozen=True)
class SignalPhrasing:
    language: Language
    timezone: ZoneInfo

    def say(self, key: str, **values: object) -> str:
        return say(self.language, f"signals.{key}", **values)

    def time(self, moment: datetime) -> str:
        local = moment.astimezone(self.timezone)
        return f"{day(self.language, local.date())} {local:%H:%M %Z}"

    def when(self, event: SignalEvent) -> str:
        return self.say("found_at" if event.kind == "sanction" else "began_at", time=self.time(event.main.at))

    def title(self, event: SignalEvent) -> str:
        main = event.main
        coasts = dict.fromkeys(hit.area for finding in event.findings for hit in finding.hits)
        where = shorten(", ".join(coasts), 100) if main.kind == "tsunami" else main.title
        title = self.say(main.kind, title=where, vendor=main.vendor, magnitude=_magnitude(main)).rstrip(":： ")
        if event.state == "current":
            return title
        return self.say(
            "withdrawn" if event.state == "withdrawn" else f"{main.kind}_over", title=title, vendor=main.vendor
        )

    def company(self, hit: Hit) -> str:
        return hit.company or say(self.language, "risk.us")

    def effect(self, signal: Signal, hit: Hit) -> str:
        """What the signal says of this company, as in "Kikuyo: JMA intensity 6 lower"."""
        if signal.kind == "outage":
            impact, stage = self.say(signal.impact), signal.stage if signal.state == "current" else ""
            return self.say("staged", what=impact, stage=self.say(stage)) if stage else impact
        if signal.kind == "sanction":
            return self.say("similar_name" if hit.is_vague else "same_name", name=shorten(hit.grade, 200))
        what = self._grade(signal, hit)
        if signal.state == "over":
            return self.say("at_site", site=hit.site, what=self.say("lifted", what=what))
        if hit.area:
            what = self.say("on_coast" if signal.kind == "tsunami" else "in_area", what=what, area=hit.area)
        return self.say("at_site", site=hit.site, what=what)

    def change(self, event: SignalEvent, signal: Signal, hit: Hit) -> str:
        """How this line differs from the revision before."""
        here = signal.kind, hit.company, hit.site
        old = next((one for kind, one in event.earlier_hits if (kind, one.company, one.site) == here), None)
        if not old:
            return self.say("is_new")
        return self.say("was", what=self._grade(signal, old)) if hit.site and old.grade != hit.grade else ""

    def details(self, event: SignalEvent) -> list[str]:
        main = event.main
        if event.state == "withdrawn":
            names = dict.fromkeys(self.company(hit) for finding in event.findings for hit in finding.hits)
            return [self.say("withdrawn_detail", source=self.source(main), names=shorten(", ".join(names), 500))]
        lines = [main.detail]
        for party in main.parties[:_MOST_ENTRIES]:
            since = party.since and self.say("since", date=party.since)
            lines.append(shorten(" · ".join(filter(None, (party.names[0], party.listing, since, party.address))), 400))
        if more := len(main.parties[_MOST_ENTRIES:]):
            lines.append(self.say("more_entries", count=more))
        for shock in event.urgent_shocks[-_MOST_ENTRIES:]:
            signal, worst = shock.signal, max(shock.hits, key=lambda hit: hit.weight)
            about = {"magnitude": _magnitude(signal), "time": self.time(signal.at), "name": self.company(worst)}
            lines.append(self.say("strong_shock", what=self.effect(signal, worst), **about))
        if others := [
            one for one in event.other_quakes if all(one is not shock.signal for shock in event.urgent_shocks)
        ]:
            lines.append(self.say("other_quakes", count=len(others), time=self.time(max(one.at for one in others))))
        return list(filter(None, lines))

    def caveat(self, event: SignalEvent) -> str:
        if event.kind == "sanction":
            return self.say("sanction_caveat")
        return self.say("shaking_caveat") if event.kind == "quake" and event.state == "current" else ""

    def source(self, signal: Signal) -> str:
        return self.say("JMA") if signal.source.startswith("JMA") and not signal.vendor else signal.source

    def feed(self, name: str) -> str:
        return self.say(name.replace(" ", "_") + "_feed") if name in ("JMA", "JMA weather") else name

    def links(self, event: SignalEvent) -> dict[str, str | None]:
        """The address of each agency's report on it."""
        links: dict[str, str | None] = {}
        for signal in (event.main, *(finding.signal for finding in event.standing)):
            links.setdefault(self.source(signal), signal.url)
        return links

    def _grade(self, signal: Signal, hit: Hit) -> str:
        if hit.km is not None:
            return self.say("estimated", grade=hit.grade, felt=self.say(f"felt_{hit.grade}"), km=hit.km)
        if signal.kind == "quake":
            half = {"-": "lower", "+": "upper"}.get(hit.grade[-1])
            return self.say("measured", grade=self.say(half, number=hit.grade[0]) if half else hit.grade)
        if signal.kind == "tsunami":
            return self.say("major_tsunami_warning" if hit.grade.startswith("大") else "tsunami_warning")
        return self.say("emergency_warning" if "特別" in hit.grade else "danger_warning", grade=hit.grade)


def _magnitude(signal: Signal) -> str:
    return f" M{signal.quake.magnitude:.1f}" if signal.quake and signal.quake.magnitude else ""
