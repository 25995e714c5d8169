"""The buttons under a reply."""

from collections.abc import Callable
from typing import ClassVar

from sqlalchemy import select

from bot.app.context import Bot
from bot.features.answers import messages, objections
from bot.features.answers.asker import tell_asker
from bot.features.answers.escalation import people_of
from bot.features.answers.questions import StoredQuestion, load_question
from bot.features.answers.services import answerer_of
from bot.features.answers.tables import feedback
from bot.runtime.jobs import Job, enqueue
from bot.slack.blocks import notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.opening import opens_form
from bot.slack.payloads import Click
from bot.wording import say
from graphs.answer.question import Question
from graphs.answer.run import Run, load_run
from knowledge.audience import OUTSIDERS
from knowledge.store.database import upsert


class ReplyClick(Job):
    """The button's value is the question's id."""

    only_for_asker: ClassVar[bool] = False
    click: Click

    def run(self, bot: Bot) -> None:
        asked, run = load_question(bot.database, self.click.value), load_run(bot.database, self.click.value)
        if asked is None or run is None or asked.is_deleted:
            self.tell(bot.delivery, bot.directory, "expired")
        elif self.only_for_asker and self.click.user != asked.asker:
            self.tell(bot.delivery, bot.directory, "only_asker")
        else:
            self.act(bot, asked, run)

    def act(self, bot: Bot, asked: StoredQuestion, run: Run) -> None:
        raise NotImplementedError

    def tell(self, delivery: Delivery, directory: Directory, phrase: str) -> None:
        delivery.whisper(self.click, notice(say(directory.language_of(self.click.user), f"conversation.{phrase}")))


class RateReply(ReplyClick):
    helpful: bool

    def act(self, bot: Bot, asked: StoredQuestion, run: Run) -> None:
        objecting = select(feedback.c.person).where(feedback.c.question_id == asked.id, ~feedback.c.helpful)
        with bot.database.transaction() as sql:
            was_alone_against = list(sql.scalars(objecting)) == [self.click.user]
            upsert(sql, feedback, {"question_id": asked.id, "person": self.click.user, "helpful": self.helpful})
        if self.helpful:
            if was_alone_against:  # A slip, or a second look.
                people_of(bot).withdraw(asked, self.click.id, self.click.user)
            self.tell(bot.delivery, bot.directory, "thanks")
        else:
            bot.delivery.whisper(self.click, objections.tell_experts(bot, self.click, asked, run))


class ExplainReply(ReplyClick):
    def act(self, bot: Bot, asked: StoredQuestion, run: Run) -> None:
        viewer = bot.directory.audience_of(self.click.user, also_check=run.labels)
        bot.delivery.whisper(self.click, messages.why(run, viewer, run.question.language))


class ShowQuotes(ReplyClick):
    def act(self, bot: Bot, asked: StoredQuestion, run: Run) -> None:
        viewer = bot.directory.audience_of(self.click.user, also_check=run.labels)
        bot.delivery.whisper(self.click, messages.quotes(run, viewer))


class AskPerson(ReplyClick):
    only_for_asker = True
    consents: bool

    def act(self, bot: Bot, asked: StoredQuestion, run: Run) -> None:
        room = bot.directory.room(asked.channel, shared=asked.is_shared)
        handed = people_of(bot).hand_over(asked, run, room, consented=self.consents)
        key = f"told:{asked.id}:{handed.result}"
        if self.consents and handed.awaits_consent:  # The experts' readers have changed since the offer.
            key += f":{self.click.id}"
        tell_asker(bot.delivery, key, asked, messages.told(run, handed))


class SearchWeb(ReplyClick):
    only_for_asker = True

    def act(self, bot: Bot, asked: StoredQuestion, run: Run) -> None:
        key = f"web:{asked.id}"
        if not bot.delivery.posted(key):
            question = Question(text=asked.text, audience=OUTSIDERS, web_only=True)
            searched = answerer_of(bot.core).answer(question, f"{asked.id}-web")
            failed = f":{self.click.id}" if searched.unchecked else ""  # So that the button can be tried again.
            tell_asker(bot.delivery, key + failed, asked, messages.from_the_web(searched))


def _runs(kind: type[ReplyClick], **fields: bool) -> Callable[[Bot, Click], None]:
    return lambda bot, click: enqueue(f"click:{click.id}", kind(click=click, **fields), after_others_in=click.value)


CLICKS: dict[str, Callable[[Bot, Click], None]] = {
    "helpful": _runs(RateReply, helpful=True),
    "answers_it": _runs(RateReply, helpful=True),
    "not_helpful": _runs(RateReply, helpful=False),
    "say_why": opens_form(objections.open_form),
    "why": _runs(ExplainReply),
    "quotes": _runs(ShowQuotes),
    "ask_person": _runs(AskPerson, consents=False),
    "share": _runs(AskPerson, consents=True),
    "search_web": _runs(SearchWeb),
}
