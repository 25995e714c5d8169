"""Takes a question to the experts, and words what the asker is told."""

import time
from dataclasses import dataclass, replace

from sqlalchemy import delete

from bot.app.admins import Admins
from bot.app.context import Bot
from bot.features.answers.exports import Ending, HandoverResult, StoredQuestion
from bot.features.handovers.card import Cards, cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.experts import Teams, teams_of
from bot.features.handovers.relaying import Relaying, relaying_of
from bot.features.handovers.sharing import Sharing, sharing_of
from bot.features.handovers.store import (
    OFFER_NOTE,
    Handover,
    change_handover,
    change_if_open,
    create_handover,
    load_handover,
)
from bot.features.handovers.tables import handovers
from bot.features.handovers.turns import turn_at
from bot.slack.api import SlackRefused
from bot.slack.directory import Directory, Room
from bot.slack.markup import channel_link, escape, quoted
from bot.wording import say
from graphs.answer.run import Run
from graphs.intent.model import Intent
from knowledge.audience import COMPANY
from knowledge.evidence import Query
from knowledge.language.questions import standalone
from knowledge.language.text import Language
from knowledge.models.encoders import Embedder
from knowledge.store.database import Database
from knowledge.store.schema import now


@dataclass(frozen=True)
class ExpertsOnCall:
    """The `People` of the answers feature."""

    database: Database
    directory: Directory
    admins: Admins
    teams: Teams
    cards: Cards
    sharing: Sharing
    relaying: Relaying
    embedder: Embedder

    def hand_over(
        self, asked: StoredQuestion, run: Run, origin: Room, *, consented: bool = False, ask_first: bool = False
    ) -> HandoverResult:
        language = run.question.language
        is_private = origin.is_private or asked.extras.is_restricted
        handover = load_handover(self.database, asked.id)
        if handover and handover.state != "open":
            return HandoverResult("already_settled", say(language, "handovers.already_settled"))
        if handover and (handover.card or handover.joined):
            self.cards.refresh(asked.id)  # Someone may have objected to the answer since.
            if handover.joined and (joined := Case.load(self.database, asked.id)):
                self.sharing.announce(joined)  # A crash may have come before that.
            return _told(self.directory.room(handover.channel), origin, language)

        # A follow-up means nothing to an expert without the asker's previous question.
        question = standalone(Query(text=asked.text, earlier=tuple(run.question.own_words[:-1])))
        team = self.teams.route(question, self.embedder)
        if team is None:
            return HandoverResult("no_experts", say(language, "handovers.no_experts"))
        try:
            channel = self.directory.require_channel(team.channel)
            if consented:
                self.directory.read_again(channel, [COMPANY], time.monotonic())
            experts = self.directory.room(channel)
            # The asker agreed to the readers that the offer described.
            readers = f"{experts.id} {experts.is_private} {experts.is_staff_only}"
            consented = consented and self.database.note(OFFER_NOTE + asked.id) in (None, readers)
            if not consented and (ask_first or is_private or not experts.is_staff_only):
                self.database.set_note(OFFER_NOTE + asked.id, readers)
                phrase = "consent_too" if self.relaying.has_waiting_before(asked) else "consent"
                return _consent(phrase, question if question != asked.text else None, experts, origin, language)
            handover = Handover(id=asked.id, question=question, channel=experts.id, topic=team.topic, opened_at=now())
            case = Case.of(self.database, handover, asked.model_copy(update={"is_private": is_private}), run)
            holder = self._put_on_a_card(case, origin)
        except SlackRefused as error:
            with self.database.transaction() as sql:
                sql.execute(delete(handovers).where(handovers.c.id == asked.id))
            self.admins.tell_of_channel(f"experts-unreachable:{team.channel}:{now().date()}", team.channel, error)
            return HandoverResult("unreachable", say(language, "handovers.unreachable"))
        # That someone has asked this in private is itself private.
        return _told(experts, origin, language, is_shared=bool(holder and not holder.asked.is_private))

    def hear(self, message: StoredQuestion, intent: Intent, *, was_called: bool) -> bool:
        return self.relaying.hear(message, intent, was_called=was_called)

    def withdraw(self, asked: StoredQuestion, key: str, user: str, *, only_if_discussed: bool = False) -> Ending | None:
        if not (case := Case.load(self.database, asked.id)) or (only_if_discussed and not case.said):
            return None
        ended: dict[str, object] = {"state": "closed", "ending": "withdrawn", "expert": user}
        if said := case.answer_in_thread:
            ended = {"state": "answered", "ending": "in_thread", "answered_at": now(), "answer": said.text or None}
            ended["expert"] = said.author if said.text else None
        if not change_if_open(self.database, asked.id, key, **ended):
            return None
        if said and said.text:
            self.cards.refresh(asked.id)
            for other in case.others(self.database):
                if other.handover.state == "open":
                    self.sharing.announce(other)
        else:
            self.sharing.hand_on(case)
        return "solved" if said else "withdrawn"

    def chase(self, asked: StoredQuestion, message: StoredQuestion) -> bool:
        case = Case.load(self.database, asked.id)
        if case and case.handover.state == "open":
            self.relaying.pass_on_if_public(case, message)
        return bool(case and case.handover.state == "open")

    def forget(self, question_id: str, text: str) -> None:
        change_if_open(self.database, question_id, "deleted", state="closed", ending="deleted", expert=None)
        change_handover(self.database, question_id, question=text)
        if case := Case.load(self.database, question_id):
            if case.handover.ending == "deleted":
                self.sharing.hand_on(case)
            else:
                self.cards.refresh(question_id)

    def reword(self, question_id: str, text: str) -> None:
        change_handover(self.database, question_id, question=text)
        self.cards.refresh(question_id)

    def _put_on_a_card(self, case: Case, origin: Room) -> Case | None:
        """Returns the case whose card it joined. One at a time, since in an outage many ask at the same moment."""
        with turn_at(case.handover.channel):
            holder = None if load_handover(self.database, case.asked.id) else self.sharing.card_for(case, origin)
            if holder is None:
                create_handover(self.database, case.handover)
                self.cards.post(case)
                return None
            joined = case.handover.model_copy(update={"joined": holder.asked.id, "topic": holder.handover.topic})
            create_handover(self.database, joined)
        self.sharing.announce(replace(case, handover=joined))
        return holder


