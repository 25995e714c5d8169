"""The shared sync, on the source that docs/sources.md gives as an example."""

import gzip
import os
import runpy
import threading
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from knowledge import true_time
from knowledge.audience import STAFF
from knowledge.evidence import Query
from knowledge.index.backlog import files_to_read
from knowledge.index.in_force import labelled_paths
from knowledge.index.shortfalls import shortfalls_of
from knowledge.readers.document import Unreadable
from knowledge.sources import mirror
from knowledge.sources.connector import Context, SourceError, Stopped, path_of
from knowledge.sources.http import Http
from tests.fakes.server import DROP, Response
from tests.fakes.site import FakeSite

World = runpy.run_path(Path(__file__).with_name("worlds") / "own.py")["World"]


@pytest.fixture
def world(tmp_path):
    with closing(World(tmp_path)) as world:
        os.environ.update(world.environment)
        for name in ("Travel", "Leave", "Pay"):
            world.put(name, f"About {name.lower()}.")
        yield world


@pytest.fixture
def library(world, library_of):
    library = library_of(world.entry)
    library.sync()
    return library


@pytest.fixture
def later(monkeypatch):
    return lambda **gap: monkeypatch.setattr(
        true_time, "_heard", [(true_time.now() + timedelta(**gap), time.monotonic())]
    )


def shortfalls(library):
    return [each.kind for each in shortfalls_of(library.index, Query(text="pay"), STAFF)]


def test_pages_whose_access_cannot_be_checked_for_a_day_are_silenced_and_come_back_without_any_work(
    world, library, later
):
    world.expire_token()
    later(hours=23)
    library.sync()
    assert len(library.documents()) == 3 and shortfalls(library) == ["stale_source"]
    later(hours=2)
    assert not library.sync().removed
    assert library.documents() == [] and shortfalls(library) == ["unread_source"]
    work = world.bodies, len(library.core.embedder.texts)
    world.mend()
    library.sync()
    assert len(library.documents()) == 3 and not shortfalls(library)
    assert (world.bodies, len(library.core.embedder.texts)) == work


def test_after_a_day_of_broken_listings_only_the_pages_that_were_reached_answer(world, library, later):
    world.break_listing()
    later(hours=25)
    library.sync()
    assert library.documents() == ["Leave", "Travel"] and shortfalls(library)


def test_a_source_that_is_no_longer_shared_is_silenced_at_once(world, library):
    world.once.append(Response({}, 404))
    assert not library.sync().removed and library.documents() == []


def test_a_restriction_holds_even_if_the_listing_then_fails(world, library):
    world.restrict("Travel")
    world.break_listing()
    assert library.sync().restricted == 1 and library.documents() == ["Leave", "Pay"]


@pytest.mark.parametrize(("status", "documents"), [(500, ["Leave", "Pay", "Travel"]), (403, ["Leave", "Pay"])])
def test_one_pages_failure_costs_no_other_and_is_tried_again(world, library, status, documents):
    world.put("Travel", "New taxis."), world.put("Pay", "New pay.")
    world.replies["/api/articles/0"] = Response({}, status)
    assert not library.sync().unavailable
    assert library.documents() == documents and "New pay." in library.text()
    world.mend()
    library.sync()
    assert "New taxis." in library.text()


def test_an_edited_page_answers_until_the_index_catches_up_but_not_one_whose_name_was_taken(world, library):
    world.put("Travel", "New taxis.")
    world.delete("Pay"), world.put("Pay", "Another page.")
    library.pull(), library.pull()
    assert library.text() == "About leave.\nAbout travel."


def test_two_pages_of_one_name_are_both_kept(world, library):
    world.articles["Leave"]["title"] = "Travel"
    library.sync()
    assert library.citing("About leave").url != library.citing("About travel").url
    report = library.sync()
    assert report.unchanged == 3


