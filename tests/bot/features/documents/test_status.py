from types import SimpleNamespace

import pytest

from bot.features.documents.freshness import status
from bot.features.documents.terminal import sync_documents
from knowledge.sources.notion import api
from tests.fakes.drive import FakeDrive
from tests.fakes.notion import FakeNotion

PAY = b"Ann earns 91,000 dollars a year, and her bonus is decided by the board in March."


@pytest.fixture
def status_of(make_core):
    def lines(*documents, **endpoints):
        core = make_core(synced=False, documents=list(documents), endpoints=endpoints)
        sync_documents(core)
        return list(status(SimpleNamespace(core=core, database=core.database, settings=core.settings), "en"))

    return lines


@pytest.fixture
def drive(monkeypatch):
    with FakeDrive() as fake:
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(fake.key))
        fake.rename(fake.root, "Policies")
        yield fake


def test_a_withheld_file_is_not_counted_as_a_document(status_of, drive, write_files):
    write_files("hr", {"pay.txt": PAY.decode()})
    drive.add("pay.txt", PAY)
    drive.add("parking.txt", b"Staff may park in the Elm Street garage for free.")
    line, _ = status_of({"drive": drive.address}, {"path": "hr", "audience": "#hr"}, drive=drive.url)
    assert line.endswith("· 1 document · 1 withheld until an admin confirms")


def test_a_drive_folder_is_named_by_its_title_unless_it_is_for_a_channel(status_of, drive):
    (line,) = status_of({"drive": drive.address}, drive=drive.url)
    assert line.startswith("Policies (https://drive.google.com/drive/folders/")
    (line,) = status_of({"drive": drive.address, "audience": "#hr"}, drive=drive.url)
    assert line.startswith("[[documents]] number 1: ")


def test_a_notion_page_is_named_by_its_title(status_of, monkeypatch):
    monkeypatch.setattr(api, "PER_SECOND", 0)
    with FakeNotion() as notion:
        notion.per_second = None
        notion.rename(notion.root, "Team wiki")
        monkeypatch.setenv("NOTION_TOKEN", notion.token)
        (line,) = status_of({"notion": notion.address}, notion=notion.url)
    assert line.startswith("Team wiki (https://app.notion.com/p/")
