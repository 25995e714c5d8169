from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date

from graphs.currency.outcome import Outcome
from graphs.currency.request import Request, Typed
from graphs.currency.review import Review
from graphs.llm.gateway import Gateway
from knowledge.language.text import Language
from knowledge.rates.history import History


@dataclass(frozen=True)
class Services:
    read_rates: Callable[[Collection[str], date, date], History]
    provider: str
    usual: Sequence[str]
    """The team's currencies, the base first."""
    today: Callable[[], date]
    gateway: Gateway | None = None


@dataclass
class CurrencyInput:
    asked: Typed | Request
    language: Language
    run_id: str


@dataclass
class CurrencyState(CurrencyInput):
    request: Request | None = None
    history: History | None = None
    reviewed: Review | None = None
    outcome: Outcome | None = None
