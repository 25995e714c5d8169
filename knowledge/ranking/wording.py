"""A question in the forms that are searched for."""

import re
from dataclasses import dataclass
from functools import cached_property

from knowledge.language.glossary import Subject, subjects_in
from knowledge.language.questions import QuestionInThread, leans_on_thread, with_thread
from knowledge.language.sounds import katakana_sounds
from knowledge.language.terms import terms
from knowledge.language.text import Language, fold, language_of, shorten

_LONGEST = 1000
_OWN_WORDS_OF_A_FOLLOW_UP = 0.3
_THREAD_WITH_NO_SUBJECT = 0.4


@dataclass(frozen=True)
class Wording:
    text: str
    share: float = 1
    """How much it counts beside the question's other wording."""
    defined: tuple[Subject, ...] = ()
    """The abbreviations in it that the documents spell out."""

    @cached_property
    def language(self) -> Language:
        return language_of(self.text)

    @cached_property
    def subjects(self) -> list[Subject]:
        return [*subjects_in(self.text), *self.defined]

    def glossed(self, language: Language) -> str:
        """With the names that a handbook in that language would give its subjects."""
        names = [name for name in self._usual_names(language) if name not in fold(self.text)]
        if not names:
            return self.text
        return f"{self.text} ({', '.join(names)})" if language == self.language else f"{' '.join(names)} {self.text}"

    def in_english(self) -> str:
        """For a model that reads nothing else. Of a Japanese question that leaves only its subjects and names."""
        if self.language == "en":
            return self.glossed("en")
        return " ".join([*self._usual_names("en"), *re.findall("[a-z0-9]+", fold(self.text))])

    def terms(self, languages: list[Language], *, synonyms: bool) -> list[str]:
        """Its own first, then those of its subjects' usual names, then with `synonyms` those of all their names."""
        names = [name for language in languages for name in self._usual_names(language)]
        if synonyms:
            names += [name for subject in self.subjects for language in languages for name in subject.names(language)]
        return list(dict.fromkeys(terms(self.text) + katakana_sounds(self.text) + terms(", ".join(names))))

    def _usual_names(self, language: Language) -> list[str]:
        return [name for subject in self.subjects for name in subject.names(language)[:1]]


def wordings_of(query: QuestionInThread) -> list[Wording]:
    """The main one first. A question that may be a follow-up is read both with its thread and alone."""
    alone = shorten(query.text, _LONGEST)
    if not query.earlier:
        return [Wording(alone)]
    if leans_on_thread(query):
        return [Wording(with_thread(query), 1 - _OWN_WORDS_OF_A_FOLLOW_UP), Wording(alone, _OWN_WORDS_OF_A_FOLLOW_UP)]
    if not all(subject.is_general for subject in subjects_in(alone)):
        return [Wording(alone)]
    return [Wording(alone, 1 - _THREAD_WITH_NO_SUBJECT), Wording(with_thread(query), _THREAD_WITH_NO_SUBJECT)]
