import os
import shutil
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image
from sqlalchemy import select, text

from bot.app.unreadable import why_unread
from bot.features.documents.services import index_of
from knowledge.audience import STAFF
from knowledge.edition import Edition
from knowledge.errors import JibikiError
from knowledge.evidence import Query
from knowledge.index import sync as syncing
from knowledge.index.tables import chunks, documents
from knowledge.links import Link
from knowledge.models.encoders import unit_length
from knowledge.readers import limits
from knowledge.readers.document import Document, ReaderFailed, Section
from knowledge.readers.isolation import Reader
from tests.files import pdf, zipped


class QuickEmbedder:
    """Stands in where only the bookkeeping is tested."""

    def __init__(self, name="quick", size=8):
        self.name, self.size, self.texts = name, size, []
        self.before = lambda: None

    def embed(self, texts):
        self.before()
        self.texts += texts
        return unit_length([np.random.default_rng(zlib.crc32(text.encode())).normal(size=self.size) for text in texts])


@pytest.fixture
def make_index(make_core):
    cores = []

    def make(*sources, embedder=None):
        if cores:
            cores.pop().__exit__()
        cores.append(make_core(synced=False, documents=list(sources or [{"path": "docs"}])))
        cores[0].embedder = embedder or QuickEmbedder()
        return index_of(cores[0])

    return make


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that were parsed."""
    names, read = [], Reader.read
    monkeypatch.setattr(Reader, "read", lambda self, path, *more: names.append(path.name) or read(self, path, *more))
    return names


def held(index):
    with index.database.transaction() as sql:
        rows = sql.execute(select(documents.c.path, chunks.c.text).join_from(chunks, documents).order_by(chunks.c.id))
        found = {}
        for path, passage in rows:
            found[path] = f"{found[path]}\n{passage}" if path in found else passage
    return found


def answers(index, question):
    return {(evidence.document, evidence.text) for evidence in index.search(Query(text=question), STAFF)}


def age(folder):
    for file in folder.rglob("*"):
        os.utime(file, (1e9, 1e9))


def test_old_text_never_answers_after_an_edit_a_cut_a_rename_a_deletion_or_damage(make_index, write_files):
    old = {f"{name}.md": f"Parking {name}." for name in ("edited", "renamed", "deleted", "same")}
    docs = write_files("docs", old | {"cut.md": "Parking.\n## More\nParking cut.", "damaged.pdf": pdf("Parking pdf.")})
    index = make_index()
    assert len(index.sync().added) == 6
    write_files("docs", {"edited.md": "Parking EDITED.", "cut.md": "Parking.", "damaged.pdf": "%PDF"})
    (docs / "renamed.md").rename(docs / "new.md")
    (docs / "deleted.md").unlink()
    (docs / "same.md").touch()
    report = index.sync()
    assert (report.added, report.changed, report.unchanged) == (["new.md"], ["cut.md", "edited.md"], 1)
    assert report.removed == ["damaged.pdf", "deleted.md", "renamed.md"]
    assert answers(index, "parking") == {
        *(("edited.md", "Parking EDITED."), ("cut.md", "Parking."), ("new.md", "Parking renamed.")),
        ("same.md", "Parking same."),
    }


def test_an_edit_costs_one_passage_and_a_moved_folder_nothing(make_index, write_files, parsed):
    docs = write_files("docs", {"a/one.md": "## A\nFirst.\n## B\nSecond.", "a/two.md": "Other."})
    age(docs)
    index = make_index()
    index.sync()
    parsed.clear()
    index.embedder.texts.clear()
    (docs / "a").rename(docs / "b")
    assert index.sync().added == ["b/one.md", "b/two.md"]
    write_files("docs", {"b/one.md": "## A\nFirst.\n## B\nThird."})
    index.sync()
    assert parsed == ["one.md"]
    assert [passage[-6:] for passage in index.embedder.texts] == ["Third."]
    assert held(index) == {"b/one.md": "First.\nThird.", "b/two.md": "Other."}


def test_bad_files_are_named_each_time_but_parsed_once_and_the_rest_are_indexed(
    make_index, write_files, parsed, monkeypatch
):
    monkeypatch.setenv("PATH", "")
    bad = {
        "bad.xlsx": b"PK\x03\x04",
        "locked.pdf": pdf("Pay.", encrypt="secret"),
        "scan.pdf": pdf(Image.new("L", (9, 9))),
    }
    write_files(
        "docs", bad | {"good.md": "Fine.", "part.zip": zipped({"a.txt": "Kept.", "b.pages": "x"}), "logo.png": "x"}
    )
    index = make_index()
    for report in (index.sync(), index.sync()):
        assert [(skip.path, why_unread("en", *skip.causes)[:13], skip.is_partial) for skip in report.skipped] == [
            *(("bad.xlsx", "it is damaged", False), ("locked.pdf", "it needs a pa", False)),
            *(("part.zip", "b.pages: Jibi", True), ("scan.pdf", "it is a scan,", False)),
        ]
        assert report.others == {".png": 1}
    assert len(parsed) == 5
    assert held(index) == {"good.md": "Fine.", "part.zip": "Kept."}
    monkeypatch.setattr(syncing, "ocr_languages", lambda: "jpn+eng")
    write_files("docs", {"locked.pdf": pdf("Pay.")})
    assert "locked.pdf" not in [skip.path for skip in index.sync().skipped]
    assert parsed.count("scan.pdf") == 2


def test_a_file_that_a_share_drops_for_a_moment_is_read_at_the_next_sync(make_index, write_files, monkeypatch):
    age(write_files("docs", {"a.md": "Text."}))
    index, read = make_index(), Reader.read
    with monkeypatch.context() as patched:
        patched.setattr(Reader, "read", lambda self, path, *more: read(self, path.with_stem("absent"), *more))
        assert "cannot be opened" in why_unread("en", *index.sync().skipped[0].causes)
    assert index.sync() == syncing.SyncReport(changes=[("added", ("docs", "a.md"))])


def test_clutter_links_and_excluded_files_are_not_indexed(make_index, write_files):
    names = [".git/a.md", "~$a.docx", "Drafts/a.md", "x/Old/a.md", "x/a.txt", "x/b.md", "#temp/a.md", "x/Drafts/a.md"]
    docs = write_files("docs", dict.fromkeys(names, "Text."))
    secret = write_files("secret", {"pay.md": "Salaries."})
    (docs / "pay.md").symlink_to(secret / "pay.md")
    (docs / "outside").symlink_to(secret)
    (docs / "loop").symlink_to(docs)
    os.mkfifo(docs / "pipe.md")
    index = make_index({"path": "docs", "include": "*.MD", "exclude": ["./drafts", "x\\old\\", "#temp"]})
    assert [skip.path for skip in index.sync().skipped] == ["outside", "pay.md"]
    assert set(held(index)) == {"x/b.md", "x/Drafts/a.md"}


def test_exclusions_and_inner_sources_hold_inside_archives_also_when_they_are_added_later(make_index, write_files):
    names = ["Drafts/a.md", f"Export/drafts {'1f' * 16}/a.md", "docs/pay/2026/a.md", "a.old.md", "docs/hr/a.md"]
    members = dict.fromkeys(names, "Secret.") | {"in.zip": zipped({"drafts/a.md": "Secret."}), "pay/a.md": "Open."}
    age(write_files("docs", {"all.zip": zipped(members), "hr/b.md": "Pay.", "hr.zip": zipped({"c.md": "Secret."})}))
    make_index().sync()
    index = make_index(
        {"path": "docs", "exclude": ["drafts/", "/pay/2026/", "*.old.*"]}, {"path": "docs/hr", "audience": "#hr"}
    )
    syncing.remove_what_is_gone(index.database, index.embedder, index.sources)
    assert held(index) == {}
    index.sync()
    assert held(index) == {"all.zip": "Open.", "b.md": "Pay."}
    report = index.sync()
    assert (report.changed, [skip.causes[0].code for skip in report.skipped]) == ([], ["members_left_out"])


@pytest.mark.parametrize("unmounted", [False, True])
def test_a_narrower_folder_inside_a_source_is_not_indexed_under_the_wider(make_index, write_files, unmounted):
    docs = write_files("docs", {"open.md": "Salaries are monthly.", "hr/pay.md": "Salaries: Ann 100."})
    (docs / "shortcut.md").symlink_to(docs / "hr/pay.md")
    make_index().sync()
    if unmounted:
        docs.rename("away")
    index = make_index({"path": "docs"}, {"path": "docs/hr", "audience": "#hr"})
    index.sync()
    assert answers(index, "salaries") == {("open.md", "Salaries are monthly.")}
    assert ("pay.md" in held(index)) != unmounted


@pytest.mark.parametrize("cause", ["it is missing", "it is suddenly empty"])
def test_an_unmounted_or_emptied_folder_keeps_its_index(make_index, write_files, cause):
    docs = write_files("docs", {"a/b.md": "Text."})
    index = make_index()
    index.sync()
    docs.rename("away")
    if "empty" in cause:
        write_files("docs", {"a/Thumbs.db": "x"})
    report = index.sync()
    assert ([why_unread("en", *folder.causes) for folder in report.unavailable], report.removed) == ([cause], [])
    assert answers(index, "text") == {("a/b.md", "Text.")}
    shutil.rmtree(docs, ignore_errors=True)
    Path("away").rename(docs)
    assert index.sync() == syncing.SyncReport(unchanged=1)


def test_look_alike_radicals_in_a_pdf_are_found_by_the_ordinary_spelling(make_index, write_files):
    def with_radicals(canvas):
        canvas.drawString(72, 600, "ABCDEF")

    # A font that names radicals for its glyphs, as those written by Chrome and macOS do.
    cmap = "".join(f"<{ord(code):x}><{ord(glyph):04x}>" for code, glyph in zip("ABCDEF", "⻄⽇本⽀社⻑", strict=True))
    stream = f"\n99 0 obj <</Length {len(cmap) + 26}>> stream\n6 beginbfchar {cmap} endbfchar  \nendstream endobj\n"
    data = pdf(with_radicals).replace(b"/BaseFont", b"/ToUnicode 99 0 R /BaseFont")
    write_files("docs", {"a.pdf": data.replace(b"\nxref", stream.encode() + b"xref")})
    index = make_index({"path": "docs", "url": "https://wiki.example.com"})
    index.sync()
    (found,) = index.search(Query(text="西日本支社長"), STAFF)
    assert (found.text, found.heading, found.url) == (
        "西日本支社長",
        "a › p. 1",
        "https://wiki.example.com/a.pdf#page=1",
    )


def test_a_new_embedder_rebuilds_the_index_unless_it_does_not_answer(make_index, write_files):
    def refuse():
        raise JibikiError("No such model.")

    write_files("docs", {"a.md": "Text."})
    make_index().sync()
    index = make_index(embedder=QuickEmbedder("other", 16))
    index.embedder.before = refuse
    with pytest.raises(JibikiError):
        index.sync()
    assert held(index) == {"a.md": "Text."}
    index.embedder.before = lambda: None
    index.sync()
    assert index.embedder.texts[-1] == "a\nText."
    assert len(index.vectors.nearest(index.embedder.embed(["x"])[0], ["docs"], 5)) == 1


def test_old_text_answers_during_a_change_of_format_and_a_failing_embedder_loses_nothing(
    make_index, write_files, monkeypatch
):
    def fail_on_the_second():
        assert len(held(index)) == 3
        if len(index.embedder.texts) == 4:
            raise JibikiError("The server is down.")

    age(write_files("docs", {f"{name}.md": "Text." for name in "abc"}))
    index = make_index()
    index.sync()
    monkeypatch.setattr(syncing, "INDEX_FORMAT", syncing.INDEX_FORMAT + 1)
    index.embedder.before = fail_on_the_second
    with pytest.raises(JibikiError, match="down"):
        index.sync()
    index.embedder.before = lambda: None
    assert index.sync().changed == ["b.md", "c.md"]


def test_a_change_during_a_long_sync_goes_ahead_of_the_backlog(make_index, write_files, monkeypatch, parsed):
    def change_once():
        index.embedder.before = lambda: None
        write_files("docs", {"urgent.md": "News."})
        (docs / "c.md").unlink()

    monkeypatch.setattr(syncing, "LOOK_AGAIN_SECONDS", 0)
    docs = write_files("docs", {f"{name}.md": "Text." for name in "abc"})
    index = make_index()
    index.embedder.before = change_once
    assert index.sync().added == ["a.md", "b.md", "urgent.md"]
    assert parsed == ["a.md", "urgent.md", "b.md"]


@pytest.mark.parametrize("count", [6000, pytest.param(20_000, marks=pytest.mark.full)])
def test_more_chunks_than_chroma_takes_in_one_call_reach_it(make_index, write_files, count):
    write_files("docs", {"long.md": "".join(f"## {number}\nx\n" for number in range(count))})
    index = make_index()
    index.sync()
    assert index.vectors._collection.count() == count
    assert index.vectors.nearest(index.embedder.embed(index.embedder.texts[-1:])[0], ["docs"], 1) == [count]


KILLED_SYNC = """
import os, signal, sys, numpy, pathlib, sqlalchemy
from knowledge.sources.source import Source
from knowledge.index.sync import sync
from knowledge.store.database import Database

