"""What every feature's tables share. Each feature declares its own in a module named `tables`."""

from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import DateTime, Dialect, MetaData, Text, TypeDecorator

from knowledge.true_time import now as now

metadata = MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})


class Instant(TypeDecorator[datetime]):
    """A moment in time, stored as UTC, because SQLite drops time zones."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC).replace(tzinfo=None) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


class AsJson(TypeDecorator[Any]):
    """A typed value as JSON text. The usual value, `empty`, is stored as NULL."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any, empty: object) -> None:
        super().__init__()
        self.kind, self.empty = kind, empty
        self._adapter: TypeAdapter[Any] = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value in (None, self.empty) else self._adapter.dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return self.empty if value is None else self._adapter.validate_json(value)
