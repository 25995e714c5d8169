import os
import re
from datetime import time

import pytest

from bot.app.core import Core
from bot.app.settings import load_settings
from bot.features.schedules.store import Subscription, add
from knowledge.store.schema import now
from tests.fakes.frankfurter import FakeFrankfurter
from tests.fakes.news import FakeGdelt, FakeSite
from tests.fakes.openai import error
from tests.fakes.proxy import FakeProxy


@pytest.fixture
def frankfurter():
    with FakeFrankfurter() as fake:
        fake.publish(now().date(), USD="1.1", JPY="170")
        yield fake


@pytest.fixture
def doctor(in_process, configure, slack, frankfurter):
    """The failures, each with its fix, by subject. `doctor.output` is all that it printed."""

    def run(**settings):
        configure(
            endpoints={"slack": slack.url, "frankfurter": frankfurter.url} | settings.pop("endpoints", {}), **settings
        )
        result = in_process("doctor")
        run.output = result.output
        failures = dict(re.findall(r"^FAIL  (.+?): (.+\n +Fix: .+)", result.stdout, re.MULTILINE))
        assert len(failures) == result.stdout.count("FAIL  ") and bool(result.exit_code) == bool(failures)
        secrets = [value for name, value in os.environ.items() if re.fullmatch("(SLACK|OPENAI|TAVILY).*(N|KEY)", name)]
        assert not any(secret in result.output for secret in [*secrets, "hunter"])
        assert "check broke" not in result.output
        return failures

    return run


def assert_found(failures, expected):
    assert failures.keys() == expected.keys()
    for subject, phrase in expected.items():
        assert phrase in failures[subject]


def test_a_sound_set_up_passes_while_the_bot_runs_and_leaves_slack_untouched(
    doctor, slack, openai, tavily, start_bot, write_files
):
    openai.script["text"] = "Yes"
    slack.add_group("it", ["UBOB"])
    slack.add_channel("CHR", ["UANN"], is_private=True)
    write_files(".", {"hr/pay.md": "# Pay\nMonthly.", "vendors.csv": "name\nAcme Steel\n"})
    with FakeSite() as site, FakeGdelt() as gdelt:
        settings = {
            "admin_channel": "#hr",
            "admins": ["UANN"],
            "documents": [{"path": "hr", "audience": "#hr"}],
            "experts": [{"channel": "#general", "people": ["@it"], "topic": "IT"}, {"channel": "#hr"}],
            "risk": {"watchlist": "vendors.csv", "feeds": [site.feed], "search": ["gdelt"]},
            "endpoints": {"gdelt": gdelt.url},
        }
        start_bot(**settings)
        assert doctor(**settings, schedule=[{"report": name, "channel": "#general"} for name in ("fx", "risk")]) == {}
    assert [line for line in doctor.output.splitlines() if line.startswith("warn") and "OCR" not in line] == []
    assert openai.calls and tavily.requests and site.requests and "Acme" not in str(gdelt.requests[0].query)
    assert slack.hub.connections_made == 1 and not any(slack.messages.values())


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("SLACK_BOT_TOKEN", None, "not set"),
        ("SLACK_BOT_TOKEN", "xapp-test", "starts with xoxb-"),
        ("SLACK_BOT_TOKEN", "xoxb-hunter\n2”", "starts with xoxb-"),
        ("SLACK_BOT_TOKEN", "xoxb-revoked", "invalid_auth"),
        ("SLACK_APP_TOKEN", "xapp-revoked", "connections:write"),
    ],
)
def test_a_bad_token_is_named_with_where_to_get_one(doctor, variable, value, cause):
    del os.environ[variable]
    if value:
        os.environ[variable] = value
    assert_found(doctor(), {variable: cause})


def test_missing_scopes_are_listed(doctor, slack):
    slack.scopes -= {"files:write", "usergroups:read"}
    assert_found(doctor(admins=["@it"]), {"Scopes": "files:write, usergroups:read", "@it": "missing_scope"})


def test_a_proxy_that_blocks_the_socket_is_found(doctor, slack, tmp_path):
    with FakeProxy(tmp_path) as proxy:
        proxy.allowed.add(slack.url.removeprefix("http://"))
        slack.hub.url = slack.hub.url.replace("ws:", "wss:")
        os.environ.update(https_proxy=proxy.url, HTTPS_PROXY=proxy.url, no_proxy="example.com")
        assert_found(doctor(), {"SLACK_APP_TOKEN": "pass WebSockets"})


