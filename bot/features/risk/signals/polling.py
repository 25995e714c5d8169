"""Looks at the official feeds between digests. Each pace has a thread, so a slow list never holds up an earthquake."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache

from bot.app.context import Bot
from bot.features.risk.settings import RiskSettings
from bot.features.risk.signals.alerts import Alerts, forget_alerts_except
from bot.features.risk.signals.phrasing import SignalPhrasing
from bot.features.risk.signals.sources import exposure_of, signal_sources
from bot.features.risk.watch_list import watch_list
from bot.slack.blocks import notice
from graphs.signals.exposure import Exposure
from graphs.signals.watch import Ledger, SourceState, look
from knowledge.errors import JibikiError
from knowledge.language.text import Language
from knowledge.signals.signal import Pace
from knowledge.store.database import Database
from knowledge.store.schema import now

_EVERY: dict[Pace, timedelta] = {
    "hazards": timedelta(seconds=60),
    "status": timedelta(seconds=120),
    "lists": timedelta(hours=6),
}
_RETRY = timedelta(minutes=15)
_PATIENCE = timedelta(minutes=30)
_last_readable: dict[Bot, Exposure] = {}


def poll(bot: Bot, pace: Pace, moment: datetime | None = None) -> None:
    """Reads the sources of this pace that are due, and posts what is urgent."""
    moment = moment or now()
    if not (sources := [one for one in signal_sources(bot.settings, bot.database) if one.pace == pace]):
        return
    turn = bot.database.lock(f"signals-{pace}")
    if not turn.acquire(wait=False):  # Another replica is at it.
        return
    try:
        states = Ledger(bot.database).sources()
        due = [one for one in sources if _is_due(states.get(one.name), pace, moment)]
        if due and (exposure := _exposure(bot, moment)):
            # USGS's estimates give way to JMA's readings, so they are read together.
            unchecked = look(bot.database, sources if pace == "hazards" else due, exposure, moment).unchecked
        else:
            unchecked = {}
        Alerts(bot).post_due(moment)
        if unchecked:
            _tell_of_failures(bot, unchecked, moment)
    finally:
        turn.release()


def status(bot: Bot, language: Language) -> Iterator[str]:
    words, states = SignalPhrasing(language, bot.settings.timezone), Ledger(bot.database).sources()
    for source in signal_sources(bot.settings, bot.database):
        if (state := states.get(source.name)) and (state.failing_since or source.pace != "status"):
            key = "status_failing" if state.failing_since else "status_read"
            yield words.say(key, source=words.feed(source.name), time=words.time(state.failing_since or state.tried_at))


def forget_old(database: Database) -> None:
    with database.lock("signals"):
        Ledger(database).forget_old(now())
    with database.lock("alerts"):
        forget_alerts_except(database, [event.id for event in Ledger(database).events(with_muted=True)])


def _is_due(state: SourceState | None, pace: Pace, moment: datetime) -> bool:
    if not state:
        return True
    return abs(moment - state.tried_at) >= (min(_EVERY[pace], _RETRY) if state.failure else _EVERY[pace])


def _exposure(bot: Bot, moment: datetime) -> Exposure | None:
    """While the watch list cannot be read, as when someone is saving it, the last good one serves."""
    path = RiskSettings.of(bot.settings).risk.watchlist
    try:
        stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path and path.exists() else None
        exposure = _exposure_at(bot, stamp)
    except JibikiError as error:
        if bot not in _last_readable:
            words = SignalPhrasing(bot.settings.language, bot.settings.timezone)
            bot.admins.tell(f"alerts-no-list:{moment:%F}", notice(words.say("no_watch_list", cause=error)))
        return _last_readable.get(bot)
    _last_readable.clear()
    _last_readable[bot] = exposure
    return exposure


@lru_cache(1)
def _exposure_at(bot: Bot, stamp: object) -> Exposure:
    return exposure_of(bot.settings, watch_list(bot.settings))


def _tell_of_failures(bot: Bot, unchecked: dict[str, str], moment: datetime) -> None:
    """Once for each outage, since silence in the alerts channel would pass for calm."""
    if not RiskSettings.of(bot.settings).risk.alerts:
        return
    words, states = SignalPhrasing(bot.settings.language, bot.settings.timezone), Ledger(bot.database).sources()
    for source, cause in unchecked.items():
        if (since := states[source].failing_since) and moment - since >= _PATIENCE:
            text = words.say("blind", source=words.feed(source), time=words.time(since), cause=cause)
            bot.admins.tell(f"signal-failing:{since.timestamp():.0f}:{source}", notice(text))
