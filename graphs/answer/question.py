from typing import Literal

from knowledge.audience import Audience
from knowledge.evidence import Query
from knowledge.language.parts import questions_in
from knowledge.language.text import Language, language_of
from knowledge.value import Value

LONGEST_QUESTION = 8000


class Turn(Value):
    speaker: Literal["asker", "colleague", "bot"]
    text: str


class Question(Value):
    text: str
    audience: Audience
    history: tuple[Turn, ...] = ()
    history_labels: frozenset[str] = frozenset()
    """What a reader must be allowed to see before they may see the history."""
    web_only: bool = False
    """The asker chose to send the question to the web."""

    @property
    def language(self) -> Language:
        return language_of(self.text, default=language_of(" ".join(self.own_words)))

    @property
    def own_words(self) -> list[str]:
        """The asker's own messages. Nothing else may shape a query to an outside service."""
        return [*(turn.text for turn in self.history if turn.speaker == "asker"), self.text]

    def without_others_words(self) -> "Question":
        """The copy to store with a run. It holds only the asker's words, so erasing the asker erases all of it."""
        history = (turn if turn.speaker == "asker" else Turn(speaker=turn.speaker, text="") for turn in self.history)
        return self.model_copy(update={"history": tuple(history)})

    def query(self, text: str | None = None) -> Query:
        earlier = () if text else tuple(turn.text for turn in self.history if turn.speaker != "bot")
        return Query(text=text or self.text, earlier=earlier, language=self.language, message=self.text)

    def parts(self) -> dict[str, Query]:
        """A search for each question in the message. A later one follows up on those before it."""
        whole = self.query()
        background, asked = questions_in(self.text)
        if len(asked) < 2:
            return {self.text: whole}
        texts = [f"{background} {asked[0]}".strip(), *asked[1:]]
        return {
            part: whole.model_copy(update={"text": texts[at], "earlier": (*whole.earlier, *texts[:at])})
            for at, part in enumerate(asked)
        }
