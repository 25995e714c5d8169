"""A reply that nobody called for has to be surer, and shorter, than one that somebody did."""

import re

from graphs.answer.outcome import Answered, Citation
from graphs.answer.run import Run
from knowledge.evidence import Query
from knowledge.language.glossary import subjects_in
from knowledge.language.names import known_names, mentions
from knowledge.language.questions import leans_on_thread
from knowledge.language.text import reading_length, sentence_spans

_A_CLEAR_LEAD = 0.5
_WORTH_ADDING = 1.0
_LONGEST_GREETING = 30
_COMPOUND = re.compile(r"[一-鿿]{4,}")


def worth_saying_unasked(run: Run, bar: float) -> Answered | None:
    """What a model wrote has passed a judge, and needs no higher bar."""
    answer = run.outcome
    if not isinstance(answer, Answered) or not run.is_sure or run.unchecked:
        return None
    if any(citation.evidence.score is None for citation in answer.citations):
        return None
    if not answer.is_quotation:
        return answer
    best = max(answer.citations, key=_score)
    elsewhere = (each for each in answer.citations if each.is_runner_up and each.evidence.title != best.evidence.title)
    if best.evidence.probability < bar or any(_score(best) - _score(each) < _A_CLEAR_LEAD for each in elsewhere):
        return None
    kept = tuple(
        claim
        for claim in answer.claims
        if not claim.citations[0].is_runner_up or _score(best) - _score(claim.citations[0]) < _WORTH_ADDING
    )
    shown = "\n".join(f"{each.evidence.heading}\n{each.quote}" for claim in kept for each in claim.citations)
    return None if _is_about_another_case(run.question.text, shown) else answer.model_copy(update={"claims": kept})


def without_greetings(text: str) -> str:
    """In a channel people open with "Hi all! New here.", which only blurs the search."""
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        if reading_length(sentence) > _LONGEST_GREETING or subjects_in(sentence) or re.search(r"[\d?？]", sentence):
            rest = text[start:]
            return text if leans_on_thread(Query(text=rest, earlier=(text[:start],))) else rest
    return text


def _is_about_another_case(question: str, shown: str) -> bool:
    """It names another place, or has 国内出張 where the question has 海外出張."""
    asked, given = known_names(question), known_names(shown)
    for kind in {name.kind for name in asked}:
        is_missing = not any(name in given or mentions(shown, name) for name in asked if name.kind == kind)
        if is_missing and any(name.kind == kind for name in given):
            return True
    return any(
        compound[:2] not in shown and re.search(rf"[一-鿿]{{2}}{compound[2:]}", shown)
        for compound in _COMPOUND.findall(question)
    )


def _score(citation: Citation) -> float:
    return citation.evidence.score or 0
