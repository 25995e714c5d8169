"""What every remote source promises. Each file in worlds/ sets up one service, and changes it as its users would."""

import logging
import os
import runpy
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from bot.features.documents.doctor import check_remote_sources
from bot.features.documents.terminal import unavailable
from knowledge.sources.state import states
from knowledge.store.schema import now

WORLDS = sorted(Path(__file__).with_name("worlds").glob("[a-z]*.py"))
PAGES = {
    "Travel": "The taxi limit is 30 dollars a ride.",
    "Leave": "Everyone has 25 days of paid leave.",
    "Laptops": "A laptop is replaced after three years.",
    "Salaries": "The top salary band ends at 190,000 dollars.",
    "経費精算": "経費は翌月5日までに申請してください。",
}
KILLED_AT_ITS_THIRD_PAGE = """
import itertools, os, signal, sys
from bot.cli.app import main
from knowledge.sources.round import Round

write, count = Round.write, itertools.count(1)
Round.write = lambda *all: os.kill(os.getpid(), signal.SIGKILL) if next(count) == 3 else write(*all)
sys.argv = ["jibiki", "sync"]
main()
"""


@pytest.fixture(params=WORLDS, ids=lambda path: path.stem)
def world(request, tmp_path_factory):
    with closing(runpy.run_path(request.param)["World"](tmp_path_factory.mktemp("world"))) as world:
        os.environ.update(world.environment)
        for name, text in PAGES.items():
            world.put(name, text)
        yield world


@pytest.fixture
def library(world, library_of):
    return library_of(world.entry, endpoints=world.endpoints)


def answering(library):
    text = library.text()
    return {name for name, sentence in PAGES.items() if sentence in text}


def test_additions_edits_renames_and_deletions_take_effect_and_nothing_else_is_fetched(world, library):
    report = library.sync()
    assert not report.unavailable and not report.skipped
    for name, text in PAGES.items():
        assert library.citing(text).url.startswith(world.link(name))

    fetched, embedded = world.bodies_fetched(), len(library.core.embedder.texts)
    report = library.sync()
    assert (report.added, report.changed, report.removed) == ([], [], [])
    assert (world.bodies_fetched(), len(library.core.embedder.texts)) == (fetched, embedded)

    world.put("Parking", "Parking is free after six.")
    world.put("Travel", "The taxi limit is 45 dollars a ride.")
    world.rename("Leave", "Holidays")
    world.delete("Laptops")
    assert not library.sync().unavailable
    assert answering(library) == {"Leave", "Salaries", "経費精算"}
    assert library.citing("45 dollars").url.startswith(world.link("Travel"))
    assert library.citing("Parking is free").url.startswith(world.link("Parking"))
    assert library.citing(PAGES["Leave"]).url.startswith(world.link("Holidays"))


def test_a_page_that_becomes_restricted_stops_answering_before_the_index_hears_of_it(world, library):
    library.sync()
    world.restrict("Salaries")
    library.pull()
    assert answering(library) == PAGES.keys() - {"Salaries"}
    library.sync()
    with library.index.database.transaction() as sql:
        assert not sql.exec_driver_sql("SELECT count(*) FROM chunks WHERE text LIKE '%%190,000%%'").scalar()


@pytest.mark.full
def test_nothing_is_deleted_after_a_listing_that_failed(world, library):
    library.sync()
    world.delete("Travel")
    world.break_listing()
    report = library.sync()
    assert report.unavailable and not report.removed
    assert answering(library) >= PAGES.keys() - {"Travel"}
    world.mend()
    assert not library.sync().unavailable
    assert answering(library) == PAGES.keys() - {"Travel"}


@pytest.mark.full
def test_a_429_is_waited_out(world, library):
    world.throttle()
    started = time.monotonic()
    assert not library.sync().unavailable
    assert time.monotonic() - started >= 1 and answering(library) == PAGES.keys()


@pytest.mark.full
def test_an_expired_token_loses_nothing_is_named_and_is_never_written_down(world, library, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    library.sync()
    assert [finding.level for finding in check_remote_sources(library.core)] != ["FAIL"]
    world.expire_token()
    report = library.sync()
    (finding,) = check_remote_sources(library.core)
    assert not report.removed and answering(library) == PAGES.keys()
    assert "token" in unavailable(*report.unavailable) and finding.level == "FAIL"
    (state,) = states(library.index.database).values()
    assert state.is_stale(now())

    written = [caplog.text, unavailable(*report.unavailable), repr(finding)]
    written += (path.read_bytes().decode("latin-1") for path in (tmp_path / ".jibiki").rglob("*") if path.is_file())
    assert not any(world.token in text for text in written)
    world.mend()
    assert not library.sync().unavailable


@pytest.mark.full
def test_a_killed_sync_goes_on_where_it_was(world, library):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_ITS_THIRD_PAGE], capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    library.index.sync()
    kept, before = answering(library), world.bodies_fetched()
    assert kept and kept != PAGES.keys()
    assert not library.sync().unavailable and answering(library) == PAGES.keys()
    assert world.bodies_fetched() - before <= len(PAGES) - len(kept) + 1
