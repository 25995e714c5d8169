"""The questions that people asked in Slack."""

from datetime import UTC, datetime
from typing import Self

from sqlalchemy import ColumnElement, delete, select, update

from bot.features.answers.extras import Extras
from bot.features.answers.tables import question_vectors, questions
from bot.slack.payloads import message_id
from knowledge.store.database import Database, insert_new
from knowledge.value import Value


class StoredQuestion(Value):
    id: str
    channel: str
    ts: str
    thread: str
    asker: str
    """Empty for a workflow's form that names nobody."""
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
    author: str | None = None
    """Whose words or files it uses, besides the asker's."""
    source_ts: str | None = None
    """The message in the same channel that those are from."""
    extras: Extras = Extras()

    def with_extras(self, **changes: object) -> Self:
        return self.model_copy(update={"extras": self.extras.model_copy(update=changes)})

    def is_wanted_by(self, user: str) -> bool:
        """Whether this person may speak as its asker."""
        return not self.asker or user == self.asker or (self.extras.is_borrowed and user == self.author)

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
        changed = sql.scalars(update(questions).where(*conditions).values(changes).returning(questions.c.id)).all()
        if "text" in changes:
            sql.execute(delete(question_vectors).where(question_vectors.c.id.in_(changed)))


def in_thread(channel: str, thread: str) -> ColumnElement[bool]:
    return (questions.c.channel == channel) & (questions.c.thread == thread)
