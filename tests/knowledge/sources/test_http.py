from contextlib import closing

import pytest

from knowledge.sources.connector import Context, Stopped
from knowledge.sources.http import Http
from tests.fakes.notion import FakeNotion
from tests.fakes.server import Response


def test_a_wait_that_a_host_asks_of_one_source_holds_its_others_too(monkeypatch):
    waits = []

    def pause(_, seconds):
        if seconds > 1:
            waits.append(seconds)
            raise Stopped

    monkeypatch.setattr(Context, "pause", pause)
    with closing(FakeNotion()) as service, closing(FakeNotion()) as elsewhere, (context := Context("")).on_exit:
        service.fail("first", Response({}, 429, {"Retry-After": "200"}))
        first, second = (Http(context, f"{service.url}/{path}") for path in ("first", "second"))
        for source in (first, second):
            with pytest.raises(Stopped):
                source.get("/")
        Http(context, elsewhere.url).request("GET", "/", accept=range(400, 500))

    assert len(service.requests) == len(elsewhere.requests) == 1
    assert waits == pytest.approx([200, 200], abs=30)
