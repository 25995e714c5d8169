import os
import threading

import pytest
from sqlalchemy import update

from bot.app.unreadable import why_unread
from bot.features.documents.services import index_of
from bot.features.documents.syncing import keep_in_sync, sync_before_serving
from bot.runtime import clock
from knowledge.audience import STAFF
from knowledge.errors import JibikiError
from knowledge.evidence import Query
from knowledge.index import sync as syncing
from knowledge.index.tables import skipped_files
from knowledge.readers.isolation import Reader
from tests.fakes.slack import eventually, shown
from tests.files import pdf, zipped

SOURCES = [{"path": "docs"}, {"path": "layoffs", "audience": "#hr"}]
LOCKED = pdf("Pay.", encrypt="secret")


def finish_copying(*folders):
    for folder in folders:
        for file in folder.iterdir():
            os.utime(file, (1e9, 1e9))


def test_a_change_becomes_searchable_while_the_bot_runs(start_bot, write_files, monkeypatch):
    monkeypatch.setattr(clock, "TICK_SECONDS", 0.2)
    write_files("docs", {"a.md": "Bicycles are kept in the yard."})
    index = index_of(start_bot(documents=SOURCES[:1]).core)
    write_files("docs", {"a.md": "Bicycles are kept in the basement."})
    eventually(lambda: any("basement" in found.text for found in index.search(Query(text="bicycles"), STAFF)))


def test_a_first_start_reads_the_documents_and_a_restart_only_waits_to_drop_what_is_gone(
    make_core, write_files, monkeypatch
):
    def found():
        return sorted(hit.text for hit in index.search(Query(text="bicycles"), STAFF))

    docs = write_files("docs", {"a.md": "Bicycles are red.", "b.md": "Bicycles are lent."})
    index = index_of(make_core(synced=False, documents=SOURCES[:1]))
    monkeypatch.setattr("bot.features.documents.syncing.HEAD_START_SECONDS", 90)
    sync_before_serving(index)
    assert found() == ["Bicycles are lent.", "Bicycles are red."]
    (docs / "a.md").unlink()
    write_files("docs", {"c.md": "Bicycles are insured."})
    may_read, read = threading.Event(), Reader.read
    monkeypatch.setattr(Reader, "read", lambda *arguments: may_read.wait(90) and read(*arguments))
    sync_before_serving(index)
    assert found() == ["Bicycles are lent."]
    may_read.set()
    eventually(lambda: found() == ["Bicycles are insured.", "Bicycles are lent."])
    index.sync()


def test_a_misspelt_folder_stops_the_start(make_core):
    with pytest.raises(JibikiError, match=r"there is no folder at .*dcos"):
        sync_before_serving(index_of(make_core(synced=False, documents=[{"path": "dcos"}])))


def test_admins_hear_of_each_skip_once_and_of_no_name_that_they_may_not_see(start_bot, slack, write_files):
    slack.add_channel("CADMIN", ["UANN"])
    docs = write_files("docs", {"a.md": "Text.", "<!channel>.pdf": LOCKED})
    slack.add_channel("CHR", ["UANN"], is_private=True)
    restricted = write_files("layoffs", {"a.md": "Names.", "bob.pdf": pdf("Bob.", encrypt="secret")})
    bot = start_bot(documents=SOURCES, admin_channel="#admin")
    finish_copying(docs, restricted)
    write_files("docs", {"still copying.pdf": "%PDF"})
    keep_in_sync(bot)
    (docs / "still copying.pdf").unlink()
    keep_in_sync(bot)
    restricted.rename("away")
    keep_in_sync(bot)
    keep_in_sync(bot)
    skips, unmounted = map(shown, slack.posts("CADMIN"))
    assert "2 files" in skips
    assert "docs/&lt;!channel&gt;.pdf: it needs a password\n• 1 not named" in skips
    assert "number 2: it is missing" in unmounted
    assert not any(secret in skips + unmounted for secret in ("bob", "layoffs"))


def test_skips_stored_as_sentences_are_shown_and_not_told_again(start_bot, slack, write_files, monkeypatch):
    def causes():
        return {skip.path: why_unread("en", *skip.causes) for skip in index_of(bot.core).sync().skipped}

    slack.add_channel("CADMIN", ["UANN"])
    docs = write_files("docs", {"a.zip": zipped({"a.md": "Text.", "[1].pdf": LOCKED}), "pay.pdf": LOCKED})
    finish_copying(docs)
    (docs / "out.md").symlink_to(write_files("elsewhere", {"a.md": "Text."}) / "a.md")
    sentences = {
        "a.zip": "[1].pdf: it needs a password",
        "out.md": "it is a link that leads out of the folder",
        "pay.pdf": "it needs a password",
    }
    bot = start_bot(documents=SOURCES[:1], admin_channel="#admin")
    keep_in_sync(bot)
    with bot.database.transaction() as sql:
        for path, sentence in sentences.items():
            sql.execute(update(skipped_files).where(skipped_files.c.path == path).values(cause=sentence))
    assert causes() == sentences
    write_files("docs", {"pay.pdf": "%PDF"})
    os.utime(docs / "pay.pdf", (1e9, 1e9))
    monkeypatch.setattr(syncing, "INDEX_FORMAT", syncing.INDEX_FORMAT + 1)  # Every file is read again.
    keep_in_sync(bot)
    _, news = map(shown, slack.posts("CADMIN"))
    assert "this file" in news and "pay.pdf: it is damaged" in news


def test_causes_are_told_in_japanese(start_bot, slack, write_files):
    slack.add_channel("CADMIN", ["UANN"])
    finish_copying(write_files("docs", {"a.zip": zipped({"a.md": "Text.", "b.pages": "x", "c.pdf": LOCKED})}))
    keep_in_sync(start_bot(documents=SOURCES[:1], admin_channel="#admin", language="ja"))
    told = shown(*slack.posts("CADMIN"))
    assert (
        "b.pages: .pages ファイルには対応していません。DOCX 形式で保存してください; c.pdf: パスワードが必要です" in told
    )


def test_admins_hear_once_that_the_embedder_stopped_the_sync(start_bot, slack, write_files, monkeypatch):
    def refuse(texts):
        raise JibikiError("The embedding server is down.")

    slack.add_channel("CADMIN", ["UANN"])
    write_files("docs", {"a.md": "Text."})
    bot = start_bot(documents=SOURCES[:1], admin_channel="#admin")
    monkeypatch.setattr(bot.core.embedder, "embed", refuse)
    write_files("docs", {"b.md": "More."})
    keep_in_sync(bot)
    keep_in_sync(bot)
    (post,) = slack.posts("CADMIN")
    assert "The embedding server is down." in shown(post)


def test_terminal_reports_each_file_and_fails_on_an_unmounted_folder(jibiki, write_files, tmp_path):
    docs = write_files("規程", {"a.md": "Text.", "pay.pdf": LOCKED, "logo.png": "x"})
    (tmp_path / ".env").write_text("JIBIKI_DATA_DIR=データ\r\n", encoding="utf-16")
    (tmp_path / "jibiki.toml").write_text("[[documents]]\r\npath = '規程'\r\n", encoding="cp932")
    assert jibiki("sync").stdout.splitlines() == [
        "added    a.md",
        "skipped  pay.pdf: it needs a password",
        "Not documents: 1 .png.",
        "1 added, 0 changed, 0 removed, 1 skipped, 0 unchanged.",
    ]
    assert (tmp_path / "データ").is_dir()
    docs.rename("away")
    result = jibiki("sync")
    assert result.returncode == 1
    assert "it is missing. What was indexed from it is kept" in result.stderr
