"""What a sync takes from a channel, and what it costs."""

import threading
import time
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update

from bot.features.documents.doctor import check_remote_sources
from bot.features.documents.exports import index_of
from bot.features.slack_source import listing
from bot.features.slack_source.connector import SlackChannel
from bot.features.slack_source.tables import channel_threads
from bot.features.slack_source.text import readable
from bot.runtime.retention import erase, expire
from bot.slack import pacing
from bot.slack.api import make_client
from bot.slack.markup import escape
from knowledge.store.schema import now
from tests.fakes.server import LoopbackServer, Response
from tests.fakes.slack_api import BOT, BOT_TOKEN, RATE_LIMITED, SERVER_ERROR

COLOUR = "How do I print in colour?", "Pick the queue 3F-Colour in the print dialog."
KEYBOARD = "Where do I send a broken keyboard?", "Drop it in the blue crate outside the server room."


@pytest.fixture
def core(make_core):
    return make_core(documents=[{"slack": "#help"}], synced=False)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("#Help-IT", "#help-it"),
        (" help-it ", "#help-it"),
        ("＃情シス", "#情シス"),
        ("C012AB3CD", "C012AB3CD"),
        ("https://kumo.slack.com/archives/C012AB3CD", "C012AB3CD"),
        ("https://kumo.enterprise.slack.com/archives/C012AB3CD/", "C012AB3CD"),
        ("https://app.slack.com/client/T01/G012AB3CD?tab=files", "G012AB3CD"),
    ],
)
def test_a_channel_is_named_as_people_paste_it(written, name):
    assert SlackChannel.canonical(written) == SlackChannel.canonical(name) == name


@pytest.mark.parametrize(
    "written",
    ["", "@ann", "https://kumo.slack.com/archives/D012", "https://kumo.slack.com/archives/C012/p1700000000000100"],
)
def test_what_is_no_channel_is_refused(written):
    with pytest.raises(ValueError, match="channel"):
        SlackChannel.canonical(written)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("*Restart* it _twice_ :pray:", "Restart it twice"),
        ("It is ~5~ 6 days", "It is 6 days"),
        ("about ~5 to ~10 min, in ~/logs/a_b_c at 10:30:45", "about ~5 to ~10 min, in ~/logs/a_b_c at 10:30:45"),
        ("run `rm *.tmp *.bak` then ```a &amp;&amp;\n  b```", "run rm *.tmp *.bak then\na &&\n  b"),
        ("<!here> <!subteam^S1|@it> <!subteam^S2> <@U1> <#C1|old>", "@here @it @group [@U1] [#C1]"),
        ("<!date^1700000000^{date}|14 Nov> &lt;!channel&gt;", "14 Nov <!channel>"),
        (":x: USB :white_check_mark: Drive", "✗ USB ✓ Drive"),
        ("これは*重要*です:bow:", "これは重要です"),
    ],
)
def test_markup_becomes_what_its_readers_saw(markup, text):
    assert readable(markup, "[{}]".format)[0] == text


@given(st.text(alphabet="ab *_~`<>&:|\n\0あ", max_size=30), st.text(alphabet="ab *_<>&あ", min_size=1, max_size=9))
def test_a_link_keeps_its_words_whatever_stands_before_it(before, words):
    text, links = readable(f"{escape(before).replace('~', '')} <https://a.test/x_y_z|{escape(words)}>", str)
    assert [(text[link.start : link.end], link.url) for link in links] == [(words, "https://a.test/x_y_z")]


def test_only_what_people_told_is_kept(slack, core, thread, sync, known):
    first, _ = thread(*COLOUR)
    slack.say("Thanks, that works!", "UANN", "CHELP", first, heard=False)
    slack.say("Does it do A3 too?", "UANN", "CHELP", first, heard=False)
    slack.say("From Monday, Zoom recordings are deleted after 45 days.", "UDEV", "CHELP", heard=False)
    thread("Is there a standing desk that I could try?")
    thread("My scanner shows error 31", "Looking into it", "Which floor are you on?")
    thread("Happy Friday, everyone!", "haha, you too")
    asked, _ = thread(f"<@{BOT}> how many days of leave do I get?", f"<@{BOT}> The limit is 12 days for interns, right")
    slack.say("Full-time employees get 20 days of leave.", BOT, "CHELP", asked, bot_id="B1", heard=False)
    slack.say("Yes, you can.", "UDEV", "CHELP", asked, heard=False)
    slack.say("Builds are deleted after 3 days, so download yours.", None, "CHELP", bot_id="BCI", heard=False)
    assert sync(core) is None
    news = "From Monday, Zoom recordings are deleted after 45 days."
    assert set(known(core).splitlines()) == {*COLOUR, news}


