"""Embeddings from an OpenAI-compatible endpoint."""

from collections.abc import Sequence

from langchain_openai import OpenAIEmbeddings
from openai import OpenAIError
from pydantic import SecretStr

from knowledge.errors import JibikiError
from knowledge.models.encoders import Vectors, unit_length

# Within every vendor's limits: Gemini takes 100 inputs a call, OpenAI 8,192 tokens each and 300,000 in all.
_INPUTS_PER_CALL = 64
_LONGEST_INPUT = 2000


class RemoteEmbedder:
    def __init__(self, model: str, base_url: str, api_key: str | None, timeout_seconds: float) -> None:
        self.name = f"{model} at {base_url}"
        self._model = model
        self._client = OpenAIEmbeddings(
            model=model,
            openai_api_base=base_url,
            openai_api_key=SecretStr(api_key or "none"),
            request_timeout=timeout_seconds,
            chunk_size=_INPUTS_PER_CALL,
            check_embedding_ctx_length=False,  # Otherwise token ids are sent, which only OpenAI understands.
        )

    def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            return unit_length(self._client.embed_documents([text[:_LONGEST_INPUT] or " " for text in texts]))
        except OpenAIError as error:
            raise JibikiError(f"The embedding model {self._model} failed: {type(error).__name__}.") from error
