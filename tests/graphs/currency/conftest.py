from datetime import date

import pytest

from graphs.currency.graph import look_up
from graphs.currency.request import Typed
from graphs.currency.state import Services
from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.providers import Providers
from tests.fakes.frankfurter import FakeFrankfurter


@pytest.fixture
def frankfurter():
    with FakeFrankfurter() as fake:
        fake.published_until = date(2026, 11, 23)
        yield fake


@pytest.fixture
def ask(frankfurter, database):
    def ask(text, today=date(2026, 11, 23), provider="ECB", gateway=None, language="en", second=None, books=None):
        rates = Providers(
            database, Frankfurter(frankfurter.url, provider), second and Frankfurter(frankfurter.url, second)
        )
        return look_up(
            Typed(text=text),
            language,
            Services(rates.read, provider, ("USD", "JPY"), lambda: today, gateway, "JPY", 3, books),
        )

    return ask
