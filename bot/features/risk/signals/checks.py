"""What `jibiki doctor` says of the official feeds."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bot.app.core import Core
from bot.cli.doctor.checks import ChannelUse
from bot.cli.doctor.finding import NETWORK_FIX, Finding, failed, passed, warned
from bot.features.risk.settings import RiskSettings
from bot.features.risk.signals.sources import exposure_of, signal_sources
from bot.features.risk.watch_list import watch_list
from knowledge.errors import JibikiError
from knowledge.language.text import shorten
from knowledge.news.download import SourceFailed
from knowledge.signals.signal import Source
from knowledge.store.schema import now
from knowledge.watchlist.sites import sites_of


def alerts_channel(core: Core) -> Iterator[ChannelUse]:
    if channel := RiskSettings.of(core.settings).risk.alerts:
        yield ChannelUse(channel, "risk alerts", staff_only=True)


def check_signals(core: Core) -> Iterator[Finding]:
    risk, sources = RiskSettings.of(core.settings).risk, signal_sources(core.settings, core.database)
    if not sources:
        if risk.alerts:
            yield warned("Alerts", "No feed can raise one.", "Under [risk], set signals or status_pages.")
        return
    with ThreadPoolExecutor(8) as pool:
        yield from pool.map(_check_source, sources)
    try:
        exposure = exposure_of(core.settings, watch_list(core.settings))
    except JibikiError:  # The watch list's own check names the cause.
        return
    if strangers := [name for name in risk.status_pages if not exposure.listed_as(name)]:
        text = f"Not on the watch list: {shorten(', '.join(strangers), 300)}."
        yield warned("Status pages", text, "Under [risk.status_pages], use each vendor's name or alias.")
    if any(source.pace == "hazards" for source in sources):
        sites = (site for vendor in (exposure.own, *exposure.vendors) for site in sites_of(vendor))
        vague = dict.fromkeys(site.written for site in sites if not site.place or site.place.kind == "country")
        fix = 'Give each site as a town, or as coordinates such as "32.84, 130.81".'
        if vague:
            yield warned("Sites", f"No alert can be raised for {shorten(', '.join(vague), 300)}.", fix)
        elif not exposure.places:
            yield warned("Sites", "No site is given, so no earthquake can match.", fix)


def _check_source(source: Source) -> Finding:
    subject = f"Signals from {source.name}"
    try:
        reading = source.read(now())
        if reading.failure:
            raise SourceFailed(reading.failure)
    except SourceFailed as error:
        return failed(subject, f"Not checked: {error}.", f"Check its address. {NETWORK_FIX}")
    return passed(subject, f"It answers, with {len(reading.signals) + len(reading.parties):,} listed.")