def _told(experts: Room, origin: Room, language: Language, *, is_shared: bool = False) -> HandoverResult:
    if is_shared:
        return HandoverResult("told", say(language, "handovers.told_shared"))
    if _may_name(experts, origin):
        return HandoverResult("told", say(language, "handovers.told", channel=channel_link(experts.id)))
    return HandoverResult("told", say(language, "handovers.told_unnamed"))


def _consent(phrase: str, with_context: str | None, experts: Room, origin: Room, language: Language) -> HandoverResult:
    where = f" ({channel_link(experts.id)})" if _may_name(experts, origin) else ""
    lines = [say(language, f"handovers.{phrase}", where=where)]
    if with_context:
        lines.append(quoted(escape(with_context)))
    if not experts.is_staff_only:
        lines.append(say(language, "handovers.consent_outsiders"))
    elif origin.is_private and not experts.is_private:
        lines.append(say(language, "handovers.consent_public"))
    return HandoverResult("consent", "\n".join(lines))


def _may_name(experts: Room, origin: Room) -> bool:
    return origin.is_staff_only and not experts.is_private


def experts_on_call(bot: Bot) -> ExpertsOnCall:
    helpers = teams_of(bot), cards_of(bot), sharing_of(bot), relaying_of(bot)
    return ExpertsOnCall(bot.database, bot.directory, bot.admins, *helpers, bot.core.embedder)
