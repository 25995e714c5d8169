"""The answer graph's steps. Each returns the part of the state that it changes."""

import logging
from collections.abc import Iterable
from typing import Any

from langgraph.runtime import Runtime

from graphs.answer.condense import best_sentences
from graphs.answer.corrections import with_corrections
from graphs.answer.fault import Fault
from graphs.answer.outcome import Claim, HandedOver, NeedsDetail
from graphs.answer.partial import assembled
from graphs.answer.reading import reading_for, whole_page
from graphs.answer.reasoner import DraftedClaim
from graphs.answer.state import AnswerState, Services
from graphs.tools import Gathered, best_first, gather_from
from knowledge.evidence import Evidence
from knowledge.language.terms import terms
from knowledge.ranking.fitted import odds_from_reranker
from knowledge.web import WebUnavailable

log = logging.getLogger(__name__)

Update = dict[str, Any]

PASS_MARK = 0.65
_LOOKED_UP = 8
_ROOM_FOR_LOOKUPS = 3000
_MOST_PAGES = 2


def gather(state: AnswerState, runtime: Runtime[Services]) -> Update:
    question, tools = state.question, runtime.context.tools
    whole = question.query(state.rewritten.search if state.rewritten else None)
    parts = {whole.text: whole} if state.rewritten else question.parts()
    if depth := runtime.context.depth:
        parts = {part: query.model_copy(update={"depth": depth}) for part, query in parts.items()}
    outside = [] if state.rewritten else [(tool, question.query(question.text)) for tool in tools if not tool.local]
    gathered = {
        part: gather_from([(tool, query) for tool in tools if tool.local] + outside * (at == 0), question.audience)
        for at, (part, query) in enumerate(parts.items())
    }
    unchecked = [name for each in gathered.values() for name in each.unchecked]
    found: dict[str, list[Evidence]] = {part: [] for part in parts}
    # An outside tool gets the whole message once. What it says goes to the part that shares most words with it.
    for part, item in ((part, item) for part, each in gathered.items() for item in each.evidence):
        is_outside = len(parts) > 1 and any(tool.name == item.tool for tool, _ in outside)
        found[_nearest_part(item, parts) if is_outside else part].append(item)
    found = {part: best_first(with_corrections(part, items, runtime.context.reranker)) for part, items in found.items()}
    everything = [item for items in found.values() for item in items]
    return {"found": found, "all_found": everything, "searches": list(parts), "unchecked": unchecked}


def grade(state: AnswerState, runtime: Runtime[Services]) -> Update:
    graded = runtime.context.reasoner.grade(state.question, state.found)
    return {
        "relevant": graded.relevant,
        "seen": graded.seen,
        "closest": graded.closest,
        "is_doubtful": graded.is_doubtful,
    }


def rewrite(state: AnswerState, runtime: Runtime[Services]) -> Update:
    return {"rewritten": runtime.context.reasoner.rewrite(state.question, runtime.context.document_languages())}


def search_web(state: AnswerState, runtime: Runtime[Services]) -> Update:
    query = state.rewritten.web_search if state.rewritten else state.question.text
    assert query
    pages = _from_web(query, runtime.context)
    return {
        "web_search": query,
        "found": {query: pages.evidence},
        "all_found": pages.evidence,
        "unchecked": pages.unchecked,
    }


def look_up(state: AnswerState, runtime: Runtime[Services]) -> Update:
    """Runs the look-ups that the draft asked for. The model has read documents, so only local tools get its words."""
    assert state.drafted
    services, question, lookups = runtime.context, state.question, state.drafted.lookups
    requests = [
        (tool, question.query(query).model_copy(update={"asked_for": question.text}))
        for name, query in lookups
        for tool in services.tools
        if tool.name == name and tool.local
    ]
    gathered = gather_from(requests, question.audience)
    found, web_search = best_first(gathered.evidence), state.web_search
    read = "\n".join(item.text for item in state.relevant)
    unread = [item for item in found if item.score is not None and item.text not in read][:_LOOKED_UP]
    new = [item for item in found if item.score is None] + reading_for(unread, services.read_page, _ROOM_FOR_LOOKUPS)
    wanted = [state.evidence[query] for name, query in lookups if name == "page" and query in state.evidence]
    pages_read = [piece for item in wanted[:_MOST_PAGES] for piece in whole_page(item, services.read_page)]
    new = pages_read + new
    wants_web = any(name == "web" for name, _ in lookups) and not web_search
    if wants_web and (web_search := services.reasoner.rewrite(question, services.document_languages()).web_search):
        pages = _from_web(web_search, services)
        new += best_sentences(
            web_search,
            [page for page in pages.evidence if (page.score or 0) > odds_from_reranker(0)],
            services.reranker,
        )
        found, gathered.unchecked = found + pages.evidence, gathered.unchecked + pages.unchecked
    replaced = {item.page for item in pages_read}
    kept = [item for item in state.relevant if item.page not in replaced]
    known = {item.text for item in kept}
    new = list({item.text: item for item in new if item.text not in known}.values())
    return {
        "relevant": kept + new,
        "is_doubtful": False,
        "seen": new,
        "all_found": found,
        "lookups": [f"{tool.name}: {query.text}" for tool, query in requests]
        + [f"page: {item.title}" for item in wanted],
        "web_search": web_search,
        "unchecked": gathered.unchecked,
    }


