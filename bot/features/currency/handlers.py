"""Exchange rates in Slack: `/fx`, alerts, and the report that a schedule posts."""

from bot.features.currency import alerts, posting
from bot.features.currency import slash_command as command
from bot.runtime.handlers import Feature

FEATURE = Feature(
    commands={"/fx": command.on_command},
    clicks={command.SHARE: command.on_share, alerts.REMOVE: alerts.on_remove},
    due=alerts.due,
    reports={"fx": posting.post_scheduled},
    erase=alerts.erase,
)
