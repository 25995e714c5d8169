import gzip
import os
from datetime import timedelta
from email.utils import formatdate
from posixpath import normpath
from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.readers.formats import read_bytes
from knowledge.sources.state import unused_patterns
from knowledge.sources.website import crawl, frontier
from knowledge.sources.website.addresses import Prefix, normalised
from knowledge.sources.website.pages import read_page
from knowledge.store.schema import now
from tests.fakes.server import Response
from tests.fakes.site import FakeSite, links, page

LEAVE = page("Leave", "<p>Everyone has 25 days of paid leave.</p>")
HTML = {"Content-Type": "text/html"}


@pytest.fixture
def site():
    with FakeSite({"/guide/": page("Start", "<p>Welcome.</p>", nav=links("leave/")), "/guide/leave/": LEAVE}) as site:
        yield site


@pytest.fixture
def library(site, library_of):
    return library_of({"website": f"{site.url}/guide/"})


def link_to(site, *addresses):
    site.pages["/guide/"] = page("Start", "<p>Welcome.</p>", nav=links("leave/", *addresses))


def cause(report):
    (source,) = report.unavailable
    return source.causes[0].code


def test_no_link_redirect_or_sitemap_leads_out_of_the_prefix(site, library):
    with FakeSite() as other:
        ways_out = ["../hr/", "/guide-old/", "/guide/../hr/", "/guide/%2e%2e/hr/", "/guide/..%2fhr/", "..\\hr\\"]
        link_to(site, *ways_out, f"{other.url}/guide/", "out", "away", "refresh", "mailto:a@example.com", "http://[")
        site.pages["/guide/out"] = Response(b"", 301, {"Location": "/hr/"})
        site.pages["/guide/away"] = Response(b"", 302, {"Location": f"{other.url}/guide/"})
        site.pages["/guide/refresh"] = '<meta http-equiv="refresh" content="0; url=/hr/">'
        site.pages["/robots.txt"] = Response(f"Sitemap: {other.url}/sitemap.xml".encode())
        site.pages["/guide/sitemap.xml"] = Response(f"<urlset><url><loc>{site.url}/hr/</loc></url></urlset>".encode())
        assert not library.sync().unavailable
    assert not other.requests and library.documents() == ["index.html", "leave/index.html"]
    assert [path for path in site.paths if not path.startswith("/guide/") or ".." in path] == ["/robots.txt"]


@given(st.lists(st.sampled_from(["..", ".", "%2e", "%2E%2e", "a", "/", "/", "\\", "%2f", "%5c", ";", "\t", "?", "@"])))
def test_an_address_inside_the_prefix_never_climbs_out_of_it(pieces):
    prefix = Prefix.of("https://example.com/guide")
    if (address := normalised("".join(pieces), prefix.text)) and prefix.holds(address):
        assert f"{normpath(unquote(urlsplit(address).path).replace(chr(92), '/'))}/".startswith("/guide/")


def test_robots_txt_is_obeyed_and_a_failing_one_allows_nothing(site, library):
    link_to(site, "private/a.html", "private/open.html", "draft.html", "hidden.html")
    site.pages |= {
        f"/guide/{name}.html": page(name, f"<p>{name}</p>") for name in ("private/a", "private/open", "draft")
    }
    site.pages["/guide/hidden.html"] = page("Hidden", "<p>No.</p>", head='<meta name="ROBOTS" content="NOINDEX">')
    rules = "User-agent: *\nDisallow: /guide/private/\nAllow: /guide/private/open\nDisallow: /*draft*$"
    site.pages["/robots.txt"] = Response(rules.encode())
    library.sync()
    assert library.documents() == ["index.html", "leave/index.html", "private/open.html"]
    assert not {"/guide/private/a.html", "/guide/draft.html"} & set(site.paths)

    site.pages["/robots.txt"], site.requests = Response(b"", 503), []
    assert cause(library.sync()) == "service_error" and set(site.paths) == {"/robots.txt"}
    site.pages["/robots.txt"] = Response(b"User-agent: jibiki\nDisallow: /")
    assert cause(library.sync()) == "robots_forbid"


def test_a_gzipped_sitemap_finds_pages_under_an_address_that_has_no_page_of_its_own(site, library):
    del site.pages["/guide/"]
    whole = f"<urlset><url><loc>\n{site.url}/guide/leave/ </loc></url></urlset>".encode()
    site.pages["/robots.txt"] = Response(f"Sitemap: {site.url}/maps/1.xml.gz".encode())
    site.pages["/maps/1.xml.gz"] = Response(gzip.compress(whole))
    assert library.sync().added == ["leave/index.html"]
    site.pages["/maps/1.xml.gz"] = Response(whole[:20])
    assert library.sync().unavailable and "25 days" in library.text()


