from bot.app.context import Bot
from bot.features.risk.jobs import MuteRisk, ShowRisk
from bot.features.risk.messages import MUTE, UNMUTE
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import enqueue
from bot.slack.payloads import Command
from graphs.risk.history import History


def _on_command(bot: Bot, command: Command) -> None:
    # Digests wait in one line, so that a slow one ties up one worker however many people ask.
    line = None if command.text.strip() else "risk"
    enqueue(f"risk:{command.id}", ShowRisk(command=command), after_others_in=line)


HANDLERS = Handlers(
    commands={"/risk": _on_command},
    clicks={
        MUTE: lambda _, click: enqueue(f"risk:{click.id}", MuteRisk(click=click, muted=True)),
        UNMUTE: lambda _, click: enqueue(f"risk:{click.id}", MuteRisk(click=click, muted=False)),
    },
    help="risk.command_help",
    expire=lambda database, before: History(database).forget_before(before),
)
