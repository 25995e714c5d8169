"""Tells a request about exchange rates from a question that only names a currency."""

from collections.abc import Sequence

from graphs.currency.cues import message_cues, names_money
from graphs.currency.fitted import fitted
from graphs.currency.request import LONGEST_REQUEST, Leg, RateRequest, Refusal, Request, Typed
from graphs.currency.scan import scan
from graphs.currency.understand import Conventions, understand
from knowledge.language.period_words import Calendar
from knowledge.store.schema import now

# A refusal hides the documents' answer, so it takes more certainty than a reply that the grammar read whole.
_SURE_ENOUGH_TO_ANSWER = 0.5
_SURE_ENOUGH_TO_REFUSE = 0.7


def rate_request(typed: Typed, conventions: Conventions) -> Request | None:
    """None if the message is for the documents. Raises Refusal for a request about rates that cannot be met."""
    sure = 1 if typed.earlier else chance_of_rates(typed.text, conventions.calendar)
    if sure < _SURE_ENOUGH_TO_ANSWER:
        return None
    try:
        return understand(typed, conventions)
    except Refusal:
        if sure < _SURE_ENOUGH_TO_REFUSE:
            return None
        raise


def chance_of_rates(text: str, calendar: Calendar) -> float:
    tokens = scan(text[: 2 * LONGEST_REQUEST], calendar).tokens
    return 1 - fitted().subjects(message_cues(tokens))["documents"] if names_money(tokens) else 0


def is_about_rates(text: str) -> bool:
    return chance_of_rates(text, Calendar(now().date())) >= _SURE_ENOUGH_TO_ANSWER


def latest_rates(named: Sequence[str], usual: Sequence[str]) -> RateRequest:
    """A lone currency is priced against the team's first other one."""
    base, *quotes = named if len(named) > 1 else [next(code for code in usual if code not in named), *named]
    return RateRequest(legs=tuple(Leg(base, quote) for quote in quotes or usual[1:]), with_history=True)


def currencies_named(text: str, conventions: Conventions) -> list[str]:
    tokens = scan(text[:LONGEST_REQUEST], conventions.calendar).tokens
    return list(dict.fromkeys(token.code for token in tokens if token.code))[:5]
