import docx
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from knowledge.sources import http
from knowledge.sources.connector import SourceError
from knowledge.sources.drive import Drive, account
from tests.fakes.drive import ACCOUNT, FakeDrive, anyone, domain, group, user
from tests.files import saved, slide_table, xlsx
from tests.listings import Lister

FOLDER = "https://drive.google.com/drive/folders/1AbC-d_Ef"
KEY = "GOOGLE_APPLICATION_CREDENTIALS"
SETUPS = {
    "viewer": {},
    "editor": {"role": "writer"},
    "shared viewer": {"shared_drive": True},
    "shared editor": {"shared_drive": True, "role": "writer"},
}


def set_up(*names):
    return pytest.mark.parametrize("drive", names or SETUPS, indirect=True)


@pytest.fixture
def drive(request, monkeypatch):
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.001)
    with FakeDrive(**SETUPS[getattr(request, "param", "viewer")]) as fake:
        yield fake


@pytest.fixture
def sync(drive):
    return Lister(Drive, drive.address, {KEY: drive.key}, drive.url)


def google_doc(*headings):
    document = docx.Document()
    for level, text, id in headings:
        mark = OxmlElement("w:bookmarkStart", {qn("w:name"): f"_{id}", qn("w:id"): "0"})
        document.add_heading(text, level)._p.insert(1, mark)
        document.add_paragraph(f"About {id}.")
    return saved(document)


@pytest.mark.parametrize(
    ("pasted", "name"),
    [
        (f"{FOLDER}?usp=sharing", FOLDER),
        ("drive.google.com/drive/u/1/folders/1AbC-d_Ef/?hl=ja ", FOLDER),
        ("https://drive.google.com/drive/mobile/folders/0Above/1AbC-d_Ef?usp=drive_link", FOLDER),
        ("https://drive.google.com/a/acme.example/open?id=1AbC-d_Ef&usp=drive_fs", FOLDER),
        (f"{FOLDER}?usp=sharing&resourcekey=0-a_B", f"{FOLDER}?resourcekey=0-a_B"),
    ],
)
def test_addresses_from_a_browser(pasted, name):
    assert Drive.recognises(pasted)
    assert Drive.canonical(pasted) == name == Drive.canonical(name)


@pytest.mark.parametrize("path", ["drive/my-drive", "file/d/1AbC-d_Ef/view", "open?id=a'+or+name='b"])
def test_an_address_of_no_folder_says_what_to_paste(path):
    with pytest.raises(ValueError, match="paste the address of a folder"):
        Drive.canonical(f"https://drive.google.com/{path}")


@set_up()
def test_files_and_googles_own_formats_are_read_once(drive, sync):
    drive.page_size = 2
    folder, rows = drive.add_folder("HR/Pay"), [["City", "Limit"], ["Tokyo", "12000"]]
    doc = drive.add("Leave v1.2", google_doc((1, "Days", "abc")), folder, google="document")
    drive.add("Limits", xlsx(rows), google="spreadsheet")
    drive.add("Deck", slide_table(rows), google="presentation")
    drive.add("Survey.txt", google="form")
    drive.add("Notes 1.2", b"No suffix.", mime_type="text/plain")
    drive.delete(drive.add("old.txt", b"Old."))
    seen = sync()
    assert set(seen.documents) == {"HR∕Pay/Leave v1.2", "Limits", "Deck", "Notes 1.2"} and not seen.unread
    assert seen.items["HR∕Pay/Leave v1.2"].url == f"https://docs.google.com/document/d/{doc}/edit?usp=drivesdk"
    drive.bodies.clear(), drive.requests.clear()
    drive.edit(doc, google_doc((1, "Weeks", "abc")))
    sync()
    assert drive.bodies == [doc]
    assert all(drive.root in request.path for request in drive.requests if request.path.endswith("/permissions"))


def test_a_citation_opens_a_docs_heading(drive, sync):
    headings = [(1, "Leave", "a1"), (2, "Notes", "b2"), (1, "Pay", "c3"), (2, "Notes", "d4"), (2, "Bonus", "e5")]
    drive.add("Rules", google_doc(*headings), google="document")
    assert sync().anchors("Rules") == [f"heading=h.{id}" for id in ("a1", "a1", "c3", "c3", "e5")]


