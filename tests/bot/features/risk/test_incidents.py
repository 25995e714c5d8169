import itertools
from datetime import timedelta

import pytest

from bot.features.risk.incidents.store import Incidents
from bot.runtime.clock import tick
from bot.runtime.retention import erase
from knowledge.signals import usgs
from knowledge.store.schema import now
from tests.fakes.server import Response
from tests.fakes.slack import buttons, shown

pytest_plugins = ["tests.risk_fixtures"]

HUALIEN = (24.13, 121.66, "22 km NNE of Hualian, Taiwan")
SAID = "Lines restart on Friday <!here>"


@pytest.fixture
def digest(watching, slack, settle):
    days = itertools.count(1)

    def post():
        before = len(slack.posts("CBUYERS"))
        tick(watching.bot, now() + timedelta(days=next(days)))
        settle()
        return slack.posts("CBUYERS")[before:]

    return post


@pytest.fixture
def click(slack, settle):
    def press(message, action, user="UANN", **options):
        replies = slack.click(message, next(name for name in buttons(message) if action in name), user, **options)
        settle()
        return shown(*replies)

    return press


def test_an_alert_is_taken_noted_listed_while_open_and_closed(watching, feeds, slack, settle, digest, click):
    feeds.quake("us1", 6.4, *HUALIEN)
    (alert,) = watching.start().look()
    click(alert, "incident_take", "UBOB")
    assert "Open, with <@UBOB>" in shown(alert)
    click(alert, "incident_note")
    assert slack.submit(note=" ")
    slack.submit(note=SAID), settle()
    assert "Lines restart on Friday" in shown(slack.replies(alert)[-1])
    assert "<!here>" not in str(slack.posts())

    assert "Official report" in shown(*digest())
    (second,) = digest()
    assert all(text in shown(second) for text in ("nothing new", "Still open: 1", "<@UBOB>", "Lines restart"))
    assert "Lines restart" in shown(slack.reply_to(slack.mention("Any updates on Globex?")))

    click(second, "incident_close")
    assert "closed already" in click(second, "incident_close")
    assert "Still open" not in shown(*digest())
    history = slack.command("/risk globex")
    settle()
    assert all(text in shown(*history) for text in ("M6.4", "<@UBOB> took it", "Lines restart", "<@UANN> closed it"))

    erase(watching.bot.database, "UANN")
    assert "UANN" not in str(Incidents(watching.bot.database).every())


def test_a_guest_can_neither_act_on_an_incident_nor_read_it(watching, feeds, slack, settle, click):
    slack.add_user("UGUEST", is_restricted=True)
    slack.add_channel("CMIXED", ["UANN", "UGUEST"])
    feeds.quake("us1", 6.4, *HUALIEN)
    (alert,) = watching.start().look()
    assert "M6.4" in shown(slack.reply_to(slack.mention("Any updates on Globex?")))
    assert "M6.4" not in shown(slack.reply_to(slack.mention("Any updates on Globex?", channel="CMIXED")))
    assert "staff only" in click(alert, "incident_take", "UGUEST")

    slack.join("UGUEST", "CGENERAL")
    click(alert, "incident_note")
    slack.submit(note=SAID), settle()
    assert slack.replies(alert) == []
    assert [note.text for note in Incidents(watching.bot.database).every()[0].notes] == [SAID]


def test_a_signal_and_the_news_of_it_are_one_item_and_other_news_can_be_taken(watching, feeds, site, digest, click):
    feeds.quake("us1", 6.4, *HUALIEN)
    site.publish("Earthquake halts Globex plant in Hualien", "A strong earthquake stopped Globex's plant in Hualien.")
    site.publish("Fire halts Initech plant", "A fire stopped two lines at Initech's motor plant on Monday.")
    watching.start(feeds=[site.feed])
    (post,) = digest()
    assert sum("risk_mute" in name for name in buttons(post)) == 2
    assert shown(post).index("M6.4") < shown(post).index("stopped Globex's plant") < shown(post).index("Initech")
    click(post, "incident_take:1")
    assert "Fire halts Initech plant" in shown(*digest()).partition("Still open: 1")[2]


def test_no_story_is_lost_when_several_join_one_signal(watching, feeds, site, digest):
    feeds.quake("us1", 6.4, *HUALIEN)
    site.publish("Earthquake halts Globex plant in Hualien", "A strong earthquake stopped Globex's plant in Hualien.")
    site.publish(
        "Globex files for bankruptcy <!here>", "Its lenders have refused to help. The quake was the last straw."
    )
    watching.start(feeds=[site.feed])
    text = shown(*digest())
    assert "Earthquake halts Globex" in text or "stopped Globex's plant" in text
    assert "files for bankruptcy &lt;!here&gt;" in text or "lenders have refused" in text


def test_a_failed_or_stale_feed_is_not_checked_and_a_muted_event_gets_no_update(watching, feeds, digest, click):
    feeds.quake("us1", 6.4, *HUALIEN)
    watching.start().look()
    click(digest()[0], "risk_mute")
    feeds.quake("us1", 7.4, *HUALIEN)
    assert watching.look() == []
    feeds.fixed[usgs.PATH], feeds.made = Response(b"", 500), now() - timedelta(days=1)
    text = shown(*digest())
    assert ("Not checked: USGS, JMA, JMA weather" in text, "nothing new" in text) == (True, False)


@pytest.mark.full
def test_a_brief_item_is_taken_from_the_menu(watching, site, digest, click, tmp_path):
    names = ["Zorvex", "Quillan", "Brantoa", "Melkira", "Tovrant", "Ulmexa", "Yarrowby"]
    (tmp_path / "sites.csv").write_text("\n".join(["name", *names]))
    for name in names:
        site.publish(f"Fire halts {name} plant", f"A fire stopped two lines at {name}'s plant on Monday.")
    watching.start(feeds=[site.feed])
    post, menu = next((post, one) for post in digest() for name, one in buttons(post).items() if "menu" in name)
    chosen = menu["options"][0]["text"]["text"]
    click(post, "menu", option=chosen)
    assert f"Fire halts {chosen} plant" in shown(*digest()).partition("Still open: 1")[2]


def test_a_strong_aftershock_reopens_a_closed_incident_and_a_lesser_change_does_not(watching, feeds, click):
    feeds.quake("us1", 6.7, *HUALIEN)
    (alert,) = watching.start().look()
    click(alert, "incident_take", "UBOB"), click(alert, "incident_close", "UBOB")
    feeds.quake("us1", 6.2, *HUALIEN, mmi=6.2)
    assert ("<@" in shown(*watching.look()), "Closed" in shown(alert)) == (False, True)
    feeds.quake("us2", 6.1, *HUALIEN, at=now())
    (update,) = watching.look()
    assert all(text in shown(update) for text in ("M6.1", "<@UBOB>", "open again"))
    assert "Open, with <@UBOB>" in shown(alert)
