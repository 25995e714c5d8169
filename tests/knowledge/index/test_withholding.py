"""Restricted text never reaches a wider source."""

import shutil
from pathlib import Path

import pytest

from knowledge.index import sync as syncing
from knowledge.index.backlog import files_to_read
from knowledge.index.withholding import release, withheld_files
from tests.files import pdf, zipped
from tests.knowledge.index.test_sync import held, make_index  # noqa: F401

PAY = ["The executive bonus pool is 9 million dollars.", "It is paid out in March.", "The board sets each share."]
NESTED = {"path": "docs"}, {"path": "docs/hr", "audience": "#hr", "exclude": "drafts/"}


@pytest.fixture
def index(make_index, write_files):  # noqa: F811
    files = {"hr/pay.md": "# Pay plan\n" + "\n\n".join(PAY), "hr/drafts/cuts.md": "We close Osaka in June."}
    write_files("docs", files | {"hr/cases/bob.md": "Bob has had two warnings.", "it/vpn.md": "The VPN is WireGuard."})
    index = make_index(*NESTED)
    index.sync()
    return index


def for_staff(index):
    index.sync()
    return {path for source, path in syncing.Ledger(index.database).indexed if source == "docs"} - {"it/vpn.md"}


def copy(old, new):
    return (shutil.copytree if Path(old).is_dir() else shutil.copy)(old, new)


def write(path, content):
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())


