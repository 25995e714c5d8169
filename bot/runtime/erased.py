"""Slack still has an erased person's messages, and they must not be read back in."""

import hashlib
from datetime import datetime

from sqlalchemy import delete

from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.store.tables import notes

_PREFIX = "erased "


def note_erasure(database: Database, user: str) -> None:
    database.set_note(_name(user), now().isoformat())


def was_erased_since(database: Database, user: str, moment: datetime) -> bool:
    erased = database.note(_name(user))
    return erased is not None and datetime.fromisoformat(erased) >= moment


def forget_erasures_before(database: Database, moment: datetime) -> None:
    with database.transaction() as sql:
        sql.execute(delete(notes).where(notes.c.name.startswith(_PREFIX), notes.c.value < moment.isoformat()))


def _name(user: str) -> str:
    return _PREFIX + hashlib.sha256(user.encode()).hexdigest()[:16]
