"""The currency graph's steps and what follows each.

They are kept apart from LangGraph, which takes longer to load than all the rest of `jibiki fx`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from uuid import uuid4

from graphs.currency import nodes
from graphs.currency.outcome import Outcome
from graphs.currency.request import ConversionRequest, ExposureRequest, Refusal, Request, SheetRequest, Typed
from graphs.currency.state import CurrencyState, Services
from knowledge.language.text import Language

END = "__end__"
FIRST = "understand"


@dataclass(frozen=True)
class Step:
    run: Callable[[CurrencyState, Services], nodes.Update]
    next: tuple[str, ...] = (END,)
    choose: Callable[[CurrencyState, Services], str] | None = None


def after_understanding(state: CurrencyState, services: Services) -> str:
    return "weigh_exposure" if isinstance(state.request, ExposureRequest) else "fetch"


def after_fetching(state: CurrencyState, services: Services) -> str:
    if isinstance(state.request, ConversionRequest):
        return "convert"
    return "tabulate" if isinstance(state.request, SheetRequest) else "review"


def after_reporting(state: CurrencyState, services: Services) -> str:
    # The checks on a commentary follow one base.
    has_one_base = state.request and len({leg.base for leg in state.request.legs}) == 1 and not state.request.own
    return "comment" if services.gateway and services.gateway.has_model and has_one_base else END


STEPS = {
    "understand": Step(nodes.understand, ("fetch", "weigh_exposure"), after_understanding),
    "fetch": Step(nodes.fetch, ("review", "tabulate", "convert"), after_fetching),
    "review": Step(nodes.review, ("report",)),
    "report": Step(nodes.report, ("comment", END), after_reporting),
    "comment": Step(nodes.comment),
    "tabulate": Step(nodes.tabulate),
    "convert": Step(nodes.convert),
    "weigh_exposure": Step(nodes.weigh_exposure),
}


def look_up_once(asked: Typed | Request, language: Language, services: Services) -> Outcome:
    """For a caller that needs no run id, such as the terminal."""
    state, name = CurrencyState(asked, language, uuid4().hex), FIRST
    try:
        while step := STEPS.get(name):
            state = replace(state, **step.run(state, services))
            name = step.choose(state, services) if step.choose else step.next[0]
    except Refusal as refusal:
        return refusal.refused
    assert state.outcome
    return state.outcome
