from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from graphs.currency.outcome import Outcome
from graphs.currency.own_rates import Books, OwnRates
from graphs.currency.request import Request, Typed
from graphs.currency.review import Review
from graphs.currency.understand import Conventions
from graphs.llm.gateway import Gateway
from knowledge.language.period_words import Calendar
from knowledge.language.text import Language
from knowledge.rates.history import History, ReadRates


@dataclass(frozen=True)
class Services:
    read_rates: ReadRates
    provider: str
    usual: Sequence[str]
    """The team's currencies, the base first."""
    today: Callable[[], date]
    gateway: Gateway | None = None
    home: str | None = None
    year_end_month: int = 12
    books: Books | None = None
    """None unless everyone who will read the reply is of the company."""
    holidays: str | None = None

    @property
    def conventions(self) -> Conventions:
        calendar = Calendar(self.today(), self.year_end_month, self.holidays)
        return Conventions(self.usual, self.home or self.usual[0], calendar, self.provider)


@dataclass
class CurrencyInput:
    asked: Typed | Request
    language: Language
    run_id: str


@dataclass
class CurrencyState(CurrencyInput):
    request: Request | None = None
    own: OwnRates | None = None
    history: History | None = None
    reviewed: Review | None = None
    outcome: Outcome | None = None
