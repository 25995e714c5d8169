"""Finds the request among the greetings and reasons around it.

Fitted models say what is an aside, and which unknown words matter. Whatever they say, a number, currency, country or
time that is left out is named in the reply.
"""

import re
from dataclasses import dataclass, field, replace

from graphs.currency.arithmetic import is_count
from graphs.currency.asides import asides_in
from graphs.currency.corrections import corrected
from graphs.currency.cues import message_cues, word_cues
from graphs.currency.fitted import Subject, chance, fitted
from graphs.currency.naming import with_countries_as_currencies, with_countries_joined
from graphs.currency.request import LONGEST_REQUEST, Refusal
from graphs.currency.scan import scan
from graphs.currency.tokens import FACTS, MEASURES, OWN, PAUSES, STEPS, Token, next_to, role_at
from knowledge.language.period_words import Calendar

# A word that is likely to matter is refused. One that well may is named.
_MATTERS = 0.95
_MAY_MATTER = 0.7
_SUBJECTS = {"sheet", "xlsx", "csv", "money", "number", "up", "down"} | OWN
_SURELY_AN_ASIDE = 0.97
_CHANGES_A_REQUEST = MEASURES | STEPS | OWN | {"charge", "forecast", "not"}
_LINKS = {"to", "in", "at", "with", "from", "until", "between", "versus", "and"}
_BEFORE_A_NOUN = {"the", "a", "an", "our", "my", "one", "that", "this", "its", "of", "'s", "both"}


@dataclass
class Reading:
    text: str
    """Respelled."""
    tokens: list[Token]
    """The request. The rest is there too, as filler."""
    subjects: dict[Subject, float]
    unused: list[Token] = field(default_factory=list)

    @property
    def subject(self) -> Subject:
        """What it asks for, given that it is not for the documents."""
        return max((each for each in self.subjects if each != "documents"), key=lambda each: self.subjects[each])

    @property
    def aside(self) -> tuple[str, ...]:
        """What the reply must name, with neighbours joined."""
        used = {token.code for token in self.tokens if token.code}
        spans: list[list[int]] = []
        for token in sorted(self.unused, key=lambda token: token.start):
            if spans and token.start - spans[-1][1] < 2:
                spans[-1][1] = max(token.end, spans[-1][1])
            elif not used.intersection((token.code, *token.could_be)):
                spans.append([token.start, token.end])
        return tuple(dict.fromkeys(self.text[start:end] for start, end in spans))


def read(text: str, calendar: Calendar, home: str = "", *, aside_from: float = 0.5) -> Reading:
    """`aside_from` is how likely a word must be to be an aside. Raises Refusal."""
    if len(text) > LONGEST_REQUEST:
        raise Refusal("too_long", longest=LONGEST_REQUEST)
    scanned, model = scan(text, calendar), fitted()
    seen = scanned.tokens
    reading = Reading(scanned.text, [], model.subjects(message_cues(seen)))
    tokens = with_countries_joined(corrected(seen))
    asides = asides_in(seen, tokens, scanned.text, aside_from, calendar.today)
    # With no foreign currency named, any new word may be the one that names it.
    has_subject = any(token.code not in ("", home) or token.could_be or token.role in _SUBJECTS for token in tokens)
    has_subject = has_subject or reading.subject == "exposure"
    is_terse = _has_no_word_to_spare(seen)
    for at, token in enumerate(tokens):
        is_word = is_judged(seen[at]) and not is_count(seen, at - 1)
        is_new = is_word and token.written not in model.words
        matters = chance(model.matters, word_cues(seen, at, is_known=not is_new)) if is_word else 0
        is_doubtful = is_new or len(seen) == 1 or matters >= _MAY_MATTER / 2
        if is_word and is_terse and is_doubtful and not _may_label_an_amount(seen, at):
            tokens[at] = replace(token, role="unknown")
        elif at in asides or token.role == "reference":
            if token.role in FACTS | {"unsupported"} or (
                seen[at].role in _CHANGES_A_REQUEST and asides[at] < _SURELY_AN_ASIDE
            ):
                is_counted = is_count(seen, at) or role_at(seen, at + 1) == "percent"
                reading.unused.append(replace(token, end=seen[at + 1].end) if is_counted else token)
            tokens[at] = Token("filler", "", token.start, token.end)
        elif (matters >= _MATTERS and not _stands_apart(seen, at)) or (is_new and not has_subject):
            tokens[at] = replace(token, role="unknown")
        elif matters >= _MAY_MATTER or (is_new and (is_terse or _qualifies_a_currency(seen, at))):
            reading.unused.append(token)
        elif seen[at].role == "not" and token.role == "filler":
            is_taken_back = role_at(tokens, at + 1) != role_at(seen, at + 1)
            reading.unused.append(replace(token, end=seen[at + 1].end) if is_taken_back else token)
    tokens = with_countries_as_currencies(tokens, home)
    reading.unused += [token for token in tokens if token.role == "country"]
    tokens = [token.as_filler() if token.role in ("country", "money") else token for token in tokens]
    reading.tokens = [token if _links_up(tokens, at) else token.as_filler() for at, token in enumerate(tokens)]
    return reading