class Embedder:
    name = "quick"
    def embed(self, texts):
        return numpy.ones((len(texts), 8), "float32")

database, commits = Database(pathlib.Path(".jibiki")), iter(range(int(sys.argv[1])))
sqlalchemy.event.listen(database.engine, "commit", lambda _: next(commits, None) is None and os.kill(os.getpid(), 9))
sync(database, Embedder(), [Source("docs", pathlib.Path("docs"))])
"""


@pytest.mark.parametrize("commits", [2, 5, 7])
def test_a_kill_leaves_a_usable_index_and_the_next_sync_finishes(make_index, write_files, commits):
    docs = write_files("docs", {"a.md": "Old.", "gone.md": "Gone."})
    index = make_index()
    index.sync()
    (docs / "gone.md").unlink()
    write_files("docs", {"a.md": "New.", "long.md": "".join(f"## {number}\nx\n" for number in range(1100))})
    age(docs)
    assert subprocess.run([sys.executable, "-c", KILLED_SYNC, str(commits)], check=False).returncode == -signal.SIGKILL
    assert held(index)["a.md"] in ("Old.", "New.")
    index.sync()
    assert held(index) == {"a.md": "New.", "long.md": "\n".join("x" * 1100)}
    with index.database.transaction() as sql:
        assert sql.scalar(text("SELECT count(*) FROM keywords")) == index.vectors._collection.count() == 1101


def test_a_reader_that_hangs_or_crashes_costs_that_file_only(write_files, monkeypatch):
    shared_by_other_tests = set(psutil.Process().children())

    def crash():
        for child in set(psutil.Process().children()) - shared_by_other_tests:
            child.kill()

    docs = write_files("docs", {"good.txt": "Fine."})
    os.mkfifo(docs / "endless.txt")
    with Reader() as reader:
        with pytest.raises(ReaderFailed, match="crashed"):
            reader.read(docs / "endless.txt", crash)
        monkeypatch.setattr(limits, "MOST_SECONDS", 1)
        with pytest.raises(ReaderFailed, match="out_of_time") as raised:
            reader.read(docs / "endless.txt")
        assert why_unread("en", *raised.value.causes) == "reading it took more than 1 s"
        monkeypatch.setattr(limits, "MOST_SECONDS", 60)
        assert reader.read(docs / "good.txt").sections[0].text == "Fine."


def test_a_new_reader_reads_files_again_and_embeds_only_what_changed(make_index, write_files, monkeypatch, parsed):
    age(write_files("docs", {"a.md": "Text."}))
    index = make_index()
    index.sync()
    monkeypatch.setattr(syncing, "READER_VERSION", syncing.READER_VERSION + 1)
    index.sync()
    index.sync()
    assert (parsed, len(index.embedder.texts)) == (["a.md", "a.md"], 1)


def test_a_hit_carries_what_its_page_says_of_itself_and_its_links(make_index, write_files, monkeypatch):
    edition = Edition("April 2026", "2.1", ("Parking 2022",))
    links = (Link(8, 17, "../forms/permit"), Link(21, 25, "javascript:run()"))
    page = Document("Parking", (Section("Fill in this form or that.", links=links),), edition=edition)
    monkeypatch.setattr(Reader, "read", lambda *_: page)
    write_files("docs", {"a.md": "Text."})
    index = make_index({"path": "docs", "url": "https://wiki.example.com/hr/"})
    index.sync()
    (hit,) = index.search(Query(text="parking form"), STAFF)
    assert (hit.edition, hit.dated) == (edition, None)
    assert hit.links_in("this form or that.") == (Link(0, 9, "https://wiki.example.com/forms/permit"),)


def test_stating_an_encoding_reads_the_file_that_was_unclear(make_index, write_files):
    age(write_files("docs", {"a.txt": "Łódź Stal".encode("cp1250")}))
    assert make_index().sync().skipped[0].causes[0].code == "unclear_encoding"
    index = make_index({"path": "docs", "encoding": "windows-1250"})
    assert index.sync().added == ["a.txt"]
    assert [hit.text for hit in index.search(Query(text="Stal"), STAFF)] == ["Łódź Stal"]
