"""The entry point of the answer graph: picks the mode, runs it, and keeps the trace."""

import logging
import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from importlib import import_module
from typing import Any

from graphs.answer.local import MOST_QUOTES, LocalReasoner
from graphs.answer.outcome import Failed
from graphs.answer.question import LONGEST_QUESTION, Question
from graphs.answer.reasoner import Grading, Reasoner
from graphs.answer.run import Finding, Run, Trace, save_run
from graphs.answer.state import AnswerInput, AnswerState, Services
from graphs.llm.gateway import Gateway
from graphs.llm.provider import ModelUnavailable
from graphs.tools import Tool, best_first, gather_from
from knowledge.audience import Audience
from knowledge.evidence import Evidence, Query
from knowledge.language.text import shorten
from knowledge.models.encoders import Reranker
from knowledge.shortfall import Shortfall
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.web import Web

log = logging.getLogger(__name__)

_EXCERPT = 120


@dataclass(frozen=True)
class Answerer:
    database: Database
    gateway: Gateway
    reranker: Reranker
    tools: Sequence[Tool]
    web: Web | None
    grading: Grading
    document_languages: Callable[[], Sequence[str]]
    shortfalls_of: Callable[[Query, Audience], Sequence[Shortfall]] = lambda query, audience: ()
    page_of: Callable[[Audience, Evidence], Sequence[Evidence]] = lambda audience, found: ()
    today: Callable[[], date] = lambda: now().date()
    holidays: str | None = None

    def answer(self, question: Question, run_id: str | None = None) -> Run:
        """A job that is resumed passes the same id, and its model calls are not paid for again."""
        started = time.perf_counter()
        run = self._with_shortfalls(self._decide(question, run_id or secrets.token_hex(6)), question)
        run = run.model_copy(update={"usage": self.gateway.usage(run.id), "seconds": time.perf_counter() - started})
        save_run(self.database, run)
        return run

    def warm_up(self) -> None:
        """Imports now what takes half a second. Commands that answer nothing never do."""
        import_module("graphs.answer.graph")
        if self.gateway.has_model:
            import_module("graphs.answer.chat")

    def inside_the_company(self) -> "Answerer":
        """With no web search, and no tool that sends a query out."""
        return replace(self, tools=[tool for tool in self.tools if tool.local], web=None)

    def needs_wider_audience(self, question: Question, wider: Audience) -> bool:
        """Whether the answer seems to need a source that only the wider audience may read. Asks no chat model."""
        # An outside tool that the narrower audience may use will be asked anyway, so it is not asked here too.
        tools = (tool for tool in self.tools if tool.local or not question.audience.may_read(tool.audience))
        requests = [(tool, question.query(None if tool.local else question.text)) for tool in tools]
        found = best_first(gather_from(requests, wider).evidence)
        # Halfway between the bars: a move to the DM is not worth it for a passage that merely looks close.
        least = (self.grading.bars.sure + self.grading.bars.closest) / 2
        # Nor is it for what someone once said, where a page goes before that.
        needed = [item for at, item in enumerate(found) if item.score is None or at < (1 if item.said else MOST_QUOTES)]
        return not question.audience.may_read_all(item.label for item in needed if item.probability >= least)

    def _with_shortfalls(self, run: Run, question: Question) -> Run:
        if not run.trace.searches:
            return run
        found = tuple(self.shortfalls_of(question.query(), question.audience))
        return run.model_copy(update={"shortfalls": found, "labels": run.labels | {each.label for each in found}})

    def _decide(self, question: Question, run_id: str) -> Run:
        if not question.text.strip() or len(question.text) > LONGEST_QUESTION:
            refusal = Failed(reason="too_long" if question.text.strip() else "empty")
            excerpt = question.model_copy(update={"text": shorten(question.text, _EXCERPT)})
            return Run(id=run_id, at=now(), question=excerpt, outcome=refusal)
        trouble = None
        if self.gateway.has_model:
            try:
                return self._run_graph(question, run_id, self._chat_services(run_id, question.audience))
            except ModelUnavailable as error:
                log.warning("%s Answering with local models.", error)
                trouble = error.trouble
        run = self._run_graph(question, run_id, self._services(LocalReasoner(self.reranker, self.grading)))
        return run.model_copy(update={"model_trouble": trouble})

    def _chat_services(self, run_id: str, audience: Audience) -> Services:
        from graphs.answer.chat import PASSAGES_SEARCHED, ChatReasoner

        read_page, today = partial(self.page_of, audience), self.today()
        chat = ChatReasoner(self.gateway, run_id, self.grading, self._tools_for_drafting(audience), read_page, today)
        return replace(
            self._services(chat),
            can_redraft=chat.can_redraft,
            read_page=read_page,
            depth=PASSAGES_SEARCHED,
            today=today,
            holidays=self.holidays,
        )

    def _tools_for_drafting(self, audience: Audience) -> dict[str, str]:
        local = {tool.name: tool.description for tool in self.tools if tool.local and audience.may_read(tool.audience)}
        return local | ({"web": "General knowledge that is not about the company."} if self.web else {})

    def _services(self, reasoner: Reasoner) -> Services:
        return Services(reasoner, self.tools, self.reranker, self.web, self.document_languages)

    def _run_graph(self, question: Question, run_id: str, services: Services) -> Run:
        from graphs.answer.graph import answer_graph

        steps: list[tuple[str, float]] = []
        values: Any = {}
        clock = time.perf_counter()
        for mode, chunk in answer_graph.stream(
            AnswerInput(question), context=services, stream_mode=["updates", "values"]
        ):
            if mode == "values":
                values = chunk
            else:
                steps.append((next(iter(chunk)), round(time.perf_counter() - clock, 3)))
                clock = time.perf_counter()
        state = AnswerState(**values)
        assert state.outcome
        return Run(
            id=run_id,
            at=now(),
            question=question.without_others_words(),
            outcome=state.outcome,
            trace=_trace(state, steps),
            labels=question.history_labels | {evidence.label for evidence in state.seen},
            unchecked=tuple(dict.fromkeys(state.unchecked)),
        )


def _trace(state: AnswerState, steps: list[tuple[str, float]]) -> Trace:
    # A web page's text changes when it is condensed, so it is recognised by its address.
    kept = {item.url if item.tool == "web" else item.text for item in state.relevant}
    read = "\n".join(item.text for item in state.relevant if item.share_read)
    findings: dict[tuple[str, str], Finding] = {}
    for item in best_first(state.all_found):
        excerpt = item.model_copy(update={"text": shorten(item.text, _EXCERPT)})
        finding = Finding(evidence=excerpt, kept=item.text in kept or item.url in kept or item.text in read)
        findings.setdefault((item.document or item.heading, item.text), finding)
    return Trace(
        steps=tuple(steps),
        searches=tuple(state.searches),
        lookups=tuple(state.lookups),
        web_search=state.web_search,
        findings=tuple(findings.values()),
        faults=tuple(fault.code for fault in state.faults),
        scores=state.scores,
    )
