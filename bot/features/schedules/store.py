"""The schedules of jibiki.toml and those made in Slack, as one list."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime, time

from sqlalchemy import delete, select, update

from bot.app.reports import offered_reports
from bot.app.settings import Settings
from bot.features.schedules.settings import Schedule, ScheduleSettings
from bot.features.schedules.tables import subscriptions
from knowledge.store.database import Database, insert_new
from knowledge.value import Value

_FIRST_SEEN = "schedules_first_seen"


class Subscription(Value):
    id: str
    report: str
    channel: str
    """An id, or in jibiki.toml perhaps a name."""
    at: time
    days: frozenset[int]
    currencies: tuple[str, ...]
    since: datetime
    """Slots from before then never run."""
    paused: bool = False
    in_settings: bool = False

    def repeats(self, other: "Subscription") -> bool:
        """Whether both would post the same thing at the same time on some day, given one channel."""
        same = (self.report, self.at, self.currencies) == (other.report, other.at, other.currencies)
        return same and bool(self.days & other.days)


def every_subscription(database: Database, settings: Settings, moment: datetime) -> list[Subscription]:
    return [*_from_settings(database, ScheduleSettings.of(settings).schedule, moment), *made_in_slack(database)]


def made_in_slack(database: Database) -> list[Subscription]:
    """Without those of a report that is no longer offered."""
    with database.transaction() as sql:
        rows = sql.execute(select(subscriptions).order_by(subscriptions.c.since)).mappings().all()
    return [
        Subscription.model_validate({**row, "days": list(row["days"]), "currencies": row["currencies"].split()})
        for row in rows
        if row["report"] in offered_reports()
    ]


def add(database: Database, subscription: Subscription) -> None:
    row = subscription.model_dump(exclude={"in_settings"})
    row |= {"days": "".join(map(str, sorted(subscription.days))), "currencies": " ".join(subscription.currencies)}
    with database.transaction() as sql:
        insert_new(sql, subscriptions, row)


def set_paused(database: Database, subscription_id: str, moment: datetime, *, paused: bool) -> None:
    """The slots that pass during a pause are not made up for."""
    changed = (subscriptions.c.id == subscription_id) & (subscriptions.c.paused != paused)
    with database.transaction() as sql:
        sql.execute(update(subscriptions).where(changed).values(paused=paused, since=moment))


def remove(database: Database, subscription_id: str) -> None:
    with database.transaction() as sql:
        sql.execute(delete(subscriptions).where(subscriptions.c.id == subscription_id))


def _from_settings(database: Database, configured: Sequence[Schedule], moment: datetime) -> list[Subscription]:
    """An entry begins when it is first seen, and again if it was taken out and put back."""
    entries = {_identity(entry): entry for entry in configured}
    known = json.loads(database.note(_FIRST_SEEN) or "{}")
    seen = {name: known.get(name, moment.isoformat()) for name in entries}
    if seen != known:
        database.set_note(_FIRST_SEEN, json.dumps(seen))
    return [Subscription(id=name, since=seen[name], in_settings=True, **dict(entry)) for name, entry in entries.items()]


def _identity(entry: Schedule) -> str:
    described = f"{entry.report} {entry.channel} {entry.at} {sorted(entry.days)} {entry.currencies}"
    return hashlib.sha256(described.encode()).hexdigest()[:16]