def is_judged(token: Token) -> bool:
    """Hiragana only carries the grammar, and a word that starts with @ is somebody's name."""
    return token.role == "filler" and not re.fullmatch(r"[ぁ-ゖー]+|@[a-z]+|'?[a-z]", token.written)


def _has_no_word_to_spare(tokens: list[Token]) -> bool:
    """As in `usd xyz`, where the one word is likelier a currency or a measure than a greeting."""
    roles = [token.role for token in tokens]
    return roles.count("filler") == 1 and not ("number" in roles and roles.count("code") > 1)


def _may_label_an_amount(tokens: list[Token], at: int) -> bool:
    """As in 学費 18,600ポンド. Three letters may be a code."""
    is_like_a_code = len(tokens[at].written) == 3 and tokens[at].written.isascii()
    return (
        any(token.role == "number" for token in tokens) and not is_like_a_code and role_at(tokens, at - 1) not in _LINKS
    )


def _stands_apart(tokens: list[Token], at: int) -> bool:
    """In a clause with no currency, amount, time or measure, a word is more likely part of a reason."""
    start = next((each for each in reversed(range(at)) if tokens[each].role in PAUSES), 0)
    end = next((each for each in range(at, len(tokens)) if tokens[each].role in PAUSES), len(tokens))
    is_of_a_rate = role_at(tokens, at + 1) == "rate" and tokens[at + 1].written in ("rate", "レート")
    is_listed = end - start <= 2
    return not (is_of_a_rate or is_listed or any(token.role in FACTS | MEASURES for token in tokens[start:end]))


def _qualifies_a_currency(tokens: list[Token], at: int) -> bool:
    """As in "in Liberty dollars"."""
    return role_at(tokens, at + 1) == "code" and role_at(tokens, at - 1) in ("number", "to", "in")


def _links_up(tokens: list[Token], at: int) -> bool:
    """False for the "to" of "want to know" and the "in" of "in Bangkok", which join nothing in the request."""
    token = tokens[at]
    if token.role not in _LINKS or not token.written.isalpha() or not token.written.isascii():
        return True
    following = next_to(tokens, at, 1, 4, ("filler", "comma"))
    between = [each.written for each in tokens[at + 1 : following] if each.role == "filler"]
    if following < 0 or tokens[following].role in PAUSES:
        return token.role == "versus" and role_at(tokens, at - 1) != "filler"
    if token.written == "in" and between == ["the"] and tokens[following].code:
        return False  # "The change in the won."
    if token.written == "through" and role_at(tokens, next_to(tokens, at, -1)) != "time":
        return False
    is_led_to = tokens[following].role in MEASURES | OWN | {"rate", "time"}
    return set(between) <= _BEFORE_A_NOUN or token.role in ("and", "versus") or (is_led_to and len(between) < 3)
