"""Builds the services that all features share from the settings, once, each when it is first needed."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from bot.app.environment import variable
from bot.app.features import migration_folders
from bot.app.settings import Settings
from graphs.llm.gateway import Gateway
from graphs.llm.provider import Provider
from knowledge.models.encoders import Embedder, LocalEmbedder, Reranker
from knowledge.store.database import Database

if TYPE_CHECKING:
    from knowledge.web import Web

Service = TypeVar("Service")


class Core:
    def __init__(
        self,
        settings: Settings,
        *,
        only_docs: str | None = None,
        serving: bool = False,
        for_one_question: bool = False,
    ) -> None:
        """`only_docs` replaces every source and tool with that folder or address, in an index of its own."""
        self.settings = settings
        self.only_docs = only_docs
        self.serving = serving
        self.for_one_question = for_one_question
        self.on_exit = ExitStack()
        self.services: dict[object, Any] = {}
        """The features' own, by the function that gives each."""
        self.building = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.on_exit.close()

    @cached_property
    def database(self) -> Database:
        return self.open_database(self.settings.data_folder, variable("JIBIKI_DATABASE_URL"))

    @cached_property
    def embedder(self) -> Embedder:
        return LocalEmbedder(self.settings.models.embedder)

    @cached_property
    def reranker(self) -> Reranker:
        return Reranker(self.settings.models.reranker)

    @cached_property
    def gateway(self) -> Gateway:
        models = self.settings.models

        def providers(name: str) -> list[Provider]:
            return [each.provider(models.timeout_seconds) for each in models.endpoints_for(name)]

        main, fast = providers(models.main), providers(models.fast_name)
        if models.fallback:  # One provider for both tiers, so that they learn of its outage together.
            fast[-1] = main[-1]
        return Gateway(self.database, main, fast, models.requests_per_minute, models.daily_tokens)

    @cached_property
    def web(self) -> "Web | None":
        from knowledge.web import Web  # Its client is slow to load, and most commands never search.

        key = variable("TAVILY_API_KEY")
        return Web(key, self.settings.endpoints.tavily) if key else None

    def open_database(self, folder: Path, url: str | None = None) -> Database:
        database = Database(folder, url, migration_folders())
        self.on_exit.callback(database.close)
        return database


def service(build: Callable[[Core], Service]) -> Callable[[Core], Service]:
    """Marks a function that builds a feature's service, so that it runs once for each Core."""

    @wraps(build)
    def built_once(core: Core) -> Service:
        if built_once not in core.services:
            with core.building:
                if built_once not in core.services:
                    core.services[built_once] = build(core)
        built: Service = core.services[built_once]
        return built

    return built_once