def test_a_reply_to_jibikis_own_post_does_not_bring_that_post_in(slack, core, sync, known):
    post = slack.say("Hotels cost 100 euros at most.", BOT, "CHELP", bot_id="B1", heard=False)
    slack.say("The hotel limit went up to 150 euros in April.", "UDEV", "CHELP", post, heard=False)
    sync(core)
    assert "150" in known(core) and "100" not in known(core)


def test_several_speakers_are_named_and_a_failed_suggestion_stays_marked(slack, core, thread, sync, known):
    slack.add_channel("CSECRET", ["UDEV"], is_private=True)
    first, _ = thread("Huddles have no sound", "Install the snap version, or ask <@UBOB> in <#CSECRET> or <#CGENERAL>.")
    slack.say("Tried that, it didn't work", "UANN", "CHELP", first, ts=slack.days_ago(1), heard=False)
    sync(core)
    assert known(core).splitlines()[1:] == [
        "Dev: Install the snap version, or ask @Bob in #private-channel or #general.",
        "Ann: Tried that, it didn't work",
    ]


@pytest.mark.parametrize(
    "said",
    [
        ["When are expenses due?", "On the 10th.", "Thanks!", "Er, wasn't that moved to the 5th?", "Oops, yes. Sorry!"],
        [
            "申請の締めはいつですか？",
            "毎月10日です。",
            "ありがとうございます！",
            "5日になったのではないですか？",
            "失礼しました",
        ],
    ],
)
def test_a_correction_that_is_put_as_a_question_stays_with_the_answer(slack, core, sync, known, said):
    first = None
    for user, text in zip(["UANN", "UDEV", "UANN", "UBOB", "UDEV"], said, strict=True):
        message = slack.say(text, user, "CHELP", first, ts=slack.days_ago(1), heard=False)
        first = first or message
    sync(core)
    assert known(core).splitlines() == [said[0], f"Dev: {said[1]}", f"Bob: {said[3]}", f"Dev: {said[4]}"]


def test_erasing_a_correction_does_not_bring_the_wrong_answer_back(slack, core, thread, sync, known):
    corrected, thanked = thread("When are timesheets due?", "On Friday at 18:00.")[0], thread(*COLOUR)[0]
    slack.say("That changed, they are due on Thursday now.", "UBOB", "CHELP", corrected, heard=False)
    slack.say("Thanks!", "UBOB", "CHELP", thanked, heard=False)
    sync(core)
    assert "Friday" in known(core)
    erase(core.database, "UBOB")
    sync(core)
    assert known(core).splitlines() == list(COLOUR)


def test_pages_of_history_and_of_a_long_thread_are_all_read_once(slack, core, thread, sync, known):
    slack.page_size, slack.repeats_parent = 2, True
    steps = [f"Set the switch number {number} to off." for number in range(5)]
    first, *_ = thread("How do I reset the router?", *steps)
    slack.say(
        "Then hold the reset button for ten seconds.", "UDEV", "CHELP", first, subtype="thread_broadcast", heard=False
    )
    thread(*COLOUR), thread(*KEYBOARD)
    sync(core)
    assert [
        known(core).count(text) for text in (*steps, "ten seconds", "reset the router", COLOUR[1], KEYBOARD[1])
    ] == [1] * 9


def test_a_scan_finds_what_no_event_told(slack, core, thread, sync, known):
    old, _ = thread("Is there a scanner?", "It is on the third floor, by the lifts.", days_ago=400)
    _, edited = thread(*COLOUR)
    parent, _ = thread("I spilt my medicine on the keyboard, what now?", KEYBOARD[1])
    _, deleted = thread("What is the door code?", "The code is 7741.")
    sync(core)
    assert "third floor" not in known(core) and "7741" in known(core)
    slack.say("It has moved to the fifth floor, next to the kitchen.", "UDEV", "CHELP", old, heard=False)
    slack.edit(edited, "Pick the queue 5F-Colour in the print dialog.", heard=False)
    slack.delete(parent, heard=False)
    slack.delete(deleted, heard=False)
    sync(core)
    assert all(words in known(core) for words in ("fifth floor", "5F-Colour", "blue crate"))
    assert not any(words in known(core) for words in ("3F-Colour", "medicine", "was deleted", "door code", "7741"))


