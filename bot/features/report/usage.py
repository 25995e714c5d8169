"""Counts a period's use. Private questions are counted, never quoted."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from sqlalchemy import select

from bot.app.core import Core
from bot.features.answers.exports import feedback, questions
from bot.features.documents.exports import sources_of
from bot.features.gaps.exports import missed_questions
from bot.features.handovers.tables import handovers
from graphs.answer.outcome import Answered
from graphs.answer.run import Run
from graphs.answer.tables import runs
from graphs.llm.tables import model_calls
from knowledge.audience import Audience
from knowledge.evidence import Evidence
from knowledge.index.in_force import labelled_paths
from knowledge.language.text import fold
from knowledge.value import Value

_DAYS = 30
_MOST_LISTED = 50


class Counts(Value):
    questions: int = 0
    private: int = 0
    answered: int = 0
    """By the bot."""
    handed_over: int = 0
    """Reached the experts, whether or not the bot had answered."""
    answered_and_handed_over: int = 0
    helpful: int = 0
    not_helpful: int = 0
    tokens: int = 0
    """Of every chat-model call, also for digests and the terminal."""


class Gap(Value):
    question: str
    times: int


class Page(Value):
    title: str
    document: str
    url: str | None
    used: int
    disputed: int


class Usage(Value):
    first: date
    last: date
    is_partly_deleted: bool
    """The period begins before the retention does."""
    total: Counts
    days: dict[date, Counts]
    answered_by_people: int
    still_waiting: int
    median_seconds: float | None
    slowest_seconds: float | None
    gaps: list[Gap]
    private_gaps: int
    """Unanswered questions like which none was asked in public."""
    pages: list[Page]
    """Most used first."""


def period(month: str, today: date) -> tuple[date, date] | None:
    """The last 30 days, or a month such as 2026-12. None if it is neither."""
    if not month.strip():
        return today - timedelta(days=_DAYS - 1), today
    found = re.fullmatch(r"(20\d\d)\s*[-/.年]\s*(0?[1-9]|1[0-2])月?", fold(month).strip())
    if not found or (first := date(int(found[1]), int(found[2]), 1)) > today:
        return None
    return first, min(first + relativedelta(months=1, days=-1), today)


def usage(core: Core, first: date, last: date, reader: Audience, is_public: Callable[[str], bool]) -> Usage:
    """`is_public` says whether a channel still is."""
    zone, database = core.settings.timezone, core.database
    start, end = (datetime.combine(day, time(), zone) for day in (first, last + timedelta(days=1)))
    when = (questions.c.at >= start) & (questions.c.at < end)
    days = {first + timedelta(days=offset): Counter[str]() for offset in range((last - first).days + 1)}
    asked = select(questions.c.id, questions.c.at, questions.c.is_private, runs.c.outcome, runs.c.run)
    asked = asked.add_columns(handovers.c.state, handovers.c.answered_at).select_from(
        questions.join(runs, runs.c.id == questions.c.id).outerjoin(handovers, handovers.c.id == questions.c.id)
    )
    readable = {each for each in labelled_paths(database, list(sources_of(core))) if reader.may_read(each[0])}
    cited: defaultdict[tuple[str, str], list[tuple[Evidence, bool]]] = defaultdict(list)
    waits, still_waiting = [], 0
    with database.transaction() as sql:
        ratings = sql.execute(select(feedback.c.question_id, feedback.c.helpful).join(questions).where(when)).all()
        disliked = {question for question, helpful in ratings if not helpful}
        liked = {question for question, _ in ratings} - disliked
        for row in sql.execute(asked.where(when)):
            is_answered, is_handed_over = row.outcome == "answered", bool(row.state)
            days[row.at.astimezone(zone).date()].update(
                questions=1,
                private=int(row.is_private),
                answered=int(is_answered),
                handed_over=int(is_handed_over),
                answered_and_handed_over=int(is_answered and is_handed_over),
                helpful=int(row.id in liked),
                not_helpful=int(row.id in disliked),
            )
            still_waiting += row.state == "open"
            if row.state == "answered":  # One from 0.1.0 has no time.
                waits.append(row.answered_at and max((row.answered_at - row.at).total_seconds(), 0))
            for key, page in dict(_pages(row.run) if is_answered else ()).items():
                if key in readable:
                    cited[key].append((page, row.id in disliked))
        spent = select(model_calls.c.at, model_calls.c.input_tokens + model_calls.c.output_tokens)
        for at, tokens in sql.execute(spent.where(model_calls.c.at >= start, model_calls.c.at < end)):
            days[at.astimezone(zone).date()]["tokens"] += tokens

    gaps, private_gaps = [], 0
    for group in missed_questions(database, core.embedder, when):
        if public := next((each for each in reversed(group) if not each.is_private and is_public(each.channel)), None):
            gaps.append(Gap(question=" ".join(public.text.split()), times=len(group)))
        else:
            private_gaps += len(group)
    timed = [seconds for seconds in waits if seconds is not None]
    return Usage(
        first=first,
        last=last,
        is_partly_deleted=(core.settings.today() - first).days >= core.settings.retention_days,
        total=Counts(**sum(days.values(), Counter[str]())),
        days={day: Counts(**counts) for day, counts in days.items()},
        answered_by_people=len(waits),
        still_waiting=still_waiting,
        median_seconds=statistics.median(timed) if timed else None,
        slowest_seconds=max(timed, default=None),
        gaps=gaps[:_MOST_LISTED],
        private_gaps=private_gaps,
        pages=sorted((_page(key[1], uses) for key, uses in cited.items()), key=lambda page: (-page.used, page.title)),
    )


def _pages(stored: str) -> Iterator[tuple[tuple[str, str], Evidence]]:
    outcome = Run.model_validate_json(stored).outcome
    for citation in outcome.citations if isinstance(outcome, Answered) else ():
        page = citation.evidence
        if page.tool == "documents" and page.document and not citation.is_runner_up:
            yield (page.label, page.document), page


def _page(document: str, uses: list[tuple[Evidence, bool]]) -> Page:
    page = uses[-1][0]
    url = page.url and page.url.partition("#")[0]
    return Page(title=page.title, document=document, url=url, used=len(uses), disputed=sum(bad for _, bad in uses))
