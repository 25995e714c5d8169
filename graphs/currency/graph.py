from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from graphs.currency.outcome import Outcome
from graphs.currency.request import Refusal, Request, Typed
from graphs.currency.state import CurrencyInput, CurrencyState, Services
from graphs.currency.steps import FIRST, STEPS
from knowledge.language.text import Language

if TYPE_CHECKING:
    from langgraph.pregel import Pregel


@cache
def currency_graph() -> "Pregel[Any, Services, Any, Any]":
    """Built on first use: LangGraph is slow to import, and `jibiki erase` loads every feature's handlers."""
    from langgraph.graph import START, StateGraph
    from langgraph.runtime import Runtime

    def with_services(function: Callable[[CurrencyState, Services], Any]) -> Any:
        def node(state: CurrencyState, runtime: Runtime[Services]) -> Any:
            return function(state, runtime.context)

        return node

    graph = StateGraph(CurrencyState, context_schema=Services, input_schema=CurrencyInput)
    graph.add_edge(START, FIRST)
    for name, step in STEPS.items():
        graph.add_node(name, with_services(step.run))
        if step.choose:
            graph.add_conditional_edges(name, with_services(step.choose), list(step.next))
        else:
            graph.add_edge(name, step.next[0])
    return graph.compile()


def look_up(asked: Typed | Request, language: Language, services: Services, run_id: str | None = None) -> Outcome:
    """The same `run_id` and figures get the same commentary, without a second model call."""
    try:
        outcome: Outcome = currency_graph().invoke(
            CurrencyInput(asked, language, run_id or uuid4().hex), context=services
        )["outcome"]
    except Refusal as refusal:
        return refusal.refused
    return outcome
