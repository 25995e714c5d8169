"""Totals per minute or day. They live in SQL so that limits hold across replicas."""

from datetime import datetime

from sqlalchemy import delete, select

from knowledge.store.database import Database, insert_into
from knowledge.store.schema import now
from knowledge.store.tables import counters


def this_minute() -> datetime:
    return now().replace(second=0, microsecond=0)


def this_day() -> datetime:
    return this_minute().replace(hour=0, minute=0)


def add(database: Database, name: str, period: datetime, amount: int = 1) -> int:
    """Returns the new total."""
    with database.transaction() as sql:
        statement = insert_into(sql, counters).values(name=name, period=period, total=amount)
        statement = statement.on_conflict_do_update(
            index_elements=list(counters.primary_key), set_={"total": counters.c.total + amount}
        )
        return int(sql.execute(statement.returning(counters.c.total)).scalar_one())


def total(database: Database, name: str, period: datetime) -> int:
    with database.transaction() as sql:
        return sql.scalar(select(counters.c.total).where(counters.c.name == name, counters.c.period == period)) or 0


def forget_before(database: Database, moment: datetime) -> None:
    with database.transaction() as sql:
        sql.execute(delete(counters).where(counters.c.period < moment))
