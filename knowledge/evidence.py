import math
import re
from datetime import date

from knowledge.audience import COMPANY
from knowledge.corrected import CorrectedPage
from knowledge.edition import Edition
from knowledge.language.text import Language
from knowledge.links import Link, links_within
from knowledge.said import Said
from knowledge.value import Value


class Query(Value):
    text: str
    earlier: tuple[str, ...] = ()
    """The questions before this one in its thread, oldest first."""
    language: Language = "en"
    asked_for: str | None = None
    """The asker's own message. Set when a model wrote `text` after reading documents, so `text` must stay local."""
    message: str = ""
    """The whole message, of which `text` may be one part or a rewording."""
    depth: int = 12
    """How many passages are wanted. A chat model can read more than a person will."""


class Evidence(Value):
    """A piece of text that an answer may quote, and where it came from."""

    title: str
    text: str
    tool: str = ""
    label: str = COMPANY
    section: str = ""
    url: str | None = None
    document: str | None = None
    """The path within its source folder."""
    source: str | None = None
    """The name of its remote source."""
    dated: date | None = None
    edition: Edition = Edition()
    links: tuple[Link, ...] = ()
    """The document's own links in `text`."""
    confirmed_by: str | None = None
    """The person who vouches for a learned answer."""
    said: Said | None = None
    """Set for what was said or shared in a channel."""
    corrects: CorrectedPage | None = None
    """The page that a learned answer overrules."""
    is_corrected: bool = False
    """A learned answer overrules some of these words."""
    score: float | None = None
    """The log of the odds that it answers. None if the tool made it for the very question, as with an exchange rate."""
    position: int | None = None
    """How many passages stand before it in its page."""
    is_sequel: bool = False
    """It is what the best passage introduces, under a heading of its own."""
    replaced_by: str | None = None
    """The title of a newer page on the same subject."""
    is_withdrawn: bool = False
    """Its page says that it is no longer in force."""
    share_read: float | None = None
    """How much of its page a chat model was given."""
    is_reply: bool = False
    """Its tool wrote it as the reply to a part of the message. It opens the answer, and no model rewords it."""
    is_whole_reply: bool = False
    """The message asks nothing else."""
    files: str | None = None
    """What its tool needs to make the files that go with it."""

    @property
    def is_outdated(self) -> bool:
        return self.is_withdrawn or bool(self.replaced_by)

    @property
    def probability(self) -> float:
        return 1 if self.score is None else (1 + math.tanh(self.score / 2)) / 2

    @property
    def heading(self) -> str:
        return " › ".join(part for part in (self.title, self.section) if part)

    @property
    def page(self) -> tuple[str | None, ...]:
        """The same for all the passages of one page, file or saved answer."""
        return self.label, self.document or self.url, self.title, self.confirmed_by

    def links_in(self, quote: str) -> tuple[Link, ...]:
        """Counted from the start of the quote. None if the same words stand twice and lead to different places."""
        starts = (found.start() for found in re.finditer(re.escape(quote), self.text)) if self.links else ()
        choices = {links_within(self.links, start, start + len(quote)) for start in starts} - {()}
        return choices.pop() if len(choices) == 1 else ()
