"""Reads the official feeds, and keeps the events that they show."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select, update

from graphs.signals.event import SignalEvent
from graphs.signals.exposure import Exposure
from graphs.signals.revising import findings_in, revise
from graphs.signals.tables import signal_events, signal_sources
from knowledge.news.download import SourceFailed
from knowledge.signals.signal import Reading, Source
from knowledge.store.database import Database, insert_new, upsert
from knowledge.value import Value

log = logging.getLogger(__name__)

_KEPT = timedelta(days=30)
_MOST_SHRINKAGE = 0.2
_FEW_ENTRIES = 100


class SourceState(Value):
    name: str
    tried_at: datetime
    first_read_at: datetime | None = None
    failing_since: datetime | None = None
    failure: str | None = None
    size: int | None = None


@dataclass(frozen=True)
class Ledger:
    database: Database

    def events(self, *, with_muted: bool = False) -> list[SignalEvent]:
        with self.database.transaction() as sql:
            rows = sql.execute(select(signal_events).order_by(signal_events.c.id)).all()
        return [SignalEvent.model_validate_json(row.event) for row in rows if with_muted or not row.muted]

    def digested(self) -> dict[str, int]:
        with self.database.transaction() as sql:
            return {row.id: row.digested for row in sql.execute(select(signal_events.c.id, signal_events.c.digested))}

    def sources(self) -> dict[str, SourceState]:
        with self.database.transaction() as sql:
            return {row["name"]: SourceState(**row) for row in sql.execute(select(signal_sources)).mappings()}

    def forget_old(self, moment: datetime) -> None:
        """A listing is kept while it stands, or it would be news again."""
        old = [
            event.id
            for event in self.events(with_muted=True)
            if max(event.changed, event.main.updated) < moment - _KEPT
            and (event.kind, event.state) != ("sanction", "current")
        ]
        with self.database.transaction() as sql:
            sql.execute(delete(signal_events).where(signal_events.c.id.in_(old)))


def mark_digested(sql: Connection, events: Sequence[SignalEvent]) -> None:
    for event in events:
        sql.execute(update(signal_events).where(signal_events.c.id == event.id).values(digested=event.revision))


@dataclass(frozen=True)
class Look:
    events: list[SignalEvent]
    """All that are known and not muted."""
    unchecked: dict[str, str]
    """The cause, by source."""


def look(
    database: Database, sources: Sequence[Source], exposure: Exposure, moment: datetime, *, keeps: bool = True
) -> Look:
    ledger = Ledger(database)
    states = ledger.sources()
    with ThreadPoolExecutor(16) as pool:
        readings = list(pool.map(lambda source: _read(source, states.get(source.name), moment), sources))
    findings = findings_in(readings, exposure, moment)
    with database.lock("signals"):
        states, known = ledger.sources(), ledger.events(with_muted=True)
        first_read = {name: state.first_read_at for name, state in states.items() if state.first_read_at}
        watched = {vendor.name for vendor in exposure.vendors}
        changed = revise(known, findings, readings, watched=watched, first_read=first_read, moment=moment)
        with database.transaction() as sql:
            muted = set(sql.scalars(select(signal_events.c.id).where(signal_events.c.muted)))
            if keeps:
                _keep(sql, changed, [_state_after(one, states.get(one.source), moment) for one in readings])
    events = {event.id: event for event in (*known, *changed) if event.id not in muted}
    return Look(list(events.values()), {one.source: one.failure for one in readings if one.failure})


def _read(source: Source, state: SourceState | None, moment: datetime) -> Reading:
    try:
        reading = source.read(moment)
    except SourceFailed as error:
        reading = Reading(source.name, failure=str(error))
    size = (state and state.size) or 0
    # A list that has lost much of itself would clear everyone who is missing. After a day, it is believed.
    is_believed = state and state.failing_since and moment - state.failing_since > timedelta(days=1)
    if size > _FEW_ENTRIES and 0 < len(reading.parties) < size * (1 - _MOST_SHRINKAGE) and not is_believed:
        failure = f"it has shrunk from {size:,} entries to {len(reading.parties):,}"
        reading = Reading(source.name, parties=reading.parties, failure=failure)
    if reading.failure and not (state and state.failure):
        log.warning("%s was not checked: %s.", source.name, reading.failure)
    return reading


def _state_after(reading: Reading, old: SourceState | None, moment: datetime) -> SourceState:
    old = old or SourceState(name=reading.source, tried_at=moment)
    if reading.failure:
        changes: dict[str, object] = {"failing_since": old.failing_since or moment}
    else:
        changes = {"failing_since": None, "first_read_at": old.first_read_at or moment, "size": len(reading.parties)}
    return old.model_copy(update=changes | {"tried_at": moment, "failure": reading.failure})


def _keep(sql: Connection, events: Sequence[SignalEvent], states: Sequence[SourceState]) -> None:
    for event in events:
        stored = {"event": event.model_dump_json()}
        if not insert_new(sql, signal_events, {"id": event.id, "muted": False, "digested": 0} | stored):
            sql.execute(update(signal_events).where(signal_events.c.id == event.id).values(stored))
    for state in states:
        upsert(sql, signal_sources, state.model_dump())
