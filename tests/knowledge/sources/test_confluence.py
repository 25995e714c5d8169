import random

import pytest

from knowledge.audience import STAFF
from knowledge.evidence import Query
from knowledge.index.shortfalls import shortfalls_of
from knowledge.readers.formats import read_bytes
from knowledge.sources import http
from knowledge.sources.confluence import Confluence
from knowledge.sources.confluence.storage import as_html
from knowledge.sources.connector import SourceError
from knowledge.sources.state import unused_patterns
from tests.fakes.confluence import SCOPES, FakeConfluence
from tests.fakes.document_service import LOGIN_PAGE
from tests.fakes.server import Response
from tests.listings import Lister

CLOUD, OWN = "https://acme.atlassian.net/wiki", "https://wiki.acme.example:8443/confluence"
either_edition = pytest.mark.parametrize("site", ["cloud", "data center"], indirect=True)
in_data_center = pytest.mark.parametrize("site", ["data center"], indirect=True)


@pytest.fixture
def site(request, monkeypatch):
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.001)
    with FakeConfluence(cloud=getattr(request, "param", "cloud") == "cloud") as fake:
        yield fake


def lister(site, address=None):
    secrets = {"CONFLUENCE_TOKEN": site.token, "CONFLUENCE_EMAIL": site.email}
    return Lister(Confluence, address or site.address, secrets, site.url)


@pytest.fixture
def sync(site):
    return lister(site)


def paths(seen):
    return set(seen.items) - {"Home"}


@pytest.mark.parametrize(
    ("pasted", "name"),
    [
        (f"{CLOUD}/spaces/HR/overview?homepageId=98411", f"{CLOUD}/spaces/HR"),
        (" ACME.atlassian.net/wiki/spaces/HR/ ", f"{CLOUD}/spaces/HR"),
        (f"{CLOUD}/spaces/HR/pages", f"{CLOUD}/spaces/HR"),
        (f"{CLOUD}/spaces/HR/pages/123/Leave+policy#Carry-over", f"{CLOUD}/spaces/HR/pages/123"),
        (f"{CLOUD}/spaces/HR/pages/edit-v2/123?draftShareId=1", f"{CLOUD}/spaces/HR/pages/123"),
        (f"{CLOUD}/spaces/HR/folder/77?atlOrigin=eyJ", f"{CLOUD}/spaces/HR/pages/77"),
        (f"{CLOUD}/spaces/HR/blog/2026/04/01/55/News", f"{CLOUD}/spaces/HR/pages/55"),
        (f"{CLOUD}/spaces/~712020%3Aee20/overview", f"{CLOUD}/spaces/~712020:ee20"),
        (f"{CLOUD}/x/AoAG", f"{CLOUD}/pages/viewpage.action?pageId=425986"),
        (f"{OWN}/display/HR", f"{OWN}/spaces/HR"),
        (f"{OWN}/display/~a.sato@acme.example/", f"{OWN}/spaces/~a.sato@acme.example"),
        (f"{OWN}/display/HR/Leave+%26+pay?src=tree", f"{OWN}/display/HR/Leave+%26+pay"),
        (f"{OWN}/pages/viewpage.action?spaceKey=HR&title=休暇", f"{OWN}/display/HR/%E4%BC%91%E6%9A%87"),
        (f"{OWN}/pages/viewpage.action?pageId=123&src=x", f"{OWN}/pages/viewpage.action?pageId=123"),
        (f"{OWN}/spaces/viewspace.action?key=HR", f"{OWN}/spaces/HR"),
        ("http://wiki:8090/display/HR", "http://wiki:8090/spaces/HR"),
    ],
)
def test_addresses_from_a_browser(pasted, name):
    assert Confluence.recognises(pasted)
    assert Confluence.canonical(pasted) == name == Confluence.canonical(name)


@pytest.mark.parametrize("pasted", [f"{CLOUD}/home", f"{CLOUD}/spaces", "HR", "https://acme.atlassian.net/browse/HR-1"])
def test_an_address_of_no_space_says_what_to_paste(pasted):
    with pytest.raises(ValueError, match="paste the address of a space"):
        Confluence.canonical(pasted)


