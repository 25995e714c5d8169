import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from knowledge.readers.formats import read_bytes
from knowledge.sources import http
from knowledge.sources.connector import SourceError
from knowledge.sources.notion import Notion, api, finder
from knowledge.sources.notion.markdown import as_html
from tests.fakes.notion import FakeNotion
from tests.fakes.server import Response
from tests.listings import Lister

ID = "1f2e3d4c5b6a47988776655443322110"
OTHER = "a" * 32


@pytest.fixture
def notion(monkeypatch):
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(api, "PER_SECOND", 0)
    with FakeNotion() as fake:
        fake.per_second = None
        yield fake


def lister(notion, address=None):
    return Lister(Notion, address or notion.address, {"NOTION_TOKEN": notion.token}, notion.url)


@pytest.fixture
def sync(notion):
    return lister(notion)


def paths(seen):
    assert seen.failure is None
    return set(seen.items) - {"Handbook"}


def bare(id):
    return id.replace("-", "")


@pytest.mark.parametrize(
    "pasted",
    [
        f"https://app.notion.com/p/Handbook-{ID}",
        f"https://app.notion.com/Handbook-{ID}?source=copy_link",
        f"https://www.notion.so/acme/Cafe-2026-{ID}?pvs=4#{OTHER}",
        f"notion.so/{ID.upper()}/",
        f"https://www.notion.so/acme/{ID}?v={OTHER}",
        f"https://www.notion.so/acme/{OTHER}?v={OTHER}&p={ID}&pm=s",
        f"https://acme.notion.site/%E8%A6%8F%E7%A8%8B-{ID}",
        "notion://www.notion.so/1f2e3d4c-5b6a-4798-8776-655443322110",
    ],
)
def test_addresses_from_a_browser(pasted):
    assert Notion.recognises(pasted)
    assert Notion.canonical(pasted) == f"https://app.notion.com/p/{ID}" == Notion.canonical(Notion.canonical(pasted))


def test_an_address_without_an_id_says_what_to_paste():
    with pytest.raises(ValueError, match="Copy link"):
        Notion.canonical("https://acme.notion.site/handbook")


def test_pages_are_found_inside_toggles_columns_and_lists_and_nowhere_else(notion, sync):
    a, b, c = (notion.add(title, "Text.") for title in "ABC")
    notion.add_outside("Salaries", "Secret.")
    notion.add("Old", "Text.", is_archived=True)
    layout = (
        f"<details>\n<summary>More</summary>\n\t{{{a}}}\n</details>\n<columns>\n\t<column>\n\t\t{{{b}}}\n\t</column>"
    )
    notion.edit(notion.root, f"{layout}\n</columns>\n- Item\n\t{{{c}}}")
    assert paths(sync()) == {"A", "B", "C"}


def test_a_block_that_the_api_cannot_list_does_not_hide_the_pages_beside_it(notion, sync):
    a = notion.add("A", "Text.")
    notion.add("B", "Text.")
    notion.edit(notion.root, f'<callout>\n\t<unknown url="u" alt="ai_block"/>\n\t{{{a}}}\n</callout>')
    assert paths(sync()) == {"A", "B"}


def test_blocks_nested_past_the_limit_of_recursion(notion, sync):
    page = notion.add("Deep", "Text.")
    notion.edit(
        notion.root, "\n".join("\t" * depth + "<details>" for depth in range(60)) + "\n" + "\t" * 60 + f"{{{page}}}"
    )
    assert paths(sync()) == {"Deep"}
    assert read("\n".join("\t" * depth + "<details>" for depth in range(2000)) + "\nEnd") == "End"


def test_citations_open_the_heading_or_the_file(notion, sync):
    page = notion.add("Leave", 'Intro\n# Days {color="blue"}\n20\n## **Carry** over\n5\n# Days\n10')
    file = notion.attach(page, "休暇 form.txt", b"Ask a week ahead.")
    seen = sync()
    ids = [
        bare(each["id"]) for each in notion._all_blocks(notion.records[page]) if each.get("text", "").startswith("#")
    ]
    assert seen.anchors("Leave") == ["", *ids] and seen.items["Leave"].url == notion.link(page)
    assert seen.items["Leave/休暇 form.txt"].url == f"{notion.link(page)}#{bare(file)}"
    assert seen.text("Leave/休暇 form.txt") == "Ask a week ahead."


