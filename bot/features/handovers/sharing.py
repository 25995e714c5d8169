"""People who ask the same thing share one card."""

from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import update

from bot.app.context import Bot
from bot.features.handovers.card import Cards, cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.store import change_handover, find_handovers
from bot.features.handovers.tables import handovers
from bot.slack.directory import Directory, Room
from knowledge.ranking.paraphrase import ALIKE, chances_of_same
from knowledge.store.database import Database
from knowledge.store.schema import now

_ANSWER_STAYS_FRESH = timedelta(days=7)
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Sharing:
    database: Database
    directory: Directory
    cards: Cards

    def card_for(self, case: Case, origin: Room) -> Case | None:
        """A card in the same channel that asks the same, and is open or was lately answered."""
        if not origin.is_staff_only or case.asked.extras.files:
            return None
        is_live = (handovers.c.state == "open") | (
            handovers.c.answer.is_not(None) & (handovers.c.answered_at > now() - _ANSWER_STAYS_FRESH)
        )
        here = handovers.c.channel == case.handover.channel, handovers.c.card.is_not(None)
        live = find_handovers(self.database, *here, is_live, handovers.c.id != case.asked.id)[::-1][:_MOST_COMPARED]
        chances = chances_of_same(case.handover.question, [each.question for each in live])
        for chance, each in sorted(zip(chances, live, strict=True), key=lambda pair: -pair[0]):
            if chance >= ALIKE and (holder := Case.load(self.database, each.id)) and self._may_share(holder, case):
                return holder
        return None

    def announce(self, case: Case) -> None:
        """On an open card nobody is pinged again. An answered one needs its expert's click."""
        if not (holder := case.holder(self.database)) or not holder.card:
            return
        self.cards.refresh(holder.id)
        if holder.state != "open":
            self.cards.ping(
                f"asked-again:{case.asked.id}", holder, "asked_again", case.asker_markup(self.cards.language)
            )

    def split(self, case: Case) -> None:
        """Gives it a card of its own. It stays joined until that is posted, so that a failure loses nothing."""
        if holder_id := case.handover.joined:
            self.cards.post(replace(case, handover=case.handover.model_copy(update={"joined": None})))
            change_handover(self.database, case.asked.id, joined=None, opened_at=now())
            self.cards.refresh(holder_id)

    def hand_on(self, case: Case) -> None:
        """When a card's question ends with no answer, the next asker's takes its place."""
        waiting = [each.handover for each in case.others(self.database) if each.handover.state == "open"]
        if not waiting or not (holder := case.handover).card:
            self.cards.refresh(case.asked.id)
            return
        taken_over = {"joined": None, "card": holder.card, "channel": holder.channel, "topic": holder.topic}
        with self.database.transaction() as sql:
            sql.execute(update(handovers).where(handovers.c.joined == holder.id).values(joined=waiting[0].id))
            sql.execute(update(handovers).where(handovers.c.id == waiting[0].id).values(taken_over))
            sql.execute(update(handovers).where(handovers.c.id == holder.id).values(card=None, joined=waiting[0].id))
        self.cards.refresh(waiting[0].id)

    def _may_share(self, holder: Case, case: Case) -> bool:
        """What is written for a private channel stays there, and what is written for staff reaches no guest."""
        is_for_a_circle = holder.asked.is_private and not holder.asked.channel.startswith("D")
        is_answer_disputed = holder.handover.state != "open" and case.is_disputed
        is_same_person_again = holder.handover.state != "open" and holder.asked.asker == case.asked.asker
        return (
            holder.is_disputed == case.is_disputed
            and not (is_answer_disputed or is_same_person_again or holder.asked.is_deleted or holder.asked.extras.files)
            and (not is_for_a_circle or holder.asked.channel == case.asked.channel)
            and holder.origin(self.directory).is_staff_only
        )


def sharing_of(bot: Bot) -> Sharing:
    return Sharing(bot.database, bot.directory, cards_of(bot))
