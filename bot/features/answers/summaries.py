"""The summary of a thread, or of the files that come with the request. None of their words is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.features.answers.asker import tell_asker
from bot.features.answers.attachments import read_attachments
from bot.features.answers.phrasing import shortfall_lines
from bot.features.answers.questions import StoredQuestion
from bot.features.answers.retention import forget_model_replies
from bot.features.answers.thread import earlier_questions, messages_before
from bot.slack.blocks import Message, context, notice, sections
from bot.slack.client import SlackClient
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory, Room
from bot.slack.markup import bold, escape, link
from bot.slack.names import all_as_typed
from bot.slack.payloads import said_in
from bot.wording import say
from graphs.answer.outcome import Answered, Claim
from graphs.answer.question import Question
from graphs.answer.run import Run, load_run, save_run
from graphs.llm.gateway import Gateway
from graphs.llm.provider import ModelUnavailable
from graphs.summary import Summary, summarise
from knowledge.evidence import Evidence
from knowledge.language.text import Language, language_of, shorten
from knowledge.store.database import Database
from knowledge.store.schema import now

_LONGEST_MESSAGE = 4000


@dataclass(frozen=True)
class Summaries:
    database: Database
    client: SlackClient
    delivery: Delivery
    directory: Directory
    gateway: Gateway

    def post(self, asked: StoredQuestion) -> None:
        if not self.delivery.posted(key := f"reply:{asked.id}"):
            message = self._message(asked, language_of(asked.text))
            tell_asker(self.delivery, key, asked, message)
        forget_model_replies(self.database, asked.id)

    def _message(self, asked: StoredQuestion, language: Language) -> Message:
        def reason(name: str, **details: str) -> Message:
            return notice("\n".join([say(language, f"summary.{name}", **details), *notes]))

        notes: list[str] = []
        if not self.gateway.has_model:
            return reason("no_model")
        room = self.directory.room(asked.channel, shared=asked.is_shared)
        pieces: Sequence[Evidence] | None
        if asked.extras.files:
            attached = read_attachments(self.client, asked.extras.files, asked.channel)
            pieces, notes = attached.passages, shortfall_lines(attached.shortfalls, language)
        elif asked.extras.details:
            pieces = [Evidence(title=say(language, "summary.forwarded"), text=asked.extras.details)]
        else:
            pieces = self._thread(asked, room)
            if any(message.get("files") for message in messages_before(self.client, asked) or ()):
                notes.append(say(language, "summary.without_files"))
        if not pieces:
            return reason("no_history" if pieces is None else "nothing")
        try:
            summary = summarise(self.gateway, asked.id, asked.text, pieces, language)
        except ModelUnavailable as error:
            return reason("model_failed", cause=say(language, f"common.{error.trouble}"))
        if not summary.points:
            return reason("failed_checks")
        question, usage = Question(text=asked.text, audience=room.audience), self.gateway.usage(asked.id)
        save_run(self.database, Run(id=asked.id, at=now(), question=question, outcome=Answered(claims=()), usage=usage))
        return _summary_message(summary, notes, language)

    def _thread(self, asked: StoredQuestion, room: Room) -> list[Evidence] | None:
        """The bot's own messages count only while the room may read all that they were made from."""
        if (messages := messages_before(self.client, asked)) is None:
            return None
        runs = (load_run(self.database, each.id) for each in earlier_questions(self.database, asked))
        if not room.is_staff_only or not all(room.audience.may_read_all(run.labels) for run in runs if run):
            messages = [message for message in messages if message.get("user") != self.directory.bot_user]
        texts = all_as_typed(self.directory, [said_in(message) for message in messages])
        names = self.directory.names({message["user"] for message in messages if message.get("user")})
        return [
            Evidence(
                title=names.get(message.get("user", "")) or message.get("username") or "?",
                text=shorten(text, _LONGEST_MESSAGE),
                url=self.directory.permalink(asked.channel, message["ts"], asked.thread),
            )
            for message, text in zip(messages, texts, strict=True)
            if text and message.get("subtype") != "tombstone"
        ]


def _summary_message(summary: Summary, notes: list[str], language: Language) -> Message:
    title = say(language, "summary.title")
    counted = {"dropped": summary.dropped, "unread": summary.unread}
    notes = [*(say(language, f"summary.{name}", count=count) for name, count in counted.items() if count), *notes]
    points = "\n".join(map(_point, summary.points))
    return Message(title, [*sections(f"{bold(title)}\n{points}"), *context(escape("\n".join(notes)))])


def _point(claim: Claim) -> str:
    sources = dict.fromkeys(link(each.evidence.url, shorten(each.evidence.heading, 60)) for each in claim.citations)
    return f"• {escape(' '.join(claim.text.split()))} ({', '.join(sources)})"
