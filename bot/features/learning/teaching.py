"""The three ways to the teaching form, and what happens when it is submitted."""

from collections.abc import Iterable
from datetime import date, timedelta

from bot.app.context import Bot
from bot.features.answers.questions import find_questions, in_thread, question_id
from bot.features.handovers.case import Case
from bot.features.handovers.experts import may_answer, may_teach
from bot.features.learning import messages
from bot.runtime.handlers import FormErrors
from bot.runtime.jobs import Job, enqueue
from bot.slack.api import SlackError, call
from bot.slack.blocks import LONGEST_INPUT, Message, notice, sections
from bot.slack.directory import Room
from bot.slack.names import as_typed
from bot.slack.payloads import Click, Submission
from bot.wording import say
from graphs.answer.run import load_run
from knowledge.audience import COMPANY, PUBLIC
from knowledge.learned.answers import LearnedAnswer

REVIEW_AFTER = timedelta(days=180)


def from_handover(bot: Bot, click: Click) -> None:
    case = Case.load(bot, click.value)
    if case is None or case.handover.answer is None:
        refuse(bot, click, "gone")
    elif not may_answer(bot, click.user, case.handover.channel):
        refuse(bot, click, "not_expert")
    elif (label := _narrowest(bot, case.origin(bot), case.run.labels if case.handover.from_draft else ())) is None:
        refuse(bot, click, "mixed_sources")
    else:
        asked = case.asked
        url = None if asked.is_private else bot.directory.permalink(asked.channel, asked.ts, asked.thread)
        _open_form(bot, click, _proposal(bot, asked.id, case.handover.question, case.handover.answer, label, url))


def from_thread(bot: Bot, click: Click) -> None:
    """The message is the answer, and the first of its thread is the question."""
    if not may_teach(bot, click.user) or not click.channel or not click.ts:
        refuse(bot, click, "not_expert")
        return
    room = bot.directory.room(click.channel)
    url = None if room.is_private else bot.directory.permalink(click.channel, click.ts, click.thread)
    question = _first_message(bot, click.channel, click.thread) if click.thread not in (None, click.ts) else ""
    asked_here = find_questions(bot.database, in_thread(click.channel, click.thread or click.ts))
    runs = (load_run(bot.database, asked.id) for asked in asked_here)
    label = _narrowest(bot, room, (label for run in runs if run for label in run.labels)) or room.id
    answer = as_typed(bot.directory, click.value)
    _open_form(bot, click, _proposal(bot, question_id(click.channel, click.ts), question, answer, label, url))


def from_saved(bot: Bot, click: Click) -> None:
    saved = bot.core.learned.get(click.value)
    if saved is None or not may_review(bot, click.user, saved):
        refuse(bot, click, "not_expert" if saved else "gone")
    else:
        _open_form(bot, click, saved.model_copy(update={"review_on": bot.settings.today() + REVIEW_AFTER}))


def may_review(bot: Bot, user: str, saved: LearnedAnswer) -> bool:
    """An answer given for one DM has no other members, so its owner counts as one."""
    is_own_dm_answer = saved.owner == user and saved.label.startswith("D")
    return may_teach(bot, user) and (is_own_dm_answer or bot.directory.audience_of(user).may_read(saved.label))


def refuse(bot: Bot, click: Click, phrase: str) -> None:
    bot.whisper(click, notice(say(bot.language_of(click.user), f"learning.{phrase}", most=LONGEST_INPUT)))


def on_submitted(bot: Bot, form: Submission) -> FormErrors | None:
    language, today = bot.language_of(form.user), bot.settings.today()
    if not may_teach(bot, form.user):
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
    bot.core.learned.save(answer)
    enqueue(f"form:{form.id}", ConfirmSaved(key=f"saved:{form.id}", answer_id=answer_id, user=form.user))
    return None


class ConfirmSaved(Job):
    key: str
    answer_id: str
    user: str

    def run(self, bot: Bot) -> None:
        if saved := bot.core.learned.get(self.answer_id):
            language = bot.language_of(self.user)
            text = say(language, "learning.saved")
            shown = [
                *messages.saved_answer(bot, saved, language),
                messages.choices(saved, language, ["edit", "retire"]),
            ]
            bot.delivery.post(
                self.key, bot.delivery.direct_channel(self.user), Message(text, [*sections(text), *shown])
            )


def _open_form(bot: Bot, click: Click, proposed: LearnedAnswer) -> None:
    if len(proposed.answer) > LONGEST_INPUT:
        refuse(bot, click, "too_long")
    else:
        bot.delivery.open_modal(click.trigger_id, messages.teaching_form(bot, proposed, bot.language_of(click.user)))


def _proposal(bot: Bot, answer_id: str, question: str, answer: str, label: str, url: str | None) -> LearnedAnswer:
    today = bot.settings.today()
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


def _narrowest(bot: Bot, origin: Room, source_labels: Iterable[str]) -> str | None:
    """No wider than where the question was asked, nor than any source of the answer."""
    if origin.is_private:
        return origin.id
    channels = {bot.directory.channel_id(label) or label for label in source_labels if label not in (PUBLIC, COMPANY)}
    return None if len(channels) > 1 else next(iter(channels), COMPANY)


def _first_message(bot: Bot, channel: str, thread: str | None) -> str:
    try:
        first = call(bot.client.conversations_replies, channel=channel, ts=thread, limit=1)["messages"][0]
    except SlackError:
        return ""
    return as_typed(bot.directory, first.get("text", ""))
