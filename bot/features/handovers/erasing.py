"""`jibiki erase` also takes a person's words off the experts' cards.

The command only notes which posts show them, since the bot may be stopped. The bot edits those at its next tick.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime

from sqlalchemy import delete, or_, select

from bot.app.context import Bot
from bot.features.answers.exports import feedback, questions
from bot.features.handovers.card import cards_of
from bot.features.handovers.store import find_handovers, load_handover
from bot.features.handovers.tables import handover_replies, handovers, thread_messages
from bot.features.handovers.thread_messages import find_messages
from bot.runtime.jobs import Job
from bot.slack.api import SlackRefused
from bot.slack.blocks import notice
from bot.slack.tables import deliveries
from bot.wording import say
from knowledge.store.database import Database
from knowledge.store.schema import now
from knowledge.store.tables import notes

_NOTE = "erased_post "
"""Before a post's channel and `ts` and, for a card, its handover's id."""


def posts_about(database: Database, user: str) -> Callable[[], None]:
    """Call what it returns once the rows are gone, or a tick in between would draw them again."""
    asked = select(questions.c.id).where((questions.c.asker == user) | (questions.c.author == user))
    took_part = (
        select(handover_replies.c.handover_id).where(handover_replies.c.author == user),
        select(thread_messages.c.handover_id).where(thread_messages.c.author == user),
        select(feedback.c.question_id).where(feedback.c.person == user),
    )
    posts = []
    for each in find_handovers(
        database, or_(handovers.c.expert == user, *map(handovers.c.id.in_, (asked, *took_part)))
    ):
        if (holder := load_handover(database, each.joined or each.id)) and holder.card:
            posts.append(f"{holder.channel} {holder.card} {holder.id}")
    for each in find_handovers(database, handovers.c.id.in_(asked)):
        overflow = select(deliveries.c.ts).where(deliveries.c.key.startswith(f"card:{each.id}:{each.passes}:rest"))
        with database.transaction() as sql:
            posts += [f"{each.channel} {ts} " for ts in sql.scalars(overflow) if ts]
    relayed = find_messages(database, (thread_messages.c.author == user) | thread_messages.c.handover_id.in_(asked))
    posts += [f"{said.shown_in} {said.shown_at} " for said in relayed if said.shown_at]

    def note() -> None:
        for post in posts:
            database.set_note(_NOTE + post, now().isoformat())

    return note


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    with bot.database.transaction() as sql:
        noted = sql.execute(select(notes.c.name, notes.c.value).where(notes.c.name.startswith(_NOTE))).all()
    for name, at in noted:
        yield f"{name}:{at}", RedrawAfterErasure(note=name, at=at)


class RedrawAfterErasure(Job):
    lane = "background"
    note: str
    at: str

    def run(self, bot: Bot) -> None:
        channel, ts, handover_id = self.note.removeprefix(_NOTE).split(" ")
        # Another asker may have taken the card over.
        if held := handover_id and find_handovers(bot.database, handovers.c.channel == channel, handovers.c.card == ts):
            cards_of(bot).refresh(held[0].id)
        else:
            with suppress(SlackRefused):  # The post or its channel is gone.
                bot.delivery.replace(channel, ts, notice(say(bot.settings.language, "handovers.erased")))
        with bot.database.transaction() as sql:
            sql.execute(delete(notes).where(notes.c.name == self.note, notes.c.value == self.at))
