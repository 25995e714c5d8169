from bot.features.schedules import managing, posting, views
from bot.runtime.handlers import Handlers

HANDLERS = Handlers(
    commands={
        "/jibiki subscribe": managing.on_subscribe,
        "/jibiki subscriptions": managing.on_list,
        "/jibiki unsubscribe": managing.on_list,
    },
    clicks=managing.CLICKS,
    forms={views.FORM: managing.on_submit},
    help="schedules.command_help",
    due=posting.due,
)
