"""What a message adds to a thread for someone who reads it later. `benchmarks/roles.py` fits `roles.json`."""

from functools import cache
from pathlib import Path
from typing import Literal

from graphs.intent.model import Fitted, Reading, cues_in, meaning_of

FILE = Path(__file__).with_name("roles.json")

Role = Literal["tells", "asks", "objects", "chats"]
"""One that "tells" gives a fact or a way to do something. "asks" also covers a problem and its details.
"objects" says that an earlier one was wrong or did not work. "chats" covers thanks, "me too" and "looking into it"."""


def role_of(text: str) -> Reading[Role]:
    return _fitted().intent(meaning_of(text), cues_in(text))


@cache
def _fitted() -> Fitted[Role]:
    return Fitted[Role].model_validate_json(FILE.read_bytes())
