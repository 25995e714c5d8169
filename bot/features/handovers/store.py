from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, delete, select, update

from bot.features.answers.exports import questions
from bot.features.handovers.tables import handover_replies, handovers, thread_messages
from knowledge.learned.tables import learned_answers
from knowledge.store.database import Database, insert_new
from knowledge.store.tables import notes
from knowledge.value import Value

OFFER_NOTE = "offered "
"""Before a question's id: who could read the experts' channel when its asker was offered to share it."""


class Handover(Value):
    id: str
    """The same as its question's id."""
    question: str
    """As the experts see it."""
    channel: str
    """The channel that its card is in."""
    topic: str | None
    opened_at: datetime
    card: str | None = None
    passes: int = 0
    state: Literal["open", "answered", "closed"] = "open"
    expert: str | None = None
    """Who claimed, answered or closed it."""
    answer: str | None = None
    from_draft: bool = False
    """The answer is then as restricted as the run."""
    last_change: str | None = None
    """The click that last changed it."""
    joined: str | None = None
    """The handover whose card it shares. It has none of its own."""
    ending: Literal["withdrawn", "deleted", "in_thread"] | None = None
    """How it ended, unless an expert answered or closed it."""
    answered_at: datetime | None = None
    asked_back_at: datetime | None = None
    """From then on, what the asker writes in the thread is for the experts."""

    def has_said(self, text: str) -> bool:
        """Whether the asker was sent this, as the answer or as an addition."""
        return bool(self.answer) and f"\n\n{text}\n\n" in f"\n\n{self.answer}\n\n"


def create_handover(database: Database, handover: Handover) -> None:
    with database.transaction() as sql:
        insert_new(sql, handovers, dict(handover))


def find_handovers(database: Database, *conditions: ColumnElement[bool]) -> list[Handover]:
    with database.transaction() as sql:
        rows = sql.execute(select(handovers).where(*conditions).order_by(handovers.c.opened_at)).mappings()
        return [Handover(**row) for row in rows]


def load_handover(database: Database, handover_id: str) -> Handover | None:
    return next(iter(find_handovers(database, handovers.c.id == handover_id)), None)


def change_if_open(
    database: Database, handover_id: str, click: str, *conditions: ColumnElement[bool], **changes: object
) -> Handover | None:
    """Of several clicks, one gets the changed handover and the rest get None. The winner wins again when resumed."""
    statement = update(handovers).where(handovers.c.id == handover_id, handovers.c.state == "open", *conditions)
    with database.transaction() as sql:
        sql.execute(statement.values(last_change=click, **changes))
    handover = load_handover(database, handover_id)
    return handover if handover and handover.last_change == click else None


def change_handover(database: Database, handover_id: str, **changes: object) -> None:
    with database.transaction() as sql:
        sql.execute(update(handovers).where(handovers.c.id == handover_id).values(changes))


def was_saved(database: Database, handover_id: str) -> bool:
    """Whether an expert has kept its answer for later questions."""
    with database.transaction() as sql:
        return sql.scalar(select(learned_answers.c.id).where(learned_answers.c.id == handover_id)) is not None


def is_saved_as_it_stands(database: Database, answer: str) -> bool:
    with database.transaction() as sql:
        return sql.scalar(select(learned_answers.c.id).where(learned_answers.c.answer == answer)) is not None


def erase_expert(database: Database, user: str) -> None:
    forget_offers(database)
    theirs = handover_replies.c.author == user
    may_have_added_to = handovers.c.id.in_(select(handover_replies.c.handover_id).where(theirs))
    with database.transaction() as sql:
        sql.execute(update(handovers).where(may_have_added_to).values(answer=None))
        sql.execute(delete(handover_replies).where(theirs))
        sql.execute(delete(thread_messages).where(thread_messages.c.author == user))
        sql.execute(update(handovers).where(handovers.c.expert == user).values(expert=None, answer=None))


def forget_offers(database: Database) -> None:
    """Those of questions that are no longer stored."""
    stored = select(OFFER_NOTE + questions.c.id)
    with database.transaction() as sql:
        sql.execute(delete(notes).where(notes.c.name.startswith(OFFER_NOTE), notes.c.name.not_in(stored)))
