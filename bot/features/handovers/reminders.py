"""A question that waits too long gets a reminder, and after as long again goes to the admins."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from bot.app.context import Bot
from bot.features.answers.exports import AnswerSettings, load_question, tell_asker
from bot.features.handovers.card import cards_of
from bot.features.handovers.case import Case
from bot.features.handovers.sharing import sharing_of
from bot.features.handovers.store import find_handovers, load_handover
from bot.features.handovers.tables import handovers
from bot.runtime.jobs import Job
from bot.slack.blocks import Message, sections
from bot.slack.markup import channel_link, link, mention
from bot.wording import say
from knowledge.language.text import Language

_WAITING = handovers.c.state == "open", handovers.c.card.is_not(None)


def due(bot: Bot, moment: datetime) -> Iterator[tuple[str, Job]]:
    patience = timedelta(hours=AnswerSettings.of(bot.settings).answers.remind_after_hours)
    for handover in find_handovers(bot.database, *_WAITING, handovers.c.opened_at <= moment - patience):
        for waits in (1, 2):
            if handover.opened_at <= moment - waits * patience:
                key = f"chase:{handover.id}:{handover.passes}:{waits}"
                key += f":{handover.opened_at.timestamp()}" if handover.asked_back_at else ""
                yield key, Chase(key=key, handover_id=handover.id, waits=waits)
    for handover in find_handovers(bot.database, handovers.c.state == "open", handovers.c.joined.is_not(None)):
        holder = load_handover(bot.database, handover.joined or "")
        if holder is None or (holder.state != "open" and handover.opened_at <= moment - patience):
            yield f"own-card:{handover.id}:{handover.joined}", GiveOwnCard(handover_id=handover.id)


def status(bot: Bot, language: Language) -> Iterator[str]:
    yield say(language, "handovers.status", count=len(find_handovers(bot.database, handovers.c.state == "open")))


class GiveOwnCard(Job):
    """The card that it shared was erased, or was settled and nobody has sent it the answer."""

    lane = "background"
    handover_id: str

    def run(self, bot: Bot) -> None:
        if (case := Case.load(bot.database, self.handover_id)) and case.handover.state == "open":
            sharing_of(bot).split(case)


class Chase(Job):
    lane = "background"
    key: str
    handover_id: str
    waits: int

    def run(self, bot: Bot) -> None:
        handover, language = load_handover(bot.database, self.handover_id), bot.settings.language
        if handover is None or handover.state != "open" or handover.card is None:
            return
        if (asked := load_question(bot.database, handover.id)) is None or asked.is_deleted:
            return
        hours = self.waits * AnswerSettings.of(bot.settings).answers.remind_after_hours
        notification = say(language, "handovers.notification")
        if self.waits == 1 and (case := Case.load(bot.database, handover.id)) and case.awaits_asker:
            language = case.run.question.language
            people = {"asker": case.asker_markup(language), "expert": mention(case.said[-1].author)}
            text = say(language, "handovers.reminder_for_asker", **people)
            tell_asker(bot.delivery, self.key, asked, Message(say(language, "handovers.asked_you"), sections(text)))
        elif self.waits == 1 or handover.asked_back_at:
            people_to_ping = cards_of(bot).whom_to_ping(handover)
            text = say(language, "handovers.reminder", people=people_to_ping, hours=hours).strip()
            bot.delivery.post(self.key, handover.channel, Message(notification, sections(text)), handover.card)
        else:
            card = link(bot.directory.permalink(handover.channel, handover.card), say(language, "handovers.open_card"))
            text = say(language, "handovers.escalation", channel=channel_link(handover.channel), hours=hours, link=card)
            bot.admins.tell(self.key, Message(notification, sections(text)))
