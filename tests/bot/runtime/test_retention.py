from datetime import timedelta

from sqlalchemy import MetaData, func, select

from bot.runtime import retention
from bot.runtime.clock import tick
from bot.runtime.jobs import jobs_engine
from graphs.answer.tables import runs
from knowledge.store.schema import now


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


def test_erasing_in_a_folder_with_no_database_does_not_claim_to_have_erased(jibiki, tmp_path):
    done = jibiki("erase", "UANN")
    assert done.returncode == 1 and "Nothing was erased" in done.stderr
    assert not (tmp_path / ".jibiki").exists()
