from typing import Literal

from langgraph.graph import END, START, StateGraph

from graphs.risk import nodes
from graphs.risk.state import RiskInput, RiskState, Services


def at_start(state: RiskState) -> Literal["collect", "match"]:
    return "collect" if state.given is None else "match"


_graph = StateGraph(RiskState, context_schema=Services, input_schema=RiskInput)
_graph.add_sequence([nodes.collect, nodes.drop_seen_and_stale, nodes.fetch_and_store])
_graph.add_sequence([nodes.match, nodes.screen, nodes.merge, nodes.assess])
_graph.add_node(nodes.report)
_graph.add_conditional_edges(START, at_start)
_graph.add_edge("fetch_and_store", "match")
_graph.add_edge("assess", "report").add_edge("report", END)

risk_graph = _graph.compile()
