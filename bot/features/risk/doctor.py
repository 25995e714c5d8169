"""The watch list and the news sources."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from bot.app.core import Core
from bot.cli.doctor.checks import Checks, planned_posts
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, unused, warned
from bot.features.risk.services import check_ready, risk_desk
from bot.features.risk.settings import Risk, RiskSettings
from bot.features.risk.signals.checks import alerts_channel, check_signals
from bot.features.risk.watch_list import explain, open_watch_list
from knowledge.errors import JibikiError
from knowledge.news.collect import NewsSource
from knowledge.news.download import SourceFailed
from knowledge.news.searching import Search
from knowledge.store.schema import now
from knowledge.watchlist.file import WatchList


def check_risk(core: Core) -> Iterator[Finding]:
    risk = RiskSettings.of(core.settings).risk
    is_scheduled = bool(planned_posts(core, "risk"))
    if risk == Risk() and not is_scheduled:
        yield unused("Risk digest", "[risk] is not set.")
        return
    try:
        watched = open_watch_list(risk.watchlist, "en", risk.encoding) if risk.watchlist else WatchList()
    except JibikiError as error:
        yield failed(
            "Watch list", str(error), "Correct the file, or [risk] watchlist, which is relative to jibiki.toml."
        )
        desk = risk_desk(core, WatchList())
    else:
        if watched.problems:
            text = f"{len(watched.problems):,} cells are left out. The first: {explain(watched.problems[0], 'en')}"
            yield warned("Watch list", text, "Correct those cells; jibiki risk lists them.")
        elif risk.watchlist:
            yield passed("Watch list", f"{len(watched.vendors):,} listed.")
        desk = risk_desk(core, watched)
        try:
            check_ready(desk, "en")
        except JibikiError as error:
            fix = "Under [risk], set watchlist or company, and feeds or search."
            yield (failed if is_scheduled else warned)("Risk digest", str(error), fix)
    with ThreadPoolExecutor(8) as pool:
        yield from pool.map(_check_news, desk.sources)


def _check_news(source: NewsSource) -> Finding:
    subject, since = f"News from {source.name}", now() - timedelta(days=3)
    try:
        # No vendor's name leaves for a mere check.
        found = source.service.ask("earthquake", since) if isinstance(source, Search) else list(source.read((), since))
    except SourceFailed as error:
        if error.status == 429:
            return warned(subject, "It is limiting requests.", "Try again in a minute.")
        return failed(subject, f"Not read: {error}.", f"Check its address or key. {NETWORK_FIX}")
    return passed(subject, f"It answers, with {len(found):,} listed.")


CHECKS = Checks({"Risk digest": check_risk, "Official signals": check_signals}, channels=alerts_channel)
