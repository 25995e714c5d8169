"""The record of one question: its outcome and its trace."""

from datetime import datetime

from pydantic import Field
from sqlalchemy import select

from graphs.answer.outcome import Answered, Outcome
from graphs.answer.question import Question
from graphs.answer.tables import runs
from graphs.llm.gateway import Usage
from graphs.llm.provider import ModelTrouble
from knowledge.evidence import Evidence
from knowledge.shortfall import Shortfall
from knowledge.store.database import Database, upsert
from knowledge.value import Value


class Finding(Value):
    evidence: Evidence
    """The evidence, with its text cut to an excerpt."""
    kept: bool


class Scores(Value):
    """The judging model's scores, each from 0 to 1."""

    faithfulness: float
    relevance: float
    no_invention: float
    usefulness: float

    @property
    def mean(self) -> float:
        return (self.faithfulness + self.relevance + self.no_invention + self.usefulness) / 4


class Trace(Value):
    steps: tuple[tuple[str, float], ...] = ()
    """Each node with its seconds."""
    searches: tuple[str, ...] = ()
    lookups: tuple[str, ...] = ()
    """What the drafting model asked of the tools, after it had read the evidence."""
    web_search: str | None = None
    findings: tuple[Finding, ...] = ()
    """Best first."""
    faults: tuple[str, ...] = ()
    """What the checks found wrong with the drafts, as codes."""
    scores: Scores | None = None


class Run(Value):
    id: str
    at: datetime
    question: Question
    outcome: Outcome = Field(discriminator="kind")
    trace: Trace = Trace()
    labels: frozenset[str] = frozenset()
    """The labels of all that shaped the outcome, cited or not. A reader needs every one to see the outcome."""
    unchecked: tuple[str, ...] = ()
    """The tools that failed."""
    shortfalls: tuple[Shortfall, ...] = ()
    """What the search of the documents could not cover."""
    model_trouble: ModelTrouble | None = None
    """Why the chat model was not used after all."""
    usage: Usage = Usage()
    seconds: float = 0

    @property
    def is_sure(self) -> bool:
        """Whether the reply is given as the answer to all of the question."""
        return isinstance(self.outcome, Answered) and not self.outcome.unanswered

    @property
    def retrieved(self) -> list[str]:
        return list(dict.fromkeys(path for finding in self.trace.findings if (path := finding.evidence.document)))


def save_run(database: Database, run: Run) -> None:
    row = {"id": run.id, "at": run.at, "outcome": run.outcome.kind, "run": run.model_dump_json(exclude_none=True)}
    with database.transaction() as sql:
        upsert(sql, runs, row)


def load_run(database: Database, run_id: str) -> Run | None:
    with database.transaction() as sql:
        stored = sql.scalar(select(runs.c.run).where(runs.c.id == run_id))
    return Run.model_validate_json(stored) if stored else None
