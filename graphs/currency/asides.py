"""Which tokens of a message are no part of its request: the model's chances, weighed against what else is said."""

from datetime import date

from graphs.currency.cues import aside_cues, clauses_of
from graphs.currency.fitted import chance, fitted
from graphs.currency.tokens import MEASURES, PAUSES, Token, role_at, token_at

# A fact that the request has no other of is kept unless it is surely an aside. One with a rival goes more readily.
_NEEDS_A_TIME = {"then", "since", "average", "closing", "high", "low", "extremes"}
_JOIN_TIMES = {"to", "until", "versus", "and", "change", "budget"}
_SURELY = 0.9
_BESIDE_A_RIVAL = 0.1


def asides_in(seen: list[Token], tokens: list[Token], text: str, bar: float, today: date) -> dict[int, float]:
    """Their places, each with its chance. `seen` is the scan, and `tokens` the same after corrections."""
    clauses = clauses_of(seen, text)
    clause_of = {at: clause.places for clause in clauses for at in clause.places}
    chances = {
        at: chance(fitted().aside, aside_cues(seen, at, clause))
        for clause in clauses
        for at in clause.places
        if seen[at].role not in PAUSES
    }
    likely = {at for at in chances if chances[at] >= bar}
    kept = [at for at in chances if at not in likely and tokens[at].role != "filler"]
    roles = {tokens[at].role for at in kept}

    def is_aside(at: int) -> bool:
        token, own = tokens[at], clause_of[at]
        is_in_the_request = any(
            tokens[each].code or tokens[each].role in MEASURES for each in kept if each in own and each != at
        )
        rivals = [each for each in kept if each not in own and _are_rivals(token, tokens[each])]
        is_corrected = any(each.role == "rather" for each in seen[max(at - 3, 0) : at])
        has_other_time = any(_are_rivals(token, tokens[each]) for each in kept if each != at)
        is_ahead = bool(token.said and token.said.within and token.said.within[0].first > today)
        if token.role == "due" or (is_in_the_request and "percent" in (token.role, role_at(tokens, at + 1))):
            return False
        if token.role not in ("time", "number", *MEASURES):
            return at in likely
        if is_corrected or (token.role == "time" and not has_other_time and roles & _NEEDS_A_TIME and not is_ahead):
            return False
        if _is_a_past_day(token, today) and not has_other_time:  # "I paid £86 for a taxi last Thursday."
            return chances[at] >= _SURELY and not any(
                tokens[each].code for each in kept if _in_one_breath(tokens, at, each)
            )
        if is_ahead and (_is_said_of_a_word(tokens, at) or (has_other_time and not roles & _JOIN_TIMES)):
            return True
        if token.role == "number" and "." in token.written and roles & {"that_rate", "with", "at"}:
            return False
        if token.role == "number" and "plus" in roles and "plus" in (tokens[each].role for each in own):
            return False
        if token.role == "number" and role_at(tokens, at + 2) in ("at", "times"):
            return False
        if is_in_the_request:
            return chances[at] >= (bar if token.role == "time" and "time" in roles else _SURELY)
        is_bare = token.role == "time" or token.written.isdecimal()
        is_wanted = bool(roles & {"versus", "change", "plus", "each", "per", "times", "at", "with", "that_rate"})
        if is_bare and not is_wanted and any(chances[each] < chances[at] / 4 for each in rivals):
            return chances[at] >= _BESIDE_A_RIVAL
        return at in likely

    asides = set(filter(is_aside, chances))
    if all(at in asides for at, token in enumerate(tokens) if token.code):
        asides -= {at for at, token in enumerate(tokens) if token.code}
    for at, token in enumerate(tokens):  # An amount and its currency go or stay together.
        if token.role == "number" and (beside := [each for each in (at + 1, at - 1) if token_at(tokens, each).code]):
            asides -= {at, beside[0]} if {at, beside[0]} - asides else set()
    return {at: chances[at] for at in asides}


def _is_a_past_day(token: Token, today: date) -> bool:
    said = token.said
    if said and said.within and not said.month:
        return (said.within[0].is_day or said.weekday is not None) and said.within[0].first < today
    return bool(said and said.month and said.day and (said.year or (said.month, said.day) < (today.month, today.day)))


def _in_one_breath(tokens: list[Token], one: int, other: int) -> bool:
    return all(token.role not in PAUSES for token in tokens[min(one, other) : max(one, other)])


def _is_said_of_a_word(tokens: list[Token], at: int) -> bool:
    """As in "next week's trip" and 来月の出張."""
    return token_at(tokens, at + 1).written in ("の", "'s") and role_at(tokens, at + 2) in ("filler", "country")


def _are_rivals(one: Token, other: Token) -> bool:
    if one.role == "time":
        return other.role in ("time", "now")
    return one.role == "number" and other.role in ("number", "code")
