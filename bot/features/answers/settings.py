from typing import Self

from pydantic import Field, model_validator

from bot.app.section import Channel, Section, Url
from bot.app.settings import Settings
from graphs.answer.reasoner import GraderExample, Grading
from knowledge.ranking.fitted import BARS, Bars


class Example(Section):
    question: str
    passage: str
    relevant: bool


class Answers(Section):
    strictness: float = Field(default=0.5, ge=0, le=1)
    sure: float = Field(default=BARS.sure, gt=0, lt=1)
    closest: float = Field(default=BARS.closest, gt=0, lt=1)
    listen: tuple[Channel, ...] = ()
    sure_unasked: float = Field(default=0.93, gt=0, lt=1)
    grader_examples: tuple[Example, ...] = ()
    help_links: dict[str, Url] = Field(default_factory=dict)
    remind_after_hours: float = Field(default=24, gt=0)

    @model_validator(mode="after")
    def _bars_are_in_order(self) -> Self:
        if self.closest > self.sure:
            raise ValueError(f"closest ({self.closest:g}) must not be above sure ({self.sure:g})")
        return self

    @property
    def grading(self) -> Grading:
        examples = [GraderExample(**dict(example)) for example in self.grader_examples]
        return Grading(self.strictness, examples, Bars(sure=self.sure, closest=self.closest))


class AnswerSettings(Settings):
    answers: Answers = Answers()