def test_only_what_a_page_says_is_indexed_and_it_is_cited_at_its_own_heading_id(site, library):
    site.pages["/guide/leave/"] = """<title>Leave — Acme 2.1 documentation</title>
        <header>Acme intranet</header><div class="sidebar">Quick search</div>
        <div role="main"><div class="section" id="top"><h1>Leave<a class="headerlink" href="#top">¶</a></h1>
        <a class="md-content__button" href="/edit">Edit this page</a>
        <div class="section" id="id7"><h2>有給休暇<a href="#id7">#</a></h2><p>年25日です。</p></div>
        <h2 id="related"><a class="header-anchor" href="#related">Sick days</a></h2><p>Tell your manager.</p>
        <div class="toctree-wrapper"><a href="more.html">More pages</a></div></div></div>
        <div class="footer">© 2027 Acme. Built with Sphinx.</div>"""
    library.sync()
    found = [(each.heading, each.text, each.url) for each in library.evidence() if each.title == "Leave"]
    assert found == [
        ("Leave › 有給休暇", "年25日です。", f"{site.url}/guide/leave/#id7"),
        ("Leave › Sick days", "Tell your manager.", f"{site.url}/guide/leave/#related"),
    ]


def test_copies_and_generated_pages_are_left_out_but_pages_about_printing_and_signing_in_are_not(site, library):
    copies = ["old/", "leave/index.html", "leave/?utm_source=x", "leave/?tab=1", "leave.md", "_sources/leave.md.txt"]
    site.pages["/guide/"] = page("Start", nav=links(*copies, "genindex.html", "search.html", "print.html"))
    site.pages["/guide/"] += links("leave/", "print/", "sso/", "loop/")
    site.pages |= {
        "/guide/old/": page(
            "Leave", "<p>Everyone has 25 days of paid leave.</p>", '<link rel="canonical" href="../leave/">'
        ),
        "/guide/leave/index.html": Response(b"", 301, {"Location": "./"}),
        "/guide/leave/?tab=1": LEAVE,
        "/guide/leave.md": Response(b"# Leave\nEveryone has 25 days."),
        "/guide/genindex.html": page("Index", "<p>A B C</p>"),
        "/guide/search.html": page("Search", '<p>Enable scripts.</p><div id="search-results"></div>'),
        "/guide/print.html": page("All", "<h1>Leave</h1><p>25 days</p><h1>Print</h1>"),
        "/guide/print/": page("Print", "<p>The printer is on floor 2.</p>"),
        "/guide/sso/": page("How to sign in", '<p>Sign in with <a href="/login">SSO</a>.</p>'),
    }
    site.pages |= {"/guide/" + "loop/" * depth: page("Loop", links("loop/")) for depth in range(1, 30)}
    library.sync()
    assert library.documents() == [f"{name}index.html" for name in ("", "leave/", "loop/", "print/", "sso/")]
    assert sum("loop" in path for path in site.paths) < 10

    site.pages = {
        path: text.replace("25 days", "26 days") if isinstance(text, str) else text for path, text in site.pages.items()
    }
    report = library.sync()
    assert (report.changed, report.added, report.skipped, report.outdated) == (["leave/index.html"], [], [], [])


@pytest.mark.parametrize(
    "stand_in",
    [
        Response(b"", 403),
        Response(b"", 302, {"Location": "https://sso.invalid/login?next=1"}),
        Response(b"", 302, {"Location": "/guide/login?next=leave"}),
        page("Welcome back", '<form><input type="Password"></form>'),
        page("Acme", "<p>Hello.</p><button>Continue with Okta</button>"),
        page("Sorry", "<p>The site is down for scheduled maintenance.</p>"),
        "<title>Just a moment...</title><p>Checking that the connection is secure.</p>",
    ],
)
@pytest.mark.full
def test_a_refused_page_keeps_its_text_for_a_day_and_its_stand_in_is_never_content(
    site, library, stand_in, monkeypatch
):
    library.sync()
    before, site.pages["/guide/leave/"] = library.text(), stand_in
    report = library.sync()
    assert library.text() == before and [each.path for each in report.outdated] == ["leave/index.html"]
    monkeypatch.setattr(crawl, "now", lambda: now() + timedelta(hours=25))
    assert library.sync().restricted == ("maintenance" not in repr(stand_in)) and library.text() == "Welcome."
    site.pages["/guide/leave/"] = LEAVE
    assert library.sync().restricted == 0 and library.text() == before


