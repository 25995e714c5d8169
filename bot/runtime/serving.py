"""Starts and stops the bot."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from bot.app.context import Bot
from bot.app.core import Core
from bot.app.environment import required
from bot.app.tools import labels_in_use, warm_up
from bot.runtime.catch_up import GapWatcher
from bot.runtime.clock import TICK_SECONDS, repeat, start_clock
from bot.runtime.handlers import all_handlers
from bot.runtime.jobs import jobs_engine, start_jobs, stop_jobs
from bot.runtime.replicas import Replica
from bot.slack.api import SlackRefused, make_client
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.listeners import make_app
from bot.slack.socket import Socket
from knowledge.errors import JibikiError

STOP_PATIENCE_SECONDS = 20
_TAKE_OVER_SECONDS = 3


@dataclass(frozen=True)
class Serving:
    bot: Bot
    socket: Socket


def make_bot(core: Core) -> Bot:
    client = make_client(required("SLACK_BOT_TOKEN"), core.settings.endpoints.slack)
    try:
        directory = Directory(client, core.database, partial(labels_in_use, core), core.settings.language)
    except SlackRefused as error:
        raise JibikiError(f"Slack refused SLACK_BOT_TOKEN: {error.code}.") from error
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
        stack.callback(clock.shutdown, wait=False)
        repeat(clock, _TAKE_OVER_SECONDS, replica.take_over)
        socket = Socket(make_app(bot.client, bot.directory, handlers, bot), required("SLACK_APP_TOKEN"))
        stack.callback(socket.close)
        gaps = GapWatcher(bot.database, socket)
        gaps.look()
        repeat(clock, TICK_SECONDS, gaps.look)
        yield Serving(bot, socket)
