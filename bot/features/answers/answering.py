"""From a stored question to its one reply. Every step is safe to repeat."""

from contextlib import suppress

from bot.app.context import Bot
from bot.features.answers import messages
from bot.features.answers.asker import tell_asker, you_asked
from bot.features.answers.phrasing import lead
from bot.features.answers.questions import Asked, change_questions, load_question, record_question
from bot.features.answers.tables import questions
from bot.features.answers.thread import in_context
from bot.features.handovers.opening import hand_over
from bot.runtime.jobs import Job
from bot.slack.api import SlackRefused
from bot.slack.blocks import notice
from bot.slack.directory import Room
from bot.wording import say
from graphs.answer.outcome import Failed, HandedOver
from graphs.answer.run import Run, load_run
from knowledge.language.text import language_of

_WORKING = "eyes"


class AnswerQuestion(Job):
    attempts = 6
    question_id: str

    def run(self, bot: Bot) -> None:
        answer(bot, self.question_id)

    def give_up(self, bot: Bot, error: Exception) -> None:
        if asked := _still_asked(bot, self.question_id):
            bot.delivery.react(asked.channel, asked.ts, _WORKING, remove=True)
            apology = notice(lead(Failed(reason="error"), language_of(asked.text)))
            tell_asker(bot, f"reply:{asked.id}", asked, apology)


def answer(bot: Bot, question_id: str, *, was_called: bool = True) -> None:
    """`was_called` is false for a message in a thread that did not mention the bot."""
    if asked := _still_asked(bot, question_id):
        bot.delivery.react(asked.channel, asked.ts, _WORKING)
        _reply(bot, asked, was_called=was_called)
        bot.delivery.react(asked.channel, asked.ts, _WORKING, remove=True)


def ask_in_dm(bot: Bot, key: str, user: str, text: str, moved_from: str | None = None) -> Asked:
    """Repeats the question in the person's DM, so that its answer, follow-ups and handover have a thread."""
    channel = bot.delivery.direct_channel(user)
    ts = bot.delivery.post(f"you-asked:{key}", channel, you_asked(text))
    asked = Asked.at_message(channel, ts, ts, user, text).model_copy(update={"moved_from": moved_from})
    record_question(bot.database, asked)
    return asked


def _reply(bot: Bot, asked: Asked, *, was_called: bool = True) -> None:
    room = bot.directory.room(asked.channel, shared=asked.is_shared)
    change_questions(bot.database, questions.c.id == asked.id, is_private=room.is_private)
    run = load_run(bot.database, asked.id) or _run_for_room(bot, asked, room)
    # Both may have changed while the answer was being made.
    if not _still_asked(bot, asked.id):
        return
    room = bot.directory.room(asked.channel, shared=asked.is_shared)
    if run and not room.audience.may_read_all(run.labels):
        run = _run_for_room(bot, asked, room)
    if run is None:
        _move_to_dm(bot, asked, room)
        return
    # No expert is called in unasked for what may be a passing remark, or for what a tool that is down would know.
    ask_first = not was_called or bool(run.unchecked)
    telling = hand_over(bot, asked, run, room, ask_first=ask_first) if isinstance(run.outcome, HandedOver) else None
    offers_web = bool(
        bot.core.web and not run.trace.web_search and (run.model_trouble or not bot.core.gateway.has_model)
    )
    message = messages.reply(run, room, telling, bot.settings.answers.help_links, offers_web=offers_web)
    tell_asker(bot, f"reply:{asked.id}", asked, message)


def _run_for_room(bot: Bot, asked: Asked, room: Room) -> Run | None:
    """None if the answer lies in a source that the asker may read and the room may not."""
    question = in_context(bot, asked, room.audience)
    if not asked.moved_from:
        own = bot.directory.audience_of(asked.asker)
        if not room.audience.may_read_all(own.labels) and bot.core.answerer.needs_wider_audience(question, own):
            return None
    return bot.core.answerer.answer(question, asked.id)


def _move_to_dm(bot: Bot, asked: Asked, room: Room) -> None:
    moved = ask_in_dm(bot, asked.id, asked.asker, asked.text, moved_from=asked.id)
    pointer = say(language_of(asked.text), "conversation.moved" if room.is_known else "conversation.moved_unknown")
    _reply(bot, moved)
    with suppress(SlackRefused):  # The asker has the answer all the same.
        bot.delivery.post(f"reply:{asked.id}", asked.channel, notice(pointer), asked.thread)


def _still_asked(bot: Bot, question_id: str) -> Asked | None:
    asked = load_question(bot.database, question_id)
    return None if asked is None or asked.is_deleted else asked
