"""Incidents: events that someone is following up. Their state is what their steps add up to."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import delete, select, update

from bot.features.risk.tables import incident_steps, incidents
from knowledge.store.database import Database, insert_new
from knowledge.store.schema import now
from knowledge.value import Value

StepKind = Literal["take", "note", "close", "end", "lapse", "raise"]
"""The last three are Jibiki's own: the source says that it is over, nobody took it, or it has come back."""

_LAPSES_AFTER = timedelta(days=14)
_SHORTEST_KEPT = timedelta(days=30)


class Subject(Value):
    title: str
    companies: tuple[str, ...]
    url: str | None = None


class Step(Value):
    id: str
    at: datetime
    kind: StepKind
    author: str | None = None
    name: str | None = None
    """The author's, at the time."""
    text: str = ""


class Incident(Value):
    event: str
    at: datetime
    subject: Subject
    channel: str | None
    thread: str | None
    """Where its steps are posted: under its alert, or under the digest in which it was taken."""
    steps: tuple[Step, ...]

    @property
    def last_turn(self) -> StepKind | None:
        return next((step.kind for step in reversed(self.steps) if step.kind != "note"), None)

    @property
    def is_open(self) -> bool:
        return self.last_turn in (None, "take", "raise")

    @property
    def owner(self) -> str | None:
        return next((step.author for step in reversed(self.steps) if step.kind == "take"), None)

    @property
    def notes(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "note"]

    @property
    def last_touched(self) -> datetime:
        return self.steps[-1].at if self.steps else self.at


@dataclass(frozen=True)
class Incidents:
    database: Database

    def every(self, event: str | None = None) -> list[Incident]:
        """The newest first."""
        rows = select(incidents).order_by(incidents.c.at.desc(), incidents.c.event)
        moves = select(incident_steps).order_by(incident_steps.c.at, incident_steps.c.id)
        if event is not None:
            rows, moves = rows.where(incidents.c.event == event), moves.where(incident_steps.c.event == event)
        steps = defaultdict(list)
        with self.database.transaction() as sql:
            for step in sql.execute(moves).mappings():
                steps[step["event"]].append(Step(**step))
            return [
                Incident(
                    **{**row, "subject": Subject.model_validate_json(row["subject"]), "steps": steps[row["event"]]}
                )
                for row in sql.execute(rows).mappings()
            ]

    def get(self, event: str) -> Incident | None:
        return next(iter(self.every(event)), None)

    def of_vendor(self, name: str) -> list[Incident]:
        """The open ones first."""
        found = (one for one in self.every() if name.casefold() in map(str.casefold, one.subject.companies))
        return sorted(found, key=lambda incident: not incident.is_open)

    def open(self, event: str, subject: Subject, at: datetime, home: tuple[str, str] | None) -> None:
        """One that exists gets the newer subject, and keeps its thread if it has one."""
        this, written = incidents.c.event == event, subject.model_dump_json()
        with self.database.transaction() as sql:
            insert_new(sql, incidents, {"event": event, "at": at, "subject": written})
            sql.execute(update(incidents).where(this).values(subject=written))
            if home:
                homeless = update(incidents).where(this, incidents.c.thread.is_(None))
                sql.execute(homeless.values(channel=home[0], thread=home[1]))

    def add(self, event: str, step: Step) -> None:
        """A step that is there already is ignored. Steps keep their order though a clock is put back."""
        if incident := self.get(event):
            at = max(step.at, incident.last_touched + timedelta(microseconds=1))
            with self.database.transaction() as sql:
                insert_new(sql, incident_steps, step.model_dump() | {"event": event, "at": at})

    def follow(self, event: str, key: str, at: datetime, *, is_over: bool, is_worse: bool) -> None:
        """What no person has touched closes when its source says that it is over. What gets worse opens again."""
        if not (incident := self.get(event)):
            return
        if is_over and incident.is_open and not any(step.kind in ("take", "note") for step in incident.steps):
            self.add(event, Step(id=key, at=at, kind="end"))
        elif not is_over and not incident.is_open and (is_worse or incident.last_turn != "close"):
            self.add(event, Step(id=key, at=at, kind="raise"))

    def expire(self, before: datetime) -> None:
        """An open incident is work in hand, and keeps its notes until it is closed."""
        for incident in self.every():
            is_untouched = not any(step.kind in ("take", "note") for step in incident.steps)
            if incident.is_open and is_untouched and now() - incident.last_touched > _LAPSES_AFTER:
                self.add(incident.event, Step(id=f"lapse:{incident.event}:{now():%F}", at=now(), kind="lapse"))
            elif not incident.is_open and incident.last_touched < before:
                its_steps = incident_steps.c.event == incident.event
                with self.database.transaction() as sql:
                    sql.execute(delete(incident_steps).where(its_steps, incident_steps.c.kind == "note"))
                    if incident.last_touched < now() - _SHORTEST_KEPT:
                        sql.execute(delete(incident_steps).where(its_steps))
                        sql.execute(delete(incidents).where(incidents.c.event == incident.event))

    def erase(self, user: str) -> None:
        theirs = incident_steps.c.author == user
        with self.database.transaction() as sql:
            sql.execute(delete(incident_steps).where(theirs, incident_steps.c.kind == "note"))
            sql.execute(update(incident_steps).where(theirs).values(author=None, name=None))
