"""On its review date an answer goes to its owner; a week later, or if they have left, to the admins."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from bot.app.context import Bot
from bot.features.documents.exports import sources_of
from bot.features.handovers.exports import teams_of
from bot.features.learning import messages
from bot.features.learning.pages import as_of_now, digest_now
from bot.features.learning.services import learned_of
from bot.features.learning.teaching import REVIEW_AFTER, ClickReply, may_review
from bot.runtime.jobs import Job, enqueue
from bot.slack.blocks import Message, notice, sections
from bot.slack.directory import Directory
from bot.slack.payloads import Click
from bot.wording import day, say
from knowledge.audience import STAFF
from knowledge.language.text import Language
from knowledge.learned.answers import LearnedAnswer

_OWNERS_WEEK = timedelta(days=7)
_MORNING_HOUR = 9
_ALL_CHOICES = ("confirm", "edit", "retire")


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    today = (moment.astimezone(bot.settings.timezone) - timedelta(hours=_MORNING_HOUR)).date()
    for saved in learned_of(bot.core).due_by(today):
        to_admins = saved.review_on <= today - _OWNERS_WEEK
        key = f"review:{saved.id}:{saved.review_on}"
        yield f"{key}:{to_admins}", RequestReview(key=key, answer_id=saved.id, to_admins=to_admins)
    for saved in learned_of(bot.core).corrections():
        if (page := saved.corrects) and digest_now(bot.database, sources_of(bot.core), page) != page.digest:
            key = f"page-changed:{saved.id}:{page.digest}:{saved.confirmed_on}"  # Once, however often it is edited.
            yield key, ReviewCorrection(key=key, answer_id=saved.id)


def status(bot: Bot, language: Language) -> Iterator[str]:
    overdue = learned_of(bot.core).due_by(bot.settings.today() - timedelta(days=1))
    yield say(language, "learning.status", count=len(learned_of(bot.core).all()), overdue=len(overdue))


def on_confirm(bot: Bot, click: Click) -> None:
    enqueue(f"click:{click.id}", Review(click=click, keep=True), after_others_in=click.value)


def on_retire(bot: Bot, click: Click) -> None:
    enqueue(f"click:{click.id}", Review(click=click, keep=False), after_others_in=click.value)


class RequestReview(Job):
    lane = "background"
    key: str
    answer_id: str
    to_admins: bool

    def run(self, bot: Bot) -> None:
        saved = learned_of(bot.core).get(self.answer_id)
        if saved is None:
            return
        if not self.to_admins and saved.owner and may_review(bot.directory, teams_of(bot), saved.owner, saved):
            language = bot.directory.language_of(saved.owner)
            text = say(language, "learning.due", date=day(language, saved.review_on))
            bot.delivery.post(
                self.key, bot.delivery.direct_channel(saved.owner), _request(bot.directory, saved, text, language)
            )
            return
        language = bot.settings.language
        text = say(language, "learning.overdue")
        if STAFF.may_read(saved.label):
            bot.admins.tell(f"{self.key}:admins", _request(bot.directory, saved, text, language))
        else:
            blocks = sections(f"{text} {say(language, 'learning.restricted')}")
            bot.admins.tell(
                f"{self.key}:admins", Message(text, [*blocks, messages.choices(saved, language, ["retire"])])
            )


class ReviewCorrection(Job):
    """The page that it corrects has changed, and may now be right, or say something newer still."""

    lane = "background"
    key: str
    answer_id: str

    def run(self, bot: Bot) -> None:
        saved, directory = learned_of(bot.core).get(self.answer_id), bot.directory
        if saved is None or (page := saved.corrects) is None:
            return
        owner = saved.owner if saved.owner and may_review(directory, teams_of(bot), saved.owner, saved) else None
        reader = directory.audience_of(owner) if owner else STAFF
        language = directory.language_of(owner) if owner else bot.settings.language
        is_there = digest_now(bot.database, sources_of(bot.core), page)  # It is not, once its audience has changed.
        named = messages.page_link(page) if is_there and reader.may_read(page.label) else ""
        text = say(language, "learning.page_changed" if named else "learning.page_changed_unnamed", page=named)
        shown = messages.saved_answer(directory, saved, language) if owner or STAFF.may_read(saved.label) else []
        choices = messages.choices(saved, language, _ALL_CHOICES if shown else ["retire"])
        message = Message(say(language, "learning.page_changed_unnamed"), [*sections(text), *shown, choices])
        if owner:
            bot.delivery.post(self.key, bot.delivery.direct_channel(owner), message)
        else:
            bot.admins.tell(self.key, message)


class Review(Job):
    click: Click
    keep: bool

    def run(self, bot: Bot) -> None:
        user, learned = self.click.user, learned_of(bot.core)
        saved, language, today = learned.get(self.click.value), bot.directory.language_of(user), bot.settings.today()
        if saved is None:
            ClickReply(bot.delivery, bot.directory, self.click).refuse("gone")
        elif not self.keep and (bot.admins.include(user) or may_review(bot.directory, teams_of(bot), user, saved)):
            learned.retire(saved.id)
            bot.delivery.whisper(self.click, notice(say(language, "learning.retired")))
        elif may_review(bot.directory, teams_of(bot), user, saved):
            vouched = {"owner": user, "owner_name": bot.directory.person(user).name, "confirmed_on": today}
            corrects = as_of_now(bot.database, sources_of(bot.core), saved.corrects)
            learned.save(saved.model_copy(update=vouched | {"review_on": today + REVIEW_AFTER, "corrects": corrects}))
            bot.delivery.whisper(
                self.click, notice(say(language, "learning.confirmed", date=day(language, today + REVIEW_AFTER)))
            )
        else:
            ClickReply(bot.delivery, bot.directory, self.click).refuse("not_expert")


def _request(directory: Directory, saved: LearnedAnswer, text: str, language: Language) -> Message:
    shown = messages.saved_answer(directory, saved, language)
    return Message(text, [*sections(text), *shown, messages.choices(saved, language, _ALL_CHOICES)])
