from pydantic import Field

from bot.app.section import Section, Url
from bot.app.settings import Settings
from graphs.answer.reasoner import GraderExample, Grading


class Example(Section):
    question: str
    passage: str
    relevant: bool


class Answers(Section):
    strictness: float = Field(default=0.5, ge=0, le=1)
    grader_examples: tuple[Example, ...] = ()
    help_links: dict[str, Url] = Field(default_factory=dict)
    remind_after_hours: float = Field(default=24, gt=0)

    @property
    def grading(self) -> Grading:
        return Grading(self.strictness, [GraderExample(**dict(example)) for example in self.grader_examples])


class AnswerSettings(Settings):
    answers: Answers = Answers()
