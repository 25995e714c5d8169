from bot.app.context import Bot
from bot.features.answers.exports import Escalation
from bot.features.handovers import actions, erasing, relaying, reminders, store, thread_replies
from bot.features.handovers.home import open_questions
from bot.features.handovers.opening import experts_on_call
from bot.runtime.handlers import Handlers
from bot.slack.payloads import Posted


def _on_posted(bot: Bot, posted: Posted) -> None:
    thread_replies.on_posted(bot, posted)
    relaying.on_edited(bot, posted)


def _on_deleted(bot: Bot, channel: str, ts: str) -> None:
    thread_replies.on_deleted(bot, channel, ts)
    relaying.on_deleted(bot, channel, ts)


HANDLERS = Handlers(
    clicks=actions.CLICKS | thread_replies.CLICKS,
    forms={"expert_answer": actions.on_answer_written},
    on_posted=_on_posted,
    on_deleted=_on_deleted,
    due=lambda bot, moment: (*erasing.due(bot, moment), *reminders.due(bot, moment)),
    status=reminders.status,
    home=open_questions,
    expire=lambda database, _: store.forget_offers(database),
    erase=store.erase_expert,
    around_erase=erasing.posts_about,
)


ESCALATION = Escalation(experts_on_call)
