"""Starts and stops the bot."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bot.app.bindings import BoundDirectory
from bot.app.context import Bot
from bot.app.core import Core
from bot.app.environment import required
from bot.app.tools import labels_in_use, warm_up
from bot.runtime.catch_up import GapWatcher
from bot.runtime.clock import TICK_SECONDS, start_clock
from bot.runtime.connection import Connection
from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import jobs_engine, start_jobs, stop_jobs
from bot.runtime.replicas import Replica
from bot.slack.api import SlackBusy, SlackRefused, make_client
from bot.slack.delivery import Delivery
from bot.slack.listeners import make_app
from bot.slack.socket import Socket
from knowledge.errors import JibikiError
from knowledge.memory import give_back_memory

log = logging.getLogger(__name__)

Result = TypeVar("Result")

STOP_PATIENCE_SECONDS = 20
_LONGEST_PAUSE_SECONDS = 10
_TAKE_OVER_SECONDS = 3
_GIVE_BACK_SECONDS = 2


@dataclass(frozen=True)
class Serving:
    bot: Bot
    socket: Socket
    connection: Connection


def make_bot(core: Core) -> Bot:
    client = make_client(required("SLACK_BOT_TOKEN"), core.settings.endpoints.slack)
    try:
        directory = _once_slack_answers(
            lambda: BoundDirectory(client, core.database, partial(labels_in_use, core), core.settings.language)
        )
    except SlackRefused as error:
        raise JibikiError(f"Slack refused SLACK_BOT_TOKEN: {error.code}.") from error
    client.is_serving = True
    return Bot(core, client, Delivery(client, core.database), directory)


def prepare(bot: Bot) -> None:
    for handlers in all_handlers():
        if handlers.before_serving:
            handlers.before_serving(bot)
    warm_up(bot.core)


@contextmanager
def serve(bot: Bot, replica: Replica) -> Iterator[Serving]:
    """For use while the replica is `alive`."""
    handlers = all_handlers()  # First, since a waiting job is found by the name of its class.
    with ExitStack() as stack:
        engine = jobs_engine(bot.database)
        stack.callback(engine.dispose)
        stack.callback(stop_jobs, STOP_PATIENCE_SECONDS)
        start_jobs(bot, engine, replica.name)
        clock = start_clock(bot)
        stack.callback(clock.stop)
        clock.repeat(_TAKE_OVER_SECONDS, replica.take_over)
        app = make_app(bot.delivery, bot.directory, handlers, bot)
        socket = _once_slack_answers(lambda: Socket(app, required("SLACK_APP_TOKEN"), bot.directory.forget_all))
        stack.callback(socket.close)
        bot.directory.forget_here()  # Resumed jobs may have read it while nobody was listening.
        clock.repeat(TICK_SECONDS, bot.directory.keep_current, at_once=True)
        connection = Connection(bot.client, socket, bot.directory)
        clock.repeat(TICK_SECONDS, connection.check)
        gaps = GapWatcher(bot.database, connection)
        gaps.look()
        clock.repeat(TICK_SECONDS, gaps.look)
        clock.repeat(_GIVE_BACK_SECONDS, give_back_memory, at_once=True)
        yield Serving(bot, socket, connection)


def _once_slack_answers(attempt: Callable[[], Result]) -> Result:
    pause = 0.25
    while True:
        try:
            return attempt()
        except SlackBusy as error:
            log.warning("Waiting for Slack. %s", error)
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE_SECONDS))
