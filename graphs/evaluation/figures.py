"""What a set of results adds up to, and how sure that is."""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist, median

import numpy as np
from pydantic import computed_field

from graphs.evaluation.results import Result
from knowledge.value import Value

MARKS = ("helped", "right", "outright", "found", "solved", "refused", "quoted", "text_agrees")


class Rate(Value):
    hits: int
    total: int

    @classmethod
    def of(cls, marks: Iterable[bool | None]) -> "Rate":
        counted = [mark for mark in marks if mark is not None]
        return cls(hits=sum(counted), total=len(counted))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def percent(self) -> float | None:
        return round(100 * self.hits / self.total, 1) if self.total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval."""
        if not self.total:
            return 0, 100
        z = NormalDist().inv_cdf(0.975)
        middle, reach = self.hits + z**2 / 2, z * math.sqrt(self.hits * (1 - self.hits / self.total) + z**2 / 4)
        scale = 100 / (self.total + z**2)
        return round(max(0, middle - reach) * scale, 1), round((middle + reach) * scale, 1)


class Figures(Value):
    questions: int
    rates: dict[str, Rate]
    median_seconds: float
    p95_seconds: float
    median_quote_characters: float
    """Counts right answers only."""
    p90_reply_characters: float
    """Of all the quotes in a reply that has any."""
    median_prompt_tokens: float
    """Counts answered questions only."""
    tokens: int


class Change(Value):
    """In one mark, over the questions that it applies to in both runs."""

    before: Rate
    after: Rate
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    p_value: float
    """McNemar's exact test: how often chance alone would give so uneven a split."""


def figures(results: Sequence[Result]) -> Figures:
    rates = {mark: Rate.of(getattr(result, mark) for result in results) for mark in MARKS}
    middle, slow = np.percentile([result.seconds for result in results], [50, 95])
    return Figures(
        questions=len(results),
        rates={mark: rate for mark, rate in rates.items() if rate.total},
        median_seconds=round(middle, 3),
        p95_seconds=round(slow, 3),
        median_quote_characters=median([len(result.quote) for result in results if result.right] or [0]),
        p90_reply_characters=np.percentile([sum(map(len, each.shown)) for each in results if each.shown] or [0], 90),
        median_prompt_tokens=median([result.prompt_tokens for result in results if result.answered] or [0]),
        tokens=sum(result.tokens for result in results),
    )


def worst_first(results: Sequence[Result]) -> list[Result]:
    """Wrong answers, the most confident first; then replies that did not help, the least confident first."""
    wrong = [result for result in results if result.right is False or result.text_agrees is False]
    unanswered = [result for result in results if result.outright is False and not result.helped]
    return sorted(wrong, key=_score, reverse=True) + sorted(unanswered, key=_score)


def changes(before: Sequence[Result], after: Sequence[Result]) -> dict[str, Change]:
    earlier = {(result.earlier, result.question): result for result in before}
    pairs = [(earlier[key], result) for result in after if (key := (result.earlier, result.question)) in earlier]
    found = {}
    for mark in MARKS:
        marked = [(new.question, getattr(old, mark), getattr(new, mark)) for old, new in pairs]
        marked = [entry for entry in marked if None not in entry]
        gained = tuple(question for question, old, new in marked if new and not old)
        lost = tuple(question for question, old, new in marked if old and not new)
        # Which answers are marked right changes with which are given, so those do not pair up.
        if marked and mark != "right":
            found[mark] = Change(
                before=Rate.of(old for _, old, _ in marked),
                after=Rate.of(new for _, _, new in marked),
                gained=gained,
                lost=lost,
                p_value=sign_test(len(gained), len(lost)),
            )
    return found


def sign_test(gained: int, lost: int) -> float:
    """The chance of a split this uneven, either way, if each were a coin's toss."""
    total = gained + lost
    return min(1, 2 * sum(math.comb(total, fewer) for fewer in range(min(gained, lost) + 1)) / (1 << total))


def _score(result: Result) -> float:
    return -math.inf if result.score is None else result.score
