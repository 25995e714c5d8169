"""Ends a handover, and takes the result to the asker."""

from dataclasses import dataclass

from sqlalchemy import update

from bot.app.context import Bot
from bot.features.answers.exports import StoredQuestion, answer_blocks, tell_asker, tell_asker_privately, was_told
from bot.features.handovers.card import Cards, cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.store import change_if_open
from bot.features.handovers.tables import handovers
from bot.slack.blocks import Block, Message, sections
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.markup import mention, with_links
from bot.wording import say
from graphs.answer.outcome import Answered
from knowledge.store.database import Database

Refusal = str
"""The name of a phrase in handovers.toml."""


@dataclass(frozen=True)
class Settling:
    database: Database
    delivery: Delivery
    directory: Directory
    cards: Cards

    def send_answer(
        self, case: Case, click: str, expert: str, text: str, *, from_draft: bool = False, draft: Answered | None = None
    ) -> Refusal | None:
        """`draft` is given when it is sent unedited, so that its sources go with it."""
        labels = case.run.labels if from_draft else frozenset()
        if not self._asker_may_read(case, labels):
            return "cannot_share_draft"
        changes = {"state": "answered", "expert": expert, "answer": text, "from_draft": from_draft}
        if not change_if_open(self.database, case.asked.id, click, **changes):
            return "too_late"
        body = answer_blocks(draft, case.run.question.language) if draft else sections(with_links(text))
        self._deliver(
            case,
            self._key("settled", case.asked.id, click),
            expert,
            [*_credit(case, "answer_from", expert), *body],
            labels,
        )
        self.cards.refresh(case.asked.id)
        return None

    def send_addition(self, case: Case, key: str, expert: str, text: str) -> Refusal | None:
        """A correction, or an answer after all, for a handover that has ended."""
        handover = case.handover
        labels = case.run.labels if handover.from_draft else frozenset()
        if not self._asker_may_read(case, labels):
            return "cannot_share_draft"
        credit = _credit(case, "addition_from" if handover.answer else "answer_from", expert)
        self._deliver(case, key, expert, [*credit, *sections(with_links(text))], labels)
        if not handover.has_said(text):
            changes = (
                {"answer": f"{handover.answer}\n\n{text}"} if handover.answer else {"answer": text, "expert": expert}
            )
            with self.database.transaction() as sql:
                sql.execute(update(handovers).where(handovers.c.id == handover.id).values(state="answered", **changes))
        self.cards.refresh(handover.id)
        return None

    def close(self, case: Case, click: str, expert: str) -> Refusal | None:
        if not change_if_open(self.database, case.asked.id, click, state="closed", expert=expert):
            return "too_late"
        message = Message(say(case.run.question.language, "handovers.closed"), _credit(case, "closed_by", expert))
        tell_asker(self.delivery, self._key("closed", case.asked.id, click), _as_shared(case), message)
        self.cards.refresh(case.asked.id)
        return None

    def reopen_if_untold(self, handover_id: str, click: str) -> None:
        """A click settles first, so that one of several wins. If the asker is then never told, it must not stand."""
        keys = (self._key(kind, handover_id, click) for kind in ("settled", "closed"))
        if not any(was_told(self.delivery, key) for key in keys):
            by_this_click = handovers.c.id == handover_id, handovers.c.last_change == click, handovers.c.state != "open"
            as_before = {"state": "open", "expert": None, "answer": None, "from_draft": False, "last_change": None}
            with self.database.transaction() as sql:
                sql.execute(update(handovers).where(*by_this_click).values(as_before))

    def _key(self, kind: str, handover_id: str, click: str) -> str:
        """Each try has its own, so that a second answer is not taken for the first. In 0.1.0 they shared one."""
        shared = f"{kind}:{handover_id}"
        return shared if was_told(self.delivery, shared) else f"{shared}:{click}"

    def _asker_may_read(self, case: Case, labels: frozenset[str]) -> bool:
        if case.origin(self.directory).audience.may_read_all(labels):
            return True
        return self.directory.audience_of(case.asked.asker, labels).may_read_all(labels)

    def _deliver(self, case: Case, key: str, expert: str, blocks: list[Block], labels: frozenset[str]) -> None:
        asked, language = _as_shared(case), case.run.question.language
        message = Message(say(language, "handovers.answered"), blocks)
        if case.origin(self.directory).audience.may_read_all(labels):
            tell_asker(self.delivery, key, asked, message)
        else:
            tell_asker_privately(self.delivery, key, asked, message)
            pointer = sections(say(language, "handovers.answer_in_dm", expert=mention(expert)))
            tell_asker(self.delivery, f"{key}:pointer", asked, Message(message.text, pointer))


def _credit(case: Case, phrase: str, expert: str) -> list[Block]:
    people = {"asker": mention(case.asked.asker), "expert": mention(expert)}
    return sections(say(case.run.question.language, f"handovers.{phrase}", **people))


def _as_shared(case: Case) -> StoredQuestion:
    """As the experts saw it."""
    return case.asked.model_copy(update={"text": case.handover.question})


def settling_of(bot: Bot) -> Settling:
    return Settling(bot.database, bot.delivery, bot.directory, cards_of(bot))
