from bot.app.core import Core
from bot.features.currency.settings import CurrencySettings
from graphs.currency.state import Services
from knowledge.rates.store import Rates
from knowledge.store.schema import now


def currency_services(core: Core) -> Services:
    settings = CurrencySettings.of(core.settings)
    return Services(
        read_rates=Rates(core.database, settings.rate_service).read,
        provider=settings.fx.provider,
        usual=settings.fx.currencies,
        today=lambda: now().astimezone(settings.timezone).date(),
        gateway=core.gateway,
    )