def test_a_page_withdrawn_while_it_is_fetched_is_not_stored_as_it_was(world, library):
    handle = world.handle

    def edited_meanwhile(request):
        reply = handle(request)
        if request.path == "/api/articles/0":
            mirror.withdraw(library.index.database, world.url, "0")
            world.texts["0"] = "Nothing to see."
        return reply

    world.put("Travel", "A slip of the tongue.")
    world.handle = edited_meanwhile
    library.sync()
    assert library.documents() == ["Leave", "Pay"]
    world.handle = handle
    library.sync()
    assert "Nothing to see." in library.text()


def test_a_long_retry_after_is_kept_by_later_syncs_too(world, library, later):
    world.put("Travel", "New taxis.")
    world.replies["/api/articles/0"] = Response({}, 429, {"Retry-After": "3600"})
    library.sync()
    asked = len(world.requests)
    assert world.requests[-1].path == "/api/articles/0"
    world.mend()
    assert library.sync().unavailable and len(world.requests) == asked and len(library.documents()) == 3
    later(minutes=61)
    assert not library.sync().unavailable


@pytest.mark.parametrize(
    "reply", [{"articles": [{}]}, Response(b"<html>Sign in</html>", headers={"Content-Type": "text/html"})]
)
def test_a_reply_of_another_shape_deletes_nothing(world, library, reply):
    world.once.append(reply)
    assert library.sync().unavailable and len(library.documents()) == 3


def test_a_source_that_leaves_the_settings_leaves_nothing_behind(library, library_of, metadata):
    library_of().sync()
    with library.index.database.transaction() as sql:
        tables = [table for name, table in metadata.tables.items() if name.startswith(("remote_", "chunks"))]
        assert [sql.execute(table.select()).first() for table in tables] == [None] * 5


@pytest.fixture
def context(monkeypatch):
    monkeypatch.setattr("knowledge.sources.http.BACKOFF_SECONDS", 0.001)
    with (context := Context("")).on_exit:
        yield context


def test_a_token_goes_to_its_own_host_alone(context):
    with FakeSite({"/file": "Text"}) as other, FakeSite() as own:
        own.pages["/file"] = Response(b"", 302, {"Location": f"{other.url}/file", "Set-Cookie": "session=1"})
        http = Http(context, own.url, {"Authorization": "Bearer secret"})
        for address in ("/file", f"{other.url}/file"):
            with pytest.raises(SourceError, match="leads_away"):
                http.get(address)
        assert not other.requests and http.download("/file").body == b"Text"
    assert not {"authorization", "cookie"} & other.requests[0].headers.keys()


def test_a_broken_connection_is_tried_again_and_a_reply_past_the_limit_is_refused(context):
    with FakeSite(
        {"/a": "[1]", "/b": Response(gzip.compress(b" " * 10_000), headers={"Content-Encoding": "gzip"})}
    ) as own:
        own.once += [DROP, Response(b"", 502)]
        assert Http(context, own.url).get("/a") == [1]
        with pytest.raises(Unreadable, match="too_large"):
            Http(context, own.url).request("GET", "/b", most_bytes=1000)


def test_a_shutdown_ends_a_wait(context):
    with FakeSite({"/a": Response(b"", 429, {"Retry-After": "299"})}) as own, pytest.raises(Stopped):
        threading.Timer(0.1, context.stop.set).start()
        Http(context, own.url).get("/a")


def test_after_a_long_stop_questions_wait_until_access_has_been_checked(library, later):
    later(days=3)
    library.index.sync()
    assert library.documents() == [] and files_to_read(library.index.database)
    library.sync()
    assert len(library.documents()) == 3 and not files_to_read(library.index.database)


def test_a_restriction_reaches_the_stored_traces(world, library):
    world.restrict("Pay")
    library.pull()
    assert library.index.database.note(mirror.LAST_LOSS_NOTE)
    assert {path for _, path in labelled_paths(library.index.database, library.index.sources)} == {"Travel", "Leave"}


def test_a_folders_pattern_leaves_out_the_page_of_that_name(world, library_of):
    world.articles["Leave"]["title"] = path_of("Leave/Sick")
    assert library_of(world.entry | {"exclude": ["pay/", "Leave/Sick"]}).sync().added == ["Travel"]
