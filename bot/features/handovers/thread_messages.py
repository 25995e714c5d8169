"""What is said in the asker's thread while a question waits."""

from typing import Literal

from sqlalchemy import ColumnElement, select

from bot.features.handovers.tables import thread_messages
from knowledge.store.database import Database, upsert
from knowledge.value import Value

Kind = Literal["experts_question", "experts_remark", "askers", "unshared", "colleagues_answer", "colleagues_question"]
"""An "unshared" one is the asker's, and waits for their word that it is meant for the experts."""


class ThreadMessage(Value):
    handover_id: str
    ts: str
    author: str
    text: str
    """Empty if the experts may not read it."""
    kind: Kind
    shown_in: str | None = None
    shown_at: str | None = None
    """The channel and `ts` of its copy under the card."""

    @property
    def may_answer(self) -> bool:
        return self.kind in ("experts_remark", "colleagues_answer")


def keep_message(database: Database, message: ThreadMessage) -> None:
    with database.transaction() as sql:
        upsert(sql, thread_messages, dict(message))


def find_messages(database: Database, *conditions: ColumnElement[bool]) -> list[ThreadMessage]:
    """Oldest first."""
    with database.transaction() as sql:
        rows = sql.execute(select(thread_messages).where(*conditions).order_by(thread_messages.c.ts)).mappings()
        return [ThreadMessage(**row) for row in rows]


def load_message(database: Database, handover_id: str, ts: str) -> ThreadMessage | None:
    this = thread_messages.c.handover_id == handover_id, thread_messages.c.ts == ts
    return next(iter(find_messages(database, *this)), None)
