"""A question with its expected answer, and what Jibiki made of it."""

from graphs.answer.outcome import Answered, HandedOver
from graphs.answer.run import Run
from knowledge.language.text import fold
from knowledge.value import Value


class Expected(Value):
    answerable: bool | None = None
    """None when nobody has said: such a question is asked, but not marked."""
    documents: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()


class Result(Value):
    """Each mark is None for a question that it does not apply to."""

    question: str
    earlier: tuple[str, ...] = ()
    expected: Expected
    outcome: str
    retrieved: tuple[str, ...] = ()
    cited: str | None = None
    quote: str = ""
    """Taken from the first citation."""
    shown: tuple[str, ...] = ()
    """Every quote in the reply, whether as the answer or as the closest."""
    text: str = ""
    """What a chat model wrote."""
    text_agrees: bool | None = None
    score: float | None = None
    """The score of the best passage, whether or not it was used."""
    run: str = ""
    seconds: float = 0
    tokens: int = 0
    prompt_tokens: int = 0
    model_failed: bool = False

    @property
    def answered(self) -> bool:
        return self.outcome == "answered"

    @property
    def found(self) -> bool | None:
        if not (self.expected.answerable and self.expected.documents):
            return None
        return any(document in self.expected.documents for document in self.retrieved[:3])

    @property
    def helped(self) -> bool | None:
        """Whether the reply shows the answer within its first three quotes, sure or not."""
        if not (self.expected.answerable and self.expected.answers):
            return None
        return any(map(self._holds_answer, self.shown[:3] or [self.quote]))

    @property
    def outright(self) -> bool | None:
        return self.answered if self.expected.answerable else None

    @property
    def solved(self) -> bool | None:
        if not self.expected.answerable:
            return None
        if self.expected.documents:
            return self.answered and self.cited in self.expected.documents
        if self.text_agrees is not None:
            return self.text_agrees
        return self._holds_answer(self.quote) if self.expected.answers else None

    @property
    def refused(self) -> bool | None:
        return not self.answered if self.expected.answerable is False else None

    @property
    def right(self) -> bool | None:
        """Whether an answer that was given deserved to be."""
        if not self.answered:
            return None
        return False if self.expected.answerable is False else self.solved

    @property
    def quoted(self) -> bool | None:
        is_marked = self.solved and self.expected.documents and self.expected.answers
        return self._holds_answer(self.quote) if is_marked else None

    def _holds_answer(self, quote: str) -> bool:
        return any(_squeezed(answer) in _squeezed(quote) for answer in self.expected.answers)


def result_of(run: Run, expected: Expected) -> Result:
    claims = run.outcome.claims if isinstance(run.outcome, Answered) else ()
    first = claims[0].citations[0] if claims else None
    shown = (
        run.outcome.closest if isinstance(run.outcome, HandedOver) else [c for each in claims for c in each.citations]
    )
    scores = [finding.evidence.score for finding in run.trace.findings if finding.evidence.score is not None]
    return Result(
        question=run.question.text,
        earlier=run.question.query().earlier,
        expected=expected,
        outcome=run.outcome.kind,
        retrieved=tuple(run.retrieved),
        cited=first and (first.evidence.document or first.evidence.url or first.evidence.title),
        quote=first.quote if first else "",
        shown=tuple(dict.fromkeys(citation.quote for citation in shown)),
        text=" ".join(claim.text for claim in claims if claim.text),
        score=max(scores, default=None),
        run=run.id,
        seconds=run.seconds,
        tokens=run.usage.tokens,
        prompt_tokens=run.usage.input_tokens,
        model_failed=run.model_trouble is not None,
    )


def _squeezed(text: str) -> str:
    return "".join(fold(text).split())