@either_edition
def test_pages_blog_posts_and_attachments_are_read_once(site, sync):
    policies = site.add("Policies", "<p>All of them.</p>", site.home)
    leave = site.add("Leave", "<p>20 days.</p>", policies)
    form = site.attach(leave, "休暇 form.txt", b"Ask a week ahead.")
    site.add("News", "<p>The office has moved.</p>", type="blogpost")
    for status in ("archived", "draft", "trashed"):
        site.attach(site.add(status, "<p>Old.</p>", site.home, status=status), "old.txt", b"Old.")
    seen = sync()
    assert paths(seen) == {"Policies", "Policies/Leave", "Policies/Leave/休暇 form.txt", "News"}
    assert seen.text("Policies/Leave/休暇 form.txt") == "Ask a week ahead."
    assert seen.items["Policies/Leave"].url == site.link(leave)
    site.bodies.clear()
    site.edit(form, b"Ask a day ahead.")
    assert sync().text("Policies/Leave/休暇 form.txt") == "Ask a day ahead."
    assert site.bodies == [form]


@either_edition
def test_a_page_stands_for_what_is_below_it_and_the_overview_for_the_space(site):
    policies = site.add("Our policies", "", site.home)
    site.add("Leave", "", policies)
    site.restrict(site.add("Elsewhere", ""))
    site.add("Top", "")
    by_title = lister(site, f"{site.base}/display/HR/Our+policies")
    for sync in (
        lister(site, site.link(policies)),
        by_title,
        lister(site, f"{site.base}/pages/viewpage.action?pageId={policies}"),
    ):
        seen = sync()
        assert (set(seen.items), seen.restricted) == ({"Our policies", "Our policies/Leave"}, set())
    assert "Top" in lister(site, site.link(site.home))().items
    assert by_title.probe() == 'It reads "Our policies", and what is below it, in the space "People".'
    site.rename(policies, "Rules")
    assert "Rules/Leave" in by_title().items


@pytest.mark.parametrize("cloud", [True, False])
def test_a_personal_space(cloud):
    with FakeConfluence(cloud=cloud, key="~a.sato", context="") as site:
        site.add("Notes", "<p>Mine.</p>")
        assert "Notes" in lister(site)().documents


@either_edition
@pytest.mark.parametrize("seed", range(4))
def test_a_page_is_listed_only_if_nothing_above_it_is_restricted_or_in_doubt(site, sync, seed):
    chance, is_open = random.Random(seed), {site.home: True}
    kinds = [{}] * 8 + [{"editors": ["a"]}, {"is_indexed": not site.cloud}]
    kinds += [{"type": "folder"}, {"status": "archived"}, {"is_indexed": False}] * site.cloud
    closed = [{"groups": ["hr"]}, {"users": ["a"]}, {"hides_restrictions": True}] + [{"status": "draft"}] * site.cloud
    for number in range(40):
        parent, is_closed = chance.choice(list(is_open)), chance.random() < 0.15
        state = chance.choice(kinds) | (chance.choice(closed) if is_closed else {})
        is_open[id := site.add(f"Page {number}", "", parent, **state)] = is_open[parent] and not is_closed
        if number % 4 == 0:
            site.attach(id, "a.png", b"")
    pages = {id for id, each in site.contents.items() if (each.type, each.status) == ("page", "current")}
    files = {
        id: each.parent for id, each in site.contents.items() if each.type == "attachment" and each.parent in pages
    }
    seen = sync()
    expected = {id for id in pages | set(files) if is_open[files.get(id, id)]}
    assert {item.id for item in seen.items.values()} == expected
    assert seen.restricted == (pages | set(files)) - expected
    assert set(site.bodies) <= expected


@either_edition
def test_moving_a_page_below_a_restricted_one_withholds_it_though_no_version_changes(site, sync):
    page, locked = site.add("Leave", "<p>20 days.</p>"), site.add("Locked", groups=["hr"])
    assert "Leave" in sync().items
    site.contents[page].parent = locked
    assert sync().restricted == {page, locked}


@either_edition
@pytest.mark.parametrize("is_by_parent", [False, True])
def test_a_page_restricted_between_the_listing_and_its_fetch_is_withheld(site, sync, is_by_parent):
    page = site.add("Plans", "<p>Nothing yet.</p>", parent := site.add("Above"))
    site.before_reply = lambda request: request.path.endswith(page) and site.restrict(parent if is_by_parent else page)
    assert sync().restricted == {page}


