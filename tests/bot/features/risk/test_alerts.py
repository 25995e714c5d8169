from datetime import timedelta

import pytest

from bot.slack.delivery import Delivery
from knowledge.signals import usgs
from knowledge.store.schema import now
from tests.fakes.server import Response
from tests.fakes.slack import eventually, shown

pytest_plugins = ["tests.risk_fixtures"]

HUALIEN = (24.13, 121.66, "22 km NNE of Hualian, Taiwan")
KIKUYO, TSURUMI = "4340400", "1410100"


def test_a_strong_earthquake_is_one_alert_and_its_revisions_and_aftershocks_are_its_thread(watching, feeds):
    feeds.quake("us1", 6.4, *HUALIEN)
    (alert,) = watching.start().look()
    assert all(text in shown(alert) for text in ("M6.4", "Globex", "Hooli", "km from the epicentre", "USGS"))
    assert watching.look() == []

    del feeds.quakes["us1"]
    feeds.quake("tw9", 7.1, *HUALIEN, ids=",us1,tw9,")
    (revised,) = watching.look()
    assert ("(was " in shown(revised), "M7.1" in shown(alert), revised["thread_ts"]) == (True, True, alert["ts"])

    feeds.quake("us2", 6.1, *HUALIEN, at=now())
    (aftershock,) = watching.look()
    assert ("Another strong shock M6.1" in shown(aftershock), aftershock["thread_ts"]) == (True, alert["ts"])

    feeds.quake("us3", 7.6, *HUALIEN, at=now())
    assert [post.get("thread_ts") for post in watching.look()] == [None]
    assert not any("globex" in f"{request.path}{request.query}".lower() for request in feeds.requests)


def test_two_agencies_and_a_tsunami_are_one_event_and_a_withdrawal_is_told(watching, feeds):
    at = now() - timedelta(minutes=4)
    feeds.jma_quake("E1", 7.0, {KIKUYO: "6-", TSURUMI: "4"}, at=at)
    feeds.quake("us1", 7.0, 32.79, 130.75, "Kumamoto, Japan", at=at)
    feeds.jma_tsunami("E1", {"有明・八代海": "津波警報", "東京湾内湾": "津波注意報"}, at=at)
    (alert,) = watching.start().look()
    assert all(text in shown(alert) for text in ("intensity 6 lower", "Initech", "tsunami warning for the coast"))
    assert "Mercalli" not in shown(alert)

    feeds.jma_tsunami("E1", {"有明・八代海": "津波警報解除"}, at=at)
    assert "now lifted" in shown(*watching.look())
    del feeds.quakes["us1"]
    feeds.jma_withdraw("E1"), feeds.jma_quake("E2", 3.0, {KIKUYO: "1"})
    watching.look()
    assert "intensity" not in shown(alert)
    fetched = [request.path for request in feeds.requests if "/data/" in request.path]
    assert len(fetched) == len(set(fetched))


def test_drills_withdrawn_reports_and_lesser_shaking_raise_no_alert(watching, feeds):
    feeds.jma_quake("E1", 7.0, {KIKUYO: "7"}, status="訓練")
    feeds.jma_quake("E2", 7.0, {KIKUYO: "7"}), feeds.jma_withdraw("E2")
    feeds.jma_quake("E3", 5.5, {KIKUYO: "4", TSURUMI: "5+"})
    feeds.quake("deep", 6.4, *HUALIEN, depth=300)
    feeds.quake("last-week", 7.0, *HUALIEN, at=now() - timedelta(days=2))
    assert watching.start().look() == []


def test_a_weather_warning_is_one_event_though_two_kinds_of_report_carry_it(watching, feeds):
    new = "気象警報・注意報（Ｒ０６）（大雨）"
    feeds.jma_weather({KIKUYO: "大雨特別警報"}), feeds.jma_weather({KIKUYO: "レベル５大雨特別警報"}, title=new)
    (alert,) = watching.start("ja").look()
    assert "菊陽町：大雨特別警報" in shown(alert)
    (
        feeds.jma_weather({KIKUYO: "大雨特別警報"}, "解除"),
        feeds.jma_weather({KIKUYO: "レベル５大雨特別警報"}, "解除", new),
    )
    (lifted,) = watching.look()
    assert ("解除" in shown(lifted), lifted["thread_ts"]) == (True, alert["ts"])


