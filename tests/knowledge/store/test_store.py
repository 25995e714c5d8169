from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, select

from knowledge.errors import JibikiError
from knowledge.store import counters
from knowledge.store.database import VERSION_TABLE, Database, connect
from knowledge.store.tables import notes


def test_migrations_make_the_tables_that_the_features_declare(database, metadata):
    options = {
        "include_name": lambda name, kind, _: not (kind == "table" and name.startswith(("keywords", VERSION_TABLE)))
    }
    with database.transaction() as sql:
        assert compare_metadata(MigrationContext.configure(sql, opts=options), metadata) == []


def test_database_from_a_newer_release_is_refused(database):
    with database.transaction() as sql:
        sql.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(JibikiError, match="newer Jibiki"):
        Database(database.folder, database.engine.url.render_as_string(hide_password=False))


def test_racing_counts_are_all_kept(database):
    minute = counters.this_minute()
    with ThreadPoolExecutor(8) as pool:
        totals = list(pool.map(lambda _: counters.add(database, "n", minute), range(40)))
    assert sorted(totals) == list(range(1, 41))


def test_lock_has_one_holder_at_a_time(database):
    with database.lock("name"):
        assert not database.lock("name").acquire(wait=False)
    second = database.lock("name")
    assert second.acquire(wait=False)
    second.release()


def test_new_database_is_private_in_a_folder_that_is_not(tmp_path):
    engine = connect(f"sqlite:///{tmp_path}/new.db")
    with engine.begin() as sql:
        sql.exec_driver_sql("CREATE TABLE words (word)")
    assert {file.stat().st_mode & 0o077 for file in tmp_path.glob("new.db*")} == {0}
    engine.dispose()


def test_text_with_a_nul_is_stored(database):
    database.set_note("name", "before\0after")
    assert database.note("name").replace("\0", "") == "beforeafter"


def test_snapshot_does_not_see_later_writes(database):
    count = select(func.count()).select_from(notes)
    with database.snapshot() as sql:
        before = sql.scalar(count)
        database.set_note("name", "value")
        assert sql.scalar(count) == before


@pytest.mark.parametrize("url", ["host/jibiki", "mysql://me:hunter2@host/jibiki", "postgresql://me:hunter2@host:x/j"])
def test_wrong_url_is_explained_without_its_password(tmp_path, url):
    with pytest.raises(JibikiError, match=r"^JIBIKI_DATABASE_URL must look like postgresql://user:password@host/\w+.$"):
        Database(tmp_path, url)


@pytest.mark.parametrize("name", ["Team%20Files", "what?", "規程 #1"])
def test_the_database_lies_in_its_folder_whatever_that_is_called(tmp_path, name):
    Database(tmp_path / name).close()
    assert list(tmp_path.iterdir()) == [tmp_path / name]
    assert (tmp_path / name / "jibiki.db").stat().st_size
