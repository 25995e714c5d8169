from pydantic import Field

from bot.settings.section import Section
from knowledge.models.encoders import DEFAULT_EMBEDDER, DEFAULT_RERANKER


class Models(Section):
    main: str = "gpt-6.1-terra"
    fast: str | None = None
    embedder: str = DEFAULT_EMBEDDER
    reranker: str = DEFAULT_RERANKER
    timeout_seconds: float = Field(default=45, gt=0)
    requests_per_minute: int = Field(default=500, gt=0)
    daily_tokens: int = Field(default=5_000_000, ge=0)

    @property
    def fast_name(self) -> str:
        """An admin who names only `main` may well have a server that offers nothing else."""
        return self.fast or (self.main if "main" in self.model_fields_set else "gpt-6-luna")
