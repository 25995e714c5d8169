"""What the chat model is asked, and the forms that it fills in. Each form has its reason before its verdict."""

from pydantic import Field, field_validator

from graphs.llm.gateway import DATA_ONLY, Form
from graphs.risk.digest import Level
from graphs.risk.lenses import Lens

READ = f"""These articles tell of one event. Read them for a procurement team, and write in the language given.
- what, where, severity: the facts, from the articles alone.
- summary: two sentences. Use no number that the articles do not state, and no links.
- lenses: each kind of business risk that the event carries. Leave it empty if there is none, or if the event is of
  the sort that readers marked as not_relevant. When in doubt, keep it.
- is_news: false if the articles only look back on an old event, or add nothing that matters to already_reported.
{DATA_ONLY}"""


class EventReading(Form):
    reason: str
    what: str
    where: str
    severity: str
    summary: str
    lenses: list[Lens]
    is_news: bool


ASSESS = f"""Assess what the event means for the subject, which is a vendor of our company or our company itself.
Several names are vendors in the same position: assess them as one. Write one sentence a field, in the language given.
- quote: the sentence of an article that supports your verdict, copied letter for letter, untranslated.
- risk: what threatens the subject. knock_on: what follows for our company. Use no number that you were not given.
- mitigation: one concrete step for our company to take now.
- level: High if our supply or operations stop or soon will; Middle if delay, cost or compliance trouble is likely;
  Low if it only bears watching. Weigh the subject's criticality. Null only if the event does not touch the subject: a
  namesake, a passing mention or another place. Missing a risk is worse than a false alarm.
If there is a critique of your last attempt, mend what it names. {DATA_ONLY}"""


class Assessment(Form):
    reason: str
    quote: str
    risk: str
    knock_on: str
    mitigation: str
    level: Level | None

    @field_validator("level", mode="before")
    @classmethod
    def _in_our_words(cls, level: object) -> object:
        """Some vendors do not hold their models to the schema."""
        return level.title().replace("Medium", "Middle") if isinstance(level, str) else level


JUDGE = f"""Review a risk assessment before a procurement lead sees it. Say in the critique what to mend. Score from
0 to 10: validity (it follows from the articles), specificity (it is about this subject, and the mitigation can be
acted on), consistency (the level fits the reasoning) and coverage (no major effect is missed). {DATA_ONLY}"""


class AssessmentReview(Form):
    critique: str
    validity: int = Field(ge=0, le=10)
    specificity: int = Field(ge=0, le=10)
    consistency: int = Field(ge=0, le=10)
    coverage: int = Field(ge=0, le=10)

    @property
    def total(self) -> int:
        return self.validity + self.specificity + self.consistency + self.coverage
