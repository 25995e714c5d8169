"""Experts save answers, and review them when they are due."""

from bot.features.learning import reviews, teaching
from bot.runtime.handlers import Feature
from knowledge.learned.answers import disown
from knowledge.store.schema import now

FEATURE = Feature(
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
    erase=lambda database, user: disown(database, user, now().date()),
)
