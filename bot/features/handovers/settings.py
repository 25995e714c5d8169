from bot.app.section import Channel, People, Section
from bot.app.settings import Settings


class Experts(Section):
    channel: Channel
    topic: str | None = None
    people: tuple[People, ...] = ()


class HandoverSettings(Settings):
    experts: tuple[Experts, ...] = ()
