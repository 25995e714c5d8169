from datetime import timedelta

import pytest

from bot.slack import blocks
from bot.slack.api import SlackRefused, make_client
from bot.slack.delivery import Delivery
from knowledge.store.schema import now
from tests.fakes.server import DROP
from tests.fakes.slack import shown
from tests.fakes.slack_api import ACCEPT_THEN_DROP, BOT_TOKEN, RATE_LIMITED, SERVER_ERROR


@pytest.fixture
def delivery(slack, database):
    return Delivery(make_client(BOT_TOKEN, slack.url), database)


@pytest.mark.parametrize("fault", [RATE_LIMITED, SERVER_ERROR, DROP, ACCEPT_THEN_DROP])
@pytest.mark.parametrize("in_thread", [False, True])
def test_one_message_in_the_end(slack, delivery, fault, in_thread):
    thread = slack.say("Hello", heard=False)["ts"] if in_thread else None
    slack.faults["chat.postMessage"].append(fault)
    first, again = (delivery.post("key", "CGENERAL", blocks.notice("Hi"), thread) for _ in range(2))
    (post,) = slack.posts()
    assert post["ts"] == first == again
    assert post["unfurl_links"] is post["unfurl_media"] is False


def test_post_in_doubt_is_found_though_our_clock_runs_ahead(slack, delivery, monkeypatch):
    monkeypatch.setattr("bot.slack.delivery.now", lambda: now() + timedelta(minutes=2))
    slack.faults["chat.postMessage"] = [ACCEPT_THEN_DROP]
    delivery.post("key", "CGENERAL", blocks.notice("Hi"))
    assert len(slack.posts()) == 1


def test_post_in_doubt_is_still_looked_for_after_a_later_try_is_refused(slack, delivery):
    slack.faults["chat.postMessage"] = [ACCEPT_THEN_DROP, "not_in_channel"]
    slack.faults["conversations.history"] = ["not_in_channel"]
    with pytest.raises(SlackRefused):
        delivery.post("key", "CGENERAL", blocks.notice("Hi"))
    delivery.post("key", "CGENERAL", blocks.notice("Hi"))
    assert len(slack.posts()) == 1


@pytest.mark.parametrize(
    "sentence", ["Sentence {} has a < b && c. ", "文{}はとても長い日本語の文章です。", "Line {}\n"]
)
def test_long_message_arrives_whole_in_one_thread(slack, delivery, sentence):
    sentences = [sentence.format(number) for number in range(1800)]
    ts = delivery.post("key", "CGENERAL", blocks.notice("".join(sentences)))
    text = shown(*slack.posts()).replace("&lt;", "<").replace("&amp;", "&")
    assert all(sentence.strip() in text for sentence in sentences)
    assert {post.get("thread_ts") for post in slack.posts()} == {ts}


def test_many_blocks_are_spread_over_messages(slack, delivery):
    items = [block for number in range(80) for block in (*blocks.sections(f"Item {number}"), blocks.divider())]
    delivery.post("key", "CGENERAL", blocks.Message("Digest", items))
    assert [block for post in slack.posts() for block in post["blocks"]] == items


def test_refusal_names_its_cause(slack, delivery):
    slack.add_channel("COLD", [], is_archived=True)
    with pytest.raises(SlackRefused, match="is_archived"):
        delivery.post("key", "COLD", blocks.notice("Hi"))


def test_file_is_uploaded_once(slack, delivery):
    for _ in range(2):
        delivery.upload("key", "CGENERAL", None, "chart.png", "Chart", b"\x89PNG")
    assert [upload["content"] for upload in slack.uploads.values()] == [b"\x89PNG"]


def test_upload_whose_bytes_are_dropped_is_tried_again(slack, delivery):
    slack.faults["upload"] = [DROP]
    delivery.upload("chart", "CGENERAL", None, "chart.png", "Chart", b"image")
    assert [file["content"] for file in slack.uploads.values() if "channel" in file] == [b"image"]
