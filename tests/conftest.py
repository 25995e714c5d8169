import importlib
import os
import socket
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import pytest
import tomli_w
from dbos import DBOS
from hypothesis import settings as hypothesis_settings

from bot.app.core import Core
from bot.app.features import migration_folders
from bot.app.settings import load_settings, whole_endpoints
from bot.app.tools import warm_up
from bot.features.answers import answering
from bot.features.answers.demo import HANDBOOK
from bot.features.documents.services import index_of
from bot.runtime import catch_up
from bot.runtime.replicas import Replica
from bot.runtime.serving import make_bot, serve
from bot.slack import opening, pacing
from knowledge.models.encoders import DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, Reranker
from knowledge.store import schema
from knowledge.store.database import Database
from tests.bot_process import BotProcess
from tests.commands import run_in_own_process, run_in_this_process
from tests.fakes.frankfurter import FakeFrankfurter
from tests.fakes.openai import FakeOpenAI
from tests.fakes.slack import FakeSlack, eventually
from tests.fakes.slack_api import APP_TOKEN, BOT_TOKEN
from tests.fakes.tavily import FakeTavily
from tests.servers import ChromaServer, Postgres, postgres_programs

pytest_plugins = ["tests.sharing"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis_settings.load_profile("seeded")

_SETTINGS_PREFIXES = (
    "SLACK_",
    "OPENAI_",
    "TAVILY_",
    "NEWSAPI_",
    "CONFLUENCE_",
    "NOTION_",
    "GOOGLE_",
    "GITHUB_",
    "GITLAB_",
)
_SETTINGS_PREFIXES += ("JIBIKI_CONFIG", "JIBIKI_DATA", "JIBIKI_CHROMA", "JIBIKI_HTTP")
_ON_BOTH_BACK_ENDS = {"test_store", "test_search", "test_sync", "test_backup", "test_pull", "test_gaps"}
_SQLITE_ONLY = {"test_a_kill_leaves_a_usable_index_and_the_next_sync_finishes"}


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`, and those on Postgres")
    parser.addoption("--all-on-postgres", action="store_true", help="run every test that stores anything on it too")


def pytest_configure(config):
    config.option.full |= config.option.all_on_postgres
    if config.option.full and not postgres_programs():
        raise pytest.UsageError("Postgres is not installed. `.ci/run` installs it.")


def pytest_generate_tests(metafunc):
    chosen = metafunc.config.getoption("all_on_postgres") or metafunc.definition.path.stem in _ON_BOTH_BACK_ENDS
    if chosen and metafunc.function.__name__ not in _SQLITE_ONLY and "back_end" in metafunc.fixturenames:
        metafunc.parametrize("back_end", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)], indirect=True)


def pytest_collection_modifyitems(config, items):
    if not config.option.full:
        left_out = {item for item in items if item.get_closest_marker("full") or "postgres" in item.fixturenames}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


def pytest_terminal_summary(terminalreporter, config):
    if not config.option.full:
        terminalreporter.write_line("Postgres, OCR and the larger cases run with --full, as in .ci/run.")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test runs in its own folder and can reach no real account."""
    before = dict(os.environ)
    for name in before:
        if name.startswith(_SETTINGS_PREFIXES):
            del os.environ[name]
    monkeypatch.chdir(tmp_path)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="session")
def embedder():
    return LocalEmbedder(DEFAULT_EMBEDDER)


@pytest.fixture(scope="session")
def reranker():
    return Reranker(DEFAULT_RERANKER)


@pytest.fixture(scope="session")
def closed_port():
    """A loopback address of ours that refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def chroma_server():
    with ChromaServer() as server:
        yield server


@pytest.fixture
def back_end(request, isolated):
    """SQLite with embedded Chroma, or Postgres with a Chroma server."""
    name = getattr(request, "param", "sqlite")
    if name == "postgres":
        os.environ["JIBIKI_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        os.environ["JIBIKI_CHROMA_URL"] = request.getfixturevalue("chroma_server").url
    return name


@pytest.fixture(scope="session")
def metadata():
    """With the tables of every package, whichever tests are run."""
    root = Path(__file__).parents[1]
    for package in ("bot", "graphs", "knowledge"):
        for path in (root / package).rglob("tables.py"):
            importlib.import_module(".".join(path.relative_to(root).with_suffix("").parts))
    return schema.metadata


@pytest.fixture
def database(tmp_path, back_end, copy_empty_database):
    copy_empty_database(tmp_path / "data")
    database = Database(tmp_path / "data", os.environ.get("JIBIKI_DATABASE_URL"), migration_folders())
    yield database
    database.close()


@pytest.fixture
def openai():
    """Asking for this fixture turns the chat model on."""
    with FakeOpenAI() as fake:
        os.environ.update(OPENAI_BASE_URL=fake.base_url, OPENAI_API_KEY="sk-test")
        yield fake


@pytest.fixture
def frankfurter():
    with FakeFrankfurter() as fake:
        yield fake


@pytest.fixture
def tavily():
    with FakeTavily() as fake:
        os.environ["TAVILY_API_KEY"] = fake.key
        yield fake


@pytest.fixture
def configure(tmp_path, request, closed_port, back_end):
    """Writes jibiki.toml. The documents are the demo's, and the endpoints are the fakes that the test asked for."""

    def write(**settings):
        endpoints = {
            name: request.getfixturevalue(name).url if name in request.fixturenames else closed_port
            for name in whole_endpoints().model_fields
        } | settings.pop("endpoints", {})
        documents = [{"path": str(HANDBOOK), "url": "https://wiki.example.com/"}]
        text = tomli_w.dumps({"documents": documents, "endpoints": endpoints} | settings)
        (tmp_path / "jibiki.toml").write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def make_core(configure, embedder, reranker, copy_empty_database):
    """The services for some settings, on the real local models, which all tests share."""
    with ExitStack() as stack:

        def make(*, synced=True, **settings):
            configure(**settings)
            core = stack.enter_context(Core(load_settings()))
            copy_empty_database(core.settings.data_folder)
            core.embedder, core.reranker = embedder, reranker
            if synced:
                index_of(core).sync()
            return core

        yield make


@pytest.fixture
def jibiki():
    """Runs the command in this process, which has its imports and models already."""
    return run_in_this_process


@pytest.fixture
def jibiki_process():
    """Runs the command in a process of its own. That takes seconds, so it is for tests about a process."""
    return run_in_own_process


@pytest.fixture
def write_files(tmp_path):
    def write(folder, files):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / folder

    return write


@pytest.fixture
def slack(monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE_SECONDS", 0.1)  # The fake enforces no tiers unless a test asks it to.
    monkeypatch.setattr(opening, "PLACEHOLDER_AFTER_SECONDS", 60)  # A busy machine must not change what is shown.
    monkeypatch.setattr(answering, "SILENT_SECONDS", 90)
    monkeypatch.setattr(catch_up, "BEFORE_FIRST_START", timedelta(0))  # It would cost every test a second.
    with FakeSlack() as fake:
        os.environ.update(SLACK_BOT_TOKEN=BOT_TOKEN, SLACK_APP_TOKEN=APP_TOKEN)
        yield fake
        assert fake.rejected == []


@pytest.fixture
def start_bot(slack, make_core, empty_jobs_file):
    """Runs the bot in this process, over the real socket. A second call restarts it with new settings."""
    with ExitStack() as stack:

        def start(**settings):
            stack.close()
            core = stack.enter_context(make_core(**settings))
            warm_up(core)
            replica = Replica(core.database)
            stack.enter_context(replica.alive())
            with empty_jobs_file.starting_in(core.database.folder):
                start.serving = stack.enter_context(serve(make_bot(core), replica))
            return start.serving.bot

        yield start


@pytest.fixture
def settle():
    """Waits until the bot in this process has no job left. Call it before asserting that nothing was posted."""
    return lambda: eventually(lambda: not DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False))


@pytest.fixture
def bot_process(slack, tmp_path):
    """Makes a `jibiki run` of its own, to start and to kill."""
    with ExitStack() as stack:
        yield lambda **environment: stack.enter_context(BotProcess(tmp_path, environment))
