from bot.features.answers.exports import Escalation
from bot.features.handovers import actions, reminders, store, thread_replies
from bot.features.handovers.home import open_questions
from bot.features.handovers.opening import experts_on_call
from bot.runtime.handlers import Handlers

HANDLERS = Handlers(
    clicks=actions.CLICKS | thread_replies.CLICKS,
    forms={"expert_answer": actions.on_answer_written},
    on_posted=thread_replies.on_posted,
    on_deleted=thread_replies.on_deleted,
    due=reminders.due,
    status=reminders.status,
    home=open_questions,
    expire=lambda database, _: store.forget_offers(database),
    erase=store.erase_expert,
)


ESCALATION = Escalation(experts_on_call)