def test_every_kind_of_channel_fault_is_found_in_one_run(doctor, slack, configure, write_files):
    slack.add_user("UGUEST", is_restricted=True)
    slack.add_channel("CGUESTS", ["UANN", "UGUEST"])
    slack.add_channel("CSHARED", ["UANN"], is_ext_shared=True)
    slack.add_channel("CHR", ["UANN"], is_private=True, with_bot=False)
    slack.add_channel("CFINANCE", ["UANN"], with_bot=False)
    slack.add_channel("COLD", ["UANN"], is_archived=True)
    slack.add_group("empty", [])
    write_files("hr", {"pay.md": "# Pay"})
    with Core(load_settings()) as core:
        made_in_slack = {"id": "1", "report": "fx", "at": time(8), "days": {0}, "currencies": (), "since": now()}
        add(core.database, Subscription(channel="COLD", **made_in_slack))
    failures = doctor(
        admin_channel="#guests",
        admins=["UGUEST", "UGONE", "@ann", "@empty"],
        experts=[{"channel": "#general"}, {"channel": "#shared", "topic": "IT", "people": ["UANN"]}],
        documents=[{"path": "hr", "audience": "#hr"}],
        schedule=[{"report": "fx", "channel": "#finance"}, {"report": "fx", "channel": "#guests"}],
    )
    expected = {
        "#guests (admin_channel)": "(Guest)",
        "#general (experts)": "no expert may answer",
        "#shared (experts)": "another company",
        "#hr (audience of hr)": "/invite @Jibiki",
        "#finance (fx at 09:00 UTC)": "/invite @Jibiki",
        "COLD (fx at 08:00 UTC)": "#old is archived",
        "UGUEST": "guests",
        "UGONE": "no such member",
        "@ann": "no such user group",
        "@empty": "no active member",
    }
    assert_found(failures, expected)


@pytest.mark.parametrize(("status", "fix"), [(401, "OPENAI_API_KEY"), (404, "model's name"), (500, "OPENAI_BASE_URL")])
def test_a_failing_chat_model_gets_the_fix_for_its_cause(doctor, openai, status, fix):
    openai.failure = error(status, "Incorrect API key provided: sk-test")
    assert_found(doctor(models={"main": "big", "fast": "small"}), {"Chat model big": fix, "Chat model small": fix})


def test_fallback_compared_and_embedding_models_are_tried_with_their_own_keys(doctor, openai, closed_port):
    openai.script["text"] = "Yes"
    failures = doctor(
        models={"fallback": {"model": "spare", "base_url": closed_port}, "embeddings": {"model": "vectors"}},
        compare=[{"model": "same"}, {"model": "rival", "base_url": openai.base_url, "api_key_env": "RIVAL_KEY"}],
    )
    expected = {
        "Fallback model spare": "its base_url",
        "Compared model rival": "RIVAL_KEY is not set",
        "Embedding model vectors": "OPENAI_BASE_URL",
    }
    assert_found(failures, expected)
    assert "ok    Compared model same" in doctor.output


def test_sources_that_cannot_be_read_are_each_named(doctor, tavily, closed_port):
    tavily.status = 432
    failures = doctor(
        documents=[{"path": "nowhere"}],
        tools=["gone.py"],
        risk={"watchlist": "gone.xlsx", "feeds": [f"{closed_port}/feed?key=hunter"], "search": ["newsapi"]},
        schedule=[{"report": "fx", "channel": "#general", "currencies": ["USD", "TWD"]}],
    )
    expected = {
        "Documents in nowhere": "missing",
        "Tools": "gone.py",
        "Web search": "TAVILY_API_KEY",
        "Rates": "TWD",
        "Watch list": "gone.xlsx",
        "News from newsapi": "NEWSAPI_KEY",
        f"News from {closed_port}/feed": "could not be reached",
    }
    assert_found(failures, expected)


def test_a_report_that_cannot_be_made_fails_only_if_it_is_scheduled(doctor, closed_port):
    assert doctor(endpoints={"frankfurter": closed_port}) == {}
    schedule = [{"report": name, "channel": "#general"} for name in ("fx", "risk")]
    failures = doctor(endpoints={"frankfurter": closed_port}, schedule=schedule)
    assert_found(failures, {"Rates": "network", "Risk digest": "feeds"})


def test_servers_that_are_down_do_not_hide_the_other_checks(doctor, closed_port):
    os.environ["JIBIKI_DATABASE_URL"] = closed_port.replace("http://", "postgresql://jibiki:hunter@")
    os.environ["JIBIKI_CHROMA_URL"] = closed_port
    expected = {"Database": "server runs", "Chroma": "chroma run", "#typo (admin_channel)": "Check its name"}
    assert_found(doctor(admin_channel="#typo"), expected)


def test_wrong_settings_are_the_one_finding(doctor):
    assert_found(doctor(languag="ja"), {"Settings": 'did you mean "language"'})


def test_a_damaged_local_model_is_found(in_process, configure, write_files):
    files = {f"{name}/{file}": "damaged" for name in ("a--e", "a--r") for file in ("model.onnx", "tokenizer.json")}
    os.environ["JIBIKI_MODEL_DIR"] = str(write_files("models", files))
    configure(models={"embedder": "a/e", "reranker": "a/r"})
    output = in_process("doctor").stdout
    assert "FAIL  Embedder a/e: It does not load" in output and "FAIL  Reranker a/r: It does not load" in output