ACCIDENTS = {
    "renamed": lambda: Path("docs/hr").rename("docs/people"),
    "moved": lambda: Path("docs/hr").rename("docs/it/hr"),
    "poured out": lambda: [Path(f"docs/hr/{name}").rename(f"docs/{name}") for name in ("pay.md", "drafts", "cases")],
    "edited and renamed": lambda: (write("docs/hr/pay.md", "All new."), Path("docs/hr").rename("docs/people")),
    "renamed and made anew": lambda: (
        write("docs/hr/pay.md", "All new."),
        write("docs/hr/cases/bob.md", "New too."),
        Path("docs/hr").rename("docs/people"),
        Path("docs/hr").mkdir(),
        write("docs/hr/readme.md", "We have moved."),
    ),
    "copied": lambda: copy("docs/hr", "docs/hr - Copy"),
    "subfolder moved": lambda: Path("docs/hr/cases").rename("docs/cases"),
    "file moved": lambda: Path("docs/hr/pay.md").rename("docs/it/notes.md"),
    "zipped": lambda: write("docs/b.zip", zipped({"x/y.md": Path("docs/hr/pay.md").read_text(), "z.md": "Other."})),
    "printed": lambda: write("docs/print.pdf", pdf(*PAY)),
    "edited copy": lambda: write("docs/v2.md", "# Pay plan\n" + "\n".join([*PAY[:2], "The chair sets each share."])),
    "extract": lambda: write("docs/note.txt", PAY[0].upper()),
    "export": lambda: write("docs/x.md", "# Learned answers (CHR)\n\n## Who is leaving?\n\nBob."),
    "zipped export": lambda: write("docs/x.zip", zipped({"x.md": "# Learned answers (DU1)\n\n## Who?\n\nBob."})),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_nothing_restricted_is_taken_in_until_it_is_released(index, accident):
    ACCIDENTS[accident]()
    syncing.remove_what_is_gone(index.database, index.embedder, index.sources)  # As at a start.
    assert for_staff(index) == set()
    withheld = withheld_files(index.database, {"docs": "company"})
    assert withheld and [skip.path for skip in index.sync().withheld] == [file.path for file in withheld]
    release(index.database, withheld, "company")
    assert for_staff(index) == {file.path for file in withheld}


def test_a_file_that_left_is_recognised_when_it_turns_up_later(index):
    Path("docs/hr/pay.md").rename("desktop.md")
    index.sync()
    Path("desktop.md").rename("docs/found.md")
    assert for_staff(index) == set()


def test_a_list_of_short_lines_is_recognised_in_an_archive(index):
    write("docs/hr/leavers.txt", "Ann Lee\n\nBo Chan\n\nCy Dunn")
    write("docs/all.zip", zipped({"a.txt": Path("docs/hr/leavers.txt").read_text()}))
    assert for_staff(index) == set()


@pytest.mark.parametrize("name", ["pay.md", "renamed.md"])
def test_the_last_file_of_a_source_stops_answering_there_once_it_is_in_a_narrower_one(make_index, write_files, name):  # noqa: F811
    write_files(".", {"docs/pay.md": PAY[0], "hr/a.md": PAY[1]})
    index = make_index({"path": "docs"}, {"path": "hr", "audience": "#hr"})
    index.sync()
    Path("docs/pay.md").unlink()
    write(f"hr/{name}", PAY[0] + " Edited." * (name == "pay.md"))
    assert for_staff(index) == set()


def test_a_copy_over_an_open_file_stops_it_answering_until_it_is_put_back(index):
    copy("docs/hr/pay.md", "docs/it/vpn.md")
    index.sync()
    assert "it/vpn.md" not in held(index)
    write("docs/it/vpn.md", "The VPN is WireGuard.")
    assert index.sync().added == ["it/vpn.md"]


def test_edits_go_on_while_a_source_is_missing_and_new_files_follow_when_it_is_back(index):
    Path("docs/hr").rename("unmounted")
    write("docs/it/vpn.md", "The VPN is Tailscale.")
    write("docs/lunch.md", "Lunch is at noon.")
    assert for_staff(index) == set()
    assert held(index)["it/vpn.md"] == "The VPN is Tailscale."
    Path("unmounted").rename("docs/hr")
    assert for_staff(index) == {"lunch.md"}


def test_correcting_the_path_ends_the_withholding(index, make_index):  # noqa: F811
    Path("docs/hr").rename("docs/people")
    write("docs/lunch.md", "Lunch is at noon.")
    index.sync()
    index = make_index(NESTED[0], NESTED[1] | {"path": "docs/people"})
    assert (for_staff(index), index.sync().withheld) == ({"lunch.md"}, [])
    assert "pay.md" in held(index)


def test_dropping_an_inner_source_from_the_settings_does_not_publish_it(index, make_index):  # noqa: F811
    assert for_staff(make_index(NESTED[0])) == set()


def test_widening_the_source_itself_ends_the_withholding(index, make_index):  # noqa: F811
    copy("docs/hr/pay.md", "docs/pay.md")
    index.sync()
    assert for_staff(make_index(NESTED[0], {"path": "docs/hr"})) == {"pay.md"}


def test_what_staff_could_read_first_and_pages_from_one_template_are_not_withheld(index, write_files):
    footer = "\n\nAsk the office if anything is unclear.\n\nThis page is reviewed each year."
    copy("docs/it/vpn.md", "docs/hr/vpn.md")
    write("docs/hr/leave.md", f"# Leave\nAnn is on leave until May.{footer}")
    index.sync()
    Path("docs/it/vpn.md").rename("docs/it/network.md")
    write_files("docs", {"office/desks.md": f"# Desks\nDesks are booked by the day.{footer}"})
    assert for_staff(index) == {"it/network.md", "office/desks.md"}


def test_company_files_are_kept_out_of_a_public_source_from_the_first_sync(make_index, write_files):  # noqa: F811
    write_files("staff", {"plan.md": PAY[0], "hours.md": "Reception opens at nine."})
    write_files("site", {"a.md": PAY[0], "b.md": "We make robots."})
    report = make_index({"path": "site", "audience": "public"}, {"path": "staff"}).sync()
    assert [(skip.source.name, skip.path) for skip in report.withheld] == [("site", "a.md")]


def test_a_copy_made_during_the_first_sync_does_not_overtake_its_original(make_index, write_files, monkeypatch):  # noqa: F811
    def copy_once():
        index.embedder.before = lambda: None
        assert files_to_read(index.database) == {"docs/hr": 2}
        copy("docs/hr/z.md", "docs/z.md")

    monkeypatch.setattr(syncing, "LOOK_AGAIN_SECONDS", 0)
    write_files("docs", {"hr/a.md": PAY[1], "hr/z.md": PAY[0]})
    index = make_index(*NESTED)
    index.embedder.before = copy_once
    assert [skip.path for skip in index.sync().withheld] == ["z.md"]
    assert files_to_read(index.database) == {}
