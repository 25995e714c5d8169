"""What earlier runs found, and how much of it each channel has been told."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, select, update

from graphs.risk.cues import facts_in
from graphs.risk.digest import Coverage, Digest, Item, latest_of
from graphs.risk.event import Event, Memory
from graphs.risk.official import Joined
from graphs.risk.tables import events, posts, runs
from graphs.signals.tables import signal_events
from graphs.signals.watch import mark_digested
from knowledge.news import archive
from knowledge.store.database import Database, insert_into, insert_new
from knowledge.store.schema import now

DAYS_REMEMBERED = 30


@dataclass(frozen=True)
class History:
    database: Database

    def of_vendor(self, name: str) -> list[Item]:
        """The vendor's last 30 days, newest first, with only its own impacts. `name` is as the watch list has it."""
        since = now() - timedelta(days=DAYS_REMEMBERED)
        return [
            item.model_copy(update={"impacts": impacts})
            for item in reversed(self._unmuted(self.runs_after(since)))
            if (impacts := tuple(impact for impact in item.impacts if impact.company.casefold() == name.casefold()))
        ]

    def runs_after(self, moment: datetime) -> list[Digest]:
        with self.database.transaction() as sql:
            rows = sql.scalars(select(runs.c.digest).where(runs.c.at > moment).order_by(runs.c.at))
            return [Digest.model_validate_json(row) for row in rows]

    def last_run(self) -> datetime | None:
        with self.database.transaction() as sql:
            moment: datetime | None = sql.scalar(select(func.max(runs.c.at)))
        return moment

    def digest_of(self, found: Sequence[Digest]) -> Digest:
        """Joins several runs. Only the last one's failures are kept, since the earlier ones were tried again."""
        counts = {name: sum(getattr(run.coverage, name) for run in found) for name in ("articles", "events")}
        coverage: Coverage = found[-1].coverage.model_copy(update=counts)
        return Digest(at=found[-1].at, items=latest_of(self._unmuted(found)), coverage=coverage)

    def memories(self, moment: datetime) -> list[Memory]:
        """The latest first. A muted event stays as an example for as long as anything is kept."""
        wanted = (events.c.at > moment - timedelta(days=DAYS_REMEMBERED)) | events.c.muted
        with self.database.transaction() as sql:
            rows = sql.execute(select(events).where(wanted).order_by(events.c.at.desc(), events.c.id))
            return [Memory.model_validate_json(row.memory).model_copy(update={"muted": row.muted}) for row in rows]

    def record(self, digest: Digest, found: Sequence[Event], failed: Sequence[Event], joined: Joined) -> None:
        """All or nothing, so that a run that is killed is simply run again. Failed events are read again next time."""
        items = {item.event: item for item in digest.items}
        again = {event.id for event in failed}
        with self.database.transaction() as sql:
            insert_new(sql, runs, {"at": digest.at, "digest": joined.digest.model_dump_json()})
            mark_digested(sql, joined.taken_up)
            for event in found:
                if event.memory or event.id in items:
                    _remember(sql, event, items.get(event.id), digest.at, is_read=event.id not in again)
                if event.id not in again:
                    archive.settle(sql, {story.article.id: event.id for story in event.stories})

    def set_muted(self, event: str, *, muted: bool) -> bool:
        """False if the event is no longer known."""
        with self.database.transaction() as sql:
            if sql.execute(update(signal_events).where(signal_events.c.id == event).values(muted=muted)).rowcount:
                return True
            return bool(sql.execute(update(events).where(events.c.id == event).values(muted=muted, at=now())).rowcount)

    def told_until(self, channel: str | None = None, before: datetime | None = None) -> datetime | None:
        """The last run that was posted: to that channel, or to any."""
        query = select(func.max(posts.c.at)).where(posts.c.delivered)
        query = query.where(posts.c.channel == channel) if channel else query
        with self.database.transaction() as sql:
            moment: datetime | None = sql.scalar(query.where(posts.c.at < before) if before else query)
        return moment

    def prepared(self, key: str) -> Digest | None:
        with self.database.transaction() as sql:
            digest = sql.scalar(select(posts.c.digest).where(posts.c.key == key))
        return Digest.model_validate_json(digest) if digest else None

    def prepare(self, key: str, channel: str, digest: Digest) -> None:
        row = {"key": key, "channel": channel, "at": digest.at, "digest": digest.model_dump_json(), "delivered": False}
        with self.database.transaction() as sql:
            insert_new(sql, posts, row)

    def mark_delivered(self, key: str) -> None:
        with self.database.transaction() as sql:
            sql.execute(update(posts).where(posts.c.key == key).values(delivered=True))

    def forget_before(self, moment: datetime) -> None:
        """News holds no personal messages, so the 30 days that `/risk` shows outlast a shorter retention."""
        moment = min(moment, now() - timedelta(days=DAYS_REMEMBERED))
        with self.database.transaction() as sql:
            archive.forget_before(sql, moment)
            for table in (events, runs, posts):
                sql.execute(delete(table).where(table.c.at < moment))

    def _unmuted(self, found: Sequence[Digest]) -> list[Item]:
        with self.database.transaction() as sql:
            muted = set(sql.scalars(select(events.c.id).where(events.c.muted)))
            muted |= set(sql.scalars(select(signal_events.c.id).where(signal_events.c.muted)))
        return [item for run in found for item in run.items if item.event not in muted]


def _remember(sql: Connection, event: Event, item: Item | None, moment: datetime, *, is_read: bool) -> None:
    old = event.memory or Memory(
        event=event.id, articles=(), companies=frozenset(), unassessed=False, facts=frozenset(), summary=""
    )
    changes: dict[str, object] = {}
    if is_read:
        changes |= {
            "unassessed": False,
            "companies": old.companies | {m.company.name for m in event.matches if m.is_a_risk},
        }
    if item:
        changes |= {
            "articles": (*old.articles[:1], event.relevant[0].article),
            "companies": old.companies.union(
                (impact.company for impact in item.impacts), (m.company.name for m in event.matches if m.is_a_risk)
            ),
            "unassessed": not is_read,
            "facts": old.facts.union(*(facts_in(story.article.body) for story in event.relevant)),
            "summary": item.summary,
        }
    row = {"at": moment, "memory": old.model_copy(update=changes).model_dump_json()}
    new = insert_into(sql, events).values({"id": event.id, "muted": False} | row)
    sql.execute(new.on_conflict_do_update(index_elements=[events.c.id], set_=row))
