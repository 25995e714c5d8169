"""An event while the graph works on it, and what is remembered of it afterwards."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphs.risk.cues import facts_in
from graphs.risk.digest import Tie
from graphs.risk.lenses import Lens
from graphs.risk.match import Match, strongest
from graphs.risk.screen import OPENING
from knowledge.language.text import fold, sentence_spans
from knowledge.models.encoders import Vectors
from knowledge.news.article import Article
from knowledge.value import Value

_MOST_DOUBTFUL_MATCHES = 10
_A_RETELLING = 0.7
_MOST_ACCOUNTS = 3


@dataclass(eq=False, slots=True)
class Story:
    """An article, and what the local models and code make of it."""

    article: Article
    vector: Vectors = field(default_factory=lambda: np.zeros(0, np.float32))
    """Empty if it was not screened."""
    lenses: tuple[Lens, ...] = ()
    matches: list[Match] = field(default_factory=list)
    is_current: bool = True
    is_remembered: bool = False
    """An earlier run reported it."""

    @property
    def is_worth_reading(self) -> bool:
        return self.is_current and any(match.is_worth_reading for match in self.matches)

    def tied_by(self, tie: Tie) -> set[str]:
        """The companies that it names, or the sites that it hits."""
        return {match.through or match.company.name for match in self.matches if match.tie == tie and match.is_sure}


class Memory(Value):
    """What is remembered of an event that was reported."""

    event: str
    articles: tuple[Article, ...]
    """Its first and latest articles, by which later news of the event is recognised."""
    companies: frozenset[str]
    unassessed: bool
    facts: frozenset[str]
    summary: str
    muted: bool = False


@dataclass(frozen=True)
class Event:
    id: str
    stories: list[Story]
    memory: Memory | None = None

    @cached_property
    def relevant(self) -> list[Story]:
        """The stories that could be reported: one for each account, and then their retellings."""
        return list(dict.fromkeys([*self.accounts, *self._by_merit]))

    @cached_property
    def accounts(self) -> list[Story]:
        """The best story, and the risks least like it. Merging can err, and must then hide nothing."""
        chosen = self._by_merit[:1]
        risks = [story for story in self._by_merit[1:] if any(match.is_a_risk for match in story.matches)]

        def likeness(story: Story) -> float:
            return max(float(story.vector @ other.vector) for other in chosen)

        while risks and len(chosen) < _MOST_ACCOUNTS and likeness(furthest := min(risks, key=likeness)) < _A_RETELLING:
            chosen.append(furthest)
        return chosen

    @cached_property
    def _by_merit(self) -> list[Story]:
        """Best first: by being a risk, new facts, having text, then harm."""

        def merit(story: Story) -> tuple[bool, bool, bool, float, float, str]:
            article = story.article
            is_a_risk = any(match.is_a_risk for match in story.matches)
            chance = round(max(match.chance for match in story.matches), 1)
            when = article.published.timestamp() if article.published else 0
            return is_a_risk, self._brings_news(story), bool(article.text), chance, when, article.id

        stories = (story for story in self.stories if story.lenses and story.is_worth_reading)
        return sorted(stories, key=merit, reverse=True)

    @cached_property
    def matches(self) -> list[Match]:
        matches = strongest(match for story in self.relevant for match in story.matches if match.is_worth_reading)
        return matches[: sum(match.is_a_risk for match in matches) + _MOST_DOUBTFUL_MATCHES]

    @property
    def has_new_facts(self) -> bool:
        return any(map(self._brings_news, self.relevant))

    @property
    def has_new_company(self) -> bool:
        known = self.memory.companies if self.memory else ()
        return any(match.is_a_risk and match.company.name not in known for match in self.matches)

    @property
    def is_a_reprint(self) -> bool:
        """True if every sentence of the story was read before."""
        known = fold("\n".join(article.body for article in self.memory.articles)) if self.memory else ""
        texts = (fold(story.article.text or story.article.title) for story in self.relevant)
        return not self.has_new_facts and all(
            text[start:end] in known for text in texts for start, end in sentence_spans(text)
        )

    def _brings_news(self, story: Story) -> bool:
        start = story.article.body[:OPENING]
        whole_sentences = start if len(start) < OPENING else start[: sentence_spans(start)[-1][0] or None]
        return not self.memory or not facts_in(whole_sentences) <= self.memory.facts
