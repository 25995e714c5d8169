from bot.app.core import Core
from graphs.currency.state import Services
from knowledge.rates.frankfurter import Frankfurter
from knowledge.rates.store import Rates
from knowledge.store.schema import now


def currency_services(core: Core) -> Services:
    settings = core.settings
    return Services(
        read_rates=Rates(core.database, Frankfurter(settings.endpoints.frankfurter, settings.fx.provider)).read,
        provider=settings.fx.provider,
        usual=settings.fx.currencies,
        today=lambda: now().astimezone(settings.timezone).date(),
        gateway=core.gateway,
    )
