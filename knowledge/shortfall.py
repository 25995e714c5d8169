from typing import Literal

from knowledge.audience import PUBLIC
from knowledge.readers.causes import Cause
from knowledge.value import Value


class Shortfall(Value):
    """A reason why a search was not a full one, so that "not in the documents" would be untrue."""

    kind: Literal[
        "still_reading",
        "unknown_room",
        "unknown_channel",
        "withheld",
        "empty_folder",
        "unread_folder",
        "unread_source",
        "stale_source",
        "unread_file",
        "unread_attachment",
    ]
    document: str | None = None
    """The path of a file that could not be read, and whose name fits the question."""
    source: str | None = None
    """The name of a remote source, which no reply shows."""
    causes: tuple[Cause, ...] = ()
    is_partial: bool = False
    label: str = PUBLIC
    """Who may be told of it."""

    @property
    def may_hold_the_answer(self) -> bool:
        """False for a mistake in the set-up, which would otherwise keep every question from the experts."""
        return self.kind not in ("unknown_channel", "empty_folder", "stale_source")
