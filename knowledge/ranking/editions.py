"""Puts the current edition of a policy before an older one, going by what the pages say of themselves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath

from knowledge.edition import Edition
from knowledge.evidence import Evidence
from knowledge.language.terms import is_content, terms
from knowledge.language.text import fold, reading_length, sentence_spans

_JUST_BEHIND = 0.01
_SAME_PASSAGE = 0.6
_SAME_POINT = 0.5
_WITHIN_REACH = 3.5
_SAYS_NOTHING = 30
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_OF_THE_EDITION = re.compile(
    r"\b(?:v|ver|version|rev|revision|revised|edition|fy|old|new|final|current|updated|archived?|previous|earlier)(?![a-z])"
    r"|\d+|年度?版?|[第版旧新]|改[訂定正]|令和|平成"
)


@dataclass(frozen=True)
class Page:
    document: str
    title: str
    dated: date | None
    edition: Edition

    @classmethod
    def of(cls, evidence: Evidence) -> "Page":
        return cls(evidence.document or "", evidence.title, evidence.dated, evidence.edition)

    @property
    def years(self) -> set[str]:
        return set(_YEAR.findall(fold(f"{self.title} {self.document} {self.dated or ''}")))

    @cached_property
    def subject(self) -> frozenset[str]:
        return _subject(self.title)

    def is_named_in(self, words: str) -> bool:
        """The words "the 2022 travel policy" name "Travel Policy" of 2022, but not that of 2024."""
        years, said = set(_YEAR.findall(fold(words))), _subject(words)
        if years and self.years and years.isdisjoint(self.years):
            return False
        names = filter(None, (self.subject, _subject(PurePosixPath(self.document).stem)))
        return any(name <= said or (len(said) > 1 and said <= name) for name in names)

    def supersedes(self, other: "Page", today: date) -> bool:
        """Whether either page says so."""
        if self.document == other.document or (self.dated and self.dated > today) or other._is_later_than(self):
            return False
        if other.edition.superseded_by:
            is_alike = self.subject == other.subject and not self.edition.superseded_by
            if is_alike or self.is_named_in(other.edition.superseded_by):
                return True
        # "This replaces all earlier versions" names no page, and means those with its own title.
        is_alike = bool(self.edition.supersedes) and self.subject == other.subject
        return (is_alike and self._is_later_than(other)) or (
            any(map(other.is_named_in, self.edition.supersedes))
            and (self._is_later_than(other) or not any(map(self.is_named_in, other.edition.supersedes)))
        )

    def revises(self, other: "Page", today: date) -> bool:
        """Whether it is a later edition under the same title, which is in force."""
        is_due = not self.dated or self.dated <= today
        is_alike = self.subject == other.subject and self.document != other.document
        return is_due and is_alike and self._is_later_than(other)

    def _is_later_than(self, other: "Page") -> bool:
        mine, theirs = self._ages, other._ages
        return next((a > b for a, b in zip(mine, theirs, strict=True) if a and b and a != b), False)

    @cached_property
    def _ages(self) -> list[tuple[int, ...]]:
        """In order of trust: its date, its version, the year in its title."""
        version, year = re.findall(r"\d{1,9}", self.edition.version), _YEAR.findall(fold(self.title))[-1:]
        return [(self.dated.toordinal(),) if self.dated else (), tuple(map(int, version)), tuple(map(int, year))]


def current_first(ranked: Sequence[Evidence], successors: Sequence[Page], question: str, today: date) -> list[Evidence]:
    """The newer passage takes the older one's place, and the older follows, marked. `successors` supersede a page."""
    result, pages = list(ranked), [Page.of(each) for each in ranked]

    def replaces(new: int, old: int) -> bool:
        return _replaces(ranked[new], pages[new], ranked[old], pages[old], today)

    for at, (old, page) in enumerate(zip(ranked, pages, strict=True)):
        newer = [other for other in range(len(ranked)) if replaces(other, at)]
        if not newer:
            if successor := next((each for each in successors if each.supersedes(page, today)), None):
                result[at] = result[at].model_copy(update={"replaced_by": _name(successor, page)})
            elif old.edition.superseded_by:
                result[at] = result[at].model_copy(update={"replaced_by": old.edition.superseded_by})
            continue
        # Of three editions, the last.
        latest = next((one for one in newer if not any(replaces(two, one) for two in newer)), newer[0])
        new, score = pages[latest], result[at].score or 0
        result[at] = result[at].model_copy(update={"replaced_by": _name(new, page)})
        is_asked_for = (page.years - new.years) & set(_YEAR.findall(fold(question)))
        if not is_asked_for and score >= (result[latest].score or 0):
            result[latest] = result[latest].model_copy(update={"score": score})
            result[at] = result[at].model_copy(update={"score": score - _JUST_BEHIND})
    return _behind_what_is_in_force(sorted(result, key=lambda evidence: -(evidence.score or 0)), question, today)


