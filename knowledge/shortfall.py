from typing import Literal

from knowledge.audience import PUBLIC
from knowledge.readers.causes import Cause
from knowledge.value import Value


class Shortfall(Value):
    """A reason why a search was not a full one, so that "not in the documents" would be untrue."""

    kind: Literal["still_reading", "unknown_room", "withheld", "unread_folder", "unread_file"]
    document: str | None = None
    """The path of a file that could not be read, and whose name fits the question."""
    causes: tuple[Cause, ...] = ()
    is_partial: bool = False
    label: str = PUBLIC
    """Who may be told of it."""
