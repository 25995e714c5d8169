"""Takes a question to the experts, and words what the asker is told."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import delete

from bot.app.context import Bot
from bot.features.answers.questions import Asked
from bot.features.handovers.card import post_card
from bot.features.handovers.case import Case
from bot.features.handovers.experts import route
from bot.features.handovers.store import Handover, create_handover, load_handover
from bot.features.handovers.tables import handovers
from bot.slack.api import SlackRefused
from bot.slack.directory import Room
from bot.slack.markup import channel_link, escape, quoted
from bot.wording import say
from graphs.answer.run import Run
from knowledge.evidence import Query
from knowledge.language.questions import standalone
from knowledge.language.text import Language
from knowledge.store.schema import now


@dataclass(frozen=True)
class Telling:
    result: Literal["told", "consent", "no_experts", "unreachable", "already_settled"]
    markup: str

    @property
    def awaits_consent(self) -> bool:
        return self.result == "consent"


def hand_over(
    bot: Bot, asked: Asked, run: Run, origin: Room, *, consented: bool = False, ask_first: bool = False
) -> Telling:
    """`ask_first` is for a message that may need no expert. A private question always waits for consent."""
    language = run.question.language
    handover = load_handover(bot.database, asked.id)
    if handover and handover.state != "open":
        return Telling("already_settled", say(language, "handovers.already_settled"))
    if handover and handover.card:
        return _told(bot.directory.room(handover.channel), origin, language)

    # A follow-up means nothing to an expert without the asker's previous question.
    question = standalone(Query(text=asked.text, earlier=tuple(run.question.own_words[:-1])))
    team = route(bot, question)
    if team is None:
        return Telling("no_experts", say(language, "handovers.no_experts"))
    try:
        experts = bot.directory.room(bot.directory.require_channel(team.channel))
        if not consented and (ask_first or origin.is_private or not experts.is_staff_only):
            return _consent(question if question != asked.text else None, experts, origin, language)
        handover = Handover(id=asked.id, question=question, channel=experts.id, topic=team.topic, opened_at=now())
        create_handover(bot.database, handover)
        post_card(bot, Case(handover, asked.model_copy(update={"is_private": origin.is_private}), run))
    except SlackRefused as error:
        with bot.database.transaction() as sql:
            sql.execute(delete(handovers).where(handovers.c.id == asked.id))
        bot.tell_admins_of_channel(f"experts-unreachable:{team.channel}:{now().date()}", team.channel, error)
        return Telling("unreachable", say(language, "handovers.unreachable"))
    return _told(experts, origin, language)


def _told(experts: Room, origin: Room, language: Language) -> Telling:
    if _may_name(experts, origin):
        return Telling("told", say(language, "handovers.told", channel=channel_link(experts.id)))
    return Telling("told", say(language, "handovers.told_unnamed"))


def _consent(with_context: str | None, experts: Room, origin: Room, language: Language) -> Telling:
    where = f" ({channel_link(experts.id)})" if _may_name(experts, origin) else ""
    lines = [say(language, "handovers.consent", where=where)]
    if with_context:
        lines.append(quoted(escape(with_context)))
    if not experts.is_staff_only:
        lines.append(say(language, "handovers.consent_outsiders"))
    elif origin.is_private and not experts.is_private:
        lines.append(say(language, "handovers.consent_public"))
    return Telling("consent", "\n".join(lines))


def _may_name(experts: Room, origin: Room) -> bool:
    return origin.is_staff_only and not experts.is_private
