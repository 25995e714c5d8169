"""The questions that people asked in Slack."""

from datetime import UTC, datetime
from typing import Self

from sqlalchemy import ColumnElement, select, update

from bot.features.answers.tables import questions
from bot.slack.payloads import message_id
from knowledge.store.database import Database, insert_new
from knowledge.value import Value


class StoredQuestion(Value):
    id: str
    channel: str
    ts: str
    thread: str
    asker: str
    text: str
    at: datetime
    is_private: bool = True
    """Until Slack says that the channel is public."""
    is_shared: bool = False
    is_deleted: bool = False
    others_joined: bool = False
    """Someone other than the asker has written in the thread."""
    moved_from: str | None = None
    """The question in a channel that this one, in a DM, stands in for."""

    @classmethod
    def at_message(cls, channel: str, ts: str, thread: str, asker: str, text: str) -> Self:
        at = datetime.fromtimestamp(float(ts), UTC)
        return cls(id=message_id(channel, ts), channel=channel, ts=ts, thread=thread, asker=asker, text=text, at=at)


def record_question(database: Database, asked: StoredQuestion) -> None:
    with database.transaction() as sql:
        insert_new(sql, questions, dict(asked))


def find_questions(database: Database, *conditions: ColumnElement[bool]) -> list[StoredQuestion]:
    """Oldest first."""
    with database.transaction() as sql:
        rows = sql.execute(select(questions).where(*conditions).order_by(questions.c.ts)).mappings()
        return [StoredQuestion(**row) for row in rows]


def load_question(database: Database, asked_id: str) -> StoredQuestion | None:
    return next(iter(find_questions(database, questions.c.id == asked_id)), None)


def change_questions(database: Database, *conditions: ColumnElement[bool], **changes: object) -> None:
    with database.transaction() as sql:
        sql.execute(update(questions).where(*conditions).values(changes))


def in_thread(channel: str, thread: str) -> ColumnElement[bool]:
    return (questions.c.channel == channel) & (questions.c.thread == thread)
