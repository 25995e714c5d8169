import threading
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.chaos import Chaos
from benchmarks.chaos_tally import MUST_BE_NONE
from benchmarks.office import Office
from bot.runtime.replicas import GRACE_SECONDS, LOST_LOCK
from tests.fakes.openai import repeat_first_passage
from tests.fakes.slack import eventually, shown


@pytest.fixture
def office(postgres, embedder, reranker):
    """It has servers of its own. The other fixtures mark its tests as needing Postgres, and fetch the models."""
    with Office(shared=True) as office:
        yield office


def test_nothing_is_lost_or_doubled_through_a_kill_and_a_restart_of_postgres(office):
    figures = Chaos(office, seed=1).run(mentions=30, disasters=2, gap_seconds=3)
    assert (figures["Lost"], figures["Doubled"], figures["Slots with exactly one post"]) == (0, 0, 3)
    assert figures[f"Exits with status {LOST_LOCK}"] >= 1
    assert [name for name in MUST_BE_NONE if figures[name]] == []


def test_peer_takes_over_from_the_dead_and_not_from_the_slow(office):
    drafts, released = [], threading.Event()

    def draft(content):
        drafts.append(content)
        released.wait(300)
        return repeat_first_passage(content)

    office.model.script["Drafting"] = draft
    office.configure(models={"timeout_seconds": 300})
    first = office.replica().start()
    question = office.ask()
    eventually(lambda: drafts)
    second = office.replica().start()
    time.sleep(GRACE_SECONDS + 7)
    assert len(drafts) == 1
    first.kill()
    eventually(lambda: len(drafts) == 2)
    released.set()
    assert "10 dollars" in shown(office.slack.reply_to(question))

    # A database that is cut off refuses nothing; it only falls silent.
    backends = psutil.Process(office.postgres.process.pid).children()
    try:
        for backend in backends:
            with suppress(psutil.NoSuchProcess):
                backend.suspend()
        assert second.process.wait(60) == LOST_LOCK
    finally:
        for backend in backends:
            with suppress(psutil.NoSuchProcess):
                backend.resume()
    assert len(office.slack.replies(question)) == 1
