from typing import Literal
from uuid import uuid4

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from graphs.currency import nodes
from graphs.currency.outcome import Outcome
from graphs.currency.request import ConversionRequest, ExposureRequest, Refusal, Request, SheetRequest, Typed
from graphs.currency.state import CurrencyInput, CurrencyState, Services
from knowledge.language.text import Language


def after_understanding(state: CurrencyState) -> Literal["fetch", "weigh_exposure"]:
    return "weigh_exposure" if isinstance(state.request, ExposureRequest) else "fetch"


def after_fetching(state: CurrencyState) -> Literal["review", "tabulate", "convert"]:
    if isinstance(state.request, ConversionRequest):
        return "convert"
    return "tabulate" if isinstance(state.request, SheetRequest) else "review"


def after_reporting(state: CurrencyState, runtime: Runtime[Services]) -> Literal["comment", "__end__"]:
    gateway = runtime.context.gateway
    # Its checks follow one base.
    has_one_base = state.request and len({leg.base for leg in state.request.legs}) == 1 and not state.request.own
    return "comment" if gateway and gateway.has_model and has_one_base else "__end__"


_graph = StateGraph(CurrencyState, context_schema=Services, input_schema=CurrencyInput)
_graph.add_node(nodes.understand).add_node(nodes.fetch)
_graph.add_sequence([nodes.review, nodes.report])
_graph.add_node(nodes.comment).add_node(nodes.tabulate).add_node(nodes.convert).add_node(nodes.weigh_exposure)
_graph.add_edge(START, "understand")
_graph.add_conditional_edges("understand", after_understanding)
_graph.add_conditional_edges("fetch", after_fetching)
_graph.add_conditional_edges("report", after_reporting)
_graph.add_edge("comment", END).add_edge("tabulate", END).add_edge("convert", END).add_edge("weigh_exposure", END)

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
