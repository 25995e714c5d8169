from datetime import datetime

from bot.app.context import Bot
from bot.features.risk import following_up
from bot.features.risk.incidents.messages import CLOSE, NOTE, TAKE
from bot.features.risk.incidents.store import Incidents
from bot.features.risk.jobs import MuteRisk, ShowRisk
from bot.features.risk.messages import MUTE, UNMUTE
from bot.features.risk.signals import polling
from bot.runtime.handlers import Handlers
from bot.runtime.jobs import enqueue
from bot.slack.payloads import Command
from graphs.risk.history import History
from knowledge.store.database import Database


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


def _expire_incidents(database: Database, before: datetime) -> None:
    Incidents(database).expire(before)
    polling.forget_old(database)


INCIDENTS = Handlers(
    clicks={TAKE: following_up.on_take, NOTE: following_up.on_note, CLOSE: following_up.on_close},
    forms={NOTE: following_up.on_noted},
    expire=_expire_incidents,
    erase=lambda database, user: Incidents(database).erase(user),
)
HAZARDS = Handlers(repeating=lambda bot: polling.poll(bot, "hazards"), status=polling.status)
STATUS_PAGES = Handlers(repeating=lambda bot: polling.poll(bot, "status"))
SANCTIONS_LISTS = Handlers(repeating=lambda bot: polling.poll(bot, "lists"))
