import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from bot.app.section import Encoding, Location, Section, Url, VariableName, beside_the_file, channel
from bot.app.settings import Endpoints, Settings
from bot.features.documents.kinds import KINDS, connector_class, host_of, is_address, without_credentials
from knowledge.audience import COMPANY, PUBLIC, widens
from knowledge.sources.source import FOLDER, Source, compiled


class SourceEndpoints(Endpoints):
    confluence: Url = "https://api.atlassian.com"
    notion: Url = "https://api.notion.com"
    drive: Url = "https://www.googleapis.com"


class Documents(Section):
    path: Location | None = None
    website: str | None = None
    git: str | None = None
    confluence: str | None = None
    notion: str | None = None
    drive: str | None = None
    slack: str | None = None
    python: Location | None = None
    """A file that defines a source of one's own, which is given `address`."""
    address: str | None = None
    token_env: VariableName | None = None
    check_minutes: float | None = Field(default=None, gt=0, le=60 * 24 * 31)
    url: Url | None = None
    audience: str = COMPANY
    readers: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    encoding: Encoding | None = None

    @field_validator("path", mode="before")
    @classmethod
    def _not_an_address(cls, written: object) -> object:
        if isinstance(written, str) and re.match(r"[a-z]{3,}://|git@", written):
            raise ValueError(f"that is an address; write it after one of {', '.join(KINDS)}")
        return written

    @field_validator(*KINDS)
    @classmethod
    def _canonical(cls, written: str, info: ValidationInfo) -> str:
        address = without_credentials(written)
        if info.field_name == "git" and address and not is_address(address):
            folder = beside_the_file(Path(address), info)
            address = folder.resolve().as_uri() if address.startswith((".", "/", "~")) or folder.exists() else address
        return connector_class(str(info.field_name)).canonical(address)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, key) is not None for key in (FOLDER, *KINDS, "python")) != 1:
            raise ValueError(f"give exactly one of {FOLDER}, {', '.join(KINDS)} and python")
        if self.address is not None and not self.python:
            raise ValueError("address goes with python")
        if self.path and (self.token_env or self.check_minutes):
            raise ValueError("token_env and check_minutes do not go with a folder")
        if self.readers and not (self.confluence or self.drive):
            raise ValueError("readers goes with confluence or drive")
        if self.slack and "audience" in self.model_fields_set and self.audience != self.slack:
            raise ValueError("the audience of a Slack source is its channel; remove audience")
        if not self.path:
            secrets = connector_class(self.kind).secrets(self.source(Path()).name)
            if self.token_env and not secrets:
                raise ValueError("this source takes no token; remove token_env")
        return self

    @field_validator("include", "exclude", "readers", mode="before")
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

    @property
    def kind(self) -> str:
        return str(self.python) if self.python else next(key for key in (FOLDER, *KINDS) if getattr(self, key))

    def _as_meant(self, patterns: tuple[str, ...], address: str) -> tuple[str, ...]:
        """Each as written, and as it reads if it starts from the top of the site or the repository."""
        if self.path:
            return patterns
        meant: list[str] = []
        for pattern in patterns:
            sign, written = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
            if "://" in (within := connector_class(self.kind).within_source(address, written)):
                raise ValueError("include and exclude take the paths that jibiki sync prints, not addresses")
            meant += dict.fromkeys([pattern, sign + within])
        return tuple(meant)

    def source(self, home: Path) -> Source:
        if self.path:
            name = Path(os.path.relpath(self.path, home)).as_posix()
        elif self.python:
            name = connector_class(self.kind).canonical(without_credentials(self.address or self.python.name))
        else:
            name = getattr(self, self.kind)
        return Source(
            name,
            self.path or Path(),
            self.slack or self.audience,
            self.url,
            self._as_meant(self.include, name),
            self._as_meant(self.exclude, name),
            encoding=self.encoding,
            kind=self.kind,
            token_env=self.token_env,
            readers=self.readers,
            check_seconds=self.check_minutes and 60 * self.check_minutes,
        )


class DocumentSettings(Settings):
    documents: tuple[Documents, ...] = ()

    @model_validator(mode="after")
    def _nothing_twice(self) -> Self:
        places = [entry.path.resolve() if entry.path else entry.source(Path()).name for entry in self.documents]
        if twice := next((place for place in places if places.count(place) > 1), None):
            raise ValueError(f"documents: {twice} is listed twice")
        return self

    @model_validator(mode="after")
    def _each_token_to_one_host(self) -> Self:
        hosts: dict[str, str] = {}
        for source in (entry.source(Path()) for entry in self.documents if not entry.path):
            for secret in connector_class(source.kind).secrets(source.name)[:1]:
                name, host = source.token_env or secret.variable, host_of(source.name)
                if name and hosts.setdefault(name, host) != host:
                    raise ValueError(
                        f"documents: {name} would be sent to both {hosts[name]} and {host}; "
                        "give one of them a token_env of its own"
                    )
        return self

    @property
    def sources(self) -> list[Source]:
        return with_neighbours([entry.source(self._home) for entry in self.documents])


def with_neighbours(sources: list[Source]) -> list[Source]:
    def place(source: Source) -> tuple[str, str] | None:
        host = "this machine" if source.name.startswith("file:") else host_of(source.name)
        return (source.kind, host) if source.is_remote and host else None

    def placed(source: Source) -> Source:
        near = [each for each in sources if place(source) and place(each) == place(source) and each.name != source.name]
        narrower = sorted(each.name for each in near if widens(each.label, source.label))
        return replace(
            source, neighbours=tuple(sorted(each.name for each in near)), narrower_neighbours=tuple(narrower)
        )

    return list(map(placed, sources))
