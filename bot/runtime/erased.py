"""Slack still has an erased person's messages, and they must not be read back in.

The note is kept for good, since a channel may be made a source at any time. It holds a hash of the id, and a time.
"""

import hashlib
from datetime import datetime

from knowledge.store.database import Database
from knowledge.store.schema import now

_PREFIX = "erased "


def note_erasure(database: Database, user: str) -> None:
    database.set_note(_name(user), now().isoformat())


def was_erased_since(database: Database, user: str, moment: datetime) -> bool:
    erased = database.note(_name(user))
    return erased is not None and datetime.fromisoformat(erased) >= moment


def _name(user: str) -> str:
    return _PREFIX + hashlib.sha256(user.encode()).hexdigest()[:16]
