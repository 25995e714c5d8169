import os
import random
import time

import pytest

from tests.fakes.slack import eventually, shown


@pytest.mark.parametrize("kills", [2, pytest.param(6, marks=pytest.mark.full)])
def test_mentions_are_each_answered_once_through_kills(slack, configure, bot_process, kills):
    chance = random.Random(2)
    configure(experts=[{"channel": slack.add_channel("CHELP", [])}])
    channels = [slack.add_channel(f"C{number}", ["UANN"]) for number in range(5)]
    answerable = ["How many days of paid leave do I get?", "What is the hotel limit in Osaka?"]
    bot, questions = bot_process(), []
    for round_number in range(kills):
        bot.start()
        if round_number % 2:  # Slack has the post, and the bot never hears so.
            slack.on_post = lambda _: bot.kill()
        # Another number makes it another question, with a card of its own.
        texts = [*answerable * 2, *(f"Can I bring my dog to room {round_number + 1}0{end}?" for end in (1, 2))]
        questions += [slack.mention(text, channel=chance.choice(channels), wait=False) for text in texts]
        if slack.on_post:
            eventually(lambda: bot.process.poll() is not None)
        else:
            time.sleep(chance.uniform(0, 1))
        bot.kill()
        slack.on_post = None
    bot.start()
    eventually(lambda: all(slack.replies(question) and not question.get("reactions") for question in questions))
    bot.process.terminate()
    assert bot.process.wait() == 0
    assert [len(slack.replies(question)) for question in questions] == [1] * 6 * kills
    assert sum("Quoted" in shown(*slack.replies(question)) for question in questions) == 4 * kills
    assert len(slack.posts("CHELP")) == 2 * kills


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("SLACK_BOT_TOKEN", "", "SLACK_BOT_TOKEN is not set"),
        ("SLACK_APP_TOKEN", "", "SLACK_APP_TOKEN is not set"),
        ("SLACK_BOT_TOKEN", "xoxb-wrong", "Slack refused SLACK_BOT_TOKEN: invalid_auth"),
        ("SLACK_APP_TOKEN", "xapp-wrong", "Slack refused SLACK_APP_TOKEN: invalid_auth"),
    ],
)
def test_bad_token_stops_with_one_line(slack, configure, jibiki, name, value, message):
    configure(documents=[])
    os.environ[name] = value
    result = jibiki("run")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, message in line) == (1, True)


def test_second_bot_on_the_same_data_is_refused(start_bot, jibiki_process):
    start_bot(documents=[])
    result = jibiki_process("run")
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "already running" in line) == (1, True)
