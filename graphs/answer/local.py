"""Reasoning with the local models alone: a quotation, the closest passages, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from graphs.answer.excerpt import answering_part, share_out
from graphs.answer.outcome import Answered, Citation
from graphs.answer.question import Question
from graphs.answer.reasoner import Draft, Found, Graded, Grading, Rewrite
from knowledge.evidence import Evidence
from knowledge.language.questions import leans_on_thread, standalone
from knowledge.language.text import reading_length
from knowledge.models.encoders import Reranker
from knowledge.ranking.editions import likeness, only_states_its_edition

MOST_QUOTES = 3
_FAR_BEHIND = 3.5  # A passage with a thirtieth of the best one's odds is not worth the reading.
_FAR_BEHIND_AN_ANSWER = 2.1
_A_MERE_LABEL = 15
_ON_ONE_POINT = 0.5
_ABOUT_EQUAL = 0.7


@dataclass
class LocalReasoner:
    """For one run."""

    reranker: Reranker
    grading: Grading

    def __post_init__(self) -> None:
        self._answer = Draft()

    def is_sure(self, evidence: Evidence) -> bool:
        return evidence.score is None or (evidence.probability >= self.grading.bars.sure and not evidence.is_outdated)

    def grade(self, question: Question, found: Found) -> Graded:
        made = dict.fromkeys(item for items in found.values() for item in items if item.score is None)
        searched = {part: [item for item in items if item not in made] for part, items in found.items()}
        chosen = self._choose(searched, leans_on_thread(question.query()))
        if made:  # Beside a tool's own answer, a passage that merely looks close is noise.
            chosen = [citation for citation in chosen if not citation.is_runner_up]
        quotes = [Citation(evidence=item, quote=item.text) for item in made]
        quotes += self._cut_to_fit(chosen, standalone(question.query()))
        shown = [citation.evidence for citation in quotes]
        if all(citation.is_runner_up for citation in quotes):
            return Graded([], shown, closest=quotes)
        # A part whose own best passage is more likely than not to be right, and is given as the answer, is not open.
        answers = {citation.evidence.text for citation in quotes if not citation.is_runner_up}
        covered = [
            part for part, items in found.items() if items and items[0].text in answers and items[0].probability > 0.5
        ]
        still_open = [
            part for part, items in found.items() if part not in covered and not any(map(self.is_sure, items))
        ]
        self._answer = Draft(quotations=quotes, unanswered=still_open)
        return Graded(shown, shown)

    def rewrite(self, question: Question, document_languages: Sequence[str]) -> Rewrite:
        return Rewrite()

    def draft(self, question: Question, evidence: dict[str, Evidence], critique: Sequence[str]) -> Draft:
        return self._answer

    def judge(self, question: Question, answer: Answered) -> None:
        return None

    def _choose(self, found: Found, is_follow_up: bool) -> list[Citation]:
        """The best passage for each part, the surest part first; then the second best for each, and so on."""
        parts = sorted((part for part in found if found[part]), key=lambda part: -found[part][0].probability)
        rankings = [self._worth_showing(found[part], part if len(found) > 1 else "", is_follow_up) for part in parts]
        chosen: dict[str, Citation] = {}
        for citation in (citation for turn in zip_longest(*rankings) for citation in turn if citation):
            chosen.setdefault(citation.quote, citation)
        order = {part: at for at, part in enumerate(parts)}
        return sorted(
            list(chosen.values())[:MOST_QUOTES], key=lambda each: (each.is_runner_up, order.get(each.part, 0))
        )

    def _worth_showing(self, ranked: Sequence[Evidence], part: str, is_follow_up: bool) -> list[Citation]:
        best = ranked[0]
        if best.probability < self.grading.bars.closest:
            return []

        def is_level(item: Evidence) -> bool:
            return _lead(best, item) <= _ABOUT_EQUAL

        def is_an_answer(item: Evidence) -> bool:
            # Another page that fits as well may say something else, and the reader must see both.
            is_rival = item.title != best.title and is_level(item) and likeness(item, best) >= _ON_ONE_POINT
            return self.is_sure(item) and (item is best or is_rival or item.is_sequel)

        # The thread's words keep the answer to the question before close behind a follow-up's own.
        beside_an_answer = _ABOUT_EQUAL if is_follow_up else _FAR_BEHIND_AN_ANSWER
        reach = beside_an_answer if self.is_sure(best) else _FAR_BEHIND
        near = [item for item in ranked if _lead(best, item) <= (_FAR_BEHIND if _is_older(item, best) else reach)]
        if self.is_sure(best):  # Beside an answer, an outdated passage is only worth a warning about that answer.
            near = [item for item in near if not item.is_outdated or _is_older(item, best) or is_level(item)]
        near = [item for item in near if is_an_answer(item) or not _is_a_mere_label(item)]
        return [
            Citation(evidence=item, quote=item.text, part=part, is_runner_up=not is_an_answer(item)) for item in near
        ]

    def _cut_to_fit(self, chosen: Sequence[Citation], asked: str) -> list[Citation]:
        """From the last to the first, so that the room that one leaves goes to a better one."""
        rooms = share_out([citation.quote for citation in chosen])
        cut: list[Citation] = []
        spare = 0
        for citation, room in reversed(list(zip(chosen, rooms, strict=True))):
            quote = self._quote(citation.part or asked, citation.evidence, room + spare)
            spare = max(spare + room - len(quote), 0)
            cut.insert(0, citation.model_copy(update={"quote": quote}))
        return cut

    def _quote(self, asked: str, evidence: Evidence, room: int) -> str:
        return evidence.text if evidence.confirmed_by else answering_part(asked, evidence, self.reranker, room)


def _is_a_mere_label(evidence: Evidence) -> bool:
    """Such as "Receipt", in a form that is left blank."""
    says_more = evidence.links or any(character.isdigit() for character in evidence.text)
    is_a_label = reading_length(evidence.text) < _A_MERE_LABEL and not (says_more or evidence.is_sequel)
    return is_a_label or only_states_its_edition(evidence)


def _is_older(evidence: Evidence, newer: Evidence) -> bool:
    return (evidence.replaced_by or "").startswith(newer.title) and bool(evidence.replaced_by)


def _lead(best: Evidence, other: Evidence) -> float:
    return (best.score or 0) - (other.score or 0)
