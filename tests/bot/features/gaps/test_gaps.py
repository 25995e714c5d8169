from datetime import timedelta
from types import SimpleNamespace

from bot.features.gaps import handlers
from bot.runtime.clock import tick
from graphs.topics import group_by_meaning
from knowledge.store.schema import now
from tests.fakes.slack import shown

LEAVE = "How many days of paid leave do I get?"


def test_gaps_are_grouped_most_asked_first_and_private_ones_only_counted(slack, start_bot, settle):
    bot = start_bot(admin_channel=slack.add_channel("CADMIN", []))
    slack.click(slack.reply_to(slack.mention(LEAVE)), "not_helpful")
    slack.click(slack.reply_to(slack.mention("What is the hotel limit in Osaka?")), "helpful")
    for text in ("Can I bring my dog to work?", "May I take my dog to the office?"):
        slack.mention(text)
    slack.say("Can I bring my sick dog to work?", "UBOB", slack.dm("UBOB"))
    slack.say("How do I report my manager for harassment?", channel=slack.dm("UANN"))
    settle()
    staff, guest = (slack.command("/jibiki gaps", user) for user in ("UANN", slack.add_user("UG", is_restricted=True)))
    tick(bot, now() + timedelta(days=7))
    settle()
    for report in (shown(*staff), shown(*slack.posts("CADMIN"))):
        assert report.index("*Asked 3 times* (1 in private)") < report.index("my dog") < report.index(LEAVE)
        assert "1 more was asked in a DM" in report
        assert not any(word in report for word in ("sick", "harassment", "Osaka"))
    assert "dog" not in shown(*guest)


def test_command_that_fails_for_good_says_so(slack, start_bot, settle, monkeypatch):
    monkeypatch.setattr(handlers.ShowGaps, "attempts", 1)
    monkeypatch.setattr(handlers, "missed_questions", lambda *_: 1 / 0)
    start_bot(documents=[])
    replies = slack.command("/jibiki gaps")
    settle()
    assert "Something went wrong" in shown(*replies)


def test_a_second_report_embeds_only_the_new_questions(embedder):
    embedded = []
    watched = SimpleNamespace(name="watched", embed=lambda texts: embedded.extend(texts) or embedder.embed(texts))
    dog, same = "Can I bring my dog to work?", "May I take my dog to the office?"
    assert group_by_meaning([LEAVE, dog, dog], watched) == [[1, 2], [0]]
    assert group_by_meaning([dog, LEAVE, same], watched) == [[0, 2], [1]]
    assert embedded == [LEAVE, dog, same]
