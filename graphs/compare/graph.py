"""Puts one question, and nothing else, to several models at once."""

import operator
import secrets
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from graphs.checks.values import without_new_addresses
from graphs.compare.differences import main_difference
from graphs.compare.outcome import Contrast, Opinion
from graphs.llm.gateway import Gateway
from graphs.llm.provider import ModelUnavailable, Provider
from knowledge.language.text import language_of

_INSTRUCTIONS = {
    "en": "Answer in English. Open with the direct answer in one sentence, then explain in at most 150 words.",
    "ja": "日本語で答えてください。最初の一文で結論を述べ、続けて300字以内で説明してください。",
}


@dataclass(frozen=True)
class Services:
    gateway: Gateway
    models: Mapping[str, Provider]
    run_id: str


@dataclass
class CompareState:
    question: str
    opinions: Annotated[list[Opinion], operator.add] = field(default_factory=list)
    contrasted: Contrast | None = None


@dataclass
class Consulted:
    question: str
    name: str


def consult(state: Consulted, runtime: Runtime[Services]) -> dict[str, Any]:
    services, started = runtime.context, time.perf_counter()
    instructions = _INSTRUCTIONS[language_of(state.question)]
    try:
        reply = services.gateway.write(services.run_id, services.models[state.name], instructions, state.question)
        text = without_new_addresses(reply.text.strip(), state.question)
        said: dict[str, Any] = {"text": text, "tokens": reply.input_tokens + reply.output_tokens}
    except ModelUnavailable as error:
        said = {"trouble": error.trouble}
    return {"opinions": [Opinion(name=state.name, seconds=time.perf_counter() - started, **said)]}


def contrast(state: CompareState) -> dict[str, Any]:
    answers = {opinion.name: opinion.text for opinion in state.opinions if not opinion.trouble}
    return {"contrasted": Contrast(answered=len(answers), difference=main_difference(state.question, answers))}


def to_every_model(state: CompareState, runtime: Runtime[Services]) -> list[Send]:
    return [Send("consult", Consulted(state.question, name)) for name in runtime.context.models]


_graph = StateGraph(CompareState, context_schema=Services)
_graph.add_node(consult, input_schema=Consulted).add_node(contrast)
_graph.add_conditional_edges(START, to_every_model, ["consult"])
_graph.add_edge("consult", "contrast")

compare_graph = _graph.compile()


def compare(question: str, gateway: Gateway, models: Mapping[str, Provider]) -> Iterator[Opinion | Contrast]:
    """Each opinion as it arrives, so that a slow model holds up no other; then the contrast."""
    services = Services(gateway, models, f"compare-{secrets.token_hex(6)}")
    for update in compare_graph.stream(CompareState(question), {"max_concurrency": len(models) + 1}, context=services):
        yield update["consult"]["opinions"][0] if "consult" in update else update["contrast"]["contrasted"]
