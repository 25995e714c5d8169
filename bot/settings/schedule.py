from typing import Literal

from bot.settings.section import Channel, Section


class Schedule(Section):
    report: Literal["fx", "risk"]
    channel: Channel
    at: str = "09:00"
    days: str = "mon-fri"
    currencies: tuple[str, ...] = ()
