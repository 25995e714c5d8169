from bot.features.currency import alerts, slash_command
from bot.runtime.handlers import Handlers

HANDLERS = Handlers(
    commands={"/fx": slash_command.on_command},
    clicks={slash_command.SHARE: slash_command.on_share, alerts.REMOVE: alerts.on_remove},
    due=alerts.due,
    help="currency.command_help",
    erase=alerts.erase,
)
