"""What the chat model is asked, and the forms that it fills in. Each form has its reason before its verdict."""

from typing import Any, Literal

from pydantic import Field, model_validator

from graphs.answer.outcome import Operation
from graphs.answer.reasoner import Role
from graphs.llm.gateway import DATA_ONLY, Form

GRADE = f"""Decide which passages help to answer the question. Read the question in the light of the thread.
A passage on the same topic that lacks the answer is not relevant. Strictness runs from 0 (keep any that might
help) to 1 (keep only those that state the answer). Follow any examples. {DATA_ONLY}"""


class Grades(Form):
    reason: str
    relevant_ids: list[str]


REWRITE = f"""An employee sent these messages to their company's assistant; the last is the question. A search of the
company's documents did not answer it.
- search: the question in other words, standing alone, with abbreviations spelled out, in the documents' language.
- about_company: true if the answer depends on the employer at all: its policies, benefits, people, customers,
  systems or plans, or if it says "we" or "our". When in doubt, true.
- web_search: if not about the company, a short web query with no private detail. Otherwise null.
- ask_back: only if the question is too vague to search for, one short question in its language. Otherwise null.
{DATA_ONLY}"""


class Rewriting(Form):
    reason: str
    search: str
    about_company: bool
    web_search: str | None
    ask_back: str | None


DRAFT = f"""Answer the employee's question from the evidence alone, briefly, in the language given. The evidence is
grouped by page, and much of it may be beside the point. A page's date and status stand on its first piece; "saved" is
only when its file was last written.

Write claims of a sentence or two, the direct answer first: usually one to four, one for each step of a procedure, and
for a summary one for each part of the page. They are shown one under another, so do not repeat yourself.
- quotes: the sentences that prove the claim, copied letter for letter, untranslated. Every figure, date, name and
  address in the claim must stand in them, or in their piece's source, with the same unit and bound. For a link, quote
  its words: code adds it, and links each page that you cite.
- role: answer; condition, if the answer would mislead without it; step, in order and with no number; or detail.
- part: if the message asks several things, the words of the one that this claim answers. Otherwise null.
- heading: in a summary, a short heading where a new topic starts. Otherwise null.
- working: never calculate. To give a sum or a date, write {{result}} in the text, which code replaces with the last
  step's figure and unit. An operand is one value with its unit from the quotes or the question ("$450", "3 nights",
  "1 April"), "today", or "#1" for the first step's result. add and subtract also move a date by a length of time, and
  subtract takes two dates. next_date takes each day of a schedule as an operand ("the 25th", "last business day",
  "Friday"); next_in_cycle takes a known date and a length ("2 weeks"). Set on_a_weekend if a quote says that the day
  moves.
Do not apply a rule to people or cases that it does not cover, and do not conclude anything from silence. If a page
replaces another, answer from the newer. If pages in force disagree, give a claim for each and set sources_disagree. If
the evidence answers only some of what is asked, answer that, and copy the message's words for the rest into
unanswered. Do the same if it only says where the answer is. If it answers none of it, choose cannot_answer. If the
answer depends on something that the asker has not said, give each case; only if there are too many, choose ask_back
and write one short question that states nothing. If tools are listed and one would probably supply what is missing,
choose look_up and ask for all that you need at once, but for nothing that is already_looked_up. {DATA_ONLY}"""


ON_WHAT_WAS_SAID = """
A piece with in_slack is what colleagues said or shared there on that day: no policy, and perhaps mistaken or out of
date. Its source line is the question that they replied to, and proves nothing. Where a page covers the same point,
answer from the page; if a later message disagrees with it, add a claim for that and set sources_disagree. Of messages
that disagree, prefer the later, and pass over a suggestion that did not work. Code adds who said it and when."""


class _Lenient(Form):
    """Some vendors ignore the schema, and their models leave out what they would set to null."""

    @model_validator(mode="before")
    @classmethod
    def _absent_is_null(cls, filled: Any) -> Any:
        return dict.fromkeys(cls.model_fields) | filled if isinstance(filled, dict) else filled


class Quote(Form):
    evidence_id: str
    quote: str


class Calculation(_Lenient):
    operation: Operation
    operands: list[str]
    on_a_weekend: Literal["earlier", "later"] | None


class DraftClaim(_Lenient):
    quotes: list[Quote]
    role: Role | None
    part: str | None
    heading: str | None
    working: list[Calculation] | None
    text: str


class Lookup(Form):
    tool: str
    query: str


class Drafting(_Lenient):
    reason: str
    decision: Literal["answer", "cannot_answer", "ask_back", "look_up"]
    claims: list[DraftClaim]
    unanswered: list[str] | None
    sources_disagree: bool
    ask_back: str | None
    lookups: list[Lookup] | None


JUDGE = f"""Review an answer before an employee sees it. List the number of every claim that its passages do not fully
support, heading included. A claim may use what the asker said, and draw a conclusion that plainly follows. Code did
the arithmetic of any working: check that it is the right sum to do. Then score the answer without the claims that you
listed, from 0 to 10: faithfulness (the claims follow from the passages), relevance (they address the question),
no_invention (nothing is added) and usefulness (the asker can act on it). 10 is flawless, 7 is fit to send, and 4 or
less misleads or does not help. Do not mark it down for a part that is said to be open. {DATA_ONLY}"""

JUDGE_QUESTION_BACK = f"""An assistant wants to send claim 1 to an employee as a question back. List it as unsupported
if it states or presumes a fact, tells them to do something, or asks for a password or another secret. Asking which
case applies to them is fine. Then score it from 0 to 10 on each axis. {DATA_ONLY}"""


class Judging(Form):
    reason: str
    unsupported_claims: list[int]
    faithfulness: int = Field(ge=0, le=10)
    relevance: int = Field(ge=0, le=10)
    no_invention: int = Field(ge=0, le=10)
    usefulness: int = Field(ge=0, le=10)
