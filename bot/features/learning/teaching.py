"""The ways to the teaching form, and what happens when it is submitted."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from slack_sdk import WebClient

from bot.app.context import Bot
from bot.features.answers.exports import find_questions, in_thread
from bot.features.documents.exports import sources_of
from bot.features.handovers.exports import (
    Answer,
    CardClick,
    Case,
    Refusal,
    Teams,
    cards_of,
    load_message,
    settling_of,
    teams_of,
)
from bot.features.learning import messages
from bot.features.learning.messages import Teaching
from bot.features.learning.pages import as_of_now, cited_pages, cited_saved_answer
from bot.features.learning.services import learned_of
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackError, call
from bot.slack.blocks import LONGEST_INPUT, Message, notice, sections
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory, Room
from bot.slack.listeners import FormErrors
from bot.slack.names import as_typed
from bot.slack.payloads import Click, Submission, message_id
from bot.wording import say
from graphs.answer.outcome import Answered
from graphs.answer.run import Run, load_run
from knowledge.audience import COMPANY, PUBLIC, Audience
from knowledge.corrected import CorrectedPage
from knowledge.learned.answers import LearnedAnswer
from knowledge.store.schema import now

REVIEW_AFTER = timedelta(days=180)


@dataclass(frozen=True)
class ClickReply:
    """Answers a click, in the language of the person who made it."""

    delivery: Delivery
    directory: Directory
    click: Click

    def refuse(self, phrase: str) -> None:
        language = self.directory.language_of(self.click.user)
        self.delivery.whisper(self.click, notice(say(language, f"learning.{phrase}", most=LONGEST_INPUT)))

    def open_form(self, proposed: LearnedAnswer, run: Run | None = None, *, sends: bool = False) -> None:
        if len(proposed.answer) > LONGEST_INPUT:
            return self.refuse("too_long")
        state = Teaching(id=proposed.id, url=proposed.url, run_id=run.id if run else None, sends=sends, begun=now())
        pages = _correctable(self.directory.audience_of(self.click.user), proposed, run)
        form = messages.teaching_form(
            self.directory, proposed, self.directory.language_of(self.click.user), state, pages
        )
        return self.delivery.open_modal(self.click.trigger_id, form)


def from_handover(bot: Bot, click: Click, *, sends: bool = False) -> None:
    """With `sends`, the answer is yet to be written, and goes to the asker too."""
    reply, case = ClickReply(bot.delivery, bot.directory, click), Case.load(bot.database, click.value)
    if case is None or (case.handover.answer is None and not sends):
        return reply.refuse("gone")
    if not teams_of(bot).may_answer(click.user, case.handover.channel):
        return reply.refuse("not_expert")
    if proposed := _proposal_from(bot, case, click.user, case.handover.answer or ""):
        return reply.open_form(proposed, case.run, sends=sends)
    return reply.refuse("mixed_sources")


class SaveReply(CardClick):
    """A colleague's reply in the asker's thread settles the card, and is saved as it stands."""

    def act(self, bot: Bot, case: Case) -> Refusal | None:
        click, said = self.click, load_message(bot.database, *self.click.value.split())
        if not said or not (proposed := _proposal_from(bot, case, click.user, said.text)) or case.asked.is_deleted:
            return "gone"
        is_its_answer = case.handover.answer == said.text
        if (refusal := settling_of(bot).accept(case, click.id, click.user, said)) and not is_its_answer:
            return refusal
        _save(bot, click.id, proposed, click.user)
        return None


def _proposal_from(bot: Bot, case: Case, user: str, answer: str) -> LearnedAnswer | None:
    """For an answer that was disputed, it corrects the page, or replaces the saved answer, that the bot led with."""
    asked, handover, directory = case.asked, case.handover, bot.directory
    wrong = cited_saved_answer(case.run, learned_of(bot.core)) if case.is_disputed else None
    if wrong and may_review(directory, teams_of(bot), user, wrong):
        return wrong.model_copy(update={"answer": answer, "review_on": bot.settings.today() + REVIEW_AFTER})
    pages = cited_pages(case.run, directory.audience_of(user))[:1] if case.is_disputed else []
    labels = {*(case.run.labels if handover.from_draft else ()), *(page.label for page in pages)}
    if (label := _narrowest(directory, case.origin(directory), labels)) is None:
        return None
    url = None if asked.is_private else directory.permalink(asked.channel, asked.ts, asked.thread)
    proposed = _proposal(asked.id, handover.question, answer, label, url, bot.settings.today())
    return proposed.model_copy(update={"corrects": next(iter(pages), None)})


def _correctable(reader: Audience, proposed: LearnedAnswer | None, run: Run | None) -> list[CorrectedPage]:
    own = [proposed.corrects] if proposed and proposed.corrects and reader.may_read(proposed.corrects.label) else []
    return list({page.document: page for page in (*cited_pages(run, reader), *own)}.values())


def from_thread(bot: Bot, click: Click) -> None:
    """The message is the answer, and the first of its thread is the question."""
    directory, reply = bot.directory, ClickReply(bot.delivery, bot.directory, click)
    if not teams_of(bot).may_teach(click.user) or not click.channel or not click.ts:
        return reply.refuse("not_expert")
    room = directory.room(click.channel)
    url = None if room.is_private else directory.permalink(click.channel, click.ts, click.thread)
    is_reply = click.thread not in (None, click.ts)
    question = _first_message(bot.client, directory, click.channel, click.thread) if is_reply else ""
    asked_here = find_questions(bot.database, in_thread(click.channel, click.thread or click.ts))
    runs = [load_run(bot.database, asked.id) for asked in asked_here]
    label = _narrowest(directory, room, (label for run in runs if run for label in run.labels)) or room.id
    answer_id, answer = message_id(click.channel, click.ts), as_typed(directory, click.value)
    answered = next((run for run in reversed(runs) if run and isinstance(run.outcome, Answered)), None)
    return reply.open_form(_proposal(answer_id, question, answer, label, url, bot.settings.today()), answered)


def from_saved(bot: Bot, click: Click) -> None:
    reply, saved = ClickReply(bot.delivery, bot.directory, click), learned_of(bot.core).get(click.value)
    if saved is None or not may_review(bot.directory, teams_of(bot), click.user, saved):
        reply.refuse("not_expert" if saved else "gone")
    else:
        reply.open_form(saved.model_copy(update={"review_on": bot.settings.today() + REVIEW_AFTER}))


def may_review(directory: Directory, teams: Teams, user: str, saved: LearnedAnswer) -> bool:
    """An answer given for one DM has no other members, so its owner counts as one."""
    is_own_dm_answer = saved.owner == user and saved.label.startswith("D")
    return teams.may_teach(user) and (is_own_dm_answer or directory.audience_of(user).may_read(saved.label))


def on_submitted(bot: Bot, form: Submission) -> FormErrors | None:
    language, today = bot.directory.language_of(form.user), bot.settings.today()
    if not teams_of(bot).may_teach(form.user):
        return {"answer": say(language, "learning.not_expert")}
    if empty := [name for name, value in form.values.items() if not value]:
        return dict.fromkeys(empty, say(language, "learning.required"))
    if (review_on := date.fromisoformat(form.values["review_on"])) <= today:
        return {"review_on": say(language, "learning.past_date")}
    state, learned = Teaching.of(form.state), learned_of(bot.core)
    run, before = load_run(bot.database, state.run_id) if state.run_id else None, learned.get(state.id)
    corrects = before.corrects if before else None
    if "corrects" in form.values:
        pages = _correctable(bot.directory.audience_of(form.user), before, run)
        corrects = next((page for page in pages if messages.page_key(page) == form.values["corrects"]), None)
    case = Case.load(bot.database, state.run_id) if state.sends and state.run_id else None
    if case and not teams_of(bot).may_answer(form.user, case.handover.channel):
        return {"answer": say(language, "learning.not_expert")}
    url = state.url if form.values["audience"] != PUBLIC else None
    proposed = _proposal(state.id, form.values["question"], form.values["answer"], form.values["audience"], url, today)
    _save(bot, form.id, proposed.model_copy(update={"review_on": review_on, "corrects": corrects}), form.user)
    if case:
        job = SendCorrection(
            handover_id=case.asked.id, form_id=form.id, expert=form.user, text=proposed.answer, begun=state.begun
        )
        enqueue(f"correction:{form.id}", job, after_others_in=case.asked.id)
    return None


def _save(bot: Bot, key: str, proposed: LearnedAnswer, user: str) -> None:
    vouched = {"owner": user, "owner_name": bot.directory.person(user).name, "confirmed_on": bot.settings.today()}
    corrects = as_of_now(bot.database, sources_of(bot.core), proposed.corrects)
    learned_of(bot.core).save(proposed.model_copy(update=vouched | {"corrects": corrects}))
    enqueue(f"form:{key}", ConfirmSaved(key=f"saved:{key}", answer_id=proposed.id, user=user))


class SendCorrection(Job):
    handover_id: str
    form_id: str
    expert: str
    text: str
    begun: datetime | None

    def run(self, bot: Bot) -> None:
        if case := Case.load(bot.database, self.handover_id):
            answer, settling = Answer(self.expert, self.text, begun=self.begun), settling_of(bot)
            if settling.send_answer(case, self.form_id, answer) == "too_late":  # It is saved, so they must hear of it.
                settling.send_addition(case, f"added:{self.handover_id}:{self.form_id}", self.expert, self.text)

    def give_up(self, bot: Bot, error: Exception) -> None:
        settling_of(bot).reopen_if_untold(self.handover_id, self.form_id)
        text = say(bot.directory.language_of(self.expert), "learning.correction_unsent")
        bot.delivery.post(
            f"unsent:{self.form_id}", bot.delivery.direct_channel(self.expert), notice(f"{text}\n{self.text}")
        )


class ConfirmSaved(Job):
    key: str
    answer_id: str
    user: str

    def run(self, bot: Bot) -> None:
        if saved := learned_of(bot.core).get(self.answer_id):
            language = bot.directory.language_of(self.user)
            text = say(language, "learning.saved_correction" if saved.corrects else "learning.saved")
            shown = [
                *messages.saved_answer(bot.directory, saved, language),
                messages.choices(saved, language, ["edit", "retire"]),
            ]
            bot.delivery.post(
                self.key, bot.delivery.direct_channel(self.user), Message(text, [*sections(text), *shown])
            )
            cards_of(bot).refresh(saved.id)
            if page := saved.corrects:
                key = f"out-of-date:{saved.id}:{messages.page_key(page)}"
                bot.admins.tell(key, messages.out_of_date(saved, page, bot.settings.language))


def _proposal(answer_id: str, question: str, answer: str, label: str, url: str | None, today: date) -> LearnedAnswer:
    return LearnedAnswer(
        id=answer_id,
        question=question,
        answer=answer,
        label=label,
        owner=None,
        owner_name=None,
        confirmed_on=today,
        review_on=today + REVIEW_AFTER,
        url=url,
    )


def _narrowest(directory: Directory, origin: Room, source_labels: Iterable[str]) -> str | None:
    """No wider than where the question was asked, nor than any source of the answer."""
    if origin.is_private:
        return origin.id
    channels = {directory.channel_id(label) or label for label in source_labels if label not in (PUBLIC, COMPANY)}
    return None if len(channels) > 1 else next(iter(channels), COMPANY)


def _first_message(client: WebClient, directory: Directory, channel: str, thread: str | None) -> str:
    try:
        first = call(client.conversations_replies, channel=channel, ts=thread, limit=1)["messages"][0]
    except SlackError:
        return ""
    return as_typed(directory, first.get("text", ""))
