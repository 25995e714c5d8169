"""How well a passage answers a question: the rerankers' verdict, corrected where they are known to err.

Every constant is in points on a reranker's scale, where 0 is about even odds. docs/search.md explains each.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from knowledge.evidence import Evidence, Query
from knowledge.language import questions
from knowledge.language.sounds import english_sounds, katakana_sounds
from knowledge.language.terms import compounds, terms
from knowledge.language.text import Language, fold, language_of, sentence_spans
from knowledge.models.encoders import Reranker
from knowledge.ranking.keywords import Keywords

_FIRST_ROUND = 8
_FINALISTS = 4
_CLEAR = 3.0

_MEANING = 8.0
_THREAD = 1.0
_NOTHING_NEW = -4.0
_NAMES_LACKED = -1.5
_OTHER_KIND = -6.0
_ENOUGH_BESIDES = 1.0
_PAIR_HELD = 0.5
_PAIR_LACKED = -1.5
_KANJI = 2.0
_TWICE_AS_LONG = -2.0
_USUAL_LETTERS = 11
_CONVERSATIONAL = 4.0
_IN_A_THREAD = 2.5
_INSTRUCTIONS = 2.0
_WHO_WHEN_WHERE = -2.0
_TITLE_ALONE = 4.0
_UNRELATED = -3.0

_TO_THE_READER = re.compile(r"\b(?:your|employees?|please)\b")


@dataclass
class Candidate:
    evidence: Evidence
    passage: str
    """The text under its title and headings, as it was indexed."""
    similarity: float | None
    """The cosine with the question, if the embedder's scale is known."""
    score: float = 0
    correction: float | None = None
    """What is added to any reranker's verdict. None until it is first needed."""

    @cached_property
    def language(self) -> Language:
        return language_of(self.evidence.text, default=language_of(self.passage))

    @cached_property
    def subjects(self) -> set[str]:
        """What its headings name one kind of: "leave", under "Bereavement leave"."""
        endings = (" ".join(heading.split()[-2:]) for heading in self.evidence.heading.split(" › "))
        return {thing for ending in endings for _, thing in compounds(ending)}


