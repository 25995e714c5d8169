"""Gaps, help, status and retention."""

from datetime import timedelta

from sqlalchemy import MetaData, func, select

from bot.runtime import retention
from bot.runtime.clock import tick
from bot.runtime.jobs import jobs_engine
from graphs.answer.tables import runs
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


def test_help_and_status_follow_the_persons_language(slack, openai, start_bot, settle):
    start_bot(models={"daily_tokens": 90_000})
    slack.add_user("UKEN", locale="ja-JP")
    helped, typo, status = (
        slack.command("/jibiki", "UKEN"),
        slack.command("/jibiki stats"),
        slack.command("/jibiki Status"),
    )
    settle()
    assert "メンション" in shown(*helped)
    assert "I do not know “stats”" in shown(*typo)
    assert "0 of 90,000" in shown(*status)


def stored_text(bot):
    """Every value in every table, the jobs' included."""
    found = []
    for engine in (bot.database.engine, jobs_engine(bot.database)):
        metadata = MetaData()
        with engine.connect() as sql:
            metadata.reflect(sql)
            found += [str(sql.execute(select(table)).all()) for table in metadata.tables.values()]
    return "".join(found)


def test_erase_leaves_nothing_of_a_persons_words(slack, openai, start_bot, settle, jibiki):
    bot = start_bot(experts=[{"channel": slack.add_channel("CHELP", [], is_private=True)}])
    question = slack.mention("Can I bring my ferret to work?")
    slack.say("Or my axolotl?", thread=question)
    slack.mention("Can I bring my parrot to work?", "UBOB", thread=question)
    settle()
    assert "axolotl" in stored_text(bot)
    assert "2 questions" in jibiki("erase", "UANN").stdout
    assert [word in stored_text(bot) for word in ("ferret", "axolotl", "UANN", "parrot")] == [False, False, False, True]


def test_questions_and_traces_expire(slack, start_bot, settle, monkeypatch):
    bot = start_bot(retention_days=30, experts=[{"channel": slack.add_channel("CHELP", [])}])
    slack.mention("Can I bring my ferret to work?")
    settle()
    for days, kept in [(29, 1), (31, 0)]:
        monkeypatch.setattr(retention, "now", lambda days=days: now() + timedelta(days=days))
        tick(bot, now() + timedelta(days=days))
        settle()
        with bot.database.transaction() as sql:
            assert sql.scalar(select(func.count()).select_from(runs)) == kept
    assert "ferret" not in stored_text(bot)
