from typing import Self

from pydantic import model_validator

from bot.app.model_settings import Endpoint
from bot.app.settings import Settings
from graphs.llm.provider import Provider


class Compared(Endpoint):
    name: str | None = None

    @property
    def title(self) -> str:
        return self.name or self.model


class CompareSettings(Settings):
    compare: tuple[Compared, ...] = ()

    @model_validator(mode="after")
    def _no_name_twice(self) -> Self:
        if len({entry.title for entry in self.compare}) < len(self.compare):
            raise ValueError("compare: each model needs a name of its own")
        return self

    def providers(self) -> dict[str, Provider]:
        return {entry.title: entry.provider(self.models.timeout_seconds, retries=0) for entry in self.compare}