@either_edition
def test_a_failure_to_answer_is_not_taken_for_a_restriction_or_for_none(site, sync):
    site.add("Leave", "<p>20 days.</p>", hides_restrictions=True)
    site.fail(f"/{max(site.contents)}/restriction", 503)
    seen = sync()
    assert (seen.failure, paths(seen), seen.restricted) == ("service_error", set(), set())


@either_edition
def test_a_space_for_some_groups_is_withheld_until_the_admin_vouches_for_one(site, sync):
    site.space_readers = [("group", "hr-team"), ("user", "a")]
    seen = sync()
    assert (seen.failure, seen.details, seen.items) == ("space_not_open", {"groups": "hr-team"}, {})
    site.is_admin = False
    assert sync().failure == sync(readers=("staff",)).failure == "space_not_open"
    site.is_admin = True
    assert sync(readers=("staff",)).failure == "space_not_open"
    assert sync(readers=("HR-Team",)).items and sync(label="#hr").items
    site.space_readers = [("anonymous", "")]
    assert sync().items


@pytest.mark.parametrize(
    ("reader", "failure"),
    [
        (("access_class", "all-licensed-users"), None),
        (("group", "confluence-users-old"), None),
        (("group", "hr"), "space_not_open"),
    ],
)
def test_a_space_that_gives_roles(site, sync, reader, failure):
    site.uses_roles, site.space_readers, site.licensed_groups = True, [reader], ["confluence-users-old"]
    assert sync().failure == failure


def test_folders_are_climbed_to_the_top_and_named_in_paths(site, sync):
    top = parent = site.add("A", type="folder")
    for name in "BCDE":
        parent = site.add(name, parent=parent, type="folder")
    page = site.add("Leave", "<p>20 days.</p>", parent)
    assert paths(sync()) == paths(lister(site, f"{site.base}/spaces/HR/folder/{parent}")()) == {"A/B/C/D/E/Leave"}
    site.restrict(top)
    assert sync().restricted == {page}


@either_edition
@pytest.mark.parametrize("above", [{"groups": ["hr"]}, {}])
def test_doctor_refuses_a_root_that_would_yield_nothing(site, above):
    page = site.add("Leave", parent=site.add("Above", **above), status="current" if above else "archived")
    with pytest.raises(SourceError, match="space_not_found"):
        lister(site, site.link(page)).probe()


@either_edition
def test_a_page_hidden_from_the_account_is_withheld_though_the_listing_then_fails(site, sync):
    page = site.add("Leave", "<p>20 days.</p>")
    sync()
    site.contents[page].is_hidden = True
    site.fail("attachment", 500)
    seen = sync()
    assert (seen.failure, seen.missing) == ("service_error", {page})


@in_data_center
@pytest.mark.parametrize("state", [{"is_admin": False}, {"version": (8, 5)}])
def test_doctor_says_when_the_viewers_of_a_space_are_not_told(site, sync, state):
    assert sync.probe() == 'It reads the space "People".'
    vars(site).update(state)
    assert "does not tell this account who may view the space" in sync.probe()
    assert sync().items


@either_edition
def test_every_page_is_found_past_lowered_limits_empty_pages_and_timeouts(site, sync):
    site.page_size, site.most_before_timeout = 3, 40
    for number in range(20):
        site.add(f"Post {number}", type="blogpost", is_hidden=4 <= number < 12)
        site.add(f"Page {number}", is_hidden=4 <= number < 12)
    seen = sync()
    assert (len(paths(seen)), seen.failure) == (24, None)


@either_edition
def test_what_search_has_lost_is_asked_for_before_it_is_deleted(site, sync):
    page = site.add("Leave", "<p>20 days.</p>", site.home)
    site.attach(page, "form.txt", b"Ask.")
    gone = site.add("News", type="blogpost")
    before = paths(sync())
    for content in site.contents.values():
        content.is_indexed = False
    site.delete(gone)
    assert paths(sync()) == paths(sync()) == before - {"News"}


@either_edition
@pytest.mark.parametrize("at", ["user/current", "content/search"])
def test_a_token_that_is_taken_for_anonymous_does_not_empty_the_space(site, sync, at):
    site.before_reply = lambda request: request.path.endswith(at) and setattr(site, "token", "another")
    assert sync().failure == "token_refused"


