"""Builds the services from the settings, once, each when it is first needed."""

import hashlib
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Self

from bot.app.environment import variable
from bot.app.model_settings import Endpoint
from bot.app.settings import Settings
from bot.app.tools import all_tools, documents_tool, load_tool
from graphs.answer.answerer import Answerer
from graphs.llm.gateway import Gateway
from graphs.llm.provider import Provider
from graphs.tools import Tool
from knowledge.audience import STAFF, Audience
from knowledge.errors import JibikiError
from knowledge.index.search import DocumentIndex
from knowledge.index.vectors import open_vectors
from knowledge.learned.answers import LearnedAnswers
from knowledge.models.encoders import Embedder, LocalEmbedder, Reranker
from knowledge.sources.source import Source
from knowledge.store.database import Database
from knowledge.web import Web


class Core:
    def __init__(self, settings: Settings, *, only_folder: Path | None = None, serving: bool = False) -> None:
        """`only_folder` replaces every source with that folder, in an index of its own."""
        self.settings = settings
        self._only_folder = only_folder
        self._serving = serving
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @cached_property
    def database(self) -> Database:
        return self._open_database(self.settings.data_folder, variable("JIBIKI_DATABASE_URL"))

    @cached_property
    def embedder(self) -> Embedder:
        return LocalEmbedder(self.settings.models.embedder)

    @cached_property
    def reranker(self) -> Reranker:
        return Reranker(self.settings.models.reranker)

    @cached_property
    def gateway(self) -> Gateway:
        models = self.settings.models
        is_set = variable("OPENAI_API_KEY") or variable("OPENAI_BASE_URL")

        def providers(*endpoints: Endpoint | None) -> list[Provider]:
            return [Provider(each.model, each.url, each.key, models.timeout_seconds) for each in endpoints if each]

        fallback = providers(models.fallback)
        main, fast = (
            providers(Endpoint(model=name) if is_set else None) + fallback for name in (models.main, models.fast_name)
        )
        return Gateway(self.database, main, fast, models.requests_per_minute, models.daily_tokens)

    @cached_property
    def web(self) -> Web | None:
        key = variable("TAVILY_API_KEY")
        return Web(key, self.settings.endpoints.tavily) if key else None

    @cached_property
    def index(self) -> DocumentIndex:
        if self._only_folder:
            folder = self._only_folder.resolve()
            if not folder.is_dir():
                raise JibikiError(f"There is no folder at {self._only_folder}.")
            sources, chroma_url = [Source("docs", folder)], None
            name = hashlib.sha256(bytes(folder)).hexdigest()[:16]
            database = self._open_database(self.settings.data_folder / "folders" / name, None)
        else:
            sources, chroma_url, database = self.settings.sources, variable("JIBIKI_CHROMA_URL"), self.database
        embedder = self._document_embedder()
        vectors = open_vectors(database, embedder.name, chroma_url, wait=self._serving)
        self._open.callback(vectors.close)
        return DocumentIndex(database, sources, vectors, embedder, self.reranker)

    @cached_property
    def learned(self) -> LearnedAnswers:
        return LearnedAnswers(self.database, self.embedder, self.reranker, self.settings.today)

    @cached_property
    def own_tools(self) -> list[Tool]:
        return [load_tool(path) for path in self.settings.tools]

    @cached_property
    def answerer(self) -> Answerer:
        tools = [documents_tool(self)] if self._only_folder else all_tools(self)
        grading = self.settings.answers.grading
        return Answerer(self.database, self.gateway, self.reranker, tools, self.web, grading, self.index.languages)

    @property
    def operator(self) -> Audience:
        """Whoever runs the terminal can open every folder anyway."""
        return STAFF.including(self.labels_in_use())

    def labels_in_use(self) -> set[str]:
        """Except those of single DMs, which count only in that DM."""
        learned = {label for label in self.learned.labels() if not label.startswith("D")}
        return learned.union(
            (entry.audience for entry in self.settings.documents), (tool.audience for tool in self.own_tools)
        )

    def warm_up(self) -> None:
        """Builds what answering needs and loads the models, before threads race to and an asker waits for it."""
        from graphs.currency.recognise import currencies_named  # Most commands never need it.

        self.answerer.reranker.score("ready", ["ready"])
        self.embedder.embed(["ready"])
        currencies_named("ready", self.settings.today())

    def _document_embedder(self) -> Embedder:
        if not (endpoint := self.settings.models.embeddings):
            return self.embedder
        from knowledge.models.remote import RemoteEmbedder

        return RemoteEmbedder(endpoint.model, endpoint.url, endpoint.key, self.settings.models.timeout_seconds)

    def _open_database(self, folder: Path, url: str | None) -> Database:
        database = Database(folder, url)
        self._open.callback(database.close)
        return database