@pytest.mark.parametrize("failure", [Response(b"", 500), '<div id="root"></div><script src="app.js"></script>'])
def test_a_page_that_fails_keeps_its_text_and_the_pages_behind_it(site, library, failure):
    site.pages["/guide/leave/"] += links("sick.html")
    site.pages["/guide/leave/sick.html"] = page("Sick days", "<p>Tell your manager.</p>")
    library.sync()
    site.pages["/guide/leave/"] = failure
    report = library.sync()
    assert not report.removed and not report.unavailable and len(report.outdated) == 1


@pytest.mark.parametrize(
    "gone", [Response(b"", 404), Response(b"", 410), page("404 - Page not found", "<p>Sorry.</p>")]
)
def test_a_page_that_is_gone_is_deleted(site, library, gone):
    library.sync()
    site.pages["/guide/leave/"] = gone
    assert library.sync().removed == ["leave/index.html"]


@pytest.mark.parametrize(
    ("everywhere", "code"),
    [
        (page("Back soon", "<p>We are upgrading the wiki.</p>"), "same_page"),
        (page("Sign in", '<input type="password">'), "login_page"),
        (Response(b"", 404), "no_such_page"),
        (Response(b"", 302, {"Location": "/sso?state=secret"}), "moved_away"),
    ],
)
def test_a_site_that_gives_one_reply_at_every_address_loses_nothing(site, library, everywhere, code):
    library.sync()
    before, site.pages = library.text(), dict.fromkeys(site.pages, everywhere)
    for _ in range(2):
        report = library.sync()
        assert cause(report) == code and library.text() == before and "secret" not in repr(report)


def test_a_rebuild_that_changes_no_text_embeds_nothing(site, library):
    library.sync()
    site.pages["/guide/leave/"] = page(
        "Leave", '<p class="new">Everyone has 25 days of paid leave.</p>', nav="Built today"
    )
    assert library.sync().changed == []


def test_a_date_of_this_second_is_not_trusted_to_show_the_next_edit(site, library):
    site.pages["/guide/leave/"] = Response(LEAVE.encode(), headers=HTML | {"Last-Modified": formatdate(usegmt=True)})
    library.sync(), library.sync()
    assert not any("if-modified-since" in request.headers for request in site.requests)


def test_files_japanese_addresses_and_encodings_are_read(site, library):
    link_to(
        site, "規程/旅費.html", "%e8%a6%8f%e7%a8%8b/%e6%97%85%e8%b2%bb.html", "limits.csv", "download?id=1", "logo.png"
    )
    text = page("旅費", '<p>日当は3,000円です。<a href="form.html">申請書</a></p>').encode("cp932")
    site.pages["/guide/規程/旅費.html"] = Response(text, headers={"Content-Type": "text/html; charset=Shift_JIS"})
    site.pages["/guide/limits.csv"] = Response(
        b"City,Limit\nOsaka,14000\nKobe,12000", headers={"Content-Type": "text/csv"}
    )
    site.pages["/guide/download?id=1"] = Response(b"Parking is free.", headers={"Content-Type": "text/plain"})
    library.sync()
    assert library.citing("日当は3,000円").document == "規程/旅費.html"
    assert library.citing("日当").links[0].url == f"{site.url}/guide/%E8%A6%8F%E7%A8%8B/form.html"
    assert library.citing("Osaka").title == "limits" and "Parking" in library.text()
    assert "/guide/logo.png" not in site.paths and site.paths.count("/guide/規程/旅費.html") == 1


@pytest.mark.parametrize(
    "disposition", ['attachment; filename="避難.csv"', "attachment; filename*=UTF-8''%E9%81%BF%E9%9B%A3.csv"]
)
def test_a_download_is_read_by_the_name_that_its_script_gives(site, library, disposition):
    link_to(site, "download.php?id=7")
    headers = {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": disposition.encode().decode("latin-1"),
    }
    site.pages["/guide/download.php?id=7"] = Response(b"Floor,Exit\n1,North\n2,South", headers=headers)
    library.sync()
    assert library.citing("North").title == "避難"