@pytest.mark.parametrize("has_posted", [False, True])
def test_a_restart_neither_repeats_nor_loses_an_alert(watching, feeds, slack, monkeypatch, has_posted):
    post = Delivery.post

    def crash(*arguments):
        if has_posted:
            post(*arguments)
        raise SystemExit

    feeds.quake("us1", 6.4, *HUALIEN)
    watching.start()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Delivery, "post", crash)
        watching.look()
    watching.start().look(), watching.look()
    assert ["M6.4" in shown(message) for message in slack.posts()] == [True]


def test_what_left_the_short_feed_during_downtime_is_still_alerted(watching, feeds):
    watching.start().look()
    feeds.jma_quake("E1", 7.0, {KIKUYO: "6+"})
    feeds.made = now() + timedelta(days=1)
    assert "6 upper" in shown(*watching.look(days=1))


def test_past_the_daily_cap_alerts_go_in_one_thread(watching, feeds):
    for number, impact in enumerate(["major", "critical", "major"]):
        feeds.incident(f"i{number}", f"Outage {number}", impact)
    first, capped, *rest = watching.start(alerts_per_day=1).look("status")
    assert ("Outage 1" in shown(first), "limit of 1" in shown(capped)) == (True, True)
    assert "Outage 2" in shown(capped)
    assert [post["thread_ts"] for post in rest] == [capped["ts"]] * 2
    feeds.incident("i9", "Outage 9")
    assert [post.get("thread_ts") for post in watching.look("status", days=1)] == [None]


def test_an_outage_stays_text_and_its_end_closes_it(watching, feeds):
    feeds.incident("i1", "API down <!channel>", body="<p>See &lt;https://evil.example|here&gt;</p>")
    (alert,) = watching.start().look("status")
    assert "<!channel>" not in str(alert) and "<https://evil" not in str(alert) and "&lt;p" not in str(alert)
    feeds.incident("i1", "API down", status="resolved")
    assert "Resolved" in shown(*watching.look("status"))
    assert "Closed" in shown(alert)


def test_a_new_listing_is_a_lead_and_an_old_one_is_not_an_alert(watching, feeds):
    feeds.list_party("HOOLI LLC")
    assert watching.start().look("lists") == []
    feeds.list_party("Sinobright Import and Export Company; and any successor, sub-unit, or subsidiary thereof")
    feeds.list_party("INITECH", type="Vessel")
    (alert,) = watching.look("lists", hours=7)
    assert all(text in shown(alert) for text in ("Possible sanctions match: Sinobright", "No match is not clearance"))


def test_an_alert_waits_while_a_guest_can_read_the_channel(watching, feeds, slack):
    slack.add_user("UGUEST", is_restricted=True)
    watching.start()
    slack.join("UGUEST", "CGENERAL")
    feeds.quake("us1", 6.4, *HUALIEN)
    assert watching.look() == watching.look() == []
    assert ["An alert is waiting" in shown(post) for post in slack.posts("CADMIN")] == [True]
    slack.leave("UGUEST", "CGENERAL")
    assert len(watching.look()) == 1


def test_the_admins_hear_once_of_a_feed_that_stays_down_and_it_withdraws_nothing(watching, feeds, slack):
    feeds.quake("us1", 6.4, *HUALIEN)
    watching.start().look()
    feeds.fixed[usgs.PATH] = Response(b"Slow down", 429)
    assert watching.look() + watching.look(minutes=40) + watching.look(minutes=50) == []
    assert ["USGS" in shown(post) and "429" in shown(post) for post in slack.posts("CADMIN")] == [True]


@pytest.mark.full
def test_a_bot_killed_as_slack_takes_an_alert_posts_each_once(feeds, slack, configure, bot_process, tmp_path):
    (tmp_path / "sites.csv").write_text("name,sites\nAcme,菊陽町\nGlobex,Hualien\n", encoding="utf-8")
    risk = {"watchlist": "sites.csv", "signals": ["usgs", "jma"], "alerts": "#general"}
    configure(documents=[], endpoints=feeds.endpoints, risk=risk)
    feeds.quake("us1", 6.4, *HUALIEN), feeds.jma_quake("E1", 7.0, {KIKUYO: "6-"})
    bot = bot_process()
    slack.on_post = lambda _: bot.kill()
    bot.start()
    eventually(lambda: bot.process.poll() is not None, 60)
    slack.on_post = None
    assert len(slack.posts()) == 1
    bot.start()
    eventually(lambda: all(name in shown(*slack.posts()) for name in ("Acme", "Globex")), 60)
    bot.process.terminate(), bot.process.wait()
    assert len(slack.posts()) == 2
