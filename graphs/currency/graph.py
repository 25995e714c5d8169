from collections.abc import Callable
from typing import Any
from uuid import uuid4

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime

from graphs.currency.outcome import Outcome
from graphs.currency.request import Refusal, Request, Typed
from graphs.currency.state import CurrencyInput, CurrencyState, Services
from graphs.currency.steps import FIRST, STEPS
from knowledge.language.text import Language


def _with_services(function: Callable[[CurrencyState, Services], Any]) -> Any:
    def node(state: CurrencyState, runtime: Runtime[Services]) -> Any:
        return function(state, runtime.context)

    return node


_graph = StateGraph(CurrencyState, context_schema=Services, input_schema=CurrencyInput)
_graph.add_edge(START, FIRST)
for _name, _step in STEPS.items():
    _graph.add_node(_name, _with_services(_step.run))
    if _step.choose:
        _graph.add_conditional_edges(_name, _with_services(_step.choose), list(_step.next))
    else:
        _graph.add_edge(_name, _step.next[0])

currency_graph = _graph.compile()


def look_up(asked: Typed | Request, language: Language, services: Services, run_id: str | None = None) -> Outcome:
    """The same `run_id` and figures get the same commentary, without a second model call."""
    try:
        outcome: Outcome = currency_graph.invoke(
            CurrencyInput(asked, language, run_id or uuid4().hex), context=services
        )["outcome"]
    except Refusal as refusal:
        return refusal.refused
    return outcome