def test_an_endless_site_is_cut_off_and_exclude_keeps_the_crawl_out_of_it(site, library_of, monkeypatch):
    monkeypatch.setattr(frontier, "MOST_ADDRESSES", 8)
    link_to(site, "calendar/0")
    site.pages |= {f"/guide/calendar/{day}": page(f"Day {day}", links(day + 1)) for day in range(20)}
    assert cause(library_of({"website": f"{site.url}/guide/"}).sync()) == "too_many_addresses"
    site.requests = []
    library = library_of({"website": f"{site.url}/guide/", "exclude": ["calendar/"]})
    assert not library.sync().unavailable and not any("calendar" in path for path in site.paths)


def test_a_part_with_a_narrower_audience_is_never_the_outer_sites(site, library_of):
    outer, inner = {"website": f"{site.url}/guide"}, {"website": f"{site.url}/guide/leave/", "audience": "#hr"}
    site.pages["/guide"] = Response(b"", 301, {"Location": "/guide/"})
    library_of(outer).sync()
    library = library_of(outer, inner)
    assert "25 days" not in library.text()  # Before any sync.
    library.sync()
    assert library.citing("25 days").label == "#hr" and library.citing("Welcome").label == "company"


@pytest.mark.full
def test_ask_takes_an_address_with_no_settings_and_its_token_goes_nowhere_unasked(site, jibiki):
    os.environ["GITHUB_TOKEN"] = "ghp_not_for_this_site"
    asked = jibiki("ask", "How many days of paid leave do I have?", "--docs", f"{site.url}/guide/index.html")
    assert "25 days" in asked.stdout and f"{site.url}/guide/leave/" in asked.stdout
    assert not any("authorization" in request.headers for request in site.requests)
    missing = jibiki("ask", "Leave?", "--docs", f"{site.url}/nowhere/")
    assert missing.returncode and "HTTP 404" in missing.stderr


def test_a_site_that_keeps_search_engines_off_every_page_is_read(site, library):
    site.pages = {
        path: text.replace("</title>", '</title><meta name="robots" content="none">')
        for path, text in site.pages.items()
    }
    assert len(library.sync().added) == 2


@pytest.mark.parametrize("in_its_place", [Response(b"", 403), page("Sign in")])
def test_a_sitemap_that_is_refused_deletes_nothing(site, library, in_its_place):
    site.pages["/guide/"] = page("Start")
    site.pages["/guide/sitemap.xml"] = Response(
        f"<urlset><url><loc>{site.url}/guide/leave/</loc></url></urlset>".encode()
    )
    library.sync()
    site.pages["/guide/sitemap.xml"] = in_its_place
    assert library.sync().unavailable and "25 days" in library.text()


def test_pages_that_always_fail_do_not_keep_the_rest_from_being_read(site, library):
    link_to(site, *(f"broken/{number}" for number in range(25)), "last.html")
    site.pages |= {f"/guide/broken/{number}": Response(b"", 500) for number in range(25)}
    site.pages["/guide/last.html"] = page("Last", "<p>Parking is free.</p>")
    library.sync()
    report = library.sync()
    assert "Parking" in library.text() and len(report.skipped) == 25 and not report.unavailable


@pytest.mark.parametrize(
    "notice", [page("Back soon", links("/guide/")), Response(b"", 302, {"Location": "/guide/down"})]
)
def test_a_notice_behind_a_cached_front_page_replaces_nothing(site, library, notice):
    library.sync()
    before = library.text()
    site.pages |= {"/guide/leave/": notice, "/guide/jibiki-no-such-page": notice, "/guide/down": page("Back soon")}
    assert library.sync().outdated and library.text() == before


def test_a_server_with_no_folder_index_is_read_from_its_index_page(site, library_of):
    site.pages["/guide/index.html"] = site.pages.pop("/guide/")
    assert len(library_of({"website": f"{site.url}/guide"}).sync().added) == 2


@pytest.mark.parametrize("pattern", ["leave/", "/guide/leave/", "guide/leave", "{}/guide/leave/"])
def test_an_exclusion_is_taken_as_it_was_meant_or_named(site, library_of, pattern):
    library = library_of({"website": f"{site.url}/guide/", "exclude": [pattern.format(site.url), "drafts/"]})
    assert library.sync().added == ["index.html"]
    assert unused_patterns(library.index.database, *library.index.sources) == ["drafts/"]


