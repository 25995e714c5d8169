"""Decides which messages are for the bot, and stores each before Slack is acknowledged."""

import re
from datetime import timedelta

from bot.context import Bot
from bot.features.answers.answering import AnswerQuestion, answer, ask_in_dm
from bot.features.answers.thread import holds_only_asker_and_bot
from bot.jobs import Job, enqueue
from bot.locales import say
from bot.questions import Asked, change_questions, find_questions, in_thread, question_id, record_question
from bot.replies import QUESTIONS_PER_MINUTE, lead
from bot.slack.blocks import notice
from bot.slack.markup import to_plain
from bot.slack.payloads import Command, Posted
from bot.tables import questions
from graphs.answer.outcome import Failed
from graphs.answer.question import LONGEST_QUESTION
from knowledge.store.schema import now
from knowledge.text import fold, language_of

_THANKS = re.compile(
    r"""(?: thanks?(\ you)?(\ (so|very)\ much|\ a\ lot)? | many\ thanks | thx | ty | cheers | ok(ay)? | got\ it | great
      | cool | nice | perfect | awesome | that\ (helps|helped|works|worked) | jibiki
      | (どうも)?(ありがとう|有難う)(ございま(す|した))? | どうも | 助かりま(す|した) | (了解|承知)(です|しました)?
      | (わ|分)かりました | なるほど | :[\w+-]+: | \W )+""",
    re.VERBOSE,
)
_GREETING = re.compile(r"(hi|hello|hey|help|good morning|こんにちは|おはよう(ございます)?|ヘルプ|使い方|)[\s!?.。]*")


def on_posted(bot: Bot, posted: Posted) -> None:
    call = re.compile(rf"<@{bot.directory.bot_user}(\|[^>]*)?>[,:、]?")
    text = to_plain(call.sub("", posted.markup))
    asked = Asked.at_message(posted.channel, posted.ts, posted.thread, posted.user, text)
    asked = asked.model_copy(update={"is_shared": posted.is_shared})
    this_thread = in_thread(posted.channel, posted.thread)
    earlier = find_questions(bot.database, this_thread) if posted.thread != posted.ts else []
    if any(question.asker != posted.user for question in earlier):
        change_questions(bot.database, this_thread, others_joined=True)

    if asked.at < now() - timedelta(days=bot.settings.retention_days):
        return  # An edit to a message so old that we no longer know whether it was answered.
    if posted.markup_before_edit is not None:
        if call.search(posted.markup) and not call.search(posted.markup_before_edit):
            _accept(bot, asked)
    elif posted.is_direct or call.search(posted.markup):
        _accept(bot, asked)
    elif earlier and "<@" not in posted.markup and text:
        enqueue(f"follow-up:{asked.channel}:{asked.ts}", ConsiderFollowUp(asked=asked), after_others_in=_line(asked))


def on_deleted(bot: Bot, channel: str, ts: str) -> None:
    change_questions(bot.database, questions.c.id == question_id(channel, ts), is_deleted=True, text="")


def on_ask_command(bot: Bot, command: Command) -> None:
    enqueue(f"ask-command:{command.id}", AskByCommand(command=command))


def _accept(bot: Bot, asked: Asked) -> None:
    if bot.delivery.posted(f"reply:{asked.id}"):
        return
    # Ids that sort by `ts` keep a thread in order where SQLite's clock has only whole seconds.
    key = f"ask:{asked.channel}:{asked.ts}"
    if _needs_no_search(bot, asked):
        enqueue(key, ReplyAtOnce(asked=asked))
    else:
        record_question(bot.database, asked)
        enqueue(key, AnswerQuestion(question_id=asked.id), after_others_in=_line(asked))


def _line(asked: Asked) -> str:
    return asked.channel if asked.channel.startswith("D") else f"{asked.channel}:{asked.thread}"


def _refusal(bot: Bot, asked: Asked) -> Failed | None:
    if len(asked.text) > LONGEST_QUESTION:
        return Failed(reason="too_long")
    last_minute = questions.c.at > asked.at - timedelta(minutes=1), questions.c.id != asked.id
    recent = find_questions(bot.database, questions.c.asker == asked.asker, *last_minute)
    return Failed(reason="too_fast") if len(recent) >= QUESTIONS_PER_MINUTE else None


def _needs_no_search(bot: Bot, asked: Asked) -> bool:
    return bool(_refusal(bot, asked) or _GREETING.fullmatch(fold(asked.text)) or _THANKS.fullmatch(fold(asked.text)))


class ReplyAtOnce(Job):
    """A refusal, short help or a nod. It does not wait behind the questions."""

    lane = "background"
    asked: Asked

    def run(self, bot: Bot) -> None:
        asked = self.asked
        language = language_of(asked.text, default=bot.language_of(asked.asker))
        if refusal := _refusal(bot, asked):
            text = lead(refusal, language)
        elif _GREETING.fullmatch(fold(asked.text)):
            text = say(language, "conversation.short_help")
        else:
            bot.delivery.react(asked.channel, asked.ts, "+1")
            return
        bot.delivery.post(f"reply:{asked.id}", asked.channel, notice(text), asked.thread)


class ConsiderFollowUp(Job):
    """A message with no mention, in a thread where the bot was asked something."""

    asked: Asked

    def run(self, bot: Bot) -> None:
        if not holds_only_asker_and_bot(bot, self.asked):
            return
        if _needs_no_search(bot, self.asked):
            ReplyAtOnce(asked=self.asked).run(bot)
        else:
            record_question(bot.database, self.asked)
            answer(bot, self.asked.id)

    def give_up(self, bot: Bot, error: Exception) -> None:
        AnswerQuestion(question_id=self.asked.id).give_up(bot, error)


class AskByCommand(Job):
    command: Command

    def run(self, bot: Bot) -> None:
        command = self.command
        language = language_of(command.text, default=bot.language_of(command.user))
        asked = Asked.at_message(command.channel, str(now().timestamp()), "", command.user, command.text)
        if refusal := _refusal(bot, asked):
            text = lead(refusal, language)
        elif not command.text:
            text = say(language, "conversation.ask_usage")
        else:
            in_dm = ask_in_dm(bot, command.id, command.user, command.text)
            enqueue(f"ask:{in_dm.channel}:{in_dm.ts}", AnswerQuestion(question_id=in_dm.id))
            text = say(language, "conversation.see_dm")
        bot.delivery.respond(command.response_url, notice(text))
