import threading
import tomllib

import pytest

from bot.app.settings import parse_settings
from bot.features.documents.live_settings import narrowed, sources_of
from bot.features.documents.remote import puller_of
from bot.features.documents.settings import DocumentSettings
from bot.runtime import clock
from knowledge.errors import JibikiError
from tests.fakes.server import Response
from tests.fakes.site import FakeSite, page
from tests.fakes.slack import eventually, shown

PARKING = page("Parking", "<p>Staff may park in the Elm Street garage for free.</p>")


def sources(*entries, tmp_path):
    return DocumentSettings.of(parse_settings({"documents": list(entries)}, tmp_path / "jibiki.toml")).sources


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{}], "exactly one of"),
        ([{"path": "docs", "website": "https://example.com"}], "exactly one of"),
        ([{"path": "https://example.com"}], "that is an address"),
        ([{"website": "ftp://example.com"}], "paste the site's address"),
        ([{"website": "https://ann:hunter2@example.com/"}], "holds a password"),
        ([{"git": "https://ann:hun/te@r2@example.com/a.git"}], "holds a password"),
        ([{"git": "https://github.com/a/b", "token_env": "ghp_hunter2"}], "not the key itself"),
        ([{"git": "https://github.com/a/b"}, {"git": "https://github.com/a/b.git"}], "listed twice"),
        ([{"website": f"https://{host}.example.com", "token_env": "ONE"} for host in "ab"], "would be sent to both"),
        ([{"python": "missing.py"}], "failed to load"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_repeated(entries, cause, tmp_path):
    with pytest.raises(JibikiError, match=cause) as error:
        sources(*entries, tmp_path=tmp_path)
    assert "hun" not in str(error.value)


def test_removing_a_narrower_part_of_a_site_waits_for_an_admin(tmp_path):
    outer, inner = {"website": "https://example.com/"}, {"website": "https://example.com/hr/", "audience": "#hr"}
    in_force = sources(outer, inner, tmp_path=tmp_path)
    for _ in range(2):
        in_force = narrowed(in_force, sources(outer, tmp_path=tmp_path))
        assert in_force[0].neighbours == ("https://example.com/hr/",)


def test_init_takes_an_address_and_asks_for_its_token(jibiki, tmp_path):
    answers = ["https://github.com/acme/handbook/tree/main/docs", *[""] * 7, "github_pat_123"]
    done = jibiki("init", input="\n".join(answers) + "\n")
    assert tomllib.loads((tmp_path / "jibiki.toml").read_text())["documents"] == [{"git": answers[0]}]
    assert "Contents: Read-only" in done.stderr and "whole repository" in done.stderr
    assert "GITHUB_TOKEN=github_pat_123" in (tmp_path / ".env").read_text()


@pytest.mark.full
def test_a_source_that_hangs_holds_up_no_other_and_one_that_fails_is_named(start_bot, slack, settle, monkeypatch):
    monkeypatch.setattr(clock, "TICK_SECONDS", 0.2)
    released = threading.Event()
    with FakeSite({"/": PARKING}) as quick, FakeSite() as slow:
        slow.handle = lambda _: released.wait(120) and Response(b"", 403)
        answer = quick.handle
        quick.handle = lambda request: eventually(lambda: slow.requests) and answer(request)
        entries = [
            {"website": f"{slow.url}/layoffs/", "audience": "#hr"},
            {"website": quick.url, "check_minutes": 0.01},
        ]
        start_bot(documents=entries, admin_channel="#general", synced=False)

        def status():
            replies = slack.command("/jibiki status")
            settle()
            return shown(*replies)

        eventually(lambda: "1 document" in status())
        assert "[[documents]] number 1: being read" in status() and f"{quick.url}/: last read" in status()
        eventually(lambda: "Elm Street" in shown(slack.reply_to(slack.mention("Where can staff park for free?"))))

        released.set()
        eventually(lambda: "number 1: stale" in status())
        eventually(lambda: "cannot keep a source in sync" in repr(slack.messages))
        assert "layoffs" not in status() + repr(slack.messages)


def test_the_log_says_which_source_fails_and_gives_no_private_address(make_core, caplog, tmp_path):
    def logged():
        puller_of(core).start_what_is_due(sources_of(core))
        return sorted(line for line in caplog.messages if "not in sync" in line)

    with FakeSite() as site:
        moved = Response(b"", 301, {"Location": f"{site.url}/redundancies/"})
        site.handle = lambda _: moved
        (tmp_path / "empty").mkdir()
        entries = [
            {"path": str(tmp_path / "empty")},
            {"website": f"{site.url}/office/"},
            {"website": f"{site.url}/layoffs/", "audience": "#hr"},
        ]
        core = make_core(documents=entries, synced=False)
        eventually(lambda: len(logged()) == 2)
        for_all, private = logged()
    assert for_all.startswith("[[documents]] number 2 (website) is not in sync: it redirects to http")
    assert private.startswith("[[documents]] number 3 (website) is not in sync: it redirects to …")
    assert "layoffs" not in private and "redundancies" not in private


def test_a_new_group_of_readers_waits_for_an_admin(tmp_path):
    space = {"confluence": "https://example.atlassian.net/wiki/spaces/HR"}
    in_force, written = sources(space, tmp_path=tmp_path), sources(space | {"readers": "hr"}, tmp_path=tmp_path)
    assert narrowed(in_force, written) == in_force != written


def test_an_address_given_to_ask_cannot_draw_a_services_token(jibiki, monkeypatch):
    monkeypatch.setenv("CONFLUENCE_TOKEN", "for-our-own-site")
    with FakeSite() as other:
        asked = jibiki("ask", "Leave?", "--docs", f"{other.url}/wiki/spaces/HR/overview")
    assert "`confluence =`" in asked.stderr and not other.requests