def test_a_page_of_a_folder_can_have_an_audience_of_its_own(site, library_of):
    link_to(site, "pay.html")
    site.pages["/guide/pay.html"] = page("Pay", "<p>The top band is 190,000.</p>", nav=links("./"))
    library_of(outer := {"website": f"{site.url}/guide/"}).sync()
    library = library_of(outer, {"website": f"{site.url}/guide/pay.html", "audience": "#hr"})
    library.sync()
    assert library.citing("190,000").label == "#hr" and library.citing("25 days").label == "company"
    library = library_of(outer, {"website": f"{site.url}/guide", "audience": "#hr"})
    library.sync()
    assert {each.label for each in library.evidence()} == {"#hr"}


@pytest.mark.parametrize("notice", [page("Hello"), Response(b"", 302, {"Location": "/down"})])
def test_a_site_whose_first_address_only_leads_on_loses_nothing_to_a_notice(site, library_of, notice):
    site.pages["/"] = '<meta http-equiv="refresh" content="0; url=guide/">'
    (library := library_of({"website": site.url})).sync()
    site.pages = dict.fromkeys([*site.pages, "/jibiki-no-such-page"], notice) | {"/down": page("Hello")}
    assert cause(library.sync()) == "same_page" and "25 days" in library.text()


@pytest.mark.parametrize(
    "tabs",
    [
        '<div class="tabbed-set"><input type="radio" checked><input type="radio"><div class="tabbed-labels">'
        '<label>Windows</label><label>macOS</label></div><div class="tabbed-content">'
        '<div class="tabbed-block">Use the portal.</div><div class="tabbed-block">Use brew.</div></div></div>',
        '<div class="sd-tab-set"><input type="radio"><label>Windows</label><div>Use the portal.</div>'
        '<input type="radio"><label>macOS</label><div>Use brew.</div></div>',
        '<div><ul role="tablist"><li role="tab">Windows</li><li role="tab">macOS</li></ul><div>'
        '<div role="tabpanel">Use the portal.</div><div role="tabpanel" hidden>Use brew.</div></div></div>',
    ],
)
def test_tabs_keep_their_names_and_comments_and_excerpts_are_left_out(tabs):
    others = '<article><h2><a href="/gym/">Gym</a></h2>We pay half…</article><div id="comments">Bob: I heard so.</div>'
    markup = page("VPN", f'<a name="s1"></a><h2>Install</h2>{tabs}{others}')
    (section,) = read_bytes(read_page(markup.encode(), "https://example.com/vpn/").markup, "vpn.html").sections
    assert (section.anchor, section.text) == ("s1", "Windows:\nUse the portal.\nmacOS:\nUse brew.")


@pytest.mark.parametrize(
    ("status", "answers_at_first", "answers_later"), [(401, False, False), (403, True, False), (503, True, True)]
)
def test_a_site_that_is_locked_as_a_whole_is_silenced(
    site, library, monkeypatch, status, answers_at_first, answers_later
):
    library.sync()
    pages, site.pages = site.pages, dict.fromkeys(site.pages, Response(b"", status))
    assert not library.sync().removed and bool(library.text()) == answers_at_first
    monkeypatch.setattr("knowledge.sources.pull.now", lambda: now() + timedelta(hours=25))
    assert not library.sync().removed and bool(library.text()) == answers_later
    site.pages = pages
    assert library.sync().unchanged == 2 and "25 days" in library.text()


def test_another_spelling_of_a_narrower_part_is_not_the_outer_sites(site, library_of):
    link_to(site, "HR/pay/", "/guide//hr/x/")
    site.pages |= {path: page(path, "<p>Secret.</p>") for path in ("/guide/HR/pay/", "/guide//hr/x/")}
    library = library_of({"website": f"{site.url}/guide/"}, {"website": f"{site.url}/guide/hr/", "audience": "#hr"})
    library.sync()
    assert library.documents() == ["index.html", "leave/index.html"]


def test_a_servers_placeholder_replaces_nothing(site, library):
    library.sync()
    site.pages = {"/guide/": "<h1>Welcome to nginx!</h1><p>Further configuration is required.</p>"}
    assert cause(library.sync()) == "same_page" and "25 days" in library.text()


def test_a_page_that_is_gone_stops_answering_while_a_sitemap_fails(site, library):
    library.sync()
    site.pages |= {"/robots.txt": Response(b"", 301, {"Location": "/static/robots_prod.txt"})}
    site.pages |= {
        "/static/robots_prod.txt": Response(f"Sitemap: {site.url}/map.xml".encode()),
        "/map.xml": Response(b"", 500),
    }
    site.pages["/guide/leave/"] = Response(b"", 410)
    report = library.sync()
    assert report.unavailable and not report.removed and library.text() == "Welcome."