def test_a_file_is_fetched_only_when_replaced_and_without_the_token(notion, sync):
    page = notion.add("Leave", "Text.")
    file = notion.attach(page, "form.txt", b"Old.")
    sync()
    notion.files.expire()
    notion.edit(page, "Other text.")
    assert set(sync().documents) == {"Leave"}
    notion.edit(file, b"New.")
    assert sync().text("Leave/form.txt") == "New."


def test_a_row_is_read_with_its_properties_and_files(notion, sync):
    table = notion.add_database("Allowances", properties={"Limit": "yen", "Share": "percent"})
    when = {"type": "date", "date": {"start": "2026-04-01", "end": None}}
    other = {"type": "rollup", "rollup": {"type": "number", "number": 9000000}}
    cells = {"Limit": 12000, "Share": 0.07, "Receipt": True, "For": ["Sales", "HR"], "From": when, "Pay": other}
    row = notion.add("Hotel", "", table, properties=cells | {"Form": ("form.txt", b"Fill it in.")})
    seen = sync()
    lines = "Limit: ¥12,000|Share: 7%|Receipt: ☒|For: Sales, HR|From: 2026-04-01|Form: form.txt"
    assert seen.text("Allowances/Hotel").split("\n") == lines.split("|")
    assert seen.text("Allowances/Hotel/form.txt") == "Fill it in."
    notion.records[row].properties["Limit"] = 15000  # As a formula does, with no new time.
    assert list(sync().documents) == ["Allowances/Hotel"]


def test_a_wiki_is_a_database_at_the_root(notion):
    wiki = notion.add_database("Wiki", is_wiki=True)
    notion.add("Days", "20", notion.add("Leave", "Text.", wiki))
    notion.add("Hotel", "Text.", notion.add_database("Limits", wiki))
    sync = lister(notion, f"{notion.link(wiki)}?v={OTHER}")
    assert paths(sync()) == {"Leave", "Leave/Days", "Limits/Hotel"}
    assert sync.probe() == 'It reads "Wiki".'


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_linked_view_or_a_synced_block_brings_nothing_from_outside(notion, sync, is_shared):
    salaries = notion.add_database("Salaries", notion.add_outside("HR"), is_shared=is_shared)
    notion.add("Sato", "9 million", salaries)
    notion.add_database("View", shows=salaries)
    notion.add(
        "Pay", 'Monthly.\n<synced_block_reference url="u">\n\tSato: 9 million\n</synced_block_reference>\nBy bank.'
    )
    seen = sync()
    assert (paths(seen), seen.text("Pay")) == ({"Pay"}, "Monthly.\nBy bank.")


def test_rows_past_the_limit_of_a_query(notion, sync):
    notion.most_rows, notion.page_size = 5, 2
    table = notion.add_database("Rows")
    rows = [notion.add(f"Row {number}", "", table) for number in range(12)]
    assert len(paths(sync())) == 12
    for row in rows:
        notion.records[row].created = 0
    assert sync().failure == "cut_short"


def test_a_long_page_is_read_whole_without_its_sub_pages(notion, sync):
    notion.most_blocks = 2
    page = notion.add("Long", "One\nTwo\n# Three\n- Four\n\t- Five")
    notion.add("Below", "Its own text.", page)
    notion.restrict(hidden := notion.add("Hidden", "Secret.", page))
    seen = sync()
    assert seen.documents["Long"].text == "# Long\n\nOne\nTwo\n\n## Three\n\n- Four\n  - Five"
    assert seen.restricted == {bare(hidden)}


def test_two_edits_within_a_minute_are_both_seen(notion, sync):
    notion.edits_are_old = False
    page = notion.add("Leave", "10 days.")
    first = notion.records[page].edited
    sync()
    notion.edit(page, "20 days.")
    notion.add("Form", "Text.", page)
    notion.records[page].edited = first
    seen = sync()
    assert (seen.text("Leave"), paths(seen)) == ("20 days.", {"Leave", "Leave/Form"})


