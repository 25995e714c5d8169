from datetime import date
from typing import Literal

Reason = Literal[
    "bad_amount", "ambiguous_amount", "bad_date", "ambiguous_date", "short_year", "fiscal_or_calendar", "bad_range"
]


class NotUnderstood(Exception):
    """An amount or a date that is impossible, or could mean two things. The caller words it for the user."""

    def __init__(self, reason: Reason, *, written: str, **details: date | str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.details = {"written": written, **details}
