import gzip
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import func, insert, select

from bot.app.features import migration_folders
from bot.features.answers.questions import StoredQuestion, find_questions, record_question
from bot.features.answers.tables import feedback, questions
from bot.features.documents.services import index_of
from bot.runtime.backup import back_up, restore
from graphs.answer.run import load_run
from knowledge.audience import STAFF
from knowledge.errors import JibikiError
from knowledge.evidence import Query
from knowledge.store.database import Database
from knowledge.store.schema import metadata
from tests.fakes.slack import shown

pytestmark = pytest.mark.usefixtures("metadata")

RELEASES = sorted((Path(__file__).parents[2] / "releases").glob("*.db.gz"))
LEAVE = "How many days of paid leave do I get?"


@pytest.fixture
def backup(tmp_path):
    """From SQLite, with something in most tables."""
    (tmp_path / "backup.db").write_bytes(gzip.decompress(RELEASES[-1].read_bytes()))
    return tmp_path / "backup.db"


def opened(folder):
    return closing(Database(folder, None, migration_folders()))


def contents(database):
    with database.transaction() as sql:
        tables = (table for table in metadata.sorted_tables if table.name != "notes")
        return {table.name: sql.execute(select(table).order_by(*table.primary_key)).all() for table in tables}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_database_of_every_release_opens(release, tmp_path):
    (tmp_path / "jibiki.db").write_bytes(gzip.decompress(release.read_bytes()))
    with opened(tmp_path) as database:
        runs = [load_run(database, asked.id) for asked in find_questions(database)]
        assert [run.outcome.kind for run in runs] == ["answered", "handed_over"]
        assert all(contents(database)[name] for name in ("chunks", "handovers", "learned_answers", "subscriptions"))


def test_every_row_survives_a_restore_and_a_backup(backup, database, tmp_path):
    (tmp_path / "original").mkdir()
    (tmp_path / "original" / "jibiki.db").write_bytes(backup.read_bytes())
    (tmp_path / "again").mkdir()
    restore(backup, database)
    back_up(database, tmp_path / "again" / "jibiki.db")
    assert (tmp_path / "again" / "jibiki.db").stat().st_mode & 0o077 == 0
    with opened(tmp_path / "original") as original, opened(tmp_path / "again") as again:
        assert contents(original) == contents(database) == contents(again)


def test_restored_index_is_searched_by_keyword_and_takes_new_pages(backup, make_core, write_files):
    write_files("handbook", {"parking.md": "# Parking\nBicycles go in the basement."})
    core = make_core(synced=False, documents=[{"path": "handbook"}])
    restore(backup, core.database)
    index_of(core).vectors.nearest = lambda *_: []
    assert index_of(core).search(Query(text="taxi"), STAFF)[0].document == "travel.md"
    assert index_of(core).sync().added == ["parking.md"]
    assert index_of(core).search(Query(text="bicycles"), STAFF)[0].document == "parking.md"


def test_backup_is_of_one_moment_while_the_bot_writes(backup, database, tmp_path):
    restore(backup, database)
    done = threading.Event()

    def write():
        for number in iter(lambda: not done.is_set() and os.urandom(4).hex(), False):
            asked = StoredQuestion.at_message(number, "1", "1", "UANN", "?")
            with database.transaction() as sql:
                sql.execute(insert(questions), dict(asked))
                sql.execute(insert(feedback), {"question_id": asked.id, "person": "UANN", "helpful": True})

    def gap(source):
        with source.transaction() as sql:
            return sql.scalar(
                select(select(func.count(questions.c.id)).scalar_subquery() - func.count(feedback.c.person))
            )

    before, writer = gap(database), threading.Thread(target=write)
    writer.start()
    try:
        (tmp_path / "copy").mkdir()
        back_up(database, tmp_path / "copy" / "jibiki.db")
    finally:
        done.set()
        writer.join()
    with opened(tmp_path / "copy") as copy:
        assert gap(copy) == before


def test_nothing_is_overwritten(backup, database):
    with pytest.raises(JibikiError, match="is empty"):
        back_up(database, backup.with_name("new.db"))
    record_question(database, StoredQuestion.at_message("C1", "1", "1", "UANN", "Mine"))
    with pytest.raises(JibikiError, match="holds data already"):
        restore(backup, database)
    with pytest.raises(JibikiError, match="exists already"):
        back_up(database, backup)
    assert [asked.text for asked in find_questions(database)] == ["Mine"]
    assert not backup.with_name("new.db").exists()


def test_unusable_backup_is_refused(backup, database):
    whole = backup.read_bytes()
    for damaged in (b"", b"name,age\n" * 99, whole[: len(whole) // 2]):
        backup.write_bytes(damaged)
        with pytest.raises(JibikiError, match="is damaged, or is not a backup"):
            restore(backup, database)
    backup.write_bytes(whole)
    with closing(sqlite3.connect(backup)) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(JibikiError, match="newer Jibiki"):
        restore(backup, database)


def test_after_a_restore_only_the_unanswered_get_a_reply(slack, start_bot, settle, jibiki, tmp_path, request, back_end):
    start_bot()
    assert jibiki("backup", "nightly.db").stdout.startswith("Wrote nightly.db: ")
    slack.reply_to(answered := slack.mention(LEAVE))
    settle()
    unanswered = slack.mention(LEAVE, heard=False)
    os.environ["JIBIKI_DATA_DIR"] = str(tmp_path / "new")
    if back_end == "postgres":
        os.environ["JIBIKI_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    assert jibiki("restore", "nightly.db").stdout.startswith("Restored ")
    start_bot()
    settle()
    assert (len(slack.replies(answered)), len(slack.replies(unanswered))) == (1, 1)
    assert "Quoted" in shown(*slack.replies(unanswered))
