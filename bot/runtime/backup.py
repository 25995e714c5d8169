"""A backup is itself a SQLite database of Jibiki's, so an old one is brought up to date like any other."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, MetaData, Table, delete, insert, inspect, select

from bot.runtime.tables import HAS_RUN, LISTENED_UNTIL
from knowledge.errors import JibikiError
from knowledge.index.keywords import add_keywords
from knowledge.index.split import in_context
from knowledge.index.tables import chunks, documents
from knowledge.index.vectors import IDENTITY
from knowledge.store.database import FILE_NAME, VERSION_TABLE, Database, continue_ids
from knowledge.store.tables import notes

_BATCH = 500
# Any command may write these, so they do not make a database one that is in use.
_BOOKKEEPING = {"notes", "counters"}
# These notes speak of the jobs and of Chroma, which stay behind. Without the last, the bot looks back as far as it can.
_NOT_COPIED = (HAS_RUN, IDENTITY, LISTENED_UNTIL)


def back_up(database: Database, path: Path) -> dict[str, int]:
    """Returns the number of rows by table. The file appears only when it is whole."""
    if path.exists():
        raise JibikiError(f"{path} exists already. Name a new file.")
    if not path.parent.is_dir():
        raise JibikiError(f"There is no folder at {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".jibiki-backup-") as folder:
        with closing(Database(Path(folder), None, database.histories)) as copy:
            rows = _copy(database, copy, _table_names(copy))
            if not rows.keys() - _BOOKKEEPING:
                raise JibikiError("The database is empty. Run this where jibiki.toml is, with the bot's environment.")
            with copy.engine.connect() as sql:
                sql.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")  # Closing does so too, but hides a full disk.
        whole = Path(folder, FILE_NAME)
        whole.chmod(0o600)
        whole.rename(path)
    return rows


def restore(path: Path, database: Database) -> dict[str, int]:
    """All or nothing, and the file is only read."""
    with tempfile.TemporaryDirectory(dir=database.folder) as folder:
        _read_into(path, Path(folder, FILE_NAME))
        with closing(Database(Path(folder), None, database.histories)) as backup:
            return _copy(backup, database, _table_names(backup))


def _read_into(path: Path, copy: Path) -> None:
    if not path.is_file():
        raise JibikiError(f"There is no file at {path}.")
    # Even to read, SQLite wants to write beside the file, unless it is told that nothing else does.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as source:
        try:
            source.execute("SELECT 1 FROM alembic_version, notes, chunks LIMIT 1")
            is_sound = source.execute("PRAGMA quick_check").fetchone() == ("ok",)
        except sqlite3.DatabaseError:
            is_sound = False
        if not is_sound:
            raise JibikiError(f"{path} is damaged, or is not a backup made by `jibiki backup`.")
        with closing(sqlite3.connect(copy)) as target:
            try:
                source.backup(target)
            except sqlite3.OperationalError as error:
                raise JibikiError(f"Cannot unpack the backup in {copy.parents[1]}: {error}.") from error


def _table_names(ours_alone: Database) -> set[str]:
    """Whatever the migrations made. The keyword index differs between the databases, so it is made anew."""
    names = inspect(ours_alone.engine).get_table_names()
    return {name for name in names if not name.startswith((VERSION_TABLE, "keywords"))}


def _tables(sql: Connection, names: set[str]) -> dict[str, Table]:
    """Each after those that it refers to."""
    found = MetaData()
    found.reflect(sql, only=sorted(names))
    return {table.name: table for table in found.sorted_tables}


def _copy(source: Database, target: Database, names: set[str]) -> dict[str, int]:
    copied: dict[str, int] = {}
    with source.snapshot() as reading, target.transaction() as writing:
        originals, copies = _tables(reading, names), _tables(writing, names)
        for name, table in copies.items():
            if name not in _BOOKKEEPING and writing.execute(select(table).limit(1)).first():
                raise JibikiError(
                    "The database holds data already, and a restore never overwrites any. "
                    "Point JIBIKI_DATA_DIR or JIBIKI_DATABASE_URL at an empty one."
                )
        for name, table in copies.items():
            writing.execute(delete(table))
            stored = reading.execute(select(originals[name]).execution_options(yield_per=_BATCH))
            for rows in stored.mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in rows])
                copied[name] = copied.get(name, 0) + len(rows)
            continue_ids(writing, table)
        writing.execute(delete(notes).where(notes.c.name.in_(_NOT_COPIED)))
        passages = select(chunks.c.id, documents.c.title, chunks.c.section, chunks.c.text).join_from(chunks, documents)
        for some in reading.execute(passages.execution_options(yield_per=_BATCH)).partitions():
            add_keywords(writing, {row.id: in_context(row.title, row.section, row.text) for row in some})
    return copied


def summary(rows: dict[str, int]) -> str:
    named = {"documents": "documents", "questions": "questions", "learned_answers": "saved answers"}
    counts = ", ".join(f"{word}: {rows.get(table, 0):,}" for table, word in named.items())
    return f"{sum(rows.values()):,} rows ({counts})"