def test_an_export_over_the_limit_takes_the_browsers_way_or_is_named(drive, sync):
    drive.most_exported = 100
    doc = drive.add("Large", google_doc((1, "Days", "abc")), google="document")
    assert "About abc." in sync().text("Large")
    drive.edit(doc, google_doc((1, "Weeks", "abc")))
    drive.fail("/feeds/", 401)
    assert sync().unread == {"Large": "too_large"}


def test_a_file_that_may_not_be_downloaded_is_named(drive, sync):
    drive.add("rules.txt", b"Text.", can_download=False)
    assert sync().unread == {"rules.txt": "download_disabled"}


@set_up()
def test_what_has_fewer_readers_than_the_folder_is_withheld(drive, sync):
    own = user(ACCOUNT, drive.role)
    drive.add("wider.txt", b"Text.", grants=[user("guest@other.example")])
    limited, closed = drive.add_folder("Limited"), drive.add_folder("Closed")
    drive.add("a.txt", b"Secret.", limited)
    files = [drive.add(f"{number}.txt", b"Secret.") for number in range(5)]
    assert len(sync().items) == 7
    drive.restrict(limited)
    drive.restrict(closed, [user("hr@example.com")])
    narrower = [group("hr@example.com"), domain("other.example"), domain(discoverable=False), anyone()]
    for file, grant in zip(files, narrower, strict=False):
        drive.restrict(file, [own, grant])
    drive.restrict(files[4], [own, domain() | {"view": "published"}] if drive.role == "writer" else None)
    seen = sync()
    assert (set(seen.items), seen.restricted) == ({"wider.txt"}, {limited, closed, *files})


@set_up("viewer", "editor")
def test_a_file_whose_sharing_cannot_be_read_is_withheld(drive, sync):
    file = drive.add("a.txt", b"Text.", hides_permissions=True)
    assert sync().restricted == {file}


@set_up("viewer", "shared viewer")
def test_without_any_word_on_sharing_only_a_shared_drive_is_read(drive, sync):
    drive.gives_permission_ids = False
    drive.add("a.txt", b"Text.")
    drive.restrict(limited := drive.add_folder("Limited"))
    seen = sync()
    expected = (None, {"a.txt"}, {limited}) if drive.shared_drive else ("sharing_hidden", set(), set())
    assert (seen.failure, set(seen.items), seen.restricted) == expected


@set_up()
@pytest.mark.parametrize(
    "now", [group("hr@example.com"), domain("other.example"), domain("1.audience.googledomains.com")]
)
def test_a_folder_that_is_taken_from_the_company_is_withheld(drive, sync, now):
    drive.add("a.txt", b"Text.")
    drive.files[drive.root].grants[-1] = domain(discoverable=False)
    assert sync().items
    drive.files[drive.root].grants[-1] = domain()
    assert sync().items
    drive.files[drive.root].grants[-1] = now
    assert sync().failure == sync().failure == "sharing_narrowed"
    assert sync(label="#hr").items


@set_up()
@pytest.mark.parametrize("grant", [group("hr@example.com"), user("a@example.com")])
def test_a_folder_for_some_people_does_not_answer_the_company(drive, sync, grant):
    drive.add("a.txt", b"Text.")
    drive.files[drive.root].grants[-1] = grant
    assert sync().failure == "sharing_narrowed"
    assert sync(label="#hr").items


@set_up()
def test_another_domain_does_not_keep_the_folder_open(drive, sync):
    drive.files[drive.root].grants.insert(0, domain("auditor.example"))
    assert sync().failure is None
    drive.files[drive.root].grants.remove(domain())
    assert sync().failure == "sharing_narrowed"


@set_up("editor", "shared editor")
def test_readers_names_the_group_that_must_keep_the_folder(drive, sync):
    drive.add("a.txt", b"Text.")
    drive.files[drive.root].grants[-1:] = [domain("auditor.example"), group("staff@example.com")]
    assert sync().failure == sync(readers=("all@example.com",)).failure == "sharing_narrowed"
    assert sync(readers=("Staff@example.com",)).items
    drive.role = "reader"
    assert sync(readers=("staff@example.com",)).failure == "sharing_hidden"


@set_up("viewer", "editor")
def test_a_shortcut_does_not_lead_out_of_a_folder_that_names_no_audience(drive, sync):
    drive.files[drive.root].grants.pop()
    grants = [*drive.files[drive.root].grants, group("hr@example.com")]
    drive.add_shortcut(private := drive.add("pay.txt", b"Secret.", "outside", grants=grants))
    drive.add("a.txt", b"Text.")
    seen = sync()
    assert (set(seen.items), seen.restricted) == ({"a.txt"}, {private})


