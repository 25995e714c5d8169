"""Has the chat model fill in a request that the grammar could not finish, and checks what it filled in."""

from decimal import Decimal
from typing import Literal

from graphs.currency.reading import read
from graphs.currency.request import Refusal, Request, Typed
from graphs.currency.scan import amount_of, scan
from graphs.currency.tokens import Token
from graphs.currency.understand import Conventions, understand
from graphs.llm.gateway import Form, Gateway
from graphs.llm.provider import ModelUnavailable

RESTATE = """Fill in the form for this request about exchange rates. Copy each figure and each time from the request
in its own words; calculate nothing, and work out no date. Greetings, thanks and reasons are not part of it. Put in
`not_covered` any words that change what is asked and fit no other field, and any question that is not about rates."""


class Priced(Form):
    amount: str | None
    base: str
    """An ISO code."""
    quote: str


class RateForm(Form):
    not_covered: str | None
    pairs: list[Priced]
    time: str | None
    measures: list[Literal["closing", "average", "high", "low", "change"]]
    step: Literal["daily", "weekly", "monthly", "quarterly", "yearly"] | None
    own_rate: Literal["budget rate", "booking rate", "TTM", "TTS", "TTB"] | None
    given_rate: str | None


# Whatever the grammar did recognise of these must come through the form.
_KEPT = {"average", "high", "low", "budget", "booking", "ttm", "tts", "ttb", "by_day", "by_month", "by_quarter"}
_BEYOND_THE_FORM = {"exposure", "if", "percent", "minus", "provider", "opening", "since", "so_far", "xlsx"}


def understand_with_help(typed: Typed, conventions: Conventions, gateway: Gateway | None, run_id: str) -> Request:
    """The grammar goes first. If the model's form fails a check, the grammar's refusal stands."""
    try:
        return understand(typed, conventions)
    except Refusal as refusal:
        if refusal.refused.reason != "unknown_word" or not gateway or not gateway.has_model:
            raise
        tokens = read(typed.text, conventions.calendar, conventions.home).tokens
        if not any(token.code for token in tokens) or any(token.role in _BEYOND_THE_FORM for token in tokens):
            raise
        try:
            form = gateway.ask(run_id, "fast", RateForm, RESTATE, {"request": typed.text})
            restated = _in_plain_words(form)
            if form.not_covered or not form.pairs or not _agrees(scan(restated, conventions.calendar).tokens, tokens):
                raise refusal
            request = understand(typed.model_copy(update={"text": restated}), conventions)
        except (ModelUnavailable, Refusal):
            raise refusal from None
        unknown = tuple(token.written for token in tokens if token.role == "unknown")
        return request.model_copy(update={"left_to_model": unknown})


def _in_plain_words(form: RateForm) -> str:
    legs = (
        f"{each.amount} {each.base} to {each.quote}" if each.amount else f"{each.base}/{each.quote}"
        for each in form.pairs
    )
    rate = form.given_rate and f"at {form.given_rate}"
    return " ".join(
        filter(
            None, [" and ".join(legs), *form.measures, form.step, form.own_rate, rate, form.time and f"for {form.time}"]
        )
    )


def _agrees(restated: list[Token], original: list[Token]) -> bool:
    """No figure or time is added, changed or lost, and no currency or measure is lost."""

    def figures(tokens: list[Token]) -> set[Decimal]:
        return {amount_of(token.written, decimals_expected=True) for token in tokens if token.role == "number"} - {
            Decimal(1)
        }

    def times(tokens: list[Token]) -> list[str]:
        return [token.written for token in tokens if token.said]

    def named(tokens: list[Token]) -> set[str]:
        return {token.code or token.role for token in tokens if token.code or token.role in _KEPT}

    is_same = figures(restated) == figures(original) and times(restated) == times(original)
    return is_same and named(original) <= named(restated)
