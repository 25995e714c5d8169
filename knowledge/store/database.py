"""Opens the SQL database, SQLite or Postgres, and brings its tables up to date."""

import sqlite3
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, Table, create_engine, event, make_url, select
from sqlalchemy.dialects import postgresql, sqlite

from knowledge.errors import JibikiError
from knowledge.store.locks import Lock, lock_for
from knowledge.store.tables import notes


class Database:
    def __init__(self, folder: Path, url: str | None = None) -> None:
        """Uses a SQLite file in the folder, unless there is a URL."""
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.folder = folder
        self.engine = connect(url or f"sqlite:///{folder / 'jibiki.db'}")
        self._migrate()

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.engine.begin()

    def lock(self, name: str) -> Lock:
        """A lock that holds across processes, and across machines on Postgres."""
        return lock_for(self.engine, self.folder, name)

    def note(self, name: str) -> str | None:
        with self.transaction() as sql:
            value: str | None = sql.scalar(select(notes.c.value).where(notes.c.name == name))
        return value

    def set_note(self, name: str, value: str) -> None:
        with self.transaction() as sql:
            upsert(sql, notes, {"name": name, "value": value})

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "knowledge.store:migrations")
        history = ScriptDirectory.from_config(config)
        with self.engine.connect() as sql:
            revision = MigrationContext.configure(sql).get_current_revision()
        if revision == history.get_current_head():
            return
        if revision and revision not in {step.revision for step in history.walk_revisions()}:
            raise JibikiError(f"The database was written by a newer Jibiki (format {revision}). Upgrade Jibiki.")
        with self.lock("migrate"), self.transaction() as sql:
            # A first write opens the transaction, so that a kill cannot leave half of the tables behind.
            sql.exec_driver_sql("CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
            sql.exec_driver_sql("UPDATE alembic_version SET version_num = version_num")
            config.attributes["connection"] = sql
            command.upgrade(config, "head")


def connect(url: str) -> Engine:
    address = make_url(url)
    # Parameters hold people's words, which must stay out of error messages.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 8, "max_overflow": 24}
    if address.get_backend_name() != "sqlite":
        address = address.set(drivername="postgresql+psycopg")
        return create_engine(address, pool_pre_ping=True, connect_args={"connect_timeout": 10}, **options)
    engine = create_engine(address, connect_args={"timeout": 30}, **options)
    event.listen(engine, "connect", _tune_sqlite)
    return engine


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def insert_into(sql: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes ON CONFLICT, which both databases spell alike but SQLAlchemy keeps apart."""
    return sqlite.insert(table) if sql.dialect.name == "sqlite" else postgresql.insert(table)


def insert_new(sql: Connection, table: Table, row: Mapping[str, Any]) -> bool:
    """Inserts the row unless its key is taken. True for exactly one of any number of racing callers."""
    statement = insert_into(sql, table).values(row).on_conflict_do_nothing()
    return sql.execute(statement.returning(*table.primary_key)).first() is not None


def upsert(sql: Connection, table: Table, row: Mapping[str, Any]) -> None:
    statement = insert_into(sql, table).values(row)
    sql.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=dict(row)))
