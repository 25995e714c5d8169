"""Why a drafted claim failed its checks."""

from dataclasses import dataclass
from typing import Literal

Code = Literal[
    "no_quote",
    "unknown_id",
    "false_quote",
    "unsourced_number",
    "unsourced_link",
    "unsourced_name",
    "bad_working",
    "unfaithful",
]


@dataclass(frozen=True)
class Fault:
    code: Code
    critique: str
    """Tells the model what to mend in its second draft."""
