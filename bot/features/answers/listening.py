"""Decides which messages are for the bot, and stores each before Slack is acknowledged."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import ClassVar

from bot.app.context import Bot
from bot.features.answers.answering import AnswerQuestion, ask_in_dm, replier_of
from bot.features.answers.asker import tell_asker
from bot.features.answers.deletion import ForgetQuestion
from bot.features.answers.overhearing import Overhear, is_listened_to
from bot.features.answers.phrasing import QUESTIONS_PER_MINUTE, lead
from bot.features.answers.questions import (
    StoredQuestion,
    change_questions,
    find_questions,
    in_thread,
    load_question,
    record_question,
)
from bot.features.answers.reception import reception_of, understanding_of
from bot.features.answers.small_talk import small_talk
from bot.features.answers.tables import questions
from bot.features.answers.thread import threads_of
from bot.runtime.catch_up import LOOK_BACK
from bot.runtime.jobs import Job, Lane, enqueue
from bot.slack.blocks import notice
from bot.slack.delivery import Delivery
from bot.slack.names import calls_bot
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
    if posted.is_workflow and (earlier or posted.markup_before_edit is not None):
        return  # One question to a thread, so that a workflow which our reply sets off cannot loop.
    others_joined = any(question.asker != posted.user or question.others_joined for question in earlier)
    if others_joined:
        change_questions(bot.database, this_thread, others_joined=True)

    kept = timedelta(days=bot.settings.retention_days)
    age = now() - datetime.fromtimestamp(float(posted.ts), UTC)
    if posted.markup_before_edit is not None:
        if calls_bot(bot.directory, posted.markup) and not calls_bot(bot.directory, posted.markup_before_edit):
            asked = _as_question(bot, posted, is_old=age > kept)
            if not bot.delivery.posted(f"reply:{asked.id}"):  # It may be stored as a follow-up.
                change_questions(bot.database, questions.c.id == asked.id, text=asked.text, extras=asked.extras)
            _accept(bot.database, bot.delivery, asked)
    elif age > max(kept, LOOK_BACK):
        return  # Slack tells of a mention again when it is edited, and we may no longer know that it was answered.
    elif posted.is_direct or calls_bot(bot.directory, posted.markup):
        _accept(bot.database, bot.delivery, _as_question(bot, posted, is_old=age > kept))
    elif earlier and not others_joined and (posted.markup.strip() or posted.files) and "<@" not in posted.markup:
        _accept_follow_up(bot.database, _as_question(bot, posted))
    elif earlier:
        said = _as_question(bot, posted)
        enqueue(f"listen-in:{said.channel}:{said.ts}", ListenIn(said=said), after_others_in=_line(said))
    elif is_listened_to(bot, posted):
        asked = _as_question(bot, posted)
        enqueue(f"overhear:{asked.channel}:{asked.ts}", Overhear(asked=asked), after_others_in=_line(asked))


def on_deleted(bot: Bot, channel: str, ts: str) -> None:
    """The questions that were taken from a message go with it."""
    is_taken_from_it = (questions.c.channel == channel) & (questions.c.source_ts == ts)
    for asked in find_questions(bot.database, (questions.c.id == message_id(channel, ts)) | is_taken_from_it):
        change_questions(bot.database, questions.c.id == asked.id, is_deleted=True, text="", extras=None)
        enqueue(f"forget:{channel}:{asked.ts}", ForgetQuestion(question_id=asked.id), after_others_in=_line(asked))


def on_history(bot: Bot, channel: str, history: Mapping[str, bool]) -> None:
    """Finds the questions that were deleted while nobody was listening."""
    unthreaded = questions.c.channel == channel, questions.c.thread == questions.c.ts, ~questions.c.is_deleted
    for asked in find_questions(bot.database, *unthreaded, questions.c.ts.between(min(history), max(history))):
        if not history.get(asked.ts):
            on_deleted(bot, channel, asked.ts)


def on_ask_command(bot: Bot, command: Command) -> None:
    enqueue(f"ask-command:{command.id}", AskByCommand(command=command))


def _as_question(bot: Bot, posted: Posted, *, is_old: bool = False) -> StoredQuestion:
    """One that is older than the retention counts from now, or it would expire at once with its handover."""
    asked = understanding_of(bot).as_asked(posted)
    return asked.model_copy(update={"at": now()}) if is_old else asked


def _accept(database: Database, delivery: Delivery, asked: StoredQuestion) -> None:
    if delivery.posted(f"reply:{asked.id}"):
        return
    # Ids that sort by `ts` keep a thread in order where SQLite's clock has only whole seconds.
    key = f"ask:{asked.channel}:{asked.ts}"
    if _is_small_talk(asked) and (asked.thread != asked.ts or small_talk(asked.text) == "never_mind"):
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
    return bool(_refusal(database, asked)) or _is_small_talk(asked)


def _is_small_talk(asked: StoredQuestion) -> bool:
    return bool(small_talk(asked.text)) and not asked.extras.files and not asked.extras.forwards


class ReplyAtOnce(Job):
    """A refusal, short help or a nod. It does not wait behind the questions, unless it turns out to point at one."""

    lane: ClassVar[Lane] = "background"
    asked: StoredQuestion

    def run(self, bot: Bot) -> None:
        self.reply(bot, was_called=True)

    def reply(self, bot: Bot, *, was_called: bool) -> None:
        message = self.asked
        if refusal := _refusal(bot.database, message):
            language = language_of(message.text, default=bot.directory.language_of(message.asker))
            tell_asker(bot.delivery, f"reply:{message.id}", message, notice(lead(refusal, language)))
        elif asked := reception_of(bot).receive(message, was_called=was_called):
            record_question(bot.database, asked)
            key = f"ask:{asked.channel}:{asked.ts}:understood"
            enqueue(key, AnswerQuestion(question_id=asked.id), after_others_in=_line(asked))


class ReplyInTurn(ReplyAtOnce):
    """A "never mind" must come after the handover that it takes back, and a pointer after what it points at."""

    lane = "conversation"


class ConsiderFollowUp(Job):
    """A message with no mention, in a thread where the bot was asked something."""

    asked: StoredQuestion

    def run(self, bot: Bot) -> None:
        asked = self.asked
        if not threads_of(bot).holds_only_asker_and_bot(asked):
            change_questions(bot.database, in_thread(asked.channel, asked.thread), others_joined=True)
            stored = load_question(bot.database, asked.id)
            if not (stored and stored.is_deleted):
                reception_of(bot).listen_in(asked)
        elif load_question(bot.database, asked.id):
            replier_of(bot).answer(asked.id, was_called=False)
        else:
            ReplyAtOnce(asked=asked).reply(bot, was_called=False)

    def give_up(self, bot: Bot, error: Exception) -> None:
        AnswerQuestion(question_id=self.asked.id).give_up(bot, error)


class ListenIn(Job):
    """A message among people, in a thread where the bot was asked something."""

    said: StoredQuestion

    def run(self, bot: Bot) -> None:
        reception_of(bot).listen_in(self.said)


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
