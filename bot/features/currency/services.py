from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from bot.app.core import Core
from bot.app.features import has_feature
from bot.app.settings import Settings
from bot.features.currency.settings import CurrencySettings
from bot.wording import say
from graphs.currency.own_rates import Books
from graphs.currency.state import Services
from knowledge.audience import COMPANY, Audience
from knowledge.errors import JibikiError
from knowledge.language.period_words import Calendar
from knowledge.language.text import Language
from knowledge.rates.own import Entry
from knowledge.rates.providers import Providers
from knowledge.store.schema import now
from knowledge.watchlist.vendor import Vendor


def currency_services(core: Core, audience: Audience | None = None) -> Services:
    """The company's own figures are there only for an audience that may read them."""
    settings = CurrencySettings.of(core.settings)
    books = Books(partial(own_rates, settings), partial(watched_vendors, settings))
    return Services(
        read_rates=Providers(core.database, settings.rate_service, settings.second_rate_service).read,
        provider=settings.fx.provider,
        usual=settings.fx.currencies,
        today=lambda: now().astimezone(settings.timezone).date(),
        gateway=core.gateway,
        home=settings.books_currency,
        year_end_month=settings.year_end_month,
        books=books if audience and audience.may_read(COMPANY) else None,
        holidays=settings.holidays,
    )


def watched_vendors(settings: Settings) -> Sequence[Vendor]:
    if not has_feature("risk"):
        return ()
    from bot.features.risk.exports import watch_list

    return watch_list(settings).vendors


def own_rates(settings: CurrencySettings) -> Sequence[Entry]:
    """A file is read again when it has changed, so an edit needs no restart."""
    calendar = Calendar(settings.today(), settings.year_end_month)
    return [
        entry
        for path in settings.fx.own_rates
        for entry in _entries(path, _version(path), settings.books_currency, calendar, settings.language)
    ]


def _version(path: Path) -> object:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None


@lru_cache(maxsize=8)
def _entries(path: Path, version: object, home: str, calendar: Calendar, language: Language) -> Sequence[Entry]:
    from bot.app.unreadable import why_unread
    from knowledge.rates.own_file import UnusableRates, read_own_rates
    from knowledge.readers.document import Unreadable

    try:
        return read_own_rates(path, home, calendar)
    except Unreadable as error:
        raise JibikiError(f"{path.name}: {why_unread(language, *error.causes)}") from error
    except UnusableRates as error:
        raise JibikiError(f"{path.name}: {say(language, f'currency.table_{error.code}', **error.details)}") from error
