"""What an expert can do with a card. Permission is checked on each click."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Literal

from bot.app.context import Bot
from bot.features.answers.exports import answer_text, tell_asker
from bot.features.handovers.card import cards_of, team_key
from bot.features.handovers.case import Case
from bot.features.handovers.experts import teams_of
from bot.features.handovers.relaying import PassOn, is_a_question
from bot.features.handovers.settling import Answer, Refusal, settling_of
from bot.features.handovers.sharing import sharing_of
from bot.features.handovers.store import change_handover, change_if_open, load_handover
from bot.features.handovers.tables import handovers
from bot.features.handovers.thread_messages import ThreadMessage, keep_message, load_message
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, field, modal, notice, sections, text_box
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.listeners import FormErrors
from bot.slack.markup import channel_link, escape, mention, quoted
from bot.slack.opening import opens_form
from bot.slack.payloads import Click, Submission
from bot.wording import say
from graphs.intent.model import intent_of
from knowledge.store.schema import now


class CardClick(Job):
    """The click's value starts with the handover's id."""

    click: Click

    def run(self, bot: Bot) -> None:
        case = Case.load(bot.database, _handover_id(self.click))
        # Against the channel of the card that was clicked: a resumed pass has already moved the handover.
        if case and teams_of(bot).may_answer(self.click.user, self._channel(case)):
            refusal = self.act(bot, case)
        else:
            refusal = "not_expert" if case else "gone"
        if refusal:
            _refuse(bot.delivery, bot.directory, self.click, refusal)

    def act(self, bot: Bot, case: Case) -> Refusal | None:
        raise NotImplementedError

    def give_up(self, bot: Bot, error: Exception) -> None:
        settling_of(bot).reopen_if_untold(_handover_id(self.click), self.click.id)
        _refuse(bot.delivery, bot.directory, self.click, "failed")

    def _channel(self, case: Case) -> str:
        resumed = case.handover.last_change == self.click.id
        return self.click.channel if resumed and self.click.channel else case.handover.channel


class ClaimCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        unclaimed = handovers.c.expert.is_(None)
        if not change_if_open(bot.database, case.asked.id, self.click.id, unclaimed, expert=self.click.user):
            return "too_late"
        cards_of(bot).refresh(case.asked.id)
        return None


class CloseCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        return settling_of(bot).close(case, self.click.id, self.click.user)


class SendDraft(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        draft = case.draft_for(bot.directory.room(case.handover.channel))
        if draft is None:
            return "gone"
        answer = Answer(self.click.user, answer_text(draft), from_draft=True, draft=draft)
        return settling_of(bot).send_answer(case, self.click.id, answer)


class SendSameAnswer(CardClick):
    """To those who asked after the card was answered."""

    def act(self, bot: Bot, case: Case) -> Refusal | None:
        handover = case.handover
        if not handover.answer:
            return "gone"
        answer = Answer(self.click.user, handover.answer, handover.from_draft)
        return settling_of(bot).share_answer(case, self.click.id, answer)


class SplitCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        for other in case.others(bot.database):
            if self.click.value.endswith(f" {other.asked.id}") and other.handover.state == "open":
                sharing_of(bot).split(other)
                return None
        return "too_late"


class AcceptReply(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        said = load_message(bot.database, *self.click.value.split())
        return settling_of(bot).accept(case, self.click.id, self.click.user, said) if said and said.text else "gone"


class Reopen(Job):
    """The asker's word that an expert's answer did not settle it."""

    click: Click

    def run(self, bot: Bot) -> None:
        click, case = self.click, Case.load(bot.database, self.click.value)
        if case is None or case.asked.is_deleted:
            return _refuse(bot.delivery, bot.directory, click, "gone")
        if not case.asked.is_wanted_by(click.user) and click.user not in dict(case.objections):
            return _refuse(bot.delivery, bot.directory, click, "only_asker")
        handover, cards = case.handover, cards_of(bot)
        if handover.state == "open" and handover.last_change != click.id:
            return _refuse(bot.delivery, bot.directory, click, "still_open_with_experts")
        if handover.answer and handover.expert and not handover.from_draft and click.ts:
            said = {"ts": click.ts, "author": handover.expert, "text": handover.answer}
            keep_message(bot.database, ThreadMessage(handover_id=handover.id, kind="experts_remark", **said))
        again = {"state": "open", "answer": None, "from_draft": False, "ending": None, "last_change": click.id}
        change_handover(bot.database, handover.id, asked_back_at=now(), opened_at=now(), **again)
        if case := Case.load(bot.database, handover.id):
            sharing_of(bot).split(case)
        if (reopened := load_handover(bot.database, handover.id)) and reopened.card and case:
            cards.refresh(handover.id)
            cards.ping(f"reopened:{click.id}", reopened, "reopened", mention(click.user))
            told = notice(say(case.run.question.language, "handovers.told_reopened"))
            tell_asker(bot.delivery, f"reopened:{click.id}:asker", case.asked, told)
        return None


class PassCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        click = self.click
        team = next((team for team in teams_of(bot).all if click.value.endswith(f" {team_key(team)}")), None)
        channel = team and bot.directory.channel_id(team.channel)
        if (
            not team
            or not channel
            or not bot.directory.room(channel).is_staff_only
            or not bot.directory.can_post(channel)
        ):
            return "cannot_pass"
        # The asker agreed to share it with a closed circle, and was not told that the whole company might read it.
        if (
            any(each.asked.is_private for each in (case, *case.others(bot.database)))
            and bot.directory.is_public(channel)
            and not bot.directory.is_public(click.channel or "")
        ):
            return "cannot_widen"
        moved = {"channel": channel, "topic": team.topic, "card": None, "expert": None, "opened_at": now()}
        this_card = handovers.c.card == click.ts
        handover = change_if_open(
            bot.database, case.asked.id, click.id, this_card, passes=handovers.c.passes + 1, **moved
        )
        if not handover or not click.channel or not click.ts:
            return "too_late"
        try:
            cards_of(bot).post(replace(case, handover=handover))
        except SlackRefused:
            before = {name: getattr(case.handover, name) for name in moved} | {
                "channel": click.channel,
                "card": click.ts,
            }
            change_if_open(bot.database, case.asked.id, click.id, **before)
            return "cannot_pass"
        for other in case.others(bot.database):
            change_handover(bot.database, other.asked.id, channel=channel, topic=team.topic)
        text = say(bot.settings.language, "handovers.passed", expert=mention(click.user), channel=channel_link(channel))
        bot.delivery.replace(
            click.channel, click.ts, Message(say(bot.settings.language, "handovers.pass"), sections(text))
        )
        return None


class SendWritten(Job):
    submission: Submission

    def run(self, bot: Bot) -> None:
        form = self.submission
        handover_id, kind, *opened = form.state.split()
        case, text = Case.load(bot.database, handover_id), form.values["answer"]
        is_question = kind != "draft" and is_a_question(text, intent_of(text))
        refusal: Refusal | None = "gone"
        if case and (is_question or kind == "ask"):
            refusal = settling_of(bot).keep_open(case, form.id, form.user, text, is_question=is_question)
        elif case:
            begun = datetime.fromisoformat(opened[0]) if opened else None
            refusal = settling_of(bot).send_answer(case, form.id, Answer(form.user, text, kind == "draft", begun=begun))
        if refusal:
            self._give_back(bot.delivery, bot.directory, refusal)

    def give_up(self, bot: Bot, error: Exception) -> None:
        settling_of(bot).reopen_if_untold(self.submission.state.partition(" ")[0], self.submission.id)
        self._give_back(bot.delivery, bot.directory, "failed")

    def _give_back(self, delivery: Delivery, directory: Directory, refusal: Refusal) -> None:
        form, language = self.submission, directory.language_of(self.submission.user)
        why = f"{say(language, f'handovers.{refusal}')} {say(language, 'handovers.unsent')}"
        message = notice(f"{why}\n{form.values['answer']}")
        delivery.post(f"unsent:{form.id}", delivery.direct_channel(form.user), message)


def on_answer_written(bot: Bot, submission: Submission) -> FormErrors | None:
    handover_id, language = submission.state.partition(" ")[0], bot.directory.language_of(submission.user)
    case = Case.load(bot.database, handover_id)
    if case and not teams_of(bot).may_answer(submission.user, case.handover.channel):
        return {"answer": say(language, "handovers.not_expert")}
    if not submission.values["answer"]:
        return {"answer": say(language, "handovers.form_empty")}
    enqueue(f"form:{submission.id}", SendWritten(submission=submission), after_others_in=handover_id)
    return None


def _open_answer_form(bot: Bot, click: Click, *, kind: Literal["own", "draft", "ask"]) -> None:
    case = Case.load(bot.database, click.value)
    if case is None or not teams_of(bot).may_answer(click.user, case.handover.channel):
        _refuse(bot.delivery, bot.directory, click, "not_expert" if case else "gone")
        return
    language = bot.directory.language_of(click.user)
    draft = case.draft_for(bot.directory.room(case.handover.channel)) if kind == "draft" else None
    form = "ask" if kind == "ask" else "form"
    hint = "shared" if any(other.handover.state == "open" for other in case.others(bot.database)) else form
    box = text_box(answer_text(draft) if draft else "", multiline=True)
    view = modal(
        "expert_answer",
        say(language, f"handovers.{form}_title"),
        [
            *sections(quoted(escape(case.handover.question))),
            field(
                "answer", say(language, f"handovers.{form}_answer"), box, hint=say(language, f"handovers.{hint}_hint")
            ),
        ],
        submit=say(language, "handovers.form_send"),
        close=say(language, "handovers.cancel"),
        state=f"{case.asked.id} {'own' if kind == 'draft' and not draft else kind} {now().isoformat()}",
    )
    bot.delivery.open_modal(click.trigger_id, view)


def _refuse(delivery: Delivery, directory: Directory, click: Click, refusal: Refusal) -> None:
    delivery.whisper(click, notice(say(directory.language_of(click.user), f"handovers.{refusal}")))


def _handover_id(click: Click) -> str:
    return click.value.partition(" ")[0]


def runs(kind: type[CardClick | Reopen | PassOn]) -> Callable[[Bot, Click], None]:
    return lambda bot, click: enqueue(f"click:{click.id}", kind(click=click), after_others_in=_handover_id(click))


CLICKS: dict[str, Callable[[Bot, Click], None]] = {
    "claim": runs(ClaimCard),
    "close": runs(CloseCard),
    "send_draft": runs(SendDraft),
    "pass": runs(PassCard),
    "write": opens_form(partial(_open_answer_form, kind="own")),
    "ask_back": opens_form(partial(_open_answer_form, kind="ask")),
    "send_same": runs(SendSameAnswer),
    "split": runs(SplitCard),
    "accept_reply": runs(AcceptReply),
    "reopen": runs(Reopen),
    "pass_on": runs(PassOn),
    "edit_draft": opens_form(partial(_open_answer_form, kind="draft")),
}
