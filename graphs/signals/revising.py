"""Brings the known events up to date with what the feeds now say."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta

from graphs.signals.event import Finding, SignalEvent, is_same_quake, km_between
from graphs.signals.exposure import Exposure
from graphs.signals.screening import screen
from knowledge.signals.signal import Reading, Signal

_SEQUENCE = timedelta(days=3)
_SEQUENCE_KM = 100
_NEWS_AT_FIRST = timedelta(days=3)
_URGENT_AT_FIRST = timedelta(hours=12)
_LONGEST_CATCH_UP = timedelta(days=14)


def findings_in(readings: Sequence[Reading], exposure: Exposure, moment: datetime) -> list[Finding]:
    """The greatest earthquakes first, so that the lesser ones join them."""
    signals = [signal for reading in readings for signal in reading.signals]
    measured = [one for one in signals if one.quake and one.areas and one.state == "current"]
    findings = [
        Finding(
            signal=signal.model_copy(update={"areas": ()}),
            hits=exposure.hits(signal, measured_in_japan=any(is_same_quake(signal, one) for one in measured)),
        )
        for signal in sorted(signals, key=lambda one: (-_magnitude(one), one.at))
    ]
    lists = (reading for reading in readings if reading.parties)
    return findings + [finding for reading in lists for finding in screen(reading, exposure.vendors, moment)]


def revise(
    known: Sequence[SignalEvent],
    findings: Sequence[Finding],
    readings: Sequence[Reading],
    *,
    watched: Collection[str],
    first_read: dict[str, datetime],
    moment: datetime,
) -> list[SignalEvent]:
    """The events that are new or differ. `first_read` is when each source was first read, if it has been."""
    before = {event.id: event for event in known}
    events = dict(before)
    homes = {key: event.id for event in known for finding in event.findings for key in finding.signal.ids}
    settled = [event for event in known if event.changed <= moment]  # A quicker look may have overtaken this one.
    for finding in [*findings, *_missed(settled, findings, readings, watched)]:
        signal = finding.signal
        if home := next((homes[key] for key in signal.ids if key in homes), None):
            events[home] = _with_version(events[home], finding)
        elif _is_news(finding, first_read.get(signal.source, moment), moment):
            alone = _new(finding, first_read.get(signal.source), moment)
            event = _joined(alone, list(events.values())) or alone
            events[home := event.id] = event
        if home:
            homes |= dict.fromkeys(signal.ids, home)
    changed = []
    for event in events.values():
        if (old := before.get(event.id)) and event != old and event.gist != old.gist:
            changed.append(_next_revision(event, old, moment))
        elif event != old:
            changed.append(event)
    return changed


def _next_revision(event: SignalEvent, old: SignalEvent, moment: datetime) -> SignalEvent:
    revision, is_worse = old.revision + 1, event.is_worse_than(old)
    return event.model_copy(
        update={
            "revision": revision,
            "changed": moment,
            "is_old_news": old.is_old_news and not is_worse,
            "worsened_in": revision if is_worse else old.worsened_in,
            "earlier_hits": tuple((signal.kind, hit) for signal, hit in old.hits),
        }
    )


def _is_news(finding: Finding, first_read: datetime, moment: datetime) -> bool:
    signal = finding.signal
    latest = signal.at if signal.quake else signal.updated
    is_recent = latest > max(first_read - _NEWS_AT_FIRST, moment - _LONGEST_CATCH_UP)
    return bool(finding.hits) and signal.state != "withdrawn" and is_recent


def _new(finding: Finding, first_read: datetime | None, moment: datetime) -> SignalEvent:
    signal = finding.signal
    if signal.kind == "sanction":
        lately = (moment - _NEWS_AT_FIRST).date().isoformat()
        is_old = not first_read and not any(party.since >= lately for party in signal.parties)
    else:
        is_old = signal.kind == "quake" and signal.at < (first_read or moment) - _URGENT_AT_FIRST
    name = "signal-" + hashlib.sha256(f"{signal.ids[0]} {signal.at:%F}".encode()).hexdigest()[:12]
    return SignalEvent(id=name, findings=(finding,), found=moment, changed=moment, is_old_news=is_old)


def _with_version(event: SignalEvent, finding: Finding) -> SignalEvent:
    new = finding.signal
    old = next(one for one in event.findings if set(one.signal.ids) & set(new.ids))
    if new.updated < old.signal.updated and new.kind != "sanction" and new.state == "current":
        return event  # An older copy, from some cache.
    changes: dict[str, object] = {"ids": tuple(dict.fromkeys(old.signal.ids + new.ids))}
    if new.kind == "sanction":
        changes |= {"at": old.signal.at, "updated": old.signal.updated}
    hits = finding.hits
    if new.state != "current":
        hits = old.hits or hits
    elif not hits:  # Revised down, or lifted at our sites if not everywhere.
        hits, changes["state"] = old.hits, "withdrawn" if new.kind == "quake" else "over"
    version = Finding(signal=new.model_copy(update=changes), hits=hits)
    if version == old:
        return event
    findings = tuple(version if one is old else one for one in event.findings)
    return event.model_copy(update={"findings": findings})


def _joined(alone: SignalEvent, events: Sequence[SignalEvent]) -> SignalEvent | None:
    """A lesser shock is part of a greater one's event, unless it is urgent for someone new."""
    signal = alone.main
    for event in events:
        main = event.main
        is_the_same = any(_has_one_cause(signal, one.signal) for one in event.findings)
        is_lesser = (
            event.state == "current"
            and abs(signal.at - main.at) < _SEQUENCE
            and km_between(signal, main) < _SEQUENCE_KM
            and _magnitude(signal) < _magnitude(main)
            and alone.urgent_for <= (set() if event.is_old_news and not alone.is_old_news else event.urgent_for)
        )
        if is_the_same or is_lesser:
            return event.model_copy(update={"findings": event.findings + alone.findings})
    return None


def _has_one_cause(one: Signal, other: Signal) -> bool:
    if {one.kind, other.kind} == {"quake", "tsunami"}:  # A tsunami is dated by its earthquake.
        return abs(one.at - other.at) <= timedelta(seconds=90)
    return is_same_quake(one, other)


def _missed(
    known: Sequence[SignalEvent], findings: Sequence[Finding], readings: Sequence[Reading], watched: Collection[str]
) -> Iterator[Finding]:
    """What a source that was read whole no longer lists."""
    listed = {key for finding in findings for key in finding.signal.ids}
    whole = {one.source: one for one in readings if not one.failure and one.absent_means != "current"}
    for finding in (finding for event in known for finding in event.findings):
        signal, reading = finding.signal, whole.get(finding.signal.source)
        if not reading or signal.state != "current" or listed.intersection(signal.ids):
            continue
        is_covered = not reading.covers or reading.covers[0] < signal.at <= signal.updated < reading.covers[1]
        if is_covered and (signal.kind != "sanction" or signal.vendor in watched):
            yield Finding(signal=signal.model_copy(update={"state": reading.absent_means}), hits=finding.hits)


def _magnitude(signal: Signal) -> float:
    """JMA leaves out a magnitude that is too great to measure at once."""
    return (signal.quake.magnitude or 9) if signal.quake else 0
