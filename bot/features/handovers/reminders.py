"""A question that waits too long gets a reminder, and after as long again goes to the admins."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from bot.app.context import Bot
from bot.features.answers.exports import AnswerSettings, load_question
from bot.features.handovers.experts import teams_of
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
                yield key, Chase(key=key, handover_id=handover.id, waits=waits)


def status(bot: Bot, language: Language) -> Iterator[str]:
    yield say(language, "handovers.status", count=len(find_handovers(bot.database, *_WAITING)))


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
        if self.waits == 1:
            people = (
                mention(handover.expert) if handover.expert else teams_of(bot).pings(handover.channel, handover.topic)
            )
            text = say(language, "handovers.reminder", people=people, hours=hours).strip()
            bot.delivery.post(self.key, handover.channel, Message(notification, sections(text)), handover.card)
        else:
            card = link(bot.directory.permalink(handover.channel, handover.card), say(language, "handovers.open_card"))
            text = say(language, "handovers.escalation", channel=channel_link(handover.channel), hours=hours, link=card)
            bot.admins.tell(self.key, Message(notification, sections(text)))
