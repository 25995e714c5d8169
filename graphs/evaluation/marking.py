"""The marks that need a chat model: whether a written answer is right, and whether the judge can tell."""

import secrets
from collections.abc import Iterable

from graphs.answer.chat import ChatReasoner
from graphs.answer.outcome import Answered, Citation, Claim
from graphs.answer.question import Question
from graphs.answer.reasoner import Grading
from graphs.evaluation.figures import Rate
from graphs.evaluation.results import Result
from graphs.llm.gateway import DATA_ONLY, Form, Gateway
from graphs.llm.provider import ModelUnavailable
from knowledge.audience import STAFF
from knowledge.evidence import Evidence
from knowledge.value import Value

_MARK = f"""Decide whether the answer says what one of the reference answers says, in any words or language.
More detail is fine; a contradiction, or a missing main point, is not.
{DATA_ONLY}"""


class Marking(Form):
    reason: str
    agrees: bool


class LabelledAnswer(Value):
    question: str
    passages: tuple[str, ...]
    answer: str
    supported: bool


class JudgeFigures(Value):
    caught: Rate
    """Of the unsupported answers, those that the judge objected to."""
    passed: Rate
    """Of the supported answers, those that it let through."""
    precision: Rate
    """Of the judge's objections, those that were right."""
    failed: int
    """Calls that gave no verdict."""


def with_text_marked(result: Result, gateway: Gateway) -> Result:
    if not (result.text and result.expected.answers):
        return result
    content = {"question": result.question, "reference_answers": result.expected.answers, "answer": result.text}
    try:
        marking = gateway.ask(f"{result.run}-marking", "main", Marking, _MARK, content)
    except ModelUnavailable:
        return result.model_copy(update={"model_failed": True})
    return result.model_copy(update={"text_agrees": marking.agrees})


def score_judge(cases: Iterable[LabelledAnswer], gateway: Gateway) -> JudgeFigures:
    reasoner = ChatReasoner(gateway, f"judge-{secrets.token_hex(6)}", Grading(), {})
    verdicts, failures = [], []
    for case in cases:
        passages = (Evidence(title=f"passage {number}", text=text) for number, text in enumerate(case.passages, 1))
        claim = Claim(text=case.answer, citations=tuple(Citation(evidence=item, quote=item.text) for item in passages))
        try:
            judgement = reasoner.judge(Question(text=case.question, audience=STAFF), Answered(claims=(claim,)))
            verdicts.append((case.supported, judgement.objection is not None))
        except ModelUnavailable as error:
            failures.append(error)
    if failures and not verdicts:
        raise failures[0]
    return JudgeFigures(
        caught=Rate.of(objected for supported, objected in verdicts if not supported),
        passed=Rate.of(not objected for supported, objected in verdicts if supported),
        precision=Rate.of(not supported for supported, objected in verdicts if objected),
        failed=len(failures),
    )
