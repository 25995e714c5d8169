"""What currency reports and risk digests need."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import select

from bot.app.core import Core
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, unused, warned
from bot.features.risk.services import check_ready, risk_desk, watch_list
from bot.features.risk.settings import Risk
from bot.features.schedules.settings import Schedule
from bot.features.schedules.tables import subscriptions
from knowledge.errors import JibikiError
from knowledge.news.collect import NewsSource
from knowledge.news.download import SourceFailed
from knowledge.news.searching import Search
from knowledge.rates.frankfurter import Frankfurter, RatesUnavailable
from knowledge.rates.history import EURO, LONGEST_CLOSURE
from knowledge.store.schema import now
from knowledge.watchlist.file import WatchList


def schedules(core: Core) -> list[Schedule]:
    """Those of the settings, and those made in Slack. Unlike the bot's own list, this starts none of them."""
    with core.database.transaction() as sql:
        rows = sql.execute(select(subscriptions).where(~subscriptions.c.paused)).all()
    made = (
        Schedule.model_construct(report=row.report, channel=row.channel, at=row.at, currencies=row.currencies.split())
        for row in rows
    )
    return [*core.settings.schedule, *made]


def check_rates(core: Core) -> Iterator[Finding]:
    settings, today = core.settings, core.settings.today()
    posts = [entry for entry in schedules(core) if entry.report == "fx"]
    codes = {*settings.fx.currencies, *(code for entry in posts for code in entry.currencies)} - {EURO}
    provider = settings.fx.provider
    # Only a schedule depends on it: a machine with no internet can still answer questions.
    trouble = failed if posts else warned
    try:
        rates = Frankfurter(settings.endpoints.frankfurter, provider).fetch(codes, today - LONGEST_CLOSURE, today)
    except RatesUnavailable as error:
        yield trouble("Rates", str(error), f"Check [fx] provider and [endpoints] frankfurter. {NETWORK_FIX}")
        return
    if missing := sorted(code for code in codes if not rates[code]):
        fix = "Leave them out, or set [fx] provider to one that publishes them."
        yield trouble("Rates", f"{provider} has no recent rate for {', '.join(missing)}.", fix)
    else:
        yield passed("Rates", f"{provider}, up to {max(day for days in rates.values() for day in days)}.")


def check_risk(core: Core) -> Iterator[Finding]:
    risk = core.settings.risk
    is_scheduled = any(entry.report == "risk" for entry in schedules(core))
    if risk == Risk() and not is_scheduled:
        yield unused("Risk digest", "[risk] is not set.")
        return
    try:
        watched = watch_list(core.settings)
    except JibikiError as error:
        yield failed(
            "Watch list", str(error), "Correct the file, or [risk] watchlist, which is relative to jibiki.toml."
        )
        desk = risk_desk(core, WatchList())
    else:
        if watched.problems:
            text = f"{len(watched.problems):,} cells are left out. The first: {watched.problems[0]}"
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