@pytest.mark.parametrize("one_by_one", [0, 100])
def test_pages_go_when_unshared_trashed_or_moved_out_though_their_parent_is_unchanged(
    notion, sync, monkeypatch, one_by_one
):
    monkeypatch.setattr(finder, "ASKED_ONE_BY_ONE", one_by_one)
    unshared, trashed, moved, stays = (notion.add(title, "Text.") for title in "ABCD")
    notion.add("Below", "Text.", unshared)
    notion.add("New", "Text.", is_indexed=False)
    inside = notion.add("Inside", "Text.")
    sync()
    notion.restrict(unshared)
    notion.delete(trashed)
    notion.move(moved, notion.add_outside("Private"))
    notion.move(inside, stays)
    seen = sync()
    assert (paths(seen), seen.restricted) == ({"D", "D/Inside", "New"}, {bare(unshared)})
    notion.records[unshared].is_shared = True
    assert "A/Below" in paths(sync())


def test_a_large_tree_that_has_not_changed_costs_few_requests_and_no_body(notion, sync, monkeypatch):
    monkeypatch.setattr(finder, "ASKED_ONE_BY_ONE", 3)
    notion.most_rows = 40
    for number in range(70):
        notion.add(f"Page {number}", "Text.")
    sync()
    notion.requests.clear(), notion.bodies.clear()
    assert len(paths(sync())) == 70
    assert len(notion.requests) < 12 and not notion.bodies


def test_a_search_that_lags_hides_no_section_and_no_page_for_long(notion, sync, monkeypatch):
    monkeypatch.setattr(finder, "ASKED_ONE_BY_ONE", 0)
    edited, unshared, section = (notion.add(title, "10 days.") for title in "ABC")
    notion.add("Below", "Text.", section)
    sync()
    notion.freeze_search()
    notion.edit(edited, "20 days.")
    notion.restrict(unshared)
    notion.restrict(section)
    assert bare(section) in sync().restricted
    sync.options["memory"]["started"] = str(time.time() - finder.SEARCH_TRUSTED_SECONDS)
    seen = sync()
    assert (paths(seen), seen.restricted) == ({"A"}, {bare(unshared), bare(section)})


def test_a_list_that_is_refused_is_not_taken_for_empty(notion, sync):
    page = notion.add("Leave", "Text.")
    notion.add("Below", "Text.", page)
    notion.attach(page, "form.txt", b"Ask.")
    notion.edit(page, '<unknown url="u" alt="ai_block"/>')
    notion.fail(f"{bare(page)}/markdown", 500)
    assert sync().failure == "service_error"
    notion.recover()
    seen = sync()
    assert (paths(seen), seen.text("Leave/form.txt")) == ({"Leave", "Leave/Below", "Leave/form.txt"}, "Ask.")


def test_one_page_or_table_that_is_refused_is_counted_and_the_rest_are_read(notion, sync):
    refused = notion.add("A", "Text.")
    notion.add("B", "Text.")
    notion.add("Row", "Text.", notion.add_database("Table"))
    notion.fail(bare(refused), 403)
    notion.fail("/query", 404)
    seen = sync()
    assert (paths(seen), len(seen.restricted)) == ({"B"}, 2)


def test_a_row_that_vanishes_is_withheld_though_another_table_fails(notion, sync):
    row = notion.add("Row", "Text.", notion.add_database("A"))
    notion.add_database("B")
    sync()
    notion.restrict(row)
    notion.fail("/query", 500, after=1)
    seen = sync()
    assert (seen.failure, seen.missing) == ("service_error", {bare(row)})


def test_a_mention_gives_the_title_only_of_a_page_in_the_source(notion, sync):
    page = notion.add("News")
    inside = notion.add("Leave", "Text.", notion.add("Policies"))
    outside = notion.add("Layoffs", "Text.", notion.add_outside("HR"))
    mentions = [
        f'<mention-page url="{notion.link(id)}">{notion.records[id].title}</mention-page>' for id in (inside, outside)
    ]
    notion.edit(page, f"See {' and '.join(mentions)}.")
    seen = sync()
    assert seen.text("News") == "See Leave and […]."
    assert [link.url for link in seen.documents["News"].sections[0].links] == [notion.link(inside)]


