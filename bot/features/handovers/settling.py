"""Takes an expert's word to the askers: an answer, a question back, or that none is coming."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime

from bot.app.context import Bot
from bot.features.answers.exports import StoredQuestion, answer_blocks, tell_asker, tell_asker_privately, was_told
from bot.features.handovers.card import Cards, cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.readers import while_readers_hold
from bot.features.handovers.store import change_handover, change_if_open, find_handovers
from bot.features.handovers.tables import handovers
from bot.features.handovers.thread_messages import Kind, ThreadMessage, keep_message
from bot.slack.blocks import Block, Message, actions, button, context, sections
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.markup import mention, quoted, with_links
from bot.wording import say
from graphs.answer.outcome import Answered
from knowledge.audience import COMPANY, OUTSIDERS
from knowledge.store.database import Database
from knowledge.store.schema import now

Refusal = str
"""The name of a phrase in handovers.toml."""


@dataclass(frozen=True)
class Answer:
    expert: str
    text: str
    from_draft: bool = False
    draft: Answered | None = None
    """Given when it is sent unedited, so that its sources go with it."""
    begun: datetime | None = None
    """When the expert began to write. Whoever joined the card later was not in their mind."""


@dataclass(frozen=True)
class Settling:
    database: Database
    delivery: Delivery
    directory: Directory
    cards: Cards

    def send_answer(self, case: Case, click: str, answer: Answer) -> Refusal | None:
        labels = case.run.labels if answer.from_draft else frozenset()
        if refusal := self._settle(case, click, answer, labels):
            return refusal
        self.share_answer(case, click, answer)
        return None

    def share_answer(self, holder: Case, click: str, answer: Answer) -> Refusal | None:
        """With the others on the card. One whom it may not reach stays waiting there."""
        labels = (holder.run.labels if answer.from_draft else frozenset()) | {COMPANY}
        refusals = [
            self._settle(other, click, answer, labels)
            for other in holder.others(self.database)
            if (other.handover.state == "open" or other.handover.last_change == click)
            and not (holder.asked.is_private and answer.begun and other.handover.opened_at > answer.begun)
        ]
        self.cards.refresh(holder.asked.id)
        return next(filter(None, refusals), None)

    def accept(self, case: Case, click: str, expert: str, said: ThreadMessage) -> Refusal | None:
        """A colleague's reply in the asker's thread is the answer."""
        ended = {"state": "answered", "ending": "in_thread", "expert": said.author, "answer": said.text}
        if not change_if_open(self.database, case.asked.id, click, answered_at=now(), **ended):
            return "too_late"
        lead = _credit(case, "confirmed_by", expert, author=mention(said.author))
        message = Message(say(case.run.question.language, "handovers.answered"), lead)
        tell_asker(self.delivery, self._key("settled", case.asked.id, click), _as_shared(case), message)
        self.share_answer(case, click, Answer(expert, said.text))
        return None

    def keep_open(self, holder: Case, click: str, expert: str, text: str, *, is_question: bool) -> Refusal | None:
        """Sends something that is not the final answer. What the askers reply comes back to the card."""
        if holder.handover.state != "open":
            return "too_late"
        for case in [holder, *(other for other in holder.others(self.database) if other.handover.state == "open")]:
            if case is not holder and not case.origin(self.directory).is_staff_only:
                continue
            change_handover(self.database, case.asked.id, asked_back_at=now(), opened_at=now(), expert=expert)
            language, key = case.run.question.language, f"asked-back:{case.asked.id}:{click}"
            blocks = [
                *_credit(case, "question_from" if is_question else "remark_from", expert),
                *sections(quoted(with_links(text))),
                *context(say(language, "handovers.reply_here")),
            ]
            ts = tell_asker(self.delivery, key, _as_shared(case), Message(say(language, "handovers.asked_you"), blocks))
            kind: Kind = "experts_question" if is_question else "experts_remark"
            keep_message(
                self.database, ThreadMessage(handover_id=case.asked.id, ts=ts, author=expert, text=text, kind=kind)
            )
        self.cards.refresh(holder.asked.id)
        return None

    def send_addition(self, holder: Case, key: str, expert: str, text: str) -> Refusal | None:
        """A correction, or an answer after all, for a handover that has ended."""
        labels = holder.run.labels if holder.handover.from_draft else frozenset()
        if not self._asker_may_read(holder, labels):
            return "cannot_share_draft"
        self._add(holder, key, expert, text, labels)
        for other in holder.others(self.database):
            has_the_same = other.handover.state != "open" and not other.handover.ending
            if has_the_same and self._asker_may_read(other, labels | {COMPANY}):
                self._add(other, f"{key}:{other.asked.id}", expert, text, labels | {COMPANY})
        self.cards.refresh(holder.asked.id)
        return None

    def close(self, holder: Case, click: str, expert: str) -> Refusal | None:
        closed = False
        for case in [holder, *holder.others(self.database)]:
            if change_if_open(self.database, case.asked.id, click, state="closed", expert=expert):
                message = Message(
                    say(case.run.question.language, "handovers.closed"), _credit(case, case.how_it_closes, expert)
                )
                tell_asker(self.delivery, self._key("closed", case.asked.id, click), _as_shared(case), message)
                closed = True
        self.cards.refresh(holder.asked.id)
        return None if closed else "too_late"

    def reopen_if_untold(self, holder_id: str, click: str) -> None:
        """A click settles first, so that one of several wins. If an asker is then never told, it must not stand."""
        on_the_card = (handovers.c.id == holder_id) | (handovers.c.joined == holder_id)
        by_this_click = on_the_card, handovers.c.last_change == click, handovers.c.state != "open"
        as_before = dict.fromkeys(("expert", "answer", "last_change", "ending", "answered_at"))
        for handover in find_handovers(self.database, *by_this_click):
            if not any(was_told(self.delivery, self._key(kind, handover.id, click)) for kind in ("settled", "closed")):
                change_handover(self.database, handover.id, state="open", from_draft=False, **as_before)

    def _settle(self, case: Case, click: str, answer: Answer, labels: frozenset[str]) -> Refusal | None:
        if not self._asker_may_read(case, labels):
            return "cannot_share_draft"
        changes = {"state": "answered", "expert": answer.expert, "answer": answer.text, "from_draft": answer.from_draft}
        if not change_if_open(self.database, case.asked.id, click, answered_at=now(), **changes):
            return "too_late"
        language = case.run.question.language
        body = answer_blocks(answer.draft, language) if answer.draft else sections(with_links(answer.text))
        lead = _credit(case, "correction_from" if case.is_disputed else "answer_from", answer.expert)
        again = actions(button(say(language, "handovers.reopen"), "reopen", case.asked.id))
        self._deliver(case, self._key("settled", case.asked.id, click), answer.expert, [*lead, *body, again], labels)
        return None

    def _add(self, case: Case, key: str, expert: str, text: str, labels: frozenset[str]) -> None:
        handover = case.handover
        credit = _credit(case, "addition_from" if handover.answer else "answer_from", expert)
        self._deliver(case, key, expert, [*credit, *sections(with_links(text))], labels)
        if handover.answer and not handover.has_said(text):
            change_handover(self.database, handover.id, answer=f"{handover.answer}\n\n{text}")
        elif not handover.answer:
            first = {"answer": text, "expert": expert, "ending": None, "answered_at": now()}
            change_handover(self.database, handover.id, state="answered", **first)

    def _key(self, kind: str, handover_id: str, click: str) -> str:
        """Each try has its own, so that a second answer is not taken for the first. In 0.1.0 they shared one."""
        shared = f"{kind}:{handover_id}"
        return shared if was_told(self.delivery, shared) else f"{shared}:{click}"

    def _asker_may_read(self, case: Case, labels: frozenset[str]) -> bool:
        if case.origin(self.directory).audience.may_read_all(labels):
            return True
        return bool(case.asked.asker) and self.directory.audience_of(case.asked.asker, labels).may_read_all(labels)

    def _deliver(self, case: Case, key: str, expert: str, blocks: list[Block], labels: frozenset[str]) -> None:
        asked, language = _as_shared(case), case.run.question.language
        message = Message(say(language, "handovers.answered"), blocks)
        if (origin := case.origin(self.directory)).audience.may_read_all(labels):
            # If the readers change, `tell_asker` turns to the DM. What anyone may read needs no such care.
            is_restricted = not OUTSIDERS.may_read_all(labels)
            with while_readers_hold(self.directory, origin, shared=asked.is_shared) if is_restricted else nullcontext():
                tell_asker(self.delivery, key, asked, message)
        else:
            tell_asker_privately(self.delivery, key, asked, message)
            pointer = sections(say(language, "handovers.answer_in_dm", expert=mention(expert)))
            tell_asker(self.delivery, f"{key}:pointer", asked, Message(message.text, pointer))


def _credit(case: Case, phrase: str, expert: str, **others: str) -> list[Block]:
    language = case.run.question.language
    people = dict.fromkeys(filter(None, [case.asked.asker, *(person for person, _ in case.objections)]))
    to = say(language, "handovers.to", people=" ".join(map(mention, people))) if people else ""
    return sections(to + say(language, f"handovers.{phrase}", expert=mention(expert), **others))


def _as_shared(case: Case) -> StoredQuestion:
    """As the experts saw it."""
    return case.asked.model_copy(update={"text": case.handover.question})


def settling_of(bot: Bot) -> Settling:
    return Settling(bot.database, bot.delivery, bot.directory, cards_of(bot))
