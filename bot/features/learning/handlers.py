from functools import partial

from bot.features.handovers.exports import runs
from bot.features.learning import reviews, teaching
from bot.features.learning.home import owned_answers
from bot.runtime.handlers import Handlers
from bot.slack.opening import opens_form
from knowledge.learned.answers import disown
from knowledge.store.schema import now

HANDLERS = Handlers(
    clicks={
        "teach_handover": opens_form(teaching.from_handover),
        "teach_thread": opens_form(teaching.from_thread),
        "correct": opens_form(partial(teaching.from_handover, sends=True)),
        "save_reply": runs(teaching.SaveReply),
        "edit_learned": opens_form(teaching.from_saved),
        "confirm_learned": reviews.on_confirm,
        "retire_learned": reviews.on_retire,
    },
    forms={"teach": teaching.on_submitted},
    due=reviews.due,
    status=reviews.status,
    home=owned_answers,
    erase=lambda database, user: disown(database, user, now().date()),
)
