"""Finds the separate questions in one message."""

import re

from knowledge.language.terms import is_content, terms

_MOST_PARTS = 3
_ASKING = r"(?:who|what|whats|when|where|why|which|how)\b(?!\s(?:about|if|not|else|so)\b)"
_INVERTED = (
    r"(?:do|does|did|is|are|am|can|could|will|would|should|may|must)\s(?:i|we|you|it|there|they|the|my|our|that)\b"
)
_OPENS = re.compile(rf"(?:{_ASKING}|{_INVERTED}|(?:what|how) about\b)", re.IGNORECASE)
_ENDS = re.compile(r"(?:[?？]|(?:ます|です|ません|でしょう)か。?|教えて(?:ください)?。?)\W*$")
_JOINER = re.compile(
    r"^(?:(?:and|also|oh|btw|plus|separately|\d[.)]|[-•])[,\s]+|あと(?![でど何\d])、?|それと、?|また、|それから、?)+",
    re.I,
)
_BOUNDARY = re.compile(
    r"""(?<=[？。！])\s* | (?<=[?!])\s+ | (?<=\?)(?=[^\x00-\x7f]) | (?<!\b\w)(?<!\b(?:mr|ms|dr|vs))\.\s+ | \s*\n\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_AND = re.compile(
    rf",?\s+and\s+(?:also\s+)?(?={_ASKING}|{_INVERTED})"
    r"|(?:(?<=いくら)|(?<=いつ|どこ|何[日時回円年])|(?<=いつまで)|(?<=誰))で、|(?<=[でま]すか)、(?!それとも)(?:あと|また|それと)?、?",
    re.IGNORECASE,
)
_NO_SUBJECT = frozenset(terms("now next else help idea ideas thoughts ok okay right possible allowed true need"))


def questions_in(message: str) -> tuple[str, list[str]]:
    """What the message only tells, and each thing that it asks. "What now?" and the like ask nothing of their own."""
    told: list[str] = []
    asked: list[str] = []
    for sentence in filter(None, (_JOINER.sub("", piece.strip()) for piece in _BOUNDARY.split(message))):
        if not (_OPENS.match(sentence) or _ENDS.search(sentence)):
            told.append(sentence)
            continue
        for clause in _AND.split(sentence):
            has_subject = any(is_content(term) and term not in _NO_SUBJECT for term in terms(clause))
            (asked if has_subject else told).append(clause)
    asked = list(dict.fromkeys(asked))
    if len(asked) > _MOST_PARTS:
        asked[_MOST_PARTS - 1 :] = [" ".join(asked[_MOST_PARTS - 1 :])]
    return " ".join(told), asked
