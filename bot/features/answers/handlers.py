from collections.abc import Iterator
from datetime import timedelta

from prometheus_client.core import GaugeMetricFamily, Metric
from sqlalchemy import func, select

from bot.app.context import Bot
from bot.features.answers import answering, buttons, listening, narrowing, objections, retention
from bot.features.answers.services import answerer_of
from bot.runtime.handlers import Handlers
from graphs.answer.tables import runs
from knowledge.store.schema import now


def _build_answerer(bot: Bot) -> None:
    answerer_of(bot.core).warm_up()


def _gauges(bot: Bot) -> Iterator[Metric]:
    lately = select(runs.c.outcome, func.count()).where(runs.c.at > now() - timedelta(hours=1))
    questions = GaugeMetricFamily("jibiki_questions_last_hour", "Questions by outcome.", labels=["outcome"])
    with bot.database.transaction() as sql:
        for outcome, count in sql.execute(lately.group_by(runs.c.outcome)):
            questions.add_metric([outcome], count)
    yield questions


HANDLERS = Handlers(
    before_serving=_build_answerer,
    on_posted=listening.on_posted,
    on_deleted=listening.on_deleted,
    commands={"/jibiki ask": listening.on_ask_command},
    clicks=buttons.CLICKS,
    forms={"objection": objections.on_submitted},
    due=lambda bot, moment: [*answering.due(bot, moment), *narrowing.due(bot, moment)],
    on_history=listening.on_history,
    help="conversation.command_help",
    gauges=_gauges,
    expire=retention.expire,
    erase=retention.erase,
)