@dataclass(frozen=True)
class Relevance:
    reranker: Reranker
    query: Query
    keywords: Keywords
    candidates: Sequence[Candidate]
    """The likeliest first. The later ones are read only if need be."""
    _known_verdicts: dict[tuple[Reranker, str, str], float] = field(default_factory=dict, init=False)

    def ranked(self) -> list[Evidence]:
        if not self.candidates:
            return []
        ranked = self._read(self.candidates[:_FIRST_ROUND])
        # Across languages keywords are of little help, so the first round is less sure to hold the best.
        if ranked[0].score < _CLEAR or ranked[0].language != self._language:
            ranked = _best_first(ranked + self._read(self.candidates[_FIRST_ROUND:]))
        ranked = self._adjust_for_thread(self._second_opinion(ranked))
        shift = self._title_match_penalty(ranked[0])
        return [candidate.evidence.model_copy(update={"score": candidate.score + shift}) for candidate in ranked]

    @cached_property
    def _language(self) -> Language:
        return language_of(questions.standalone(self.query))

    def _is_all_english(self, candidate: Candidate) -> bool:
        return self._language == candidate.language == "en"

    def _read(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        english = [candidate for candidate in candidates if self._is_all_english(candidate)]
        others = [candidate for candidate in candidates if not self._is_all_english(candidate)]
        for reranker, group in ((self.reranker.english, english), (self.reranker, others)):
            for candidate, score in zip(group, self._scores(reranker, group), strict=True):
                candidate.score = score
        return _best_first(candidates)

    def _second_opinion(self, ranked: list[Candidate]) -> list[Candidate]:
        """The multilingual reranker reads the best English passages too, and the two verdicts are averaged."""
        english = [candidate for candidate in ranked if self._is_all_english(candidate)]
        if self.reranker.english is self.reranker:
            return ranked
        finalists = english[:_FINALISTS]
        for candidate, score in zip(finalists, self._scores(self.reranker, finalists), strict=True):
            candidate.score = fmean([candidate.score, score])
        for candidate in english[_FINALISTS:]:
            candidate.score = min(candidate.score, *(finalist.score for finalist in finalists))
        return _best_first(ranked)

    def _adjust_for_thread(self, ranked: list[Candidate]) -> list[Candidate]:
        """The thread may tip the balance for a new question, but is too light to drag it to the old topic."""
        if not self.query.earlier or questions.leans_on_thread(self.query):
            return ranked
        finalists = ranked[:_FINALISTS]
        verdicts = self.reranker.score(questions.with_thread(self.query), [item.passage for item in finalists])
        for candidate, verdict in zip(finalists, verdicts, strict=True):
            # Only English was given points for the thread. Any other must not fare worse than it would alone.
            least = -_THREAD if self._is_all_english(candidate) else 0
            candidate.score += _within((verdict + _IN_A_THREAD - candidate.score) / 2, least, _THREAD)
        for candidate in ranked[_FINALISTS:]:
            candidate.score -= _THREAD
        return _best_first(ranked)

    def _scores(self, reranker: Reranker, candidates: Sequence[Candidate]) -> list[float]:
        # A follow-up is also read alone, or whatever answered the last question would answer this one too.
        wordings = dict.fromkeys([self.query.text, questions.standalone(self.query)])
        verdicts = [
            self._verdicts(reranker, text, [candidate.passage for candidate in candidates]) for text in wordings
        ]
        return [fmean(each) + self._correction(item) for item, *each in zip(candidates, *verdicts, strict=True)]

    def _verdicts(self, reranker: Reranker, question: str, passages: Sequence[str]) -> list[float]:
        """The reranker's scores. It reads no pair twice."""
        known = self._known_verdicts
        unread = [passage for passage in passages if (reranker, question, passage) not in known]
        for passage, verdict in zip(unread, reranker.score(question, unread), strict=True):
            known[reranker, question, passage] = verdict
        return [known[reranker, question, passage] for passage in passages]

    def _correction(self, candidate: Candidate) -> float:
        if candidate.correction is None:
            candidate.correction = self._passage_correction(candidate)
        return candidate.correction

    def _passage_correction(self, candidate: Candidate) -> float:
        """Rerankers are taken in by a passage of the right shape about the wrong thing."""
        correction = 0 if candidate.similarity is None else _MEANING * (candidate.similarity - 0.5)
        if candidate.language != self._language:
            return correction + _NAMES_LACKED * self._share_of_names_lacked(candidate)
        held, lacked = self.keywords.weigh(candidate.passage)
        if lacked and not held and questions.leans_on_thread(self.query):
            correction += _NOTHING_NEW
        if self._language == "en":
            return correction + self._phrasing_bonus(candidate) + self._other_kind_penalty(candidate, held)
        return correction + self._japanese_word_correction(candidate, held, lacked)

    def _share_of_names_lacked(self, candidate: Candidate) -> float:
        """Of the Japanese question's words in katakana or Latin letters, how many an English passage lacks."""
        names = {*katakana_sounds(self.query.text), *filter(str.isascii, terms(self.query.text))}
        if self._language != "ja" or not names:
            return 0
        return len(names - {*english_sounds(candidate.passage), *terms(candidate.passage)}) / len(names)

    def _other_kind_penalty(self, candidate: Candidate, held: float) -> float:
        """A passage on bereavement leave does not answer about parental leave, unless much else ties it in."""
        for kind, thing in compounds(self.query.text):
            if thing not in terms(candidate.passage) or thing not in self.keywords.counts:
                continue
            # By its start, as "tech" is in "technology"; not by its stem, which makes "parental" of "parent".
            if re.search(rf"\b{re.sub('(?:ies|e?s|ed|ing|e)$', '', kind)}", fold(candidate.passage)):
                continue
            is_unknown = not any(map(self.keywords.counts.get, terms(kind)))
            comes_in_kinds = any(thing in other.subjects for other in self.candidates[:_FIRST_ROUND])
            if (is_unknown or comes_in_kinds) and held - self.keywords.weight(thing) < _ENOUGH_BESIDES:
                return _OTHER_KIND
        return 0

    def _japanese_word_correction(self, candidate: Candidate, held: float, lacked: float) -> float:
        """A short question may be a paraphrase. A long one whose words the passage lacks is about something else."""
        question, sentences = fold(self.query.text), len(sentence_spans(self.query.text)) or 1
        kanji = set(re.findall("[一-鿿]", question)) - set("何誰")
        shared = len(kanji.intersection(candidate.passage)) / len(kanji) if kanji else 0.5
        letters = len(re.sub(r"[ぁ-ゖ\W]", "", question)) / sentences
        words = _PAIR_HELD * min(held, 4) + _PAIR_LACKED * lacked / sentences + _KANJI * (shared - 0.5)
        return words + _TWICE_AS_LONG * math.log2(_within(letters, 4, 32) / _USUAL_LETTERS)

    def _phrasing_bonus(self, candidate: Candidate) -> float:
        """Rerankers learned from web searches. They are hard on "can I…", on talk and on instructions."""
        if self.query.earlier:
            return _IN_A_THREAD
        if questions.is_conversational(self.query.text):
            return _CONVERSATIONAL
        return _INSTRUCTIONS if _TO_THE_READER.search(fold(candidate.evidence.text)) else 0

    def _title_match_penalty(self, best: Candidate) -> float:
        """On a question worded like a web search, rerankers overrate a page that only has the right title."""
        if self._phrasing_bonus(best) or not self._is_all_english(best):
            return 0
        evidence = best.evidence
        title, text, both = self._verdicts(
            self.reranker, self.query.text, [evidence.title, evidence.text, best.passage]
        )
        owed_to_title = _within(title - _UNRELATED, 0, _TITLE_ALONE) + 0.4 * (both - text)
        return (_WHO_WHEN_WHERE if questions.asks_who_when_or_where(self.query.text) else 0) - owed_to_title


def _best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _within(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
