"""Deals with a message that needs no search: one for the experts, a nod, a call for help."""

from dataclasses import dataclass

from sqlalchemy import delete

from bot.app.context import Bot
from bot.features.answers import messages
from bot.features.answers.asker import tell_asker
from bot.features.answers.escalation import People, people_of
from bot.features.answers.questions import StoredQuestion, change_questions, find_questions
from bot.features.answers.small_talk import small_talk
from bot.features.answers.tables import feedback, questions
from bot.features.answers.thread import earlier_questions
from bot.features.answers.understanding import Understanding, points_elsewhere
from bot.features.answers.waiting import stop_waiting
from bot.slack.blocks import Message, notice, sections
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.markup import link
from bot.wording import say
from graphs.answer.outcome import Answered
from graphs.answer.run import load_run
from graphs.intent.model import Intent, Kind, intent_of
from knowledge.evidence import Query
from knowledge.language.glossary import subjects_in
from knowledge.language.questions import leans_on_thread
from knowledge.language.terms import terms
from knowledge.language.text import language_of
from knowledge.store.database import Database, upsert

_LIKELY = 0.6
_ALSO_CHASES: tuple[Kind, ...] = ("pointer", "me_too")
_CLEARLY = 0.8


@dataclass(frozen=True)
class Reception:
    database: Database
    delivery: Delivery
    directory: Directory
    understanding: Understanding
    people: People

    def receive(self, message: StoredQuestion, *, was_called: bool = True) -> StoredQuestion | None:
        """The question to search for. None if the message has been dealt with, and is then no longer stored."""
        if message.extras.is_understood:
            return message
        this = questions.c.id == message.id
        if asked := self._question_in(message, was_called=was_called):
            understood = {name: getattr(asked, name) for name in ("text", "asker", "author", "source_ts", "extras")}
            change_questions(self.database, this, ~questions.c.is_deleted, **understood)
        else:
            with self.database.transaction() as sql:
                sql.execute(delete(questions).where(this))
        return asked

    def listen_in(self, message: StoredQuestion) -> None:
        """For a message among people, which is not for the bot but may be news to the experts."""
        intent = intent_of(message.text)
        if not (says_solved(message.text, intent) and self._withdraw(message)):
            self.people.hear(message, intent, was_called=False)

    def _question_in(self, message: StoredQuestion, *, was_called: bool) -> StoredQuestion | None:
        text, intent = message.text, intent_of(message.text)
        is_plain = not message.extras.forwards and not message.extras.is_form
        # With nothing before it to thank for or to take back, only the plainest words count as that.
        may_close = is_plain and (bool(small_talk(text)) or bool(self._before(message)))
        if may_close and says_solved(text, intent):
            if not self._withdraw(message):
                self._nod(message)
        elif self.people.hear(message, intent, was_called=was_called):
            pass
        elif may_close and _is_clearly("thanks", text, intent) and not subjects_in(text):
            self._nod(message)
        elif is_plain and self._calls_for_a_person(message, intent):
            pass
        elif asked := self.understanding.understand(message, was_called=was_called):
            return asked
        elif text and points_elsewhere(text, intent) and (answered := self.understanding.asked_just_above(message)):
            language = language_of(text, default=language_of(answered.text))
            where = link(
                self.directory.permalink(answered.channel, answered.ts),
                words := say(language, "conversation.see_thread"),
            )
            tell_asker(self.delivery, f"reply:{message.id}", message, Message(words, sections(where)))
        elif small_talk(text) == "greeting":
            self._say(message, "short_help")
        elif was_called and points_elsewhere(text, intent) and not earlier_questions(self.database, message):
            self._say(message, "which_question", "short_help")
        elif small_talk(text) or not was_called:
            self._nod(message)
        else:
            self._say(message, "which_question")
        return None

    def _withdraw(self, message: StoredQuestion) -> bool:
        """The last question, or the one that people have been replying to. Any other may still be wanted."""
        own = [each for each in self._before(message) if each.is_wanted_by(message.asker)]
        if own:
            stop_waiting(self.database, own[-1].id)
        for asked in reversed(own):
            if ending := self.people.withdraw(asked, message.id, message.asker, only_if_discussed=asked is not own[-1]):
                self._say(message, ending)
                return True
        return False

    def _calls_for_a_person(self, message: StoredQuestion, intent: Intent) -> bool:
        """Does in words what "Not helpful" and "Ask a person" do, for the question before it."""
        own = [each for each in self._before(message) if each.is_wanted_by(message.asker) and not each.is_deleted]
        if not own or message.extras.files or not (run := load_run(self.database, (asked := own[-1]).id)):
            return False
        is_a_statement = intent.kind == "objection" and not any(mark in message.text for mark in "?？")
        stands_alone = not is_a_statement and not leans_on_thread(Query(text=message.text, earlier=(asked.text,)))
        if stands_alone and any(not subject.is_general for subject in subjects_in(message.text)):
            return False  # As in "who can I talk to about payroll?", which is a question of its own.
        is_in_thread = message.thread != message.ts
        may_chase = intent.chance("objection", "wants_person", *(_ALSO_CHASES if is_in_thread else ())) >= _LIKELY
        if may_chase and self.people.chase(asked, message):
            self._say(message, "still_with_experts")
            return True
        if intent.chance("objection", "wants_person") < _LIKELY:
            return False
        objects = isinstance(run.outcome, Answered) and intent.chance("objection") > intent.chance("wants_person")
        if objects:
            objection = {"question_id": asked.id, "person": message.asker, "helpful": False, "reason": message.text}
            with self.database.transaction() as sql:
                upsert(sql, feedback, objection)
        handed = self.people.hand_over(asked, run, self.directory.room(asked.channel, shared=asked.is_shared))
        if objects and handed.result == "told":
            self._say(message, "objection_told")
        else:
            tell_asker(self.delivery, f"reply:{message.id}", message, messages.told(run, handed))
        return True

    def _before(self, message: StoredQuestion) -> list[StoredQuestion]:
        if message.channel.startswith("D") and message.thread == message.ts:  # There it may come days later.
            return find_questions(self.database, questions.c.channel == message.channel, questions.c.ts < message.ts)[
                -1:
            ]
        return earlier_questions(self.database, message)

    def _nod(self, message: StoredQuestion) -> None:
        self.delivery.react(message.channel, message.ts, "+1")

    def _say(self, message: StoredQuestion, *phrases: str) -> None:
        language = language_of(message.text, default=self.directory.language_of(message.asker))
        text = "\n".join(say(language, f"conversation.{phrase}") for phrase in phrases)
        tell_asker(self.delivery, f"reply:{message.id}", message, notice(text))


def says_solved(text: str, intent: Intent) -> bool:
    return small_talk(text) == "never_mind" or _is_clearly("solved", text, intent)


def _is_clearly(kind: str, text: str, intent: Intent) -> bool:
    """In doubt, a message is a question."""
    is_closing = intent.kind == kind and intent.chance("solved", "thanks") > _CLEARLY
    is_short_for_a_question = len(terms(text)) <= 2 and bool(subjects_in(text))
    return is_closing and not is_short_for_a_question and not any(mark in text for mark in "?？")


def understanding_of(bot: Bot) -> Understanding:
    return Understanding(bot.database, bot.client, bot.directory)


def reception_of(bot: Bot) -> Reception:
    return Reception(bot.database, bot.delivery, bot.directory, understanding_of(bot), people_of(bot))
