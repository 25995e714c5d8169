from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime

from graphs.answer import nodes
from graphs.answer.state import AnswerInput, AnswerState, Services
from graphs.answer.vagueness import is_too_vague


def at_start(state: AnswerState, runtime: Runtime[Services]) -> Literal["gather", "search_web", "ask_back"]:
    if state.question.web_only and runtime.context.web:
        return "search_web"
    return "ask_back" if is_too_vague(state.question) else "gather"


def after_grading(
    state: AnswerState, runtime: Runtime[Services]
) -> Literal["draft", "condense", "rewrite", "search_web", "hand_over"]:
    if state.web_search:
        return "condense" if state.relevant else "hand_over"
    if state.relevant:
        return "draft"
    if not state.rewritten:
        return "rewrite"
    return "search_web" if state.rewritten.web_search and runtime.context.web else "hand_over"


def after_rewriting(state: AnswerState) -> Literal["gather", "ask_back", "hand_over"]:
    assert state.rewritten
    if state.rewritten.ask_back:
        return "ask_back"
    return "gather" if state.rewritten.search else "hand_over"


def after_drafting(state: AnswerState) -> Literal["check", "look_up", "ask_back", "rewrite", "hand_over"]:
    assert state.drafted
    if state.drafted.lookups:
        return "look_up"
    if state.drafted.ask_back:
        return "ask_back"
    if state.drafted.claims or state.drafted.quotations:
        return "check"
    return "rewrite" if state.is_doubtful and not state.checks else "hand_over"


def after_checking(state: AnswerState, runtime: Runtime[Services]) -> Literal["draft", "hand_over", "__end__"]:
    if state.outcome:
        return "__end__"
    return "draft" if state.critique and state.checks == 1 and runtime.context.can_redraft() else "hand_over"


_graph = StateGraph(AnswerState, context_schema=Services, input_schema=AnswerInput)
_graph.add_sequence([nodes.gather, nodes.grade])
_graph.add_sequence([nodes.condense, nodes.draft])
_graph.add_node(nodes.rewrite).add_node(nodes.search_web).add_node(nodes.check)
_graph.add_node(nodes.look_up).add_node(nodes.ask_back).add_node(nodes.hand_over)
_graph.add_conditional_edges(START, at_start)
_graph.add_conditional_edges("grade", after_grading)
_graph.add_conditional_edges("rewrite", after_rewriting)
_graph.add_edge("search_web", "grade")
_graph.add_conditional_edges("draft", after_drafting)
_graph.add_edge("look_up", "draft")
_graph.add_conditional_edges("check", after_checking)
_graph.add_edge("ask_back", END).add_edge("hand_over", END)

answer_graph = _graph.compile()
