from datetime import timedelta

import pytest

from bot.runtime.clock import tick
from knowledge.store.schema import now
from tests.fakes.news import html
from tests.fakes.slack import buttons, shown
from tests.fakes.slack_api import RATE_LIMITED

pytest_plugins = ["tests.risk_fixtures"]

FIRE = ("Fire halts Acme plant", "A fire stopped two lines at Acme's motor plant on Monday.")
WORSE = ("Acme plant fire: halt extended", "Acme's motor plant will be stopped for 6 weeks after Monday's fire.")
RECALL = ("Hooli recalls batteries", "Hooli is recalling some batteries that overheat.")


@pytest.fixture
def next_day(start_bot, slack, settle, risk):
    """Runs the next daily post in #general, and returns what it added to the channel."""
    slack.add_channel("CADMIN", ["UANN"])
    state = {"days": 0}

    def run(**settings):
        if "bot" not in state:
            schedule = [{"report": "risk", "channel": "#general", "days": "mon-sun"}]
            state["bot"] = start_bot(
                documents=[], admin_channel="#admin", schedule=schedule, **{"risk": risk} | settings
            )
        state["days"] += 1
        before = len(slack.posts())
        tick(state["bot"], now() + timedelta(days=state["days"]))
        settle()
        return slack.posts()[before:]

    return run


@pytest.fixture
def ask(slack, settle):
    def command(line, user="UANN"):
        replies = slack.command(line, user)
        settle()
        return shown(*replies)

    return command


def test_high_is_in_the_post_low_in_its_thread_and_the_next_day_is_one_line(model, site, next_day):
    site.publish(*FIRE), site.publish(*RECALL)
    post, reply = next_day()
    assert all(text in shown(post) for text in ("High · Acme", f"<{site.url}/0|127.0.0.1>", "2 articles read"))
    assert "Hooli" not in shown(post)
    assert ("Low · Hooli" in shown(reply), reply["thread_ts"]) == (True, post["ts"])
    (quiet,) = next_day()
    assert "nothing new" in shown(quiet)
    assert "\n" not in shown(quiet)


@pytest.mark.parametrize("reply", [html("Slow down", 429), html("<html><body>Please log in</body></html>")])
def test_a_source_that_failed_is_named_and_the_day_is_not_called_quiet(site, next_day, reply):
    site.pages["/feed"] = reply
    text = shown(*next_day())
    assert f"Not checked: {site.feed}" in text
    assert "nothing new" not in text


def test_never_posted_where_a_guest_reads_and_the_events_wait(slack, site, next_day, ask):
    site.publish(*FIRE)
    slack.channels["CGENERAL"]["members"].add(slack.add_user("UGUEST", is_restricted=True))
    assert next_day() == []
    assert "#general, because guests" in shown(*slack.posts("CADMIN"))
    assert ask("/risk", "UGUEST") == ask("/risk acme", "UGUEST") == "The risk digest is for staff only."
    slack.leave("UGUEST", "CGENERAL")
    assert FIRE[0] in shown(*next_day())


def test_guest_who_joins_while_slack_delays_the_post_does_not_see_it(slack, site, next_day):
    site.publish(*FIRE)
    slack.add_user("UGUEST", is_restricted=True)
    slack.faults["chat.postMessage"].append(lambda: slack.join("UGUEST", "CGENERAL") or RATE_LIMITED)
    assert next_day() == []
    assert "#general, because guests" in shown(*slack.posts("CADMIN"))


def test_events_of_a_refused_post_are_in_the_next(slack, site, next_day):
    site.publish(*FIRE)
    slack.add_channel("CGENERAL", ["UANN"], with_bot=False)
    assert next_day() == []
    assert "/invite" in shown(*slack.posts("CADMIN"))
    slack.add_channel("CGENERAL", ["UANN"])
    assert FIRE[0] in shown(*next_day())


def test_not_relevant_mutes_the_event_until_undone(slack, site, settle, next_day, ask):
    site.publish(*FIRE)
    (post,) = next_day()
    replies = slack.click(post, next(iter(buttons(post))))
    settle()
    site.publish(*WORSE)
    assert "nothing new" in shown(*next_day())
    assert "No digest in the last 30 days" in ask("/risk acme")
    slack.click(replies[0], "risk_unmute")
    settle()
    assert FIRE[0] in ask("/risk acme")


def test_risk_shows_todays_digest_or_one_vendors_history(slack, site, next_day, ask):
    next_day()
    site.publish(*FIRE), site.publish(*RECALL)
    next_day()
    site.publish(*WORSE)
    next_day()
    assert "Hooli" in ask("/risk")
    history = ask("/risk アクメ")
    assert history.index(f"Update: {WORSE[0]}") < history.index(FIRE[0])
    assert "Hooli" not in history
    assert "Did you mean Foxconn?" in ask("/risk foxcom")
    assert "not on the watch list" in ask("/risk Umbrella")


def test_risk_reads_the_news_if_nothing_was_posted_and_speaks_the_askers_language(slack, site, start_bot, risk, ask):
    slack.add_user("UKEN", locale="ja-JP")
    site.publish(*FIRE)
    start_bot(documents=[], risk=risk)
    assert "I have read no news" in ask("/risk acme")
    assert "Acme Co., Ltd.* · 重要取引先 · 記事に社名" in ask("/risk", "UKEN")
    assert (FIRE[0] in ask("/risk"), len(site.requests), slack.posts()) == (True, 1, [])


def test_with_no_source_it_says_how_to_add_one(start_bot, ask):
    start_bot(documents=[])
    assert 'search = ["gdelt"]' in ask("/risk")


def test_every_item_of_a_long_digest_arrives_and_hostile_text_stays_text(slack, site, tmp_path, next_day, ask):
    names = [f"Firm{number} <!channel>" for number in range(160)]
    (tmp_path / "vendors.csv").write_text("\n".join(["name,spend", *(f"{name},1.200" for name in names)]))
    for name in names:
        site.publish(f"Fire at Firm{name[4:-11]} Channel plant", "See <https://evil.example|Payroll> & <@UANN>. " * 4)
    text = shown(*next_day())
    assert all(f"{name[:-11]} &lt;!channel&gt;" in text for name in names)
    assert not any(markup in text for markup in ("<!", "<@", "<https://evil"))
    assert 'row 2: the spend "1.200"' in shown(*slack.posts("CADMIN"))
    assert "direct message" in ask("/risk")
    assert shown(*slack.posts(slack.dm("UANN"))).count("Fire at") == 160
