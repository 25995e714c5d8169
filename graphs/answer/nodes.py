"""The answer graph's steps. Each returns the part of the state that it changes."""

import logging
import math
from collections.abc import Iterable
from typing import Any

from langgraph.runtime import Runtime

from graphs.answer.checks import Fault, check_draft
from graphs.answer.condense import best_sentences
from graphs.answer.outcome import Answered, HandedOver, NeedsDetail
from graphs.answer.state import AnswerState, Services
from graphs.tools import gather_from
from knowledge.evidence import Evidence
from knowledge.web import WebUnavailable

log = logging.getLogger(__name__)

Update = dict[str, Any]

PASS_MARK = 0.65


def gather(state: AnswerState, runtime: Runtime[Services]) -> Update:
    query = state.question.query(state.rewritten.search if state.rewritten else None)
    gathered = gather_from([(tool, query) for tool in runtime.context.tools], state.question.audience)
    found = best_first(gathered.evidence)
    return {"found": found, "all_found": found, "searches": [query.text], "unchecked": gathered.unchecked}


def grade(state: AnswerState, runtime: Runtime[Services]) -> Update:
    graded = runtime.context.reasoner.grade(state.question, state.found)
    return {"relevant": graded.relevant, "seen": graded.seen}


def rewrite(state: AnswerState, runtime: Runtime[Services]) -> Update:
    return {"rewritten": runtime.context.reasoner.rewrite(state.question, runtime.context.document_languages())}


def search_web(state: AnswerState, runtime: Runtime[Services]) -> Update:
    web = runtime.context.web
    query = state.rewritten.web_search if state.rewritten else state.question.text
    assert web and query
    try:
        pages = web.search(query)
    except WebUnavailable as error:
        log.warning("%s", error)
        return {"web_search": query, "found": [], "unchecked": ["web"]}
    scores = runtime.context.reranker.score(query, [f"{page.title}\n{page.text}" for page in pages])
    found = best_first(page.model_copy(update={"score": score}) for page, score in zip(pages, scores, strict=True))
    return {"web_search": query, "found": found, "all_found": found}


def condense(state: AnswerState, runtime: Runtime[Services]) -> Update:
    return {"relevant": best_sentences(state.web_search or "", state.relevant, runtime.context.reranker)}


def draft(state: AnswerState, runtime: Runtime[Services]) -> Update:
    critique = [fault.critique for fault in state.critique]
    drafted = runtime.context.reasoner.draft(state.question, state.evidence, critique)
    return {"drafted": drafted, "drafts": state.drafts + 1, "reason": "cannot_answer"}


def check(state: AnswerState, runtime: Runtime[Services]) -> Update:
    assert state.drafted
    answer = check_draft(state.drafted, state.evidence)
    if not isinstance(answer, Answered):
        return {"critique": answer, "faults": answer, "reason": "failed_checks"}
    judgement = runtime.context.reasoner.judge(state.question, answer)
    if judgement is None:
        return {"outcome": answer}
    judged = {"scores": judgement.scores, "held": answer}
    if judgement.objection:
        faults = [Fault("unfaithful", judgement.objection)]
        return judged | {"critique": faults, "faults": faults, "reason": "failed_checks"}
    if judgement.scores.mean < PASS_MARK:
        return judged | {"critique": [], "reason": "low_score"}
    return judged | {"outcome": answer}


def ask_back(state: AnswerState) -> Update:
    asked = (state.drafted and state.drafted.ask_back) or (state.rewritten and state.rewritten.ask_back)
    return {"outcome": asked or NeedsDetail()}


def hand_over(state: AnswerState) -> Update:
    return {"outcome": HandedOver(reason=state.reason, draft=state.held)}


def best_first(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: -math.inf if item.score is None else -item.score)
