"""The demo's currency report: live if the service answers soon, else from a sample."""

import threading
from contextlib import suppress
from datetime import date
from decimal import Decimal

from bot.app.core import Core
from bot.cli.demo import Demo
from bot.cli.terminal import out
from bot.features.currency.settings import CurrencyEndpoints
from bot.features.currency.terminal import print_rates
from bot.wording import day, say
from graphs.currency.graph import look_up
from graphs.currency.outcome import Report
from graphs.currency.request import Typed
from graphs.currency.review import earliest_day_needed
from graphs.currency.state import Services
from knowledge.rates.frankfurter import Frankfurter, RatesUnavailable
from knowledge.rates.history import LONGEST_CLOSURE, History
from knowledge.store.schema import now

REQUEST = "1,000 USD in yen"
PATIENCE_SECONDS = 3

_PROVIDER = "ECB"
_CODES = ("USD", "JPY")
# The European Central Bank's reference rates, per euro.
_PUBLISHED = {
    "2023-11-23": ("1.09", "162.98"),
    "2025-11-21": ("1.152", "180.56"),
    "2026-08-21": ("1.1699", "185.66"),
    "2026-11-20": ("1.099", "174.35"),
    "2026-11-23": ("1.0939", "174.01"),
}
SAMPLE = {
    code: {date.fromisoformat(when): Decimal(rates[column]) for when, rates in _PUBLISHED.items()}
    for column, code in enumerate(_CODES)
}


def show(core: Core) -> None:
    out.rule("It reports exchange rates", align="left")
    out.print(f"/fx {REQUEST}", style="bold cyan")
    today = now().date()
    report = _report(_fetch_briefly(CurrencyEndpoints.of(core.settings.endpoints).frankfurter, today), today)
    if not report:
        sampled = max(SAMPLE["USD"])
        out.print(say("en", "currency.sample", date=day("en", sampled)), style="yellow", soft_wrap=True)
        report = _report(History(SAMPLE), sampled)
    assert report
    print_rates(report, "en")
    out.print()


def _report(history: History, today: date) -> Report | None:
    outcome = look_up(Typed(text=REQUEST), "en", Services(lambda *_: history, _PROVIDER, _CODES, lambda: today))
    return outcome if isinstance(outcome, Report) else None


def _fetch_briefly(url: str, today: date) -> History:
    """In a thread that can be left behind, since no timeout covers a name lookup."""
    fetched = [History({})]

    def fetch() -> None:
        first = earliest_day_needed(today - LONGEST_CLOSURE)
        with suppress(RatesUnavailable):
            fetched.append(History(Frankfurter(url, _PROVIDER).fetch(_CODES, first, today)))

    thread = threading.Thread(target=fetch, daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS)
    return fetched[-1]


DEMO = Demo(show)
