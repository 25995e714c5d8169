import threading

import pytest
from sqlalchemy import select

from bot.features.documents.exports import index_of, sources_of
from bot.features.documents.remote import context_for
from bot.features.slack_source.connector import SlackChannel
from knowledge.index.tables import chunks, documents
from knowledge.sources import http
from knowledge.sources.mirror import digest, may_answer
from knowledge.sources.pull import Pulled, pull


@pytest.fixture(autouse=True)
def help_channel(slack, monkeypatch):
    """UANN and UDEV are in #help. UBOB is not."""
    monkeypatch.setattr(http, "BACKOFF_SECONDS", 0.001)
    slack.limits_posting = False
    slack.add_channel("CHELP", ["UANN", slack.add_user("UDEV")])


@pytest.fixture
def thread(slack):
    """Ann asks and Dev replies, with no event. Returns the messages."""

    def write(question, *replies, days_ago=1, **fields):
        first = slack.say(question, "UANN", "CHELP", ts=slack.days_ago(days_ago), heard=False)
        dated = ((text, slack.days_ago(days_ago)) for text in replies)
        return first, *(slack.say(text, "UDEV", "CHELP", first, ts=ts, heard=False, **fields) for text, ts in dated)

    return write


@pytest.fixture
def sync():
    """One sync of the channel and of the index. Returns its failure."""

    def run(core):
        (source,) = (source for source in sources_of(core) if source.is_conversation)
        with core.database.lock(f"source-{digest(source.name)[:16]}"):
            context = context_for(core, core.database, source, threading.Event())
            pull(core.database, SlackChannel, context, pulled := Pulled(source))
        index_of(core).sync()
        return pulled.failure

    return run


@pytest.fixture
def known():
    """All of the channel that could be quoted now."""

    def read(core):
        passages = select(documents.c.title, chunks.c.text).join_from(chunks, documents)
        wanted = passages.where(chunks.c.said.is_not(None), may_answer(sources_of(core), documents))
        with core.database.transaction() as sql:
            return "\n".join(f"{title}\n{text}" for title, text in sql.execute(wanted))

    return read
