"""Decides which messages are for the bot, and stores each before Slack is acknowledged."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import ClassVar

from bot.app.context import Bot
from bot.features.answers.answering import AnswerQuestion, ask_in_dm, replier_of
from bot.features.answers.asker import tell_asker
from bot.features.answers.deletion import ForgetQuestion
from bot.features.answers.escalation import People, people_of
from bot.features.answers.phrasing import QUESTIONS_PER_MINUTE, lead
from bot.features.answers.questions import (
    StoredQuestion,
    change_questions,
    find_questions,
    in_thread,
    load_question,
    record_question,
)
from bot.features.answers.small_talk import small_talk
from bot.features.answers.tables import questions
from bot.features.answers.thread import earlier_questions, threads_of
from bot.features.answers.waiting import stop_waiting
from bot.runtime.catch_up import LOOK_BACK
from bot.runtime.jobs import Job, Lane, enqueue
from bot.slack.blocks import notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.names import as_typed, calls_bot
from bot.slack.payloads import Command, Posted, message_id
from bot.wording import say
from graphs.answer.outcome import Failed
from graphs.answer.question import LONGEST_QUESTION
from knowledge.language.text import language_of
from knowledge.store.database import Database
from knowledge.store.schema import now


def on_posted(bot: Bot, posted: Posted) -> None:
    this_thread = in_thread(posted.channel, posted.thread)
    earlier = find_questions(bot.database, this_thread) if posted.thread != posted.ts else []
    others_joined = any(question.asker != posted.user or question.others_joined for question in earlier)
    if others_joined:
        change_questions(bot.database, this_thread, others_joined=True)

    kept = timedelta(days=bot.settings.retention_days)
    age = now() - datetime.fromtimestamp(float(posted.ts), UTC)
    if posted.markup_before_edit is not None:
        if calls_bot(bot.directory, posted.markup) and not calls_bot(bot.directory, posted.markup_before_edit):
            asked = _as_question(bot.directory, posted, is_old=age > kept)
            change_questions(bot.database, questions.c.id == asked.id, text=asked.text)  # If stored as a follow-up.
            _accept(bot.database, bot.delivery, asked)
    elif age > max(kept, LOOK_BACK):
        return  # Slack tells of a mention again when it is edited, and we may no longer know that it was answered.
    elif posted.is_direct or calls_bot(bot.directory, posted.markup):
        _accept(bot.database, bot.delivery, _as_question(bot.directory, posted, is_old=age > kept))
    elif earlier and not others_joined and posted.markup.strip() and "<@" not in posted.markup:
        _accept_follow_up(bot.database, _as_question(bot.directory, posted))


def on_deleted(bot: Bot, channel: str, ts: str) -> None:
    if asked := load_question(bot.database, message_id(channel, ts)):
        change_questions(bot.database, questions.c.id == asked.id, is_deleted=True, text="")
        enqueue(f"forget:{channel}:{ts}", ForgetQuestion(question_id=asked.id), after_others_in=_line(asked))


def on_history(bot: Bot, channel: str, history: Mapping[str, bool]) -> None:
    """Finds the questions that were deleted while nobody was listening."""
    unthreaded = questions.c.channel == channel, questions.c.thread == questions.c.ts, ~questions.c.is_deleted
    for asked in find_questions(bot.database, *unthreaded, questions.c.ts.between(min(history), max(history))):
        if not history.get(asked.ts):
            on_deleted(bot, channel, asked.ts)


def on_ask_command(bot: Bot, command: Command) -> None:
    enqueue(f"ask-command:{command.id}", AskByCommand(command=command))


def _as_question(directory: Directory, posted: Posted, *, is_old: bool = False) -> StoredQuestion:
    """One that is older than the retention counts from now, or it would expire at once with its handover."""
    text = as_typed(directory, posted.markup)
    asked = StoredQuestion.at_message(posted.channel, posted.ts, posted.thread, posted.user, text)
    return asked.model_copy(update={"is_shared": posted.is_shared, "at": now() if is_old else asked.at})


def _accept(database: Database, delivery: Delivery, asked: StoredQuestion) -> None:
    if delivery.posted(f"reply:{asked.id}"):
        return
    # Ids that sort by `ts` keep a thread in order where SQLite's clock has only whole seconds.
    key = f"ask:{asked.channel}:{asked.ts}"
    if small_talk(asked.text) == "never_mind":
        enqueue(key, ReplyInTurn(asked=asked), after_others_in=_line(asked))
    elif _needs_no_search(database, asked):
        enqueue(key, ReplyAtOnce(asked=asked))
    else:
        record_question(database, asked)
        enqueue(key, AnswerQuestion(question_id=asked.id), after_others_in=_line(asked))


def _accept_follow_up(database: Database, asked: StoredQuestion) -> None:
    if not _needs_no_search(database, asked):
        record_question(database, asked)  # Now, so that a deletion while it waits its turn is noted.
    enqueue(f"follow-up:{asked.channel}:{asked.ts}", ConsiderFollowUp(asked=asked), after_others_in=_line(asked))


def _line(asked: StoredQuestion) -> str:
    return asked.channel if asked.channel.startswith("D") else f"{asked.channel}:{asked.thread}"


def _refusal(database: Database, asked: StoredQuestion) -> Failed | None:
    if len(asked.text) > LONGEST_QUESTION:
        return Failed(reason="too_long")
    last_minute = questions.c.at.between(asked.at - timedelta(minutes=1), asked.at), questions.c.id != asked.id
    recent = find_questions(database, questions.c.asker == asked.asker, *last_minute)
    return Failed(reason="too_fast") if len(recent) >= QUESTIONS_PER_MINUTE else None


def _needs_no_search(database: Database, asked: StoredQuestion) -> bool:
    return bool(_refusal(database, asked) or small_talk(asked.text))


class ReplyAtOnce(Job):
    """A refusal, short help or a nod, with no search. It does not wait behind the questions."""

    lane: ClassVar[Lane] = "background"
    asked: StoredQuestion

    def run(self, bot: Bot) -> None:
        asked = self.asked
        language = language_of(asked.text, default=bot.directory.language_of(asked.asker))
        if refusal := _refusal(bot.database, asked):
            text = lead(refusal, language)
        elif small_talk(asked.text) == "greeting":
            text = say(language, "conversation.short_help")
        elif small_talk(asked.text) == "never_mind" and self._withdraw(bot.database, people_of(bot)):
            text = say(language, "conversation.withdrawn")
        else:
            bot.delivery.react(asked.channel, asked.ts, "+1")
            return
        tell_asker(bot.delivery, f"reply:{asked.id}", asked, notice(text))

    def _withdraw(self, database: Database, people: People) -> bool:
        """Only the last question: one before it may still be wanted."""
        own = [question for question in earlier_questions(database, self.asked) if question.asker == self.asked.asker]
        for last in own[-1:]:
            stop_waiting(database, last.id)
        return bool(own) and people.withdraw(own[-1], self.asked.id)


class ReplyInTurn(ReplyAtOnce):
    """A "never mind" must come after the handover that it takes back."""

    lane = "conversation"


class ConsiderFollowUp(Job):
    """A message with no mention, in a thread where the bot was asked something."""

    asked: StoredQuestion

    def run(self, bot: Bot) -> None:
        asked = self.asked
        if not threads_of(bot).holds_only_asker_and_bot(asked):
            change_questions(bot.database, in_thread(asked.channel, asked.thread), others_joined=True)
        elif load_question(bot.database, asked.id):
            replier_of(bot).answer(asked.id, was_called=False)
        else:
            ReplyAtOnce(asked=asked).run(bot)

    def give_up(self, bot: Bot, error: Exception) -> None:
        AnswerQuestion(question_id=self.asked.id).give_up(bot, error)


class AskByCommand(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        command = self.command
        language = language_of(command.text, default=bot.directory.language_of(command.user))
        asked = StoredQuestion.at_message(command.channel, str(now().timestamp()), "", command.user, command.text)
        if refusal := _refusal(bot.database, asked):
            text = lead(refusal, language)
        elif small_talk(command.text):
            text = say(language, "conversation.ask_usage")
        else:
            in_dm = ask_in_dm(bot.database, bot.delivery, command.id, command.user, command.text)
            enqueue(f"ask:{in_dm.channel}:{in_dm.ts}", AnswerQuestion(question_id=in_dm.id))
            text = say(language, "conversation.see_dm")
        bot.delivery.respond(command.response_url, notice(text))
