"""Posts reports on a schedule. What a report holds is up to the feature that offers it."""

from bot.features.schedules import managing, posting, views
from bot.runtime.handlers import Feature

FEATURE = Feature(
    commands={
        "/jibiki subscribe": managing.on_subscribe,
        "/jibiki subscriptions": managing.on_list,
        "/jibiki unsubscribe": managing.on_list,
    },
    clicks=managing.CLICKS,
    forms={views.FORM: managing.on_submit},
    due=posting.due,
)
