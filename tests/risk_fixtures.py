"""Fixtures for the risk digest, whose tests lie in all three packages."""

import itertools
import os
from dataclasses import replace

import pytest

from bot.features.risk.services import risk_desk
from bot.features.risk.watch_list import watch_list
from knowledge.news import services
from knowledge.news.article import Article
from knowledge.store.schema import now
from tests.fakes.analyst import SCRIPT
from tests.fakes.news import FakeGdelt, FakeNewsApi, FakeSite

VENDORS = """name,aliases,sites,supplies,criticality
"Acme Co., Ltd.",アクメ,Nagoya,servo motors,high
Globex Corporation,,"Kaohsiung, Taiwan",circuit boards,middle
Initech,,"Kaohsiung, Taiwan",circuit boards,middle
Hooli,,"Hsinchu, Taiwan",lithium,low
Apple Inc.,,,laptops,low
AT&T,,,mobile phone service,low
Foxconn,鴻海; Hon Hai,熊本県菊陽町,assembly,high
"""


@pytest.fixture
def no_proxy(isolated):
    """Nothing here may leave the machine, and a proxy would be a way out."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]


@pytest.fixture
def site(no_proxy):
    with FakeSite() as fake:
        yield fake


@pytest.fixture
def gdelt(monkeypatch, no_proxy):
    monkeypatch.setattr(services, "GDELT_LIMITS", replace(services.GDELT_LIMITS, pause_seconds=FakeGdelt.pause_seconds))
    with FakeGdelt() as fake:
        yield fake


@pytest.fixture
def newsapi(no_proxy):
    with FakeNewsApi() as fake:
        os.environ["NEWSAPI_KEY"] = fake.key
        yield fake


@pytest.fixture
def model(openai):
    openai.script |= SCRIPT
    return openai


@pytest.fixture
def risk(tmp_path, site):
    """The [risk] section: the vendors above, and the fake site's feed."""
    (tmp_path / "vendors.csv").write_text(VENDORS, encoding="utf-8")
    return {"watchlist": "vendors.csv", "feeds": [site.feed]}


@pytest.fixture
def make_desk(make_core, risk):
    def make(models=None, **changes):
        core = make_core(synced=False, risk=risk | changes, models=models or {})
        return risk_desk(core, watch_list(core.settings))

    return make


@pytest.fixture
def digest_of(make_desk):
    """Each article is a headline, or a headline and a text."""

    def digest(*articles, **settings):
        given = [Article.of(*([one] if isinstance(one, str) else one)) for one in articles]
        return make_desk(**settings).preview(now(), given).digest

    return digest


@pytest.fixture
def post():
    """Makes a channel's next digest, and takes it as delivered."""
    keys = itertools.count()

    def deliver(desk, channel="C1"):
        digest = desk.digest_for(channel, key := str(next(keys)), now())
        desk.history.mark_delivered(key)
        return digest

    return deliver