def test_what_is_hidden_from_the_account_stops_answering_though_another_folder_fails(drive, library_of, monkeypatch):
    monkeypatch.setenv(KEY, drive.key)
    broken, hidden = drive.add_folder("Broken"), drive.add_folder("Hidden")
    for folder, text in ((broken, b"Kept."), (hidden, b"Secret.")):
        drive.add("a.txt", text, folder)
    moved, file = drive.add("b.txt", b"Moved."), drive.add("c.txt", b"Secret too.")
    other = drive.add_folder("Other")
    library = library_of({"drive": drive.address}, endpoints={"drive": drive.url})
    library.sync()
    drive.move(hidden, None)
    drive.restrict(file, [])
    drive.move(moved, other)
    drive.fail(broken, 500)
    assert library.sync().unavailable
    assert sorted(library.text().split()) == ["Kept.", "Moved."]


@set_up("editor", "shared viewer")
def test_a_limited_folder_is_a_source_only_for_a_channel(drive, sync):
    drive.restrict(limited := drive.add_folder("HR"))
    drive.add("a.txt", b"Text.", limited)
    sync.address = drive.link(limited)
    assert sync().failure == "sharing_narrowed"
    assert set(sync(label="#hr").items) == {"a.txt"}


@set_up()
def test_a_shortcut_is_followed_only_to_what_the_same_people_may_read(drive, sync):
    same, own = drive.files[drive.root].grants, [user(ACCOUNT, drive.role)]
    folder = drive.add_folder("Elsewhere", "outside", grants=same)
    drive.add("b.txt", b"Text.", folder)
    keyed = drive.add("keyed.txt", b"Text.", "outside", grants=same, resource_key="0-k")
    private, unseen = drive.add("private.txt", b"Secret.", "outside", grants=own), drive.add("u.txt", b"", "outside")
    for target in (folder, keyed, private, unseen, drive.root, drive.add("a.txt", b"Text.", drive.add_folder("Here"))):
        drive.add_shortcut(target)
    seen = sync()
    assert (set(seen.documents), seen.restricted) == ({"Elsewhere/b.txt", "keyed.txt", "Here/a.txt"}, {private, unseen})


def test_a_folder_with_a_resource_key(drive, sync):
    drive.files[drive.root].resource_key = "0-k"
    drive.add("a.txt", b"Text.")
    assert sync().failure == "not_shared"
    sync.address += "?resourcekey=0-k"
    assert sync().text("a.txt") == "Text."


def test_a_listing_that_only_looks_empty_is_a_failure(drive, sync):
    drive.add("a.txt", b"Text.")
    drive.search_is_incomplete = True
    assert sync().failure == "cut_short"
    drive.search_is_incomplete = False
    drive.before_reply = lambda request: "q" in request.query and drive.files[drive.root].grants.clear()
    assert sync().failure == "not_shared"


@pytest.mark.parametrize("request_for", [r"files\?", "alt=media", "/permissions"])
def test_throttling_as_403_is_waited_out_and_is_no_restriction(drive, sync, request_for):
    drive.add("a.txt", b"Text.")
    drive.fail(request_for, drive.error(403, "userRateLimitExceeded"), times=2)
    assert sync().text("a.txt") == "Text."


def test_the_token_is_renewed_before_it_runs_out(drive, sync, monkeypatch):
    drive.add("a.txt", b"Text.")
    sync()
    assert len(drive.tokens) == 1
    monkeypatch.setattr(account, "_RENEW_EARLY_SECONDS", 3600)
    drive.before_reply = lambda request: request.path == "/token" and drive.tokens.clear()
    assert sync().failure is None
    assert sum(request.path == "/token" for request in drive.requests) > 3


@set_up("editor")
def test_doctor_names_each_step_that_was_missed(drive, sync, tmp_path):
    def fault():
        with pytest.raises(SourceError) as raised:
            sync.probe()
        return raised.value.cause.code, raised.value.cause.details

    sync.options["secrets"] = {KEY: str(path := tmp_path / "key.json")}
    assert fault() == ("key_unreadable", {})
    path.write_text(drive.key)
    assert sync.probe() == 'It reads "Handbook", which is shared with example.com, owner@example.com.'
    drive.restrict(drive.root, [])
    assert fault() == ("not_shared", {"account": ACCOUNT})
    drive.api_is_enabled = False
    assert fault() == ("api_disabled", {})
    drive.key_is_valid = False
    assert fault() == ("token_refused", {})