def only_states_its_edition(evidence: Evidence) -> bool:
    """Such as "Effective 1 April 2026. This replaces the travel policy.", which has a question's words and no rule."""
    stated = [fold(words) for words in (evidence.edition.date, *evidence.edition.supersedes) if words]
    sentences = [fold(evidence.text[start:end]) for start, end in sentence_spans(evidence.text)] if stated else []
    others = [sentence for sentence in sentences if not any(words in sentence for words in stated)]
    return len(others) < len(sentences) and reading_length("".join(others)) < _SAYS_NOTHING


def _behind_what_is_in_force(ranked: list[Evidence], question: str, today: date) -> list[Evidence]:
    """For an outdated passage that still leads, since nothing newer is plainly on the same point."""
    if not ranked or not (old := ranked[0]).is_outdated or Page.of(old).years & set(_YEAR.findall(fold(question))):
        return ranked
    in_force = [each for each in ranked if not each.is_outdated and not only_states_its_edition(each)]
    score = old.score or 0
    heirs = [each for each in in_force if Page.of(each).supersedes(Page.of(old), today)]
    if not (
        new := next(iter(heirs or [each for each in in_force if score - (each.score or 0) <= _WITHIN_REACH]), None)
    ):
        return ranked
    # It is worth showing, but only its own merit can make it the answer.
    top = max(new.score or 0, min(score, 0))
    others = [each for each in ranked if each is not new]
    return [
        new.model_copy(update={"score": top}),
        *(each.model_copy(update={"score": min(each.score or 0, top - _JUST_BEHIND)}) for each in others),
    ]


def _replaces(new: Evidence, later: Page, old: Evidence, earlier: Page, today: date) -> bool:
    """The pages must be editions of one policy, and the passages must be on one point of it."""
    if later.supersedes(earlier, today):
        is_alike = likeness(new, old) >= _SAME_POINT or (bool(new.section) and new.section == old.section)
        return is_alike and only_states_its_edition(new) <= only_states_its_edition(old)
    if not later.revises(earlier, today):
        return False
    # Two offices' pages may share a title and differ in date, so the words must match and the figures must not.
    disagree = _NUMBER.findall(fold(new.text)) != _NUMBER.findall(fold(old.text))
    return disagree and likeness(new, old) >= _SAME_PASSAGE


def likeness(first: Evidence, second: Evidence) -> float:
    """The share of the shorter passage's words that the other has too."""
    one, other = (_subject(f"{each.section} {each.text}") for each in (first, second))
    return len(one & other) / max(min(len(one), len(other)), 1)


def _subject(text: str) -> frozenset[str]:
    return frozenset(filter(is_content, terms(_OF_THE_EDITION.sub(" ", fold(text).replace("_", " ")))))


def _name(new: Page, old: Page) -> str:
    if new.title != old.title:
        return new.title
    return f"{new.title} ({new.edition.date or new.dated or new.edition.version or new.document})"