def test_one_page_that_fails_does_not_stop_the_checking_of_others(notion, sync):
    broken = notion.add("Broken", "Text.")
    below = notion.add("Below", "Text.", broken)
    sync()
    notion.edit(broken, "Other text.")
    notion.fail(f"{bare(broken)}/", 500)
    notion.restrict(below)
    seen = sync()
    assert (seen.failure, seen.restricted) == ("service_error", {bare(below)})


def test_two_sources_share_three_requests_a_second(notion, monkeypatch):
    monkeypatch.setattr(api, "PER_SECOND", 3)
    notion.per_second, times = 3, []
    notion.before_reply = lambda request: times.append(time.monotonic())
    with ThreadPoolExecutor() as pool:
        assert [seen.failure for seen in pool.map(lambda _: lister(notion)(), range(2))] == [None, None]
    assert len(times) == 6 and times[-1] - times[0] > 1.3


def test_overload_is_waited_out(notion, sync):
    notion.fail("children", Response(notion.error(529).body, 529), times=3)
    assert sync().failure is None


def test_doctor_names_what_the_connection_lacks(notion, sync):
    assert sync.probe() == 'It reads "Handbook".'
    notion.restrict(notion.root)
    with pytest.raises(SourceError, match="not_connected"):
        sync.probe()
    notion.may_read_content = False
    with pytest.raises(SourceError) as raised:
        sync.probe()
    assert raised.value.cause.details == {"scope": "Read content"}


def read(markdown):
    return "\n".join(section.text for section in read_bytes(as_html("T", (), markdown, ()), "page.html").sections)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("One\nTwo\n<empty-block/>\n\tThree", "One\nTwo\nThree"),
        ("上限は~~「1万円」~~**「2万円」**です", "上限は「2万円」です"),
        (r"5 \* 3 \< \$20 \~ \[a\] `a*b` \<b\>", "5 * 3 < $20 ~ [a] a*b <b>"),
        ('<callout icon="💡" color="blue_bg">\n\tAsk **first**.\n\t- Then go\n</callout>', "Ask first.\n- Then go"),
        ('::: callout {icon="💡"}\nAsk first.\n:::', "Ask first."),
        ("<details>\n<summary>May I?</summary>\n\tYes.\n</details>", "May I?\nYes."),
        ('1. One {color="red"}\n\t- [x] Done\n\t- [ ] Not\n1. Two\nEnd', "1. One\n  - ☒ Done\n  - ☐ Not\n2. Two\nEnd"),
        (
            'Due <mention-date start="2026-04-01" startTime="09:00" timeZone="Asia/Tokyo"/>',
            "Due 2026-04-01 09:00 Asia/Tokyo",
        ),
        ('Ask <mention-user url="user://1">Aiko</mention-user> <span color="red">now</span>', "Ask Aiko now"),
        ("```sh\n# a <page url>\n- b\n```\n> One<br>Two", "# a <page url>\n- b\nOne\nTwo"),
        ('A\n<page url="u">Layoffs</page>\n<unknown url="u" alt="bookmark"/>\n<table_of_contents/>', "A"),
        ('<synced_block url="u">\n\tOurs\n</synced_block>', "Ours"),
        ("<script>alert(1)</script> stays", "<script>alert(1)</script> stays"),
    ],
)
def test_notions_markdown_reads_as_the_page_looks(markdown, text):
    assert read(markdown) == text


def test_a_table_keeps_every_cell_in_its_column():
    rows = [("City", "Note", "Limit"), ("Tokyo", "", "**12,000**"), ("Osaka", r"a \| b", "9,000")]
    cells = "".join("<tr>\n" + "".join(f"<td>{cell}</td>\n" for cell in row) + "</tr>\n" for row in rows)
    tags = f'<table header-row="true">\n<colgroup>\n<col>\n</colgroup>\n{cells}</table>'
    pipes = "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * 3, *rows[1:]))
    assert read(tags) == read(pipes) == read_bytes(pipes.encode(), "a.md").sections[0].text
    assert "Limit: 12,000" in read(tags)