@in_data_center
def test_throttling_as_403_is_waited_out(site, sync):
    site.fail("search", Response({"message": "Rate limit exceeded"}, 403), times=2)
    assert sync().failure is None


@either_edition
def test_a_login_page_is_not_an_attachment(site, sync):
    site.attach(site.home, "rules.html", b"<p>Rules</p>")
    site.fail("download", LOGIN_PAGE)
    assert sync().unread["Home/rules.html"] == "login_page"


def test_a_token_with_scopes_goes_through_the_gateway_and_not_to_the_file_store(site, sync):
    site.scopes = set(SCOPES)
    site.attach(site.add("Leave", "<p>20 days.</p>"), "form.txt", b"Ask.")
    seen = sync()
    assert seen.text("Leave/form.txt") == "Ask." and seen.items["Leave"].url.startswith(f"{site.url}/wiki/")
    assert [request.headers.get("authorization") for request in site.media.requests] == [None]


@pytest.mark.parametrize("scope", sorted(SCOPES))
def test_doctor_names_the_missing_scope(site, sync, scope):
    site.scopes = SCOPES - {scope}
    with pytest.raises(SourceError) as raised:
        sync.probe()
    assert raised.value.cause.details == {"scope": scope}
    assert scope in Confluence.secrets(f"{CLOUD}/spaces/HR")[0].how_to_make


@either_edition
def test_restrictions_are_checked_in_bulk(site, sync):
    for number in range(300):
        site.add(f"Page {number}", parent=site.home, groups=["hr"])
    sync()
    site.requests.clear()
    assert len(sync().restricted) == 300
    assert len(site.requests) < 15


@either_edition
def test_macros_do_not_bring_in_restricted_text(site, sync):
    site.add("Salaries", "<p>Sato earns 9 million.</p>", groups=["hr"])
    site.people["u1"] = "Aiko Sato"
    person = '<ri:user ri:account-id="u1"/>' if site.cloud else '<ri:user ri:userkey="u1"/>'
    include = '<ac:parameter ac:name=""><ac:link><ri:page ri:content-title="Salaries"/></ac:link></ac:parameter>'
    site.add("Pay", f"<p>Ask <ac:link>{person}</ac:link>.</p>{macro('include', include)}")
    assert sync().text("Pay") == "Ask Aiko Sato."


def macro(name, inside="", body=None, **parameters):
    inside += "".join(f'<ac:parameter ac:name="{key}">{value}</ac:parameter>' for key, value in parameters.items())
    inside += f"<ac:rich-text-body>{body}</ac:rich-text-body>" if body else ""
    return f'<ac:structured-macro ac:name="{name}" ac:schema-version="1">{inside}</ac:structured-macro>'


def read(storage, title="Leave policy", is_cloud=True):
    return read_bytes(as_html(storage, title, CLOUD, "HR", lambda *_: "", is_cloud=is_cloud), "page.html")


@pytest.mark.parametrize(
    ("storage", "text"),
    [
        ('<p>Due&nbsp;on <time datetime="2026-04-01" /> &mdash; R&amp;D & co</p>', "Due on 2026-04-01 — R&D & co"),
        (f"<p>It is {macro('status', title='APPROVED', colour='Green')} now.</p>", "It is APPROVED now."),
        (macro("expand", body="<p>Yes.</p>", title="May I?"), "May I?\nYes."),
        (
            macro("code", "<ac:plain-text-body><![CDATA[a <b> &amp; c]]></ac:plain-text-body>", language="sh"),
            "a <b> &amp; c",
        ),
        ("<p>A</p>" + macro("show-if", body="<p>Secret</p>", group="hr") + macro("toc", maxLevel="2"), "A"),
        ("<p>A</p>" + macro("excerpt", body="<p>Unseen</p>", hidden="true"), "A"),
        ("<p>A<ac:placeholder>Type here</ac:placeholder></p>", "A"),
        ('<p><span style="text-decoration: line-through;">10</span> <del>15</del> 20 days</p>', "20 days"),
        (
            "<ac:task-list><ac:task><ac:task-id>7</ac:task-id><ac:task-status>complete</ac:task-status>"
            "<ac:task-body>Sign</ac:task-body></ac:task></ac:task-list>",
            "- ☒ Sign",
        ),
        (
            '<ac:adf-extension><ac:adf-node type="panel"><ac:adf-attribute key="panel-type">note</ac:adf-attribute>'
            "<ac:adf-content><p>Once</p></ac:adf-content></ac:adf-node>"
            "<ac:adf-fallback><div><p>Once</p></div></ac:adf-fallback></ac:adf-extension>",
            "Once",
        ),
        ('<p>Remote <ac:emoticon ac:name="cross"/></p>', "Remote ✗"),
    ],
)
def test_storage_format_reads_as_the_page_looks(storage, text):
    assert "\n".join(section.text for section in read(storage).sections) == text


