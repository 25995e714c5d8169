"""The embedder and the reranker, on ONNX Runtime. Each loads on first use."""

import hashlib
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from knowledge.models.files import ONNX_FILE, prepared

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_ENGLISH_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

Vectors = NDArray[np.float32]

_MOST_TOKENS = 384
_loading = threading.Lock()
_tokenizers: dict[bytes, CompiledTokenizer] = {}
_cores = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), thread_name_prefix="encoder")


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""


def _tokenizer(file: Path) -> CompiledTokenizer:
    """Models that cut text alike share one tokeniser: a multilingual one takes 300 MB."""
    tokenizer = Tokenizer.from_file(file)
    tokenizer.padding = tokenizer.truncation = None
    digest = hashlib.sha256(tokenizer.to_str().encode()).digest()
    if digest not in _tokenizers:
        _tokenizers[digest] = tokenizer.compile()
    return _tokenizers[digest]


class _Encoder:
    """Runs one text at a time per core: nothing is padded, and a score never depends on its batch."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._loaded: tuple[CompiledTokenizer, onnxruntime.InferenceSession] | None = None

    def load(self) -> tuple[CompiledTokenizer, onnxruntime.InferenceSession]:
        with _loading:
            if self._loaded is None:
                folder = prepared(self.name)
                onnxruntime.disable_telemetry_events()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                # The fused kernel is not vectorised: it takes a third longer over the whole model.
                session = onnxruntime.InferenceSession(
                    folder / ONNX_FILE, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
                )
                self._loaded = _tokenizer(folder / "tokenizer.json"), session
            return self._loaded

    def _run(self, inputs: Sequence[str | tuple[str, str]]) -> list[Vectors]:
        if not inputs:
            return []
        tokenizer, session = self.load()
        wanted = [port.name for port in session.get_inputs()]

        def run_one(text: str | tuple[str, str]) -> Vectors:
            tokens = tokenizer.encode(
                text, padding=None, truncation=Truncation(_MOST_TOKENS), encode_special_tokens=True
            )
            feed = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
            output: Vectors = session.run(None, {name: np.array([feed[name]], np.int64) for name in wanted})[0][0]
            return output

        return list(_cores.map(run_one, inputs))


class LocalEmbedder(_Encoder):
    def embed(self, texts: Sequence[str]) -> Vectors:
        return unit_length([tokens.mean(axis=0) for tokens in self._run(texts)])


class Reranker(_Encoder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.english: Reranker = Reranker(_ENGLISH_RERANKER) if name == DEFAULT_RERANKER else self
        """The reranker for an English question and passage. The default model has a faster, better one for this."""

    def load(self) -> tuple[CompiledTokenizer, onnxruntime.InferenceSession]:
        if self.english is not self:
            self.english.load()
        return super().load()

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """How well each passage answers the query, as a logit: above 0 is likelier than not."""
        return [float(logits[0]) for logits in self._run([(query, passage) for passage in passages])]


def unit_length(rows: Sequence[Sequence[float]] | Sequence[Vectors]) -> Vectors:
    vectors = np.array(rows, np.float32, ndmin=2)[: len(rows)]
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled
