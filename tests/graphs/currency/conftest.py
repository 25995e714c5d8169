from datetime import date

import pytest

from graphs.currency.graph import look_up
from graphs.currency.request import Typed
from graphs.currency.state import Services
from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.store import Rates
from tests.fakes.frankfurter import FakeFrankfurter


@pytest.fixture
def frankfurter():
    with FakeFrankfurter() as fake:
        fake.published_until = date(2026, 11, 23)
        yield fake


@pytest.fixture
def ask(frankfurter, database):
    def ask(text, today=date(2026, 11, 23), provider="ECB", gateway=None, language="en"):
        rates = Rates(database, Frankfurter(frankfurter.url, provider))
        return look_up(
            Typed(text=text), language, Services(rates.read, provider, ("USD", "JPY"), lambda: today, gateway)
        )

    return ask
