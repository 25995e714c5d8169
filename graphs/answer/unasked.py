"""A reply that nobody called for has to be surer, and shorter, than one that somebody did."""

import math
import re

from graphs.answer.outcome import Answered, Citation
from graphs.answer.run import Run
from graphs.answer.vagueness import SAYS_NOTHING
from knowledge.evidence import Query
from knowledge.language import glossary
from knowledge.language.glossary import searchable, subjects_in
from knowledge.language.names import known_names, mentions
from knowledge.language.questions import leans_on_thread
from knowledge.language.terms import is_content, terms
from knowledge.language.text import fold, reading_length, sentence_spans

_A_LEAD = 0.75
_A_CLEAR_LEAD = 2.5
_LONGEST_GREETING = 30
_COMPOUND = re.compile(r"[一-鿿]{4,}")
_WORD = re.compile(r"[a-z][a-z0-9-]+|[一-鿿]{2,}|[ァ-ヺー]{2,}")
_MERE_MANNER = SAYS_NOTHING | frozenset(
    terms("often usually really just again also still pls thanks ok okay take getting whats anybody 場合 必要 可能")
)
_VOCATIVE = re.compile(
    r"(?:^|[。！!\n])\s*([^\s、。]{1,8})(?:さん|様|くん|ちゃん)[、,\s]"
    r"|(?:^|[.!]\s)(?:[Hh](?:i|ey|ello) )?([A-Z][a-z]+)(?:,|\s-)\s|^[Hh](?:i|ey|ello) ([A-Z][a-z]+)\b|, ([A-Z][a-z]+)\?"
)
_NOBODY_IN_PARTICULAR = re.compile(
    r"みな|皆|情シス|総務|人事|経理|hi|hey|hello|all|everyone|team|folks|guys|people|sorry|also|so|ok|okay|thanks|morning"
    r"|question|help|please|btw|anyone|wait|actually|ugh|oh|hmm|well|again|right",
    re.IGNORECASE,
)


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
    rivals = (each.evidence for each in run.trace.findings[1:] if best.evidence.said or not each.evidence.said)
    lead = _score(best) - max((each.score or 0 for each in rivals), default=-math.inf)
    read = f"{best.evidence.heading}\n{best.evidence.text}"
    if lead < _A_LEAD or _is_about_another_case(run.question.text, read):
        return None
    # A word that the passage lacks is often what sets the case apart: a team dinner, an uncle's funeral.
    if _lacks_a_word(run.question.text, read) and (best.evidence.probability < bar or lead < _A_CLEAR_LEAD):
        return None
    is_marked = best.evidence.is_corrected or best.evidence.corrects
    kept = (claim for claim in answer.claims if is_marked or not claim.citations[0].is_runner_up)
    return answer.model_copy(update={"claims": tuple(kept)})


def addresses_someone(text: str) -> bool:
    """By name, with no mention."""
    names = (next(filter(None, found.groups())) for found in _VOCATIVE.finditer(text))
    return any(not _NOBODY_IN_PARTICULAR.fullmatch(name) for name in names)


def without_greetings(text: str) -> str:
    """In a channel people open with "Hi all! New here.", which only blurs the search."""
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        if reading_length(sentence) > _LONGEST_GREETING or subjects_in(sentence) or re.search(r"[\d?？]", sentence):
            rest = text[start:]
            return text if leans_on_thread(Query(text=rest, earlier=(text[:start],))) else rest
    return text


def _lacks_a_word(question: str, passage: str) -> bool:
    """In any of the glossary's names for it."""
    known, findable = {*terms(passage), *_MERE_MANNER}, searchable(passage)
    for subject in subjects_in(question):
        if glossary.mentions(subject, findable):
            known.update(terms(", ".join(subject.en + subject.ja)))
    pieces = ([term for term in terms(word) if is_content(term)] for word in _WORD.findall(fold(question)))
    return any(2 * sum(term in known for term in each) < len(each) for each in pieces)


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
