"""What came with a question's words, and what was made of them."""

from bot.slack.payloads import Forward, SharedFile
from knowledge.value import Value


class Extras(Value):
    files: tuple[SharedFile, ...] = ()
    forwards: tuple[Forward, ...] = ()
    """Only until it is understood."""
    is_form: bool = False
    """A workflow posted it."""
    details: str = ""
    """The rest of the form, or a forwarded message that the question can be read without."""

    is_understood: bool = False
    is_borrowed: bool = False
    """Its words are those of a message that it points at or forwards."""
    is_restricted: bool = False
    """It repeats a message from a private place, so it is private wherever it was asked."""
    stays_local: bool = False
    """It, or a question before it, holds a file or someone else's words. Those never go to a web search."""
    wants_summary: bool = False
    is_overheard: bool = False
    """Nobody called the bot."""
