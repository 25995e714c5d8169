import json
from datetime import timedelta

import pytest

from knowledge.news.download import SourceFailed
from knowledge.signals import jma, sanctions, usgs
from knowledge.signals.status import StatusPage
from knowledge.store.schema import now
from tests.fakes.server import DROP, Response
from tests.fakes.signals import FakeSignals

pytest_plugins = ["tests.risk_fixtures"]

AWS = [{"service_name": "EC2", "region_name": "Tokyo", "summary": "Down", "status": "3", "date": "1790000000"}]
GOOGLE = [{"id": "g", "begin": "2026-09-01T10:00:00+00:00", "external_desc": "Down", "severity": "high", "uri": "i/g"}]
AZURE = b"""\xef\xbb\xbf<rss><channel><title>Azure Status</title><item><guid>a</guid><title>Down</title>
    <pubDate>Tue, 01 Sep 2026 10:00:00 Z</pubDate></item></channel></rss>"""
EU = b"""<export xmlns="http://eu.europa.ec/fpi/fsd/export">
    <sanctionEntity><subjectType code="person"/><nameAlias wholeName="Ann Acme"/></sanctionEntity>
    <sanctionEntity><regulation programme="UKR"/><subjectType code="enterprise"/>
    <nameAlias wholeName="Acme JSC"/><nameAlias wholeName="Akme"/></sanctionEntity></export>"""
UN = b"""<CONSOLIDATED_LIST><INDIVIDUALS><INDIVIDUAL><FIRST_NAME>Ann</FIRST_NAME></INDIVIDUAL></INDIVIDUALS>
    <ENTITIES><ENTITY><FIRST_NAME>Acme JSC</FIRST_NAME><ENTITY_ALIAS><ALIAS_NAME>Akme</ALIAS_NAME></ENTITY_ALIAS>
    <ENTITY_ALIAS><ALIAS_NAME/></ENTITY_ALIAS></ENTITY></ENTITIES></CONSOLIDATED_LIST>"""


@pytest.fixture
def feeds(no_proxy):
    with FakeSignals() as fake:
        yield fake


def failure_of(source):
    try:
        return source.read(now()).failure
    except SourceFailed as error:
        return str(error)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("/public/currentevents", json.dumps(AWS).encode("utf-16")),
        ("/incidents.json", json.dumps(GOOGLE).encode()),
        ("/en-us/status/feed/", AZURE),
    ],
)
def test_each_cloud_has_its_own_format(feeds, path, content):
    feeds.fixed[path] = content
    (signal,) = StatusPage("Cloud", feeds.url + path).read(now()).signals
    assert (signal.title.endswith("Down"), signal.impact, signal.state) == (True, "major", "current")


@pytest.mark.parametrize("typed", ["", "/", "/history", "/history.rss", "/api/v2/summary.json", "/incidents/abc#x"])
def test_any_address_of_a_statuspage_leads_to_its_incidents(feeds, typed):
    feeds.incident("i", "Down", "none", components=[{"status": "major_outage"}])
    feeds.incident("m", "Planned work", "maintenance")
    assert [one.impact for one in StatusPage("Acme", feeds.url + typed).read(now()).signals] == ["major"]


@pytest.mark.parametrize(
    ("make", "path", "content"),
    [(sanctions.eu_list, sanctions.EU_PATH, EU), (sanctions.un_list, sanctions.UN_PATH, UN)],
)
def test_a_list_gives_its_organisations_with_their_aliases(feeds, make, path, content):
    feeds.fixed[path.partition("?")[0]] = content
    assert [party.names for party in make(feeds.url).read(now()).parties] == [("Acme JSC", "Akme")]


@pytest.mark.parametrize("reply", [Response(b"<html><body>Log in</body></html>"), Response(b""), Response({}), DROP])
def test_no_reply_of_another_kind_passes_for_a_quiet_day(feeds, database, reply):
    feeds.handle = lambda _: reply
    lists = (make(feeds.url) for make in (sanctions.us_list, sanctions.eu_list, sanctions.un_list))
    sources = [usgs.Usgs(feeds.url), jma.Jma(feeds.url, database, "eqvol"), StatusPage("Acme", feeds.url), *lists]
    assert [source.name for source in sources if not failure_of(source)] == []


def test_a_stale_feed_and_a_missing_report_are_failures_and_the_report_is_tried_again(feeds, database):
    source = jma.Jma(feeds.url, database, "eqvol")
    feeds.jma_quake("E1", 6.0, {"1413300": "5+", "1310100": "4"})
    feeds.fixed[feeds.reports[0]["path"]] = Response(b"", 503)
    assert "503" in failure_of(source)
    assert failure_of(source) and sum("_l.xml" in request.path for request in feeds.requests) == 1
    feeds.fixed.clear()
    (signal,) = source.read(now()).signals
    assert [area.code for area in signal.areas] == ["14130", "13101"]
    feeds.made = now() - timedelta(hours=7)
    assert all("stale" in failure_of(one) for one in (source, usgs.Usgs(feeds.url)))
