from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from bot.app.environment import variable
from bot.app.section import Section, Url, VariableName, beside_the_file
from graphs.llm.provider import OPENAI_URL, Provider
from knowledge.language.text import language_of
from knowledge.models.encoders import (
    DEFAULT_EMBEDDER,
    DEFAULT_RERANKER,
    ENGLISH_EMBEDDER,
    LocalEmbedder,
    Reranker,
    load_meanwhile,
)


def _folder_or_name(written: str, info: ValidationInfo) -> str:
    folder = beside_the_file(Path(written), info)
    return str(folder) if folder.is_dir() else written


LocalModel = Annotated[str, AfterValidator(_folder_or_name)]


class Endpoint(Section):
    """A model at an OpenAI-compatible address: by default, the main model's."""

    model: str
    base_url: Url | None = None
    api_key_env: VariableName | None = None

    @property
    def url(self) -> str:
        return self.base_url or variable("OPENAI_BASE_URL") or OPENAI_URL

    @property
    def key(self) -> str | None:
        """The main key never goes to another address."""
        if self.api_key_env:
            return variable(self.api_key_env)
        return None if self.base_url else variable("OPENAI_API_KEY")

    def provider(self, timeout_seconds: float, retries: int = 1) -> Provider:
        return Provider(self.model, self.url, self.key, timeout_seconds, retries)


class Models(Section):
    main: str = "gpt-6.1-terra"
    fast: str | None = None
    fallback: Endpoint | None = None
    embeddings: Endpoint | None = None
    """For the documents. Everything else keeps the local embedder, which its thresholds were set for."""
    embedder: LocalModel = DEFAULT_EMBEDDER
    reranker: LocalModel = DEFAULT_RERANKER
    timeout_seconds: float = Field(default=45, gt=0)
    requests_per_minute: int = Field(default=500, gt=0)
    daily_tokens: int = Field(default=5_000_000, ge=0)

    @property
    def fast_name(self) -> str:
        """An admin who names only `main` may well have a server that offers nothing else."""
        return self.fast or (self.main if "main" in self.model_fields_set else "gpt-6-luna")

    def endpoints_for(self, name: str) -> list[Endpoint]:
        """Where a call for that chat model goes, in order. Empty if no chat model is set."""
        is_set = variable("OPENAI_API_KEY") or variable("OPENAI_BASE_URL")
        return [*([Endpoint(model=name)] if is_set else []), *([self.fallback] if self.fallback else [])]

    def start_loading_for(self, question: str) -> None:
        """The local models that this question is likely to need."""
        language = language_of(question)
        embedders = [] if self.embeddings else [self.embedder]
        if embedders == [DEFAULT_EMBEDDER] and language == "en":
            embedders.append(ENGLISH_EMBEDDER)
        load_meanwhile(*map(LocalEmbedder, embedders), Reranker(self.reranker).for_language(language))
