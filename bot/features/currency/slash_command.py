"""`/fx`, and the button that shares its reply. Rates are public, so guests may use both."""

from bot.app.context import Bot
from bot.features.currency import alerts, phrasing
from bot.features.currency.exposure import exposure_of_vendors
from bot.features.currency.messages import rates_message
from bot.features.currency.posting import ReportPoster, poster_of, upload_sheet
from bot.features.currency.services import currency_services
from bot.runtime.jobs import Job, enqueue
from bot.slack import blocks
from bot.slack.api import SlackRefused
from bot.slack.blocks import Block, Message, notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.markup import escape, mention
from bot.slack.payloads import Click, Command
from bot.wording import say
from graphs.currency.alerts import asks_for_alert
from graphs.currency.graph import look_up
from graphs.currency.outcome import Report, Sheet
from graphs.currency.request import RateRequest, Refused, Typed
from graphs.currency.scan import language_of_request
from knowledge.language.text import Language, fold
from knowledge.store import counters
from knowledge.store.database import Database
from knowledge.value import Value

SHARE = "fx_share"

_HELP = {"help", "?", "ヘルプ", "使い方"}
_LIST_ALERTS = {"alert", "alerts", "alert list", "アラート", "アラート一覧", "通知一覧"}
_NOT_A_MEMBER = {"not_in_channel", "channel_not_found"}


class _Shareable(Value):
    """Enough to make the same report again. It travels in the button."""

    request: RateRequest
    language: Language
    run_id: str


def on_command(bot: Bot, command: Command) -> None:
    enqueue(f"fx:{command.id}", AnswerFx(command=command))


def on_share(bot: Bot, click: Click) -> None:
    enqueue(f"fx_share:{click.id}", ShareRates(click=click), after_others_in=f"fx_share:{click.user}")


class AnswerFx(Job):
    attempts = 3

    command: Command

    def run(self, bot: Bot) -> None:
        bot.delivery.respond(self.command.response_url, self._reply(bot, self._language(bot.directory)))

    def give_up(self, bot: Bot, error: Exception) -> None:
        bot.delivery.respond(self.command.response_url, notice(say(self._language(bot.directory), "currency.failed")))

    def _language(self, directory: Directory) -> Language:
        return language_of_request(self.command.text, directory.language_of(self.command.user))

    def _reply(self, bot: Bot, language: Language) -> Message:
        text = " ".join(fold(self.command.text).split())
        if text in _HELP:
            return notice(say(language, "currency.help"))
        if text in _LIST_ALERTS:
            return alerts.listing(bot.database, bot.directory, bot.admins, self.command.user, language)
        if asks_for_alert(text):
            return alerts.add(
                bot.database, bot.delivery, bot.directory, currency_services(bot.core), self.command, language
            )
        run_id = f"fx:{self.command.id}"
        audience = bot.directory.audience_of(self.command.user)
        outcome = look_up(Typed(text=self.command.text), language, currency_services(bot.core, audience), run_id)
        match outcome:
            case Refused():
                return notice(phrasing.explain(outcome, language))
            case Sheet() if outcome.request.file:
                # A private reply cannot carry a file.
                upload_sheet(
                    bot.delivery, run_id, bot.delivery.direct_channel(self.command.user), None, outcome, language
                )
                return rates_message(outcome, [], language, blocks.context(escape(say(language, "currency.csv_sent"))))
            case Report():
                as_seen = outcome.request.model_copy(
                    update={"ignore_after": outcome.date, "aside": (), "left_to_model": ()}
                )
                value = _Shareable(request=as_seen, language=language, run_id=run_id).model_dump_json(
                    exclude_defaults=True
                )
                share = blocks.button(say(language, "currency.share"), SHARE, value)
                exposure = exposure_of_vendors(bot.core).for_report(outcome, audience, language)
                return rates_message(outcome, exposure, language, [blocks.actions(share)])
        return rates_message(outcome, [], language)


class ShareRates(Job):
    attempts = 5

    click: Click

    def run(self, bot: Bot) -> None:
        shared, click = _Shareable.model_validate_json(self.click.value), self.click
        language = shared.language
        assert click.channel
        is_private = shared.request.own and not shared.request.own.value
        audience = bot.directory.room(click.channel).audience if is_private else None
        report = look_up(shared.request, language, currency_services(bot.core, audience), shared.run_id)
        if isinstance(report, Refused):
            bot.delivery.whisper(click, notice(phrasing.explain(report, language)))
            return
        assert isinstance(report, Report)
        # One key for the reply, so that a second click shares nothing more.
        key = f"{shared.run_id}:shared"
        credit = blocks.context(say(language, "currency.shared_by", person=mention(click.user)))
        try:
            poster_of(bot).post(key, click.channel, report, language, credit)
        except SlackRefused as error:
            if error.code not in _NOT_A_MEMBER or not click.response_url:
                raise
            self._share_from_outside(bot.database, bot.delivery, poster_of(bot), key, report, language, credit)

    def give_up(self, bot: Bot, error: Exception) -> None:
        shared = _Shareable.model_validate_json(self.click.value)
        cause = "chart_failed" if bot.delivery.posted(f"{shared.run_id}:shared") else "share_failed"
        code = error.code if isinstance(error, SlackRefused) else type(error).__name__
        bot.delivery.whisper(self.click, notice(say(shared.language, f"currency.{cause}", code=code)))

    def _share_from_outside(
        self,
        database: Database,
        delivery: Delivery,
        poster: ReportPoster,
        key: str,
        report: Report,
        language: Language,
        credit: list[Block],
    ) -> None:
        """The click's own address reaches any channel, but takes no file."""
        assert self.click.response_url and self.click.channel
        no_chart = blocks.context(escape(say(language, "currency.invite_for_chart")))
        if not counters.total(database, key, counters.this_day()):
            message = poster.message_for(self.click.channel, report, language, [*credit, *no_chart])
            delivery.respond(self.click.response_url, message, in_channel=True)
            counters.add(database, key, counters.this_day())