@pytest.mark.full
def test_an_unchanged_channel_costs_a_bounded_rescan_that_comes_round_to_every_thread(
    slack, core, thread, sync, known, monkeypatch
):
    monkeypatch.setattr(listing, "LATEST_READ_AGAIN", 1)
    monkeypatch.setattr(listing, "STALEST_READ_AGAIN", 2)
    replies = [thread(f"Where is printer {n}?", f"It is in room {n}, by the window.")[1] for n in range(7)]
    sync(core)
    for reply in replies:
        slack.edit(reply, reply["text"].replace("window", "door"), heard=False)
    for _ in range(3):
        before = slack.calls("conversations.replies")
        sync(core)
        assert slack.calls("conversations.replies") - before == 3
    assert known(core).count("by the door") == 7


def test_a_thread_that_fails_keeps_its_text_and_holds_up_no_other(slack, core, thread, sync, known):
    thread(*COLOUR, days_ago=2)
    first, _ = thread("What is the door code?", "The code is 7741.")
    sync(core)
    thread(*KEYBOARD, days_ago=3)
    slack.say("It changes to 9902 on Monday.", "UDEV", "CHELP", first, heard=False)
    slack.faults["conversations.replies"] = [SERVER_ERROR] * 4
    assert sync(core).code == "unreachable"
    assert "7741" in known(core) and "blue crate" in known(core)
    slack.faults["conversations.replies"] = [RATE_LIMITED]
    assert sync(core) is None and "9902" in known(core)


