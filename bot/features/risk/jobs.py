"""/risk and the "Not relevant" button. Only the person who asked sees the reply."""

from datetime import timedelta
from difflib import get_close_matches

from bot.app.context import Bot
from bot.app.settings import Settings
from bot.features.risk import messages
from bot.features.risk.incidents import messages as incident_messages
from bot.features.risk.incidents.store import Incidents
from bot.features.risk.phrasing import Phrasing
from bot.features.risk.settings import RiskSettings
from bot.features.risk.signals.items import since_the_last_digest
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.features.risk.watch_list import watch_list
from bot.runtime.jobs import Job
from bot.slack.api import SlackRefused
from bot.slack.blocks import Message, notice
from bot.slack.delivery import Delivery
from bot.slack.directory import Directory
from bot.slack.payloads import Click, Command
from graphs.risk.history import DAYS_REMEMBERED, History
from knowledge.errors import JibikiError
from knowledge.language.spelling import key_of
from knowledge.language.text import shorten
from knowledge.store.schema import now
from knowledge.watchlist.legal import short_name
from knowledge.watchlist.names import Names
from knowledge.watchlist.vendor import Vendor

_MOST_PRIVATE_PAGES = 4
_MOST_VENDORS_AT_ONCE = 5


class ShowRisk(Job):
    attempts = 3
    command: Command

    def run(self, bot: Bot) -> None:
        command = self.command
        words = _words_for(bot.directory, bot.settings, command.user)
        if not bot.directory.person(command.user).is_staff:
            return self._respond(bot.delivery, notice(words.say("staff_only")))
        message = self._message(bot, words)
        if len(message.pages()) > _MOST_PRIVATE_PAGES:
            self._send_directly(bot.delivery, message)
            message = notice(words.say("sent_directly"))
        try:
            return self._respond(bot.delivery, message)
        except SlackRefused:  # The reply address lasts 30 minutes.
            return self._send_directly(bot.delivery, message)

    def give_up(self, bot: Bot, error: Exception) -> None:
        words = _words_for(bot.directory, bot.settings, self.command.user)
        self._respond(bot.delivery, notice(words.say("failed", cause=words.say("see_log"))))

    def _message(self, bot: Bot, words: Phrasing) -> Message:
        from bot.features.risk.services import check_ready, risk_desk

        try:
            watched = watch_list(bot.settings)
            if asked := self.command.text.strip():
                return _history(History(bot.database), watched.vendors, asked, words)
            desk = risk_desk(bot.core, watched)
            check_ready(desk, words.language)
        except JibikiError as error:
            return notice(words.say("failed", cause=error))

        def warn_of_the_wait() -> None:
            if RiskSettings.of(bot.settings).risk.search:
                self._respond(bot.delivery, notice(words.say("reading")))

        message = messages.whole_digest(desk.today(now(), warn_of_the_wait), words)
        return incident_messages.with_still_open(
            message, Incidents(bot.database).every(), words.language, words.timezone
        )

    def _respond(self, delivery: Delivery, message: Message) -> None:
        delivery.respond(self.command.response_url, message)

    def _send_directly(self, delivery: Delivery, message: Message) -> None:
        delivery.post(f"risk:{self.command.id}", delivery.direct_channel(self.command.user), message)


class MuteRisk(Job):
    click: Click
    muted: bool

    def run(self, bot: Bot) -> None:
        click = self.click
        words = _words_for(bot.directory, bot.settings, click.user)
        if not bot.directory.person(click.user).is_staff:
            reply = notice(words.say("staff_only"))
        elif not History(bot.database).set_muted(click.value, muted=self.muted):
            reply = notice(words.say("forgotten"))
        else:
            reply = messages.muted(click.value, words) if self.muted else notice(words.say("unmuted"))
        bot.delivery.whisper(click, reply)


def _words_for(directory: Directory, settings: Settings, user: str) -> Phrasing:
    return Phrasing(directory.language_of(user), settings.timezone)


def _history(history: History, vendors: tuple[Vendor, ...], asked: str, words: Phrasing) -> Message:
    begun = [vendor for vendor in vendors if any(key_of(short_name(n)).startswith(key_of(asked)) for n in vendor.names)]
    named = Names(vendors).named_in(asked) or (begun if len(begun) == 1 else [])
    if not named:
        by_key = {key_of(short_name(name)): vendor for vendor in vendors for name in vendor.names}
        near = begun or [by_key[key] for key in get_close_matches(key_of(asked), by_key)]
        names = ", ".join(dict.fromkeys(vendor.name for vendor in near[:_MOST_VENDORS_AT_ONCE]))
        hint = words.say("did_you_mean", names=names) if near else ""
        return notice(f"{words.say('unknown_vendor', text=shorten(asked, 100))} {hint}".strip())
    each = [_one_history(history, vendor.name, words) for vendor in named[:_MOST_VENDORS_AT_ONCE]]
    return Message(each[0].text, [block for message in each for block in message.blocks])


def _one_history(history: History, vendor: str, words: Phrasing) -> Message:
    database, language, zone = history.database, words.language, words.timezone
    items = [*since_the_last_digest(database, vendor, SignalPhrasing(language, zone)), *history.of_vendor(vendor)]
    was_read = (last := history.last_run()) and now() - last <= timedelta(days=DAYS_REMEMBERED)
    news = messages.vendor_history(vendor, items, words) if items or was_read else notice(words.say("never_read"))
    incidents = Incidents(database).of_vendor(vendor)
    followed = incident_messages.history(vendor, incidents, language, zone)
    return Message(news.text, [*followed, *incident_messages.without_take_buttons(news.blocks, incidents)])
