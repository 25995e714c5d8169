"""The card follows the asker's thread: what is said there is shown under it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from bot.app.context import Bot
from bot.app.features import has_feature
from bot.features.answers.exports import StoredQuestion, in_thread, questions, tell_asker
from bot.features.handovers.card import Cards, cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.store import change_handover, find_handovers
from bot.features.handovers.tables import handovers, thread_messages
from bot.features.handovers.thread_messages import Kind, ThreadMessage, find_messages, keep_message, load_message
from bot.runtime.jobs import Job, enqueue
from bot.runtime.wiping import wipe_deleted
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, actions, button, notice, sections
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.markup import link, mention, quoted, with_links
from bot.slack.names import as_typed
from bot.slack.payloads import Click, Posted
from bot.wording import say
from graphs.answer.question import Question
from graphs.answer.vagueness import is_too_vague
from graphs.intent.model import Intent
from knowledge.audience import OUTSIDERS
from knowledge.language.text import sentence_spans, shorten
from knowledge.store.database import Database
from knowledge.store.schema import now

_QUESTION_END = re.compile(r"(?:[?？]|(?:[でま]す|ません|でしょう|[でま]した)か)\W*(?::\w+:\W*)*$")
_A_REQUEST = re.compile(
    r"^(?:please )?(?:(?:tell|send|show) me|let me know (?:wh|how|your))|教えて(?:ください|もらえ)", re.I
)
_LONGEST_SHOWN = 3000
_REPLY_OUTSIDE_THE_THREAD = timedelta(days=3)


@dataclass(frozen=True)
class Relaying:
    database: Database
    delivery: Delivery
    directory: Directory
    cards: Cards

    def hear(self, message: StoredQuestion, intent: Intent, *, was_called: bool) -> bool:
        if message.thread == message.ts:
            return self._offer_to_pass_on(message, intent)
        waiting = self._waiting(in_thread(message.channel, message.thread), questions.c.ts < message.ts)
        if not waiting:
            return False
        case = max(
            reversed(waiting), key=lambda each: (each.asked.asker == message.asker, bool(each.handover.asked_back_at))
        )
        known = load_message(self.database, case.asked.id, message.ts)
        if not (kind := known.kind if known else self._kind(case, message, intent, was_called=was_called)):
            return False
        may_be_read = (kind == "askers" and case.handover.asked_back_at) or self._is_open_to_experts(case)
        text = self._text_of(message) if may_be_read else ""
        said = known or ThreadMessage(
            handover_id=case.asked.id, ts=message.ts, author=message.asker, text=text, kind=kind
        )
        is_unclaimed = kind != "askers" and not case.handover.expert
        if is_unclaimed and self.cards.teams.may_answer(message.asker, case.handover.channel):
            change_handover(
                self.database, case.asked.id, expert=message.asker
            )  # They are on it, in the asker's thread.
        self.show(case, said)
        is_mention = was_called and not message.channel.startswith("D")
        if kind == "askers" and (is_mention or not (case.handover.asked_back_at or case.asked.others_joined)):
            told = notice(say(case.run.question.language, "handovers.passed_on"))
            tell_asker(self.delivery, f"reply:{message.id}", message, told)
        elif kind == "askers":
            self.delivery.react(message.channel, message.ts, "incoming_envelope")
        return True

    def has_waiting_before(self, message: StoredQuestion) -> bool:
        return bool(self._waiting(in_thread(message.channel, message.thread), questions.c.ts < message.ts))

    def pass_on_if_public(self, case: Case, message: StoredQuestion) -> None:
        if self._is_open_to_experts(case):
            said = {"ts": message.ts, "author": message.asker, "text": self._text_of(message)}
            self.show(case, ThreadMessage(handover_id=case.asked.id, kind="askers", **said))

    def show(self, case: Case, said: ThreadMessage) -> None:
        keep_message(self.database, said)
        if not (holder := case.holder(self.database)) or not holder.card:
            return
        if said.text or not any(each.shown_at and not each.text for each in case.said):
            ts = self.delivery.post(
                f"relayed:{case.asked.id}:{said.ts}", holder.channel, self._copy(case, said), holder.card
            )
            keep_message(self.database, said.model_copy(update={"shown_in": holder.channel, "shown_at": ts}))
        if case.awaits_asker:  # The experts' time to answer starts again.
            change_handover(self.database, case.asked.id, opened_at=now())
        self.cards.refresh(holder.id)

    def revise(self, said: ThreadMessage, text: str | None) -> None:
        """After an edit, or with None after a deletion."""
        case = Case.load(self.database, said.handover_id)
        if text is None:
            this = thread_messages.c.handover_id == said.handover_id, thread_messages.c.ts == said.ts
            with self.database.transaction() as sql:
                sql.execute(delete(thread_messages).where(*this))
        elif said.text:
            keep_message(self.database, said.model_copy(update={"text": text}))
        if not case or not said.text:
            return
        if case.handover.ending == "in_thread" and case.handover.answer == said.text:
            change_handover(self.database, said.handover_id, answer=text)
        if said.shown_in and said.shown_at:
            deleted = notice(say(self.cards.language, "handovers.reply_deleted"))
            copy = deleted if text is None else self._copy(case, said.model_copy(update={"text": text}))
            with suppress(SlackRefused):
                self.delivery.replace(said.shown_in, said.shown_at, Message(copy.text, copy.pages()[0]["blocks"]))
        self.cards.refresh(said.handover_id)

    def _kind(self, case: Case, message: StoredQuestion, intent: Intent, *, was_called: bool) -> Kind | None:
        """None for what the experts need not hear."""
        is_mention = was_called and not message.channel.startswith("D")
        if not (case.asked.asker and case.asked.is_wanted_by(message.asker)):
            if is_mention or not message.text or intent.chance("me_too", "thanks", "solved", "wants_person") > 0.6:
                return None
            return "colleagues_question" if is_a_question(message.text, intent) else "colleagues_answer"
        if case.handover.asked_back_at:
            is_for_the_bot = (
                is_mention and intent.chance("question", "summary") > 0.5 and is_a_question(message.text, intent)
            )
            return None if is_for_the_bot or (intent.chance("thanks") > 0.6 and not case.awaits_asker) else "askers"
        is_a_detail = intent.kind == "remark" and not is_a_question(message.text, intent)
        return "askers" if is_a_detail and self._is_open_to_experts(case) else None

    def _is_open_to_experts(self, case: Case) -> bool:
        """Whether they could all read the thread for themselves."""
        is_public = not case.asked.is_private and self.directory.is_public(case.asked.channel)
        return is_public and self.directory.room(case.handover.channel).is_staff_only

    def _text_of(self, message: StoredQuestion) -> str:
        files = (
            say(self.cards.language, "handovers.with_files") if message.extras.files or message.extras.forwards else ""
        )
        return shorten(f"{message.text} {files}".strip(), _LONGEST_SHOWN)

    def _offer_to_pass_on(self, message: StoredQuestion, intent: Intent) -> bool:
        """In a DM people reply without a thread. It may also be a new, private matter, so they are asked."""
        if not message.channel.startswith("D") or not message.text or is_a_question(message.text, intent):
            return False
        lately, here = now() - _REPLY_OUTSIDE_THE_THREAD, self._waiting(questions.c.channel == message.channel)
        waiting = [case for case in here if case.awaits_asker and case.handover.opened_at > lately]
        if not waiting or intent.chance("question") > 0.8:
            return False
        case, text = waiting[-1], self._text_of(message)
        language = case.run.question.language
        keep_message(
            self.database,
            ThreadMessage(handover_id=case.asked.id, ts=message.ts, author=message.asker, text=text, kind="unshared"),
        )
        offer = say(language, "handovers.offer_pass_on", expert=mention(case.said[-1].author))
        choice = button(say(language, "handovers.pass_on"), "pass_on", f"{case.asked.id} {message.ts}", "primary")
        reply = Message(say(language, "handovers.pass_on"), [*sections(offer), actions(choice)])
        tell_asker(self.delivery, f"reply:{message.id}", message, reply)
        return True

    def _waiting(self, *conditions: ColumnElement[bool]) -> list[Case]:
        asked = select(questions.c.id).where(*conditions)
        found = find_handovers(self.database, handovers.c.state == "open", handovers.c.id.in_(asked))
        return [case for each in found if (case := Case.load(self.database, each.id))]

    def _copy(self, case: Case, said: ThreadMessage) -> Message:
        language, asked = self.cards.language, case.asked
        notification = say(language, "handovers.reply_notification")
        if not said.text:
            return Message(notification, sections(say(language, "handovers.unseen_reply")))
        where = link(self.directory.permalink(asked.channel, said.ts, asked.thread), say(language, "handovers.origin"))
        expert = case.handover.expert if said.kind == "askers" else None
        lead = say(
            language,
            f"handovers.{'asker' if said.kind == 'askers' else 'colleague'}_wrote",
            author=mention(said.author),
        )
        lead = say(language, "handovers.to", people=mention(expert)) + lead if expert else lead
        blocks = sections(f"{lead}\n{quoted(with_links(said.text))}\n{where}")
        if said.kind == "colleagues_answer":
            names = ["save_reply"] * has_feature("learning") + ["accept_reply"]
            blocks.append(
                actions(*(button(say(language, f"handovers.{name}"), name, f"{asked.id} {said.ts}") for name in names))
            )
        return Message(notification, blocks)


def is_a_question(text: str, intent: Intent) -> bool:
    """Whether it waits for a reply. "Yes, you can. Anything else?" does not."""
    asks = intent.chance("question", "social", "pointer")
    sentences = [text[start:end] for start, end in sentence_spans(text)] or [text]
    is_marked = [bool(_QUESTION_END.search(sentence) or _A_REQUEST.search(sentence)) for sentence in sentences]
    if all(is_marked):
        return True
    if is_marked[-1] and sum(is_marked) == 1 and is_too_vague(Question(text=sentences[-1], audience=OUTSIDERS)):
        return False
    return asks > (0.3 if any(is_marked) else 0.9)


class ReviseRelayed(Job):
    handover_id: str
    ts: str
    markup: str | None

    def run(self, bot: Bot) -> None:
        if said := load_message(bot.database, self.handover_id, self.ts):
            text = None if self.markup is None else shorten(as_typed(bot.directory, self.markup), _LONGEST_SHOWN)
            relaying_of(bot).revise(said, text)
        if self.markup is None:
            wipe_deleted(bot.database)


class PassOn(Job):
    click: Click

    def run(self, bot: Bot) -> None:
        handover_id, ts = self.click.value.split()
        case, said = Case.load(bot.database, handover_id), load_message(bot.database, handover_id, ts)
        if not case or not said or said.author != self.click.user:
            phrase = "gone"
        elif case.handover.state != "open":
            phrase = "already_settled"
        else:
            relaying_of(bot).show(case, said.model_copy(update={"kind": "askers"}))
            phrase = "passed_on"
        bot.delivery.whisper(self.click, notice(say(bot.directory.language_of(self.click.user), f"handovers.{phrase}")))


def on_edited(bot: Bot, posted: Posted) -> None:
    if posted.markup_before_edit not in (None, posted.markup):
        _revise(bot.database, posted.channel, posted.ts, posted.markup)


def on_deleted(bot: Bot, channel: str, ts: str) -> None:
    _revise(bot.database, channel, ts, None)


def _revise(database: Database, channel: str, ts: str, markup: str | None) -> None:
    here = thread_messages.c.handover_id.in_(select(questions.c.id).where(questions.c.channel == channel))
    for said in find_messages(database, thread_messages.c.ts == ts, here):
        job = ReviseRelayed(handover_id=said.handover_id, ts=ts, markup=markup)
        enqueue(f"revise:{channel}:{ts}:{now().timestamp()}", job, after_others_in=said.handover_id)


def relaying_of(bot: Bot) -> Relaying:
    return Relaying(bot.database, bot.delivery, bot.directory, cards_of(bot))