def test_a_link_to_a_page_keeps_its_title_and_address():
    (section,) = read('<p>See <ac:link><ri:page ri:content-title="Sick leave"/></ac:link>.</p>').sections
    assert section.text == "See Sick leave."
    assert section.links[0].url == f"{CLOUD}/pages/viewpage.action?spaceKey=HR&title=Sick+leave"


def test_headings_have_the_anchors_of_their_edition():
    storage = "<h1>Carry over</h1><p>5</p><h2>Carry over</h2><p>6</p>"
    assert [each.anchor for each in read(storage).sections] == ["Carry-over", "Carry-over.1"]
    assert read(storage, is_cloud=False).sections[0].anchor == "Leavepolicy-Carryover"
    dated = read("<h2>Action items</h2><p>None</p>", "2024-11-19 Meeting notes", is_cloud=False)
    assert dated.sections[0].anchor == "id-2024-11-19Meetingnotes-Actionitems"


def in_settings(site, monkeypatch):
    monkeypatch.setenv("CONFLUENCE_TOKEN", site.token)
    monkeypatch.setenv("CONFLUENCE_EMAIL", site.email)
    return {"endpoints": {"confluence": site.url}}


@either_edition
@pytest.mark.parametrize("is_by_title", [True, False])
def test_a_page_that_is_a_source_for_a_channel_is_not_also_the_companys(site, library_of, monkeypatch, is_by_title):
    site.add("Leave", "<h2>Paid days</h2><p>20 days.</p>", site.home)
    site.add("Bands", "<p>Band 4 earns 9 million.</p>", pay := site.add("Pay", "", site.home))
    inner = {"confluence": f"{site.base}/display/HR/Pay" if is_by_title else site.link(pay), "audience": "#hr"}
    library = library_of({"confluence": site.address}, inner, **in_settings(site, monkeypatch))
    library.sync()
    assert (library.citing("9 million").label, library.citing("20 days").label) == ("#hr", "company")
    assert library.citing("20 days").url.endswith("/Leave#Paid-days" if site.cloud else "/Leave#Leave-Paiddays")


def test_a_space_stops_answering_when_its_viewers_no_longer_include_the_readers(site, library_of, monkeypatch):
    site.add("Leave", "<p>20 days.</p>")
    site.space_readers = [("group", "staff")]
    library = library_of({"confluence": site.address, "readers": "staff"}, **in_settings(site, monkeypatch))
    library.sync()
    assert library.text() == "20 days."
    site.space_readers = [("group", "hr")]
    library.sync()
    assert library.text() == ""
    (shortfall,) = shortfalls_of(library.index, Query(text="leave"), STAFF)
    assert (shortfall.kind, shortfall.causes) == ("unread_source", ())


def test_exclude_takes_a_title_as_people_type_it_and_says_when_it_misses(site, library_of, monkeypatch):
    site.add("Below", "<p>Secret.</p>", site.add("Drafts", "<p>Secret.</p>"))
    site.add("Pay/Bonus", "<p>Secret.</p>")
    site.add("Leave", "<p>20 days.</p>")
    entry = {"confluence": site.address, "exclude": ["drafts/", "Pay/Bonus", "Salaries", "*.tmp"]}
    library = library_of(entry, **in_settings(site, monkeypatch))
    library.pull()
    assert unused_patterns(library.index.database, *library.index.sources) == ["Salaries"]
    library.sync()
    assert library.documents() == ["Leave"]


@either_edition
def test_a_restriction_is_found_while_search_is_down(site, sync):
    page, _ = site.add("Parking", "<p>95 dollars.</p>"), site.add("Leave", "<p>20 days.</p>")
    sync()
    site.restrict(page)
    site.fail("content/search", 500)
    seen = sync()
    assert (seen.failure, seen.restricted, paths(seen)) == ("service_error", {page}, {"Leave"})
