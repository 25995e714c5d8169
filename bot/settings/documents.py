import os
from pathlib import Path

from pydantic import field_validator

from bot.settings.section import Location, Section, Url, channel
from knowledge.audience import COMPANY, PUBLIC
from knowledge.documents.source import Source


class Documents(Section):
    path: Location
    url: Url | None = None
    audience: str = COMPANY

    @field_validator("audience")
    @classmethod
    def _known_audience(cls, written: str) -> str:
        if written.lower() in (COMPANY, PUBLIC):
            return written.lower()
        try:
            return channel(written)
        except ValueError:
            raise ValueError(f'"{written}" is not "company", "public" or a channel such as "#hr"') from None

    def source(self, home: Path) -> Source:
        name = Path(os.path.relpath(self.path, home)).as_posix()
        return Source(name=name, folder=self.path, label=self.audience, url=self.url)
