from datetime import date

from knowledge.value import Value


class Said(Value):
    """Who said a passage in a channel, and when. It is their word on that day, and no policy."""

    by: tuple[str, ...]
    """Their names."""
    channel: str
    """As "#name"."""
    on: date
    """The day of its latest message."""
    members: tuple[str, ...] = ()
    """The ids of all whose words it holds, in its title too, so that an erasure finds every copy."""
    is_file: bool = False
    """They shared it, and may not have written it."""
