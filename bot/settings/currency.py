from bot.settings.section import Section


class Currency(Section):
    provider: str = "ECB"
    currencies: tuple[str, ...] = ("USD", "EUR", "JPY")
