"""A click on "Not helpful" reaches the experts, and can say why."""

from sqlalchemy import update

from bot.app.context import Bot
from bot.features.answers import messages
from bot.features.answers.asker import tell_asker
from bot.features.answers.escalation import people_of
from bot.features.answers.questions import StoredQuestion, load_question
from bot.features.answers.tables import feedback
from bot.runtime.jobs import Job, enqueue
from bot.slack.blocks import Message, actions, button, field, modal, notice, sections, text_box
from bot.slack.payloads import Click, Submission
from bot.wording import say
from graphs.answer.run import Run, load_run

_SHARES = "shares"


def tell_experts(bot: Bot, click: Click, asked: StoredQuestion, run: Run) -> Message:
    """Returns what the person who clicked is told. Only its asker can share a private question."""
    language = bot.directory.language_of(click.user)
    room = bot.directory.room(asked.channel, shared=asked.is_shared)
    handed = people_of(bot).hand_over(asked, run, room)
    if handed.result == "told":
        text = say(language, "conversation.objection_told")
        choice = button(say(language, "conversation.say_why"), "say_why", asked.id)
        return Message(text, [*sections(text), actions(choice)])
    if handed.awaits_consent and click.user == asked.asker:
        text = say(language, "conversation.objection_noted")
        choice = button(say(language, "conversation.share"), "say_why", f"{asked.id} {_SHARES}", "primary")
        return Message(text, [*sections(f"{text}\n{handed.markup}"), actions(choice)])
    if handed.result == "already_settled":
        return Message(say(language, "conversation.thanks"), sections(handed.markup))
    return notice(say(language, "conversation.sorry"))


def open_form(bot: Bot, click: Click) -> None:
    def phrase(name: str) -> str:
        return say(bot.directory.language_of(click.user), f"conversation.{name}")

    box = text_box(multiline=True)
    reason = field("reason", phrase("objection_label"), box, hint=phrase("objection_hint"), optional=True)
    view = modal(
        "objection", phrase("say_why"), [reason], submit=phrase("send"), close=phrase("cancel"), state=click.value
    )
    bot.delivery.open_modal(click.trigger_id, view)


def on_submitted(bot: Bot, form: Submission) -> None:
    enqueue(f"form:{form.id}", SendObjection(submission=form), after_others_in=form.state.split()[0])


class SendObjection(Job):
    submission: Submission

    def run(self, bot: Bot) -> None:
        form = self.submission
        question_id, _, kind = form.state.partition(" ")
        asked, run = load_question(bot.database, question_id), load_run(bot.database, question_id)
        if asked is None or run is None or asked.is_deleted:
            return
        theirs = feedback.c.question_id == asked.id, feedback.c.person == form.user
        with bot.database.transaction() as sql:
            sql.execute(update(feedback).where(*theirs).values(helpful=False, reason=form.values["reason"] or None))
        shares = kind == _SHARES and form.user == asked.asker
        room = bot.directory.room(asked.channel, shared=asked.is_shared)
        handed = people_of(bot).hand_over(asked, run, room, consented=shares)
        if shares:
            tell_asker(bot.delivery, f"told:{asked.id}:{handed.result}", asked, messages.told(run, handed))
