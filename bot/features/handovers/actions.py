"""What an expert can do with a card. Permission is checked on each click."""

from collections.abc import Callable
from dataclasses import replace

from bot.app.context import Bot
from bot.features.answers.answer_blocks import answer_text
from bot.features.handovers.card import post_card, refresh_card, team_key
from bot.features.handovers.case import Case
from bot.features.handovers.experts import may_answer
from bot.features.handovers.settling import Refusal, close, send_answer
from bot.features.handovers.store import change_if_open
from bot.features.handovers.tables import handovers
from bot.runtime.handlers import FormErrors
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, field, modal, notice, sections, text_box
from bot.slack.markup import channel_link, escape, mention, quoted
from bot.slack.payloads import Click, Submission
from bot.wording import say
from knowledge.store.schema import now


class CardClick(Job):
    """The click's value starts with the handover's id."""

    click: Click

    def run(self, bot: Bot) -> None:
        case = Case.load(bot, _handover_id(self.click))
        # Against the channel of the card that was clicked: a resumed pass has already moved the handover.
        if case and may_answer(bot, self.click.user, self._channel(case)):
            refusal = self.act(bot, case)
        else:
            refusal = "not_expert" if case else "gone"
        if refusal:
            _refuse(bot, self.click, refusal)

    def act(self, bot: Bot, case: Case) -> Refusal | None:
        raise NotImplementedError

    def give_up(self, bot: Bot, error: Exception) -> None:
        _refuse(bot, self.click, "failed")

    def _channel(self, case: Case) -> str:
        resumed = case.handover.last_change == self.click.id
        return self.click.channel if resumed and self.click.channel else case.handover.channel


class ClaimCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        unclaimed = handovers.c.expert.is_(None)
        if not change_if_open(bot.database, case.asked.id, self.click.id, unclaimed, expert=self.click.user):
            return "too_late"
        refresh_card(bot, case.asked.id)
        return None


class CloseCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        return close(bot, case, self.click.id, self.click.user)


class SendDraft(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        draft = case.draft_for(bot.directory.room(case.handover.channel))
        if draft is None:
            return "gone"
        return send_answer(bot, case, self.click.id, self.click.user, answer_text(draft), from_draft=True, draft=draft)


class PassCard(CardClick):
    def act(self, bot: Bot, case: Case) -> Refusal | None:
        click = self.click
        team = next((team for team in bot.settings.experts if click.value.endswith(f" {team_key(team)}")), None)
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
            case.asked.is_private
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
            post_card(bot, replace(case, handover=handover))
        except SlackRefused:
            before = {name: getattr(case.handover, name) for name in moved} | {
                "channel": click.channel,
                "card": click.ts,
            }
            change_if_open(bot.database, case.asked.id, click.id, **before)
            return "cannot_pass"
        text = say(bot.settings.language, "handovers.passed", expert=mention(click.user), channel=channel_link(channel))
        bot.delivery.replace(
            click.channel, click.ts, Message(say(bot.settings.language, "handovers.pass"), sections(text))
        )
        return None


class SendWritten(Job):
    submission: Submission

    def run(self, bot: Bot) -> None:
        form = self.submission
        handover_id, _, kind = form.state.partition(" ")
        case, text = Case.load(bot, handover_id), form.values["answer"]
        refusal = (
            "gone" if case is None else send_answer(bot, case, form.id, form.user, text, from_draft=kind == "draft")
        )
        if refusal:
            self._give_back(bot, refusal)

    def give_up(self, bot: Bot, error: Exception) -> None:
        self._give_back(bot, "failed")

    def _give_back(self, bot: Bot, refusal: Refusal) -> None:
        form, language = self.submission, bot.language_of(self.submission.user)
        why = f"{say(language, f'handovers.{refusal}')} {say(language, 'handovers.unsent')}"
        message = notice(f"{why}\n{form.values['answer']}")
        bot.delivery.post(f"unsent:{form.id}", bot.delivery.direct_channel(form.user), message)


def on_answer_written(bot: Bot, submission: Submission) -> FormErrors | None:
    handover_id, language = submission.state.partition(" ")[0], bot.language_of(submission.user)
    case = Case.load(bot, handover_id)
    if case and not may_answer(bot, submission.user, case.handover.channel):
        return {"answer": say(language, "handovers.not_expert")}
    if not submission.values["answer"]:
        return {"answer": say(language, "handovers.form_empty")}
    enqueue(f"form:{submission.id}", SendWritten(submission=submission), after_others_in=handover_id)
    return None


def _open_answer_form(bot: Bot, click: Click, *, with_draft: bool) -> None:
    case = Case.load(bot, click.value)
    if case is None or not may_answer(bot, click.user, case.handover.channel):
        _refuse(bot, click, "not_expert" if case else "gone")
        return
    language = bot.language_of(click.user)
    draft = case.draft_for(bot.directory.room(case.handover.channel)) if with_draft else None
    box = text_box(answer_text(draft) if draft else "", multiline=True)
    view = modal(
        "expert_answer",
        say(language, "handovers.form_title"),
        [
            *sections(quoted(escape(case.handover.question))),
            field("answer", say(language, "handovers.form_answer"), box, hint=say(language, "handovers.form_hint")),
        ],
        submit=say(language, "handovers.form_send"),
        close=say(language, "handovers.cancel"),
        state=f"{case.asked.id} {'draft' if draft else 'own'}",
    )
    bot.delivery.open_modal(click.trigger_id, view)


def _refuse(bot: Bot, click: Click, refusal: Refusal) -> None:
    bot.whisper(click, notice(say(bot.language_of(click.user), f"handovers.{refusal}")))


def _handover_id(click: Click) -> str:
    return click.value.partition(" ")[0]


def runs(kind: type[CardClick]) -> Callable[[Bot, Click], None]:
    return lambda bot, click: enqueue(f"click:{click.id}", kind(click=click), after_others_in=_handover_id(click))


CLICKS: dict[str, Callable[[Bot, Click], None]] = {
    "claim": runs(ClaimCard),
    "close": runs(CloseCard),
    "send_draft": runs(SendDraft),
    "pass": runs(PassCard),
    "write": lambda bot, click: _open_answer_form(bot, click, with_draft=False),
    "edit_draft": lambda bot, click: _open_answer_form(bot, click, with_draft=True),
}
