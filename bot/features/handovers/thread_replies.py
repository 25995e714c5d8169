"""An expert's reply under a card can go to the asker with one click: as the answer, or later as an addition to it."""

import hashlib
from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import delete, select

from bot.app.context import Bot
from bot.features.handovers.actions import CardClick, runs
from bot.features.handovers.case import Case
from bot.features.handovers.experts import teams_of
from bot.features.handovers.relaying import is_a_question
from bot.features.handovers.settling import Answer, Refusal, settling_of
from bot.features.handovers.store import find_handovers, load_handover, was_saved
from bot.features.handovers.tables import handover_replies, handovers
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackBusy, SlackRefused
from bot.slack.blocks import Message, actions, button, context, notice
from bot.slack.directory import Directory
from bot.slack.markup import mention
from bot.slack.names import as_typed, calls_bot
from bot.slack.payloads import Posted
from bot.wording import say
from graphs.intent.model import intent_of
from knowledge.store.database import Database, upsert
from knowledge.value import Value


class Reply(Value):
    ts: str
    author: str
    text: str

    @property
    def version(self) -> str:
        return _version(self.ts, self.text)

    @property
    def is_question(self) -> bool:
        return is_a_question(self.text, intent_of(self.text))


def on_posted(bot: Bot, posted: Posted) -> None:
    is_unchanged = posted.markup == posted.markup_before_edit  # As when a link unfurls.
    if posted.thread == posted.ts or posted.is_workflow or is_unchanged or calls_bot(bot.directory, posted.markup):
        return
    under_card = handovers.c.card == posted.thread, handovers.c.channel == posted.channel
    for handover in find_handovers(bot.database, *under_card):
        row = {"handover_id": handover.id, "ts": posted.ts, "author": posted.user, "text": posted.markup}
        with bot.database.transaction() as sql:
            upsert(sql, handover_replies, row)
        offer = OfferToSend(handover_id=handover.id, ts=posted.ts, has_files=bool(posted.files))
        enqueue(f"offer:{posted.channel}:{_version(posted.ts, posted.markup)}", offer, after_others_in=handover.id)


def on_deleted(bot: Bot, channel: str, ts: str) -> None:
    here = select(handovers.c.id).where(handovers.c.channel == channel)
    with bot.database.transaction() as sql:
        sql.execute(
            delete(handover_replies).where(handover_replies.c.ts == ts, handover_replies.c.handover_id.in_(here))
        )


class OfferToSend(Job):
    handover_id: str
    ts: str
    has_files: bool = False

    def run(self, bot: Bot) -> None:
        handover, reply = (
            load_handover(bot.database, self.handover_id),
            _reply(bot.database, bot.directory, self.handover_id, self.ts),
        )
        if not handover or not reply or handover.has_said(reply.text) or not (reply.text or self.has_files):
            return
        if not bot.directory.room(handover.channel).is_known:
            raise SlackBusy("the channel's members")  # Try again, rather than take an expert for a bystander.
        if not teams_of(bot).may_answer(reply.author, handover.channel):
            return
        language = bot.settings.language
        # While the card is open, one button sends the reply as last edited. Afterwards each edit is news.
        kind, version = ("reply", reply.ts) if handover.state == "open" else ("addition", reply.version)
        labels = {f"send_{kind}": "send_reply"}
        if kind == "reply" and reply.is_question:
            kind, labels = "question", {"send_reply": "send_question", "send_final": "send_final"}
        elif kind == "reply":
            labels["send_open"] = "send_open"
        lines = [say(language, f"handovers.offer_{kind}")] if reply.text else []
        lines += [say(language, "handovers.no_files")] if self.has_files else []
        send = [
            button(say(language, f"handovers.{label}"), name, f"{handover.id} {reply.ts}")
            for name, label in labels.items()
        ]
        offer = Message(lines[0], [*context(" ".join(lines)), *([actions(*send)] if reply.text else [])])
        key = f"offer:{handover.channel}:{version}:{bool(reply.text)}"
        bot.delivery.post(key, handover.channel, offer, handover.card)


class SendThreadReply(CardClick):
    """A question keeps the card open, and anything else is the answer."""

    def is_final(self, reply: Reply) -> bool:
        return not reply.is_question

    def act(self, bot: Bot, case: Case) -> Refusal | None:
        reply = _reply(bot.database, bot.directory, *self.click.value.split())
        if not reply or not reply.text:
            return "gone"
        if self.is_final(reply):
            begun = datetime.fromtimestamp(float(reply.ts), UTC)
            refusal = settling_of(bot).send_answer(case, self.click.id, Answer(reply.author, reply.text, begun=begun))
        else:  # Keyed by the reply, so that a second click sends nothing.
            refusal = settling_of(bot).keep_open(
                case, reply.version, reply.author, reply.text, is_question=reply.is_question
            )
        if not refusal and self.click.channel and self.click.ts:
            sent = context(say(bot.settings.language, "handovers.reply_sent", expert=mention(self.click.user)))
            with suppress(SlackRefused):
                bot.delivery.replace(
                    self.click.channel, self.click.ts, Message(say(bot.settings.language, "handovers.send_reply"), sent)
                )
        if refusal == "too_late":
            OfferToSend(handover_id=case.handover.id, ts=reply.ts).run(bot)
        return refusal


class SendFinalReply(SendThreadReply):
    def is_final(self, reply: Reply) -> bool:
        return True


class SendOpenReply(SendThreadReply):
    def is_final(self, reply: Reply) -> bool:
        return False


class SendAddition(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        reply = _reply(bot.database, bot.directory, *self.click.value.split())
        if not reply or not reply.text:
            return "gone"
        refusal = settling_of(bot).send_addition(
            case, f"added:{case.handover.id}:{reply.version}", reply.author, reply.text
        )
        if not refusal and was_saved(bot.database, case.handover.id):
            bot.delivery.whisper(
                self.click, notice(say(bot.directory.language_of(self.click.user), "handovers.saved_unchanged"))
            )
        return refusal


def _reply(database: Database, directory: Directory, handover_id: str, ts: str) -> Reply | None:
    this = handover_replies.c.handover_id == handover_id, handover_replies.c.ts == ts
    with database.transaction() as sql:
        row = sql.execute(select(handover_replies).where(*this)).first()
    return Reply(ts=ts, author=row.author, text=as_typed(directory, row.text)) if row else None


def _version(ts: str, text: str) -> str:
    return f"{ts}:{hashlib.sha256(text.encode()).hexdigest()[:12]}"


CLICKS = {
    "send_reply": runs(SendThreadReply),
    "send_final": runs(SendFinalReply),
    "send_open": runs(SendOpenReply),
    "send_addition": runs(SendAddition),
}
