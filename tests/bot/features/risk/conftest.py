import itertools
from datetime import timedelta

import pytest

from bot.features.risk.signals.polling import poll
from knowledge.store.schema import now
from tests.fakes.signals import FakeSignals

SITES = """name,sites,criticality
Acme Semiconductor,熊本県菊陽町,high
Globex Corporation,"Hualien, Taiwan",high
Initech,横浜市鶴見区,middle
Hooli,"Hualien, Taiwan",low
Nimbus Cloud Inc.,,high
Sinobright Import & Export Co.,,low
"""


@pytest.fixture
def feeds(no_proxy):
    with FakeSignals() as fake:
        yield fake


class Watching:
    """A bot that follows every feed, and alerts in #general."""

    def __init__(self, start_bot, slack, feeds):
        self._start_bot, self._slack, self._feeds = start_bot, slack, feeds
        self._minutes = itertools.count(0, 2)

    def start(self, language="en", **risk):
        usual = {"watchlist": "sites.csv", "signals": ["usgs", "jma", "sanctions"], "alerts": "#general"}
        self.bot = self._start_bot(
            documents=[],
            language=language,
            admin_channel="#admin",
            endpoints=self._feeds.endpoints,
            schedule=[{"report": "risk", "channel": "#buyers", "days": "mon-sun"}],
            risk=usual | {"status_pages": {"Nimbus Cloud": self._feeds.url}} | risk,
        )
        return self

    def look(self, pace="hazards", **later):
        """Two minutes after the last look, or later. Returns what it added to #general."""
        before = len(self._slack.posts())
        poll(self.bot, pace, now() + timedelta(minutes=next(self._minutes)) + timedelta(**later))
        return self._slack.posts()[before:]


@pytest.fixture
def watching(start_bot, slack, feeds, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.features.risk.signals.polling.poll", lambda *_: None)  # Only the test's own looks count.
    (tmp_path / "sites.csv").write_text(SITES, encoding="utf-8")
    slack.add_channel("CADMIN", ["UANN"])
    slack.add_channel("CBUYERS", ["UANN", "UBOB"])
    return Watching(start_bot, slack, feeds)
