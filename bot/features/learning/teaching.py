"""The three ways to the teaching form, and what happens when it is submitted."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from slack_sdk import WebClient

from bot.app.context import Bot
from bot.features.answers.exports import find_questions, in_thread
from bot.features.handovers.exports import Case, Teams, teams_of
from bot.features.learning import messages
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
from graphs.answer.run import load_run
from knowledge.audience import COMPANY, PUBLIC
from knowledge.learned.answers import LearnedAnswer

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

    def open_form(self, proposed: LearnedAnswer) -> None:
        if len(proposed.answer) > LONGEST_INPUT:
            self.refuse("too_long")
        else:
            form = messages.teaching_form(self.directory, proposed, self.directory.language_of(self.click.user))
            self.delivery.open_modal(self.click.trigger_id, form)


def from_handover(bot: Bot, click: Click) -> None:
    reply, case = ClickReply(bot.delivery, bot.directory, click), Case.load(bot.database, click.value)
    if case is None or case.handover.answer is None:
        return reply.refuse("gone")
    asked, handover = case.asked, case.handover
    if not teams_of(bot).may_answer(click.user, handover.channel):
        return reply.refuse("not_expert")
    label = _narrowest(bot.directory, case.origin(bot.directory), case.run.labels if handover.from_draft else ())
    if label is None:
        return reply.refuse("mixed_sources")
    url = None if asked.is_private else bot.directory.permalink(asked.channel, asked.ts, asked.thread)
    today = bot.settings.today()
    return reply.open_form(_proposal(asked.id, handover.question, case.handover.answer, label, url, today))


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
    runs = (load_run(bot.database, asked.id) for asked in asked_here)
    label = _narrowest(directory, room, (label for run in runs if run for label in run.labels)) or room.id
    answer_id, answer = message_id(click.channel, click.ts), as_typed(directory, click.value)
    return reply.open_form(_proposal(answer_id, question, answer, label, url, bot.settings.today()))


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
    answer_id, _, url = form.state.partition(" ")
    answer = LearnedAnswer(
        id=answer_id,
        question=form.values["question"],
        answer=form.values["answer"],
        label=form.values["audience"],
        owner=form.user,
        owner_name=bot.directory.person(form.user).name,
        confirmed_on=today,
        review_on=review_on,
        url=url if url and form.values["audience"] != PUBLIC else None,
    )
    learned_of(bot.core).save(answer)
    enqueue(f"form:{form.id}", ConfirmSaved(key=f"saved:{form.id}", answer_id=answer_id, user=form.user))
    return None


class ConfirmSaved(Job):
    key: str
    answer_id: str
    user: str

    def run(self, bot: Bot) -> None:
        if saved := learned_of(bot.core).get(self.answer_id):
            language = bot.directory.language_of(self.user)
            text = say(language, "learning.saved")
            shown = [
                *messages.saved_answer(bot.directory, saved, language),
                messages.choices(saved, language, ["edit", "retire"]),
            ]
            bot.delivery.post(
                self.key, bot.delivery.direct_channel(self.user), Message(text, [*sections(text), *shown])
            )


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
