"""Where a whole process connects to, with and without a proxy."""

import os
from urllib.parse import urlsplit

import pytest

from knowledge.models.files import cache_folder
from tests.fakes.frankfurter import FakeFrankfurter
from tests.fakes.news import FakeSite
from tests.fakes.openai import rewritten
from tests.fakes.proxy import FakeProxy
from tests.fakes.slack import eventually, shown

# Loaded by every Python that the test starts. It notes each attempt, and stops those that would leave the machine.
WATCHER = """
import sys

def watch(event, arguments):
    if event == "socket.getaddrinfo":
        address = arguments[:2]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        address = arguments[1]
    else:
        return
    with open({log!r}, "a") as log:
        print(f"{{address[0]}}:{{address[1]}}", file=log)
    if address[0] != "127.0.0.1":
        raise OSError("not a loopback address")

sys.addaudithook(watch)
"""


@pytest.fixture
def attempts(tmp_path, write_files, embedder, reranker):
    embedder.load(), reranker.load()
    log = tmp_path / "attempts.txt"
    log.touch()
    os.environ["PYTHONPATH"] = str(write_files("watcher", {"sitecustomize.py": WATCHER.format(log=str(log))}))
    # A developer's shell may well have tracing on.
    os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_API_KEY="key", ANONYMIZED_TELEMETRY="True")
    os.environ.update(
        ORT_DISABLE_TELEMETRY="0", XDG_CACHE_HOME=str(tmp_path / "cache"), JIBIKI_MODEL_DIR=str(cache_folder())
    )
    return lambda: set(log.read_text().split())


@pytest.fixture
def proxy(tmp_path, attempts):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.endswith("_CA_BUNDLE"):
            del os.environ[name]
    with FakeProxy(tmp_path) as fake:
        os.environ.update(HTTPS_PROXY=fake.url, HTTP_PROXY=fake.url, SSL_CERT_FILE=str(fake.certificate))
        yield fake


@pytest.fixture
def session(slack, openai, tavily, configure, bot_process, write_files):
    """Runs a bot through all that reaches outside. Returns each service's HOST:PORT."""

    def run(address_of):
        slack.url, slack.hub.url = address_of(slack.url), address_of(slack.hub.url)
        os.environ["OPENAI_BASE_URL"] = address_of(openai.base_url)
        openai.script["Rewriting"] = rewritten(about_company=False, web_search="world cup 1998")
        site.publish("The town's flower show opens", "Roses are expected.")
        write_files(".", {"vendors.csv": "name\nAcme Steel\n"})
        configure(
            endpoints={"tavily": address_of(tavily.url), "frankfurter": address_of(rates.url)},
            risk={"watchlist": "vendors.csv", "feeds": [site.feed]},
        )
        bot = bot_process().start()
        eventually(lambda: slack.hub.sockets, 20)
        slack.reply_to(slack.mention("Who won the 1998 World Cup?"))
        report = slack.command("/fx 100 USD JPY 2024-03-01")
        eventually(lambda: "JPY" in shown(*report))
        slack.command("/risk")
        eventually(lambda: site.requests)
        assert openai.requests and tavily.requests and rates.requests
        bot.process.terminate()  # Libraries send their telemetry as they leave.
        bot.process.wait(60)
        assert "word@" not in bot.log
        return {urlsplit(fake.url).netloc for fake in (slack, slack.hub, openai, tavily, rates, site)}

    with FakeFrankfurter() as rates, FakeSite() as site:
        run.site = site
        yield run


def test_every_service_is_reached_through_the_proxy_and_nothing_else_is_tried(session, proxy, attempts):
    proxy.allowed.add(urlsplit(session.site.url).netloc)  # The feed stays plain, for HTTP_PROXY.
    assert session(proxy.secure) == set(proxy.asked)
    assert attempts() == {proxy.address}


def test_no_proxy_sends_every_service_direct_and_nothing_else_is_tried(session, proxy, attempts):
    os.environ["NO_PROXY"] = "example.com,127.0.0.1"
    assert session(lambda url: url) == attempts()
    assert proxy.asked == []


def test_demo_asks_at_most_for_the_days_rates(jibiki_process, proxy, attempts, tmp_path):
    result = jibiki_process("demo")
    assert result.returncode == 0, result.stderr
    assert attempts() <= {proxy.address}
    assert set(proxy.asked) <= {"api.frankfurter.dev:443"}
    # ONNX Runtime reports from native code, and only after a while, but it makes a device id at once.
    assert not list(tmp_path.rglob("deviceid"))


def test_fetched_models_serve_a_machine_with_no_internet(
    jibiki, jibiki_process, proxy, attempts, tmp_path, write_files
):
    os.environ.update(JIBIKI_MODEL_DIR=jibiki("models").stdout.strip(), HOME=str(tmp_path / "new"))
    write_files("docs", {"bicycles.md": "# Bicycles\nBicycles are kept in the basement."})
    assert "basement" in jibiki_process("ask", "Where are bicycles kept?", "--docs", "docs").stdout
    assert attempts() == set()
