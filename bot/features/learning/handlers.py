from bot.features.learning import reviews, teaching
from bot.features.learning.home import owned_answers
from bot.runtime.handlers import Handlers
from knowledge.learned.answers import disown
from knowledge.store.schema import now

HANDLERS = Handlers(
    clicks={
        "teach_handover": teaching.from_handover,
        "teach_thread": teaching.from_thread,
        "edit_learned": teaching.from_saved,
        "confirm_learned": reviews.on_confirm,
        "retire_learned": reviews.on_retire,
    },
    forms={"teach": teaching.on_submitted},
    due=reviews.due,
    status=reviews.status,
    home=owned_answers,
    erase=lambda database, user: disown(database, user, now().date()),
)
