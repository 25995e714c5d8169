"""Opens the SQL database, SQLite or Postgres, and brings its tables up to date."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, inspect, make_url, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from knowledge.errors import JibikiError
from knowledge.store.locks import Lock, lock_for
from knowledge.store.tables import notes

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

FILE_NAME = "jibiki.db"
VERSION_TABLE = "alembic_version"

_SHARED_HISTORY = Path(__file__).parent / "migrations" / "versions"
_SQLITE_OUTAGES = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_BUSY")
# No code (no connection), a broken connection, a lack of disk or memory, a shutdown.
_POSTGRES_OUTAGES = ("None", "08", "53", "57P")


class Database:
    def __init__(self, folder: Path, url: str | None = None, histories: Mapping[str, Path] | None = None) -> None:
        """Uses a SQLite file in the folder, unless there is a URL.

        `histories` are the features' own folders of migrations, by name. They run after the shared one.
        """
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.folder = folder
        self.histories = histories or {}
        self.engine = connect(url or sqlite_url(folder / FILE_NAME))
        self.is_shared = self.engine.dialect.name != "sqlite"
        """Whether its locks hold across machines, so that several bots can use it."""
        try:
            self._migrate(VERSION_TABLE, None)
            for name, versions in self.histories.items():
                self._migrate(f"{VERSION_TABLE}_{name}", versions)
        except BaseException:
            self.close()
            raise

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.engine.begin()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Every read sees the database as it was at the first, and no writer waits."""
        with self.engine.connect() as sql:
            if self.is_shared:
                sql.execution_options(isolation_level="REPEATABLE READ")
            else:
                sql.exec_driver_sql("BEGIN")
            yield sql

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

    def first_note(self, name: str, value: str) -> str:
        """Sets the note unless it is set. Racing callers all get the one value that was stored."""
        if stored := self.note(name):
            return stored
        with self.transaction() as sql:
            insert_new(sql, notes, {"name": name, "value": value})
        return self.note(name) or ""

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self, version_table: str, versions: Path | None) -> None:
        with self.engine.connect() as sql:
            is_new = not inspect(sql).has_table(version_table)
            revision = None if is_new else sql.exec_driver_sql(f"SELECT version_num FROM {version_table}").scalar()
        if revision and revision == _last_number_in(versions or _SHARED_HISTORY):
            return
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "knowledge.store:migrations")
        if versions:
            config.set_main_option("path_separator", "newline")
            config.set_main_option("version_locations", str(versions).replace("%", "%%"))
        history = ScriptDirectory.from_config(config)
        if revision == history.get_current_head():
            return
        if revision and revision not in {step.revision for step in history.walk_revisions()}:
            raise JibikiError(f"The database was written by a newer Jibiki (format {revision}). Upgrade Jibiki.")
        with self.lock("migrate"), self.transaction() as sql:
            # A first write opens the transaction, so that a kill cannot leave half of the tables behind.
            sql.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {version_table} (version_num VARCHAR(32) PRIMARY KEY)")
            sql.exec_driver_sql(f"UPDATE {version_table} SET version_num = version_num")
            config.attributes.update(connection=sql, version_table=version_table)
            command.upgrade(config, "head")


def _last_number_in(versions: Path) -> str | None:
    """The newest migration by the files' names, which saves importing Alembic. None unless all are numbered."""
    numbers = [file.stem.partition("_")[0] for file in versions.glob("[!_]*.py")]
    return max(numbers, key=int) if numbers and all(map(str.isdecimal, numbers)) else None


def sqlite_url(file: Path) -> URL:
    """Not a string, in which a ? or a % in a folder's name would lead to another file."""
    return URL.create("sqlite", database=str(file))


def connect(url: str | URL) -> Engine:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("sqlite", "postgres", "postgresql"):
        raise JibikiError("JIBIKI_DATABASE_URL must look like postgresql://user:password@host/database.")
    # Parameters hold people's words, which must stay out of error messages.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 8}
    if address.get_backend_name() == "sqlite":
        engine = create_engine(address, connect_args={"timeout": 30}, max_overflow=24, **options)
        event.listen(engine, "do_connect", lambda *_: _create_privately(engine.url.database))
        event.listen(engine, "connect", _tune_sqlite)
        return engine
    timeouts = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
    address = address.set(drivername="postgresql+psycopg")
    engine = create_engine(address, pool_pre_ping=True, connect_args=timeouts, max_overflow=12, **options)
    event.listen(engine, "before_cursor_execute", _drop_nuls, retval=True)
    return engine


def is_outage(error: BaseException) -> bool:
    """Whether the database is full, busy or away, so that the same statement can succeed later."""
    if not isinstance(error, OperationalError):
        return False
    if isinstance(error.orig, sqlite3.Error):
        return error.orig.sqlite_errorname.startswith(_SQLITE_OUTAGES)
    return str(getattr(error.orig, "sqlstate", None)).startswith(_POSTGRES_OUTAGES)


def cause_of(error: DBAPIError) -> str:
    """Postgres's other messages can quote the values."""
    if isinstance(error.orig, sqlite3.Error) or isinstance(error, OperationalError):
        return str(error.orig).partition("\n")[0]
    return type(error.orig).__name__


def _drop_nuls(sql: Connection, cursor: object, statement: str, values: Any, *_: object) -> tuple[str, Any]:
    """SQLite stores the character NUL, and Postgres refuses the whole statement."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: each.replace("\0", "") if isinstance(each, str) else each for name, each in value.items()}
        return [cleaned(row) for row in value] if isinstance(value, list) else value

    return statement, cleaned(values)


def _create_privately(file: str | None) -> None:
    """A data folder that was there already may be open to all. SQLite gives its logs the file's own mode."""
    with suppress(OSError):  # It exists; or SQLite is about to say what is wrong.
        Path(file or ".").touch(mode=0o600, exist_ok=False)


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def insert_into(sql: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An insert that takes ON CONFLICT, which both databases spell alike but SQLAlchemy keeps apart."""
    if sql.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def insert_new(sql: Connection, table: Table, row: Mapping[str, Any]) -> bool:
    """Inserts the row unless its key is taken. True for exactly one of any number of racing callers."""
    statement = insert_into(sql, table).values(row).on_conflict_do_nothing()
    return sql.execute(statement.returning(*table.primary_key)).first() is not None


def upsert(sql: Connection, table: Table, row: Mapping[str, Any]) -> None:
    statement = insert_into(sql, table).values(row)
    sql.execute(statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=dict(row)))


def continue_ids(sql: Connection, table: Table) -> None:
    """After rows were inserted with their ids, makes the next id follow them. SQLite does so by itself."""
    if sql.dialect.name != "sqlite" and (column := table.autoincrement_column) is not None:
        sql.execute(select(func.setval(func.pg_get_serial_sequence(table.name, column.name), func.max(column))))
