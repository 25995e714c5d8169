from bot.features.schedules import managing, posting, views
from bot.runtime.handlers import Handlers
from bot.slack.opening import opens_form

HANDLERS = Handlers(
    commands={
        "/jibiki subscribe": opens_form(managing.on_subscribe),
        "/jibiki subscriptions": managing.on_list,
        "/jibiki unsubscribe": managing.on_list,
    },
    clicks=managing.CLICKS,
    forms={views.FORM: managing.on_submit},
    help="schedules.command_help",
    due=posting.due,
)