@pytest.mark.full
def test_a_long_first_sync_leaves_room_in_the_tier_for_replies(slack, core, thread, sync, monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE_SECONDS", 3.1)
    slack.minute_seconds = 3
    for number in range(55):
        first, _ = thread(f"Where is printer {number}?", "Looking into it")
    replying = make_client(BOT_TOKEN, slack.url)
    syncing = threading.Thread(target=sync, args=[core])
    syncing.start()
    least = 50
    while syncing.is_alive():
        least = min(least, replying.pacer.spare("conversations.replies"))
        time.sleep(0.005)
    for _ in range(15):
        replying.conversations_replies(channel="CHELP", ts=first["ts"])
    assert 20 <= least < 50 and not slack.refused_for_rate


def test_a_thread_expires_with_its_last_message_even_while_slack_is_down(core, thread, sync, known):
    thread(*COLOUR, days_ago=40), thread(*KEYBOARD, days_ago=10)
    sync(core)
    expire(core.database, 30)
    assert known(core).splitlines() == list(KEYBOARD)


def test_files_are_read_with_their_traps(slack, core, thread, sync, known, jibiki):
    def announce(file):
        slack.say("", "UDEV", "CHELP", files=[file], heard=False)

    with LoopbackServer() as elsewhere:
        guide = slack.share("printing.md", "# Printing\nToner is in cupboard 9.")
        thread(COLOUR[0], "here you go", files=[guide])
        announce(slack.stub(slack.share("wifi.txt", "The guest network is KUMO-GUEST.")))
        announce({"id": "FOLD", "mode": "hidden_by_limit"})
        announce(slack.share("linked.md", "", is_external=True, url_private_download=f"{elsewhere.url}/a"))
        announce(slack.share("posing.md", "x", url_private_download=f"{elsewhere.url}/b"))
        slack.say("Why does this fail?", "UANN", "CHELP", files=[slack.share("log.txt", "token 5521")], heard=False)
        slack.faults["download"] = [Response(b"<html>Sign in to Kumo</html>", headers={"Content-Type": "text/html"})]
        sync(core)
        assert "Sign in" not in known(core) and "KUMO-GUEST" not in known(core)
        said = jibiki("sync").stdout
        assert not elsewhere.requests
    assert "cupboard 9" in known(core) and "KUMO-GUEST" in known(core) and "5521" not in known(core)
    assert "free plan" in said and said.count("link to another service") == 2
    slack.delete_file(guide, heard=False)
    sync(core)
    assert "cupboard 9" not in known(core) and "printing.md" not in known(core)


def test_a_canvas_is_read_only_while_it_is_shared_with_the_channel(slack, core, sync, known):
    tab = slack.canvas("IT FAQ", "Ask ![](@UDEV) for a loaner.", ["CHELP"], tab_of="CHELP")
    posted = [
        slack.canvas("For all", "The lab opens at nine.", org_or_workspace_access="read"),
        slack.canvas("Layoffs", "Cy is leaving.", ["CGENERAL"]),
        slack.canvas("Barred", "Di is leaving.", ["CHELP"], access="none"),
    ]
    slack.say("", "UDEV", "CHELP", files=posted, heard=False)
    sync(core)
    assert set(known(core).splitlines()) == {"IT FAQ", "Ask @Dev for a loaner.", "For all", "The lab opens at nine."}
    slack.edit_file(tab, "Loaners are in locker 12.", heard=False)
    slack.edit_file(posted[0], org_or_workspace_access="none", heard=False)
    sync(core)
    assert known(core).splitlines() == ["IT FAQ", "Loaners are in locker 12."]


@pytest.mark.parametrize(
    ("trouble", "named"),
    [
        (lambda slack: slack.scopes.remove("channels:history"), "lacks the scope channels:history"),
        (lambda slack: slack.remove_bot("CHELP", heard=False), "/invite @Jibiki"),
        (lambda slack: slack.channels.pop("CHELP"), "no such channel"),
        (lambda slack: slack.scopes.remove("canvases:read"), "need the scope canvases:read"),
        (lambda slack: slack.add_user("UDEV", is_restricted=True), "by DM alone"),
        (lambda slack: None, "last 90 days of #help"),
    ],
)
def test_doctor_names_what_is_missing(slack, core, trouble, named):
    trouble(slack)
    (finding,) = check_remote_sources(core)
    assert named in finding.text


@pytest.mark.parametrize("code", ["channel_canvas_deleted", "canvas_disabled_user_team"])
def test_a_canvas_that_slack_refuses_stops_answering_and_fails_nothing(slack, core, thread, sync, known, code):
    canvases = [slack.canvas(f"FAQ {n}", "Loaners are in locker 12.", ["CHELP"], tab_of="CHELP") for n in range(2)]
    thread(*COLOUR, files=canvases[1:])
    sync(core)
    assert known(core).count("locker 12") == 2
    for canvas in canvases:
        slack.edit_file(canvas, refused_with=code, heard=False)
    assert sync(core) is None and known(core).splitlines() == list(COLOUR)


@pytest.mark.full
def test_what_the_history_shows_to_be_gone_goes_though_another_thread_fails(
    slack, core, thread, sync, known, monkeypatch
):
    monkeypatch.setattr(listing, "LATEST_READ_AGAIN", 0)
    monkeypatch.setattr(listing, "STALEST_READ_AGAIN", 0)
    deleted = thread("What is the door code?", "The code is 7741.")
    thread(*COLOUR, files=[pay := slack.share("pay.txt", "Cy earns 9 million.")])
    sync(core)
    assert "7741" in known(core) and "9 million" in known(core)
    for message in reversed(deleted):
        slack.delete(message, heard=False)
    slack.delete_file(pay, heard=False)
    sync(core)
    assert "9 million" not in known(core) and "7741" not in known(core)
    doomed = thread(*KEYBOARD)
    sync(core)
    for message in reversed(doomed):
        slack.delete(message, heard=False)
    thread("Is there a scanner?", "It is on the third floor.")
    slack.faults["conversations.replies"] = ["team_access_not_granted"]
    assert sync(core).code == "slack_refused" and known(core).splitlines() == list(COLOUR)


def test_a_history_that_breaks_off_and_a_clock_that_is_behind_delete_nothing(slack, core, thread, sync, known):
    thread(*COLOUR, days_ago=2), thread(*KEYBOARD)
    sync(core)
    slack.faults["conversations.history"] = [{"ok": True, "messages": [], "has_more": True}]
    assert sync(core).code == "cut_short"
    with core.database.transaction() as sql:
        sql.execute(update(channel_threads).values(read_at=now() + timedelta(minutes=1)))
    core.serving = True
    assert sync(core) is None and set(known(core).splitlines()) == {*COLOUR, *KEYBOARD}


@pytest.mark.full
def test_an_erased_name_leaves_canvases_and_another_company_is_marked(slack, core, thread, sync, known):
    slack.canvas("IT FAQ", "For a loaner ask <@UBOB>.", ["CHELP"], tab_of="CHELP")
    slack.add_user("UDEV", team_id="T2")
    first, _ = thread(*COLOUR)
    slack.say("That didn't work", "UANN", "CHELP", first, ts=slack.days_ago(1), heard=False)
    sync(core)
    assert "@Bob" in known(core) and "Dev (external): Pick" in known(core)
    erase(core.database, "UBOB")
    sync(core)
    assert "For a loaner ask @…" in known(core)


def test_an_answer_that_is_written_into_the_handbook_is_not_withheld(make_core, write_files, thread, sync):
    thread(*KEYBOARD)
    write_files("pages", {"a.md": "# Parking\nThe car park is behind the station."})
    core = make_core(documents=[{"path": "pages"}, {"slack": "#help"}], synced=False)
    sync(core)
    write_files("pages", {"keyboards.md": f"# Keyboards\n{KEYBOARD[1]}"})
    assert index_of(core).sync().added == ["keyboards.md"]
