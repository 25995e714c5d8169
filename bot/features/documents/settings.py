import os
import re
from pathlib import Path
from typing import Self

from pydantic import field_validator, model_validator

from bot.app.section import Encoding, Location, Section, Url, channel
from bot.app.settings import Settings
from knowledge.audience import COMPANY, PUBLIC
from knowledge.sources.source import Source, compiled


class Documents(Section):
    path: Location
    url: Url | None = None
    audience: str = COMPANY
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    encoding: Encoding | None = None

    @field_validator("include", "exclude", mode="before")
    @classmethod
    def _one_or_many(cls, written: object) -> object:
        return [written] if isinstance(written, str) else written

    @field_validator("include", "exclude")
    @classmethod
    def _patterns(cls, written: tuple[str, ...]) -> tuple[str, ...]:
        """A pattern that silently matched nothing could leak a folder, so take each as it was meant."""
        patterns = tuple(re.sub(r"^\./", "/", pattern.strip().replace("\\", "/")) for pattern in written)
        patterns = tuple(re.sub("^#", r"\\#", pattern) for pattern in patterns)
        compiled(patterns)
        return patterns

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
        return Source(name, self.path, self.audience, self.url, self.include, self.exclude, encoding=self.encoding)


class DocumentSettings(Settings):
    documents: tuple[Documents, ...] = ()

    @model_validator(mode="after")
    def _no_folder_twice(self) -> Self:
        folders = [entry.path.resolve() for entry in self.documents]
        if twice := next((folder for folder in folders if folders.count(folder) > 1), None):
            raise ValueError(f"documents: {twice} is listed twice")
        return self

    @property
    def sources(self) -> list[Source]:
        return [entry.source(self._home) for entry in self.documents]
