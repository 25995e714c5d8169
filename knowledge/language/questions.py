"""What the wording of a question says about how to search for it."""

import re
from collections.abc import Sequence
from typing import Protocol

from knowledge.language.terms import fold_keeping_acronyms, terms
from knowledge.language.text import fold, shorten

_LONGEST_CONTEXT = 300
_CONTINUES = re.compile(
    r"""^\W*(?:(?:ok(?:ay)?|thanks|thank\syou|sorry|oops|yes|no)\W+)*
        (?:and|but|so|or|(?:what|how)\s(?:about|if)|same|i\smeant?)\b
    | \b(?:it|its|they|them|their|he|his|him|she|her|these|those|instead)\b
    | \b(?:one|ones|there|too|then)\W*$ | ^how\s\w+\W*$
    | \b(?:that|this)\b(?!\s(?:year|month|week))(?:\W*$|\s(?:one|be|mean|apply|include|cover|count|the\ssame|for|too)\b)
    | \b(?:is|does|was|about|for|of|in)\s(?:that|this)\b(?!\s(?:year|month|week))
    | ^(?:では|じゃあ|あと、|なら) | それ|その(?!他)|そこ|これ(?!から)
    | (?:場合は|なら|だと|だったら|も同じ(?:ですか)?|はどう(?:ですか|なりますか|なる|でしょうか)?)[?。]*$
    | ^[^ぁ-ゖ]+[はも][?。]*$""",
    re.VERBOSE,
)
_DUMMY_IT = re.compile(r"\bis it (?:ok|okay|possible|allowed|fine|necessary)\b.* (?:to|if)\b|\bit takes? to\b")
_ASKS = re.compile(
    r"\b(?:who|what|when|where|why|which|how|do|does|is|are|can)\b|いつ|どこ|誰|だれ|何|いくら|どう|ますか"
)
_FOR_AN_AMOUNT = re.compile(
    r"\bhow (?:much|many|long|big|old)\b|いくら|いくつ|何[日年歳人回円分名週]|何時間|何[かヶカ]月"
)


class QuestionInThread(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def earlier(self) -> Sequence[str]:
        """The questions before this one, oldest first."""


def leans_on_thread(query: QuestionInThread) -> bool:
    """True for "and for contractors?" or "is it taxed?"; false for a new question in an old thread."""
    return bool(query.earlier) and _is_incomplete(query.text)


def with_thread(query: QuestionInThread) -> str:
    """The question after the one before it and, if that was a follow-up too, after the one that it followed."""
    context = list(query.earlier[-1:])
    if context and _is_incomplete(context[0]):
        context = [text for text in query.earlier[:-1] if not _is_incomplete(text)][-1:] + context
    return " ".join([*(shorten(text, _LONGEST_CONTEXT) for text in context), query.text])


def standalone(query: QuestionInThread) -> str:
    """The question with as much of its thread as it needs to be understood."""
    return with_thread(query) if leans_on_thread(query) else query.text


def asks_for_an_amount(question: str) -> bool:
    return bool(_FOR_AN_AMOUNT.search(fold(question)))


def _is_incomplete(question: str) -> bool:
    folded = _DUMMY_IT.sub("", fold_keeping_acronyms(question).strip())
    words = len(terms(question))
    # In a long question, "it" mostly points at something in the question itself.
    return (words <= 8 and bool(_CONTINUES.search(folded))) or words <= (0 if _ASKS.search(folded) else 2)