def condense(state: AnswerState, runtime: Runtime[Services]) -> Update:
    return {"relevant": best_sentences(state.web_search or "", state.relevant, runtime.context.reranker)}


def draft(state: AnswerState, runtime: Runtime[Services]) -> Update:
    critique = [fault.critique for fault in state.critique]
    drafted = runtime.context.reasoner.draft(state.question, state.evidence, critique)
    return {"drafted": drafted, "reason": "cannot_answer"}


def check(state: AnswerState, runtime: Runtime[Services]) -> Update:
    return _verdict(state, runtime.context) | {"checks": state.checks + 1}


def _verdict(state: AnswerState, services: Services) -> Update:
    assert state.drafted
    drafted, question = state.drafted, state.question
    checked = [_checked(claim, state, services) for claim in drafted.claims]
    passed = {at: claim for at, claim in enumerate(checked) if isinstance(claim, Claim)}
    faults = [fault for each in checked if isinstance(each, list) for fault in each]
    # A part is given up only when no second draft can mend it.
    is_last = state.checks > 0 or not services.can_redraft()
    if not (answer := assembled(drafted, passed, may_leave_open=is_last)):
        return {"critique": faults, "faults": faults, "reason": "failed_checks"}
    judgement = None if answer.is_quotation else services.reasoner.judge(question, answer)
    if judgement is None:
        return {"outcome": answer}
    judged = {"scores": judgement.scores, "held": answer}
    if judgement.objection:
        faults.append(Fault("unfaithful", judgement.objection))
        upheld = {at: claim for at, claim in passed.items() if claim not in judgement.unsupported}
        is_last = is_last or not services.can_redraft()
        if not (answer := assembled(drafted, upheld, may_leave_open=is_last)):
            return judged | {"critique": faults, "faults": faults, "reason": "failed_checks"}
    if judgement.scores.mean < PASS_MARK:
        return judged | {"critique": [], "faults": faults, "reason": "low_score"}
    return judged | {"outcome": answer, "faults": faults}


def _checked(claim: DraftedClaim, state: AnswerState, services: Services) -> Claim | list[Fault]:
    from graphs.answer.checks import check_claim  # Its patterns are slow to compile, and local mode writes no claims.

    return check_claim(claim, state.evidence, state.question, services.today, services.holidays)


def ask_back(state: AnswerState) -> Update:
    asked = (state.drafted and state.drafted.ask_back) or (state.rewritten and state.rewritten.ask_back)
    return {"outcome": asked or NeedsDetail()}


def hand_over(state: AnswerState) -> Update:
    if state.closest:
        shown = {citation.part for citation in state.closest}
        lacking = tuple(part for part in state.found if len(state.found) > 1 and part not in shown)
        return {"outcome": HandedOver(reason="not_sure", closest=tuple(state.closest), unanswered=lacking)}
    return {"outcome": HandedOver(reason=state.reason, draft=state.held)}


def _nearest_part(evidence: Evidence, parts: Iterable[str]) -> str:
    words = set(terms(f"{evidence.heading} {evidence.text}"))
    return max(parts, key=lambda part: len(words.intersection(terms(part))))


def _from_web(query: str, services: Services) -> Gathered:
    assert services.web
    try:
        pages = services.web.search(query)
    except WebUnavailable as error:
        log.warning("%s", error)
        return Gathered(unchecked=["web"])
    scores = map(odds_from_reranker, services.reranker.score(query, [f"{page.title}\n{page.text}" for page in pages]))
    return Gathered(best_first(page.model_copy(update={"score": at}) for page, at in zip(pages, scores, strict=True)))
