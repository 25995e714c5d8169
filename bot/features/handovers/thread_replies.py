"""An expert's reply under a card can go to the asker with one click."""

from sqlalchemy import delete, select

from bot.context import Bot
from bot.features.handovers.actions import CardClick, runs
from bot.features.handovers.case import Case
from bot.features.handovers.experts import may_answer
from bot.features.handovers.settling import Refusal, send_answer
from bot.features.handovers.store import find_handovers
from bot.features.handovers.tables import handover_replies, handovers
from bot.jobs import Job, enqueue
from bot.locales import say
from bot.slack.blocks import Message, actions, button, context
from bot.slack.markup import to_plain
from bot.slack.payloads import Posted
from knowledge.store.database import upsert


def on_posted(bot: Bot, posted: Posted) -> None:
    text = to_plain(posted.markup)
    if posted.thread == posted.ts or not text or f"<@{bot.directory.bot_user}" in posted.markup:
        return
    under_card = handovers.c.card == posted.thread, handovers.c.channel == posted.channel, handovers.c.state == "open"
    for handover in find_handovers(bot.database, *under_card):
        row = {"handover_id": handover.id, "ts": posted.ts, "author": posted.user, "text": text}
        with bot.database.transaction() as sql:
            upsert(sql, handover_replies, row)
        offer = OfferToSend(handover_id=handover.id, posted=posted.model_copy(update={"markup": ""}))
        enqueue(f"offer:{posted.channel}:{posted.ts}", offer, after_others_in=handover.id)


def on_deleted(bot: Bot, channel: str, ts: str) -> None:
    here = select(handovers.c.id).where(handovers.c.channel == channel)
    with bot.database.transaction() as sql:
        sql.execute(
            delete(handover_replies).where(handover_replies.c.ts == ts, handover_replies.c.handover_id.in_(here))
        )


class OfferToSend(Job):
    handover_id: str
    posted: Posted

    def run(self, bot: Bot) -> None:
        posted, language = self.posted, bot.settings.language
        if may_answer(bot, posted.user, posted.channel):
            text = say(language, "handovers.offer_reply")
            send = button(say(language, "handovers.send_reply"), "send_reply", f"{self.handover_id} {posted.ts}")
            offer = Message(text, [*context(text), actions(send)])
            bot.delivery.post(f"offer:{posted.channel}:{posted.ts}", posted.channel, offer, posted.thread)


class SendThreadReply(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        this = handover_replies.c.handover_id == case.asked.id, handover_replies.c.ts == self.click.value.split()[1]
        with bot.database.transaction() as sql:
            reply = sql.execute(select(handover_replies).where(*this)).first()
        return send_answer(bot, case, self.click.id, reply.author, reply.text) if reply else "gone"


on_send = runs(SendThreadReply)
