from typing import Literal
from uuid import uuid4

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from graphs.currency import nodes
from graphs.currency.outcome import Outcome
from graphs.currency.request import MonthlyRequest, Refusal, Request, Typed
from graphs.currency.state import CurrencyInput, CurrencyState, Services
from knowledge.language.text import Language


def after_fetching(state: CurrencyState) -> Literal["review", "tabulate"]:
    return "tabulate" if isinstance(state.request, MonthlyRequest) else "review"


def after_reporting(state: CurrencyState, runtime: Runtime[Services]) -> Literal["comment", "__end__"]:
    gateway = runtime.context.gateway
    return "comment" if gateway and gateway.has_model else "__end__"


_graph = StateGraph(CurrencyState, context_schema=Services, input_schema=CurrencyInput)
_graph.add_sequence([nodes.understand, nodes.fetch])
_graph.add_sequence([nodes.review, nodes.report])
_graph.add_node(nodes.comment).add_node(nodes.tabulate)
_graph.add_edge(START, "understand")
_graph.add_conditional_edges("fetch", after_fetching)
_graph.add_conditional_edges("report", after_reporting)
_graph.add_edge("comment", END).add_edge("tabulate", END)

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
