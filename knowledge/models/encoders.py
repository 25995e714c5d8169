"""The embedder and the reranker, on ONNX Runtime. Each loads on first use."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from cachetools import TTLCache, cached
from numpy.typing import NDArray

from knowledge.memory import give_back_memory
from knowledge.models.files import ONNX_FILE, SLIM_FILE, WORD_ROWS, is_prepared, prepared

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
ENGLISH_EMBEDDER = "sentence-transformers/all-mpnet-base-v2"
_ENGLISH_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

CORES = min(os.cpu_count() or 1, 8)

Vectors = NDArray[np.float32]

_loading = threading.Lock()
_cores = ThreadPoolExecutor(CORES, thread_name_prefix="encoder")


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""


@dataclass(frozen=True)
class WordTable:
    """Four fifths of a multilingual model. A text needs few of its rows, so they are read from the file each time."""

    file: Path
    offset: int
    width: int
    kind: str

    def rows(self, ids: Sequence[int]) -> NDArray[Any]:
        size = self.width * np.dtype(self.kind).itemsize
        with self.file.open("rb", buffering=0) as opened:
            read = {token: os.pread(opened.fileno(), size, self.offset + token * size) for token in set(ids)}
        return np.frombuffer(b"".join(read[token] for token in ids), self.kind).reshape(1, -1, self.width)


class _Model:
    def __init__(self, folder: Path) -> None:
        import onnxruntime

        from knowledge.models.tokens import tokeniser

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # Or each model keeps, for good, the memory of its longest text.
        self.tokenise = tokeniser(folder)
        give_back_memory()
        file = folder / SLIM_FILE if (folder / SLIM_FILE).exists() else folder / ONNX_FILE
        # The fused kernel is not vectorised: it takes a third longer over the whole model.
        self._session = onnxruntime.InferenceSession(
            file, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._inputs = [port.name for port in self._session.get_inputs()]
        where = self._session.get_modelmeta().custom_metadata_map.get(WORD_ROWS)
        self._words = WordTable(folder / ONNX_FILE, **json.loads(where)) if where else None
        give_back_memory()  # Loading takes half as much again as the model keeps.

    def run(self, text: str | tuple[str, str]) -> Vectors:
        ids, types = self.tokenise(text)
        tokens = {"input_ids": ids, "attention_mask": [1] * len(ids), "token_type_ids": types}
        feed = {name: np.array([values], np.int64) for name, values in tokens.items() if name in self._inputs}
        if self._words:
            feed[WORD_ROWS] = self._words.rows(ids)
        output: Vectors = self._session.run(None, feed)[0][0]
        return output


_model_in = cache(_Model)


class _Encoder:
    """Runs one text at a time per core: nothing is padded, and a score never depends on its batch."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: _Model | None = None

    def load(self) -> _Model:
        if self._model is None:
            folder = prepared(self.name)  # Outside the lock, so that one model's download does not hold up the rest.
            with _loading:
                self._model = _model_in(folder)
        return self._model

    def has_word(self, word: str) -> bool:
        """Whether it is one token, as the common words of the model's language are."""
        tokenise = self.load().tokenise
        return len(tokenise(word)[0]) <= len(tokenise("")[0]) + 1

    def _run(self, inputs: Sequence[str | tuple[str, str]]) -> list[Vectors]:
        # The longest first, so that no core is left alone with one at the end.
        in_turn = sorted(dict.fromkeys(inputs), key=lambda each: -len("".join(each)))
        outputs = dict(zip(in_turn, _cores.map(self.load().run, in_turn), strict=True)) if inputs else {}
        return [outputs[each] for each in inputs]


class LocalEmbedder(_Encoder):
    def embed(self, texts: Sequence[str]) -> Vectors:
        if len(texts) == 1:
            return unit_length([_mean_of_one(self.load(), texts[0])])
        return unit_length([tokens.mean(axis=0) for tokens in self._run(texts)])


# Its intent, the documents and the saved answers each embed one question, some at once. By hash: no words are kept.
@cached(TTLCache(maxsize=64, ttl=2), key=lambda model, text: (model, hash(text)), condition=threading.Condition())
def _mean_of_one(model: _Model, text: str) -> Vectors:
    mean: Vectors = _cores.submit(model.run, text).result().mean(axis=0)
    return mean


class Reranker(_Encoder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.english: Reranker = Reranker(_ENGLISH_RERANKER) if name == DEFAULT_RERANKER else self
        """The reranker for an English question and passage. The default model has a faster, better one for this."""

    def fetch(self) -> None:
        """Makes sure that both are on disk, so that neither language's first asker waits for a download."""
        prepared(self.english.name)
        prepared(self.name)

    def for_language(self, language: str) -> "Reranker":
        return self.english if language == "en" else self

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """How well each passage answers the query, as a logit: above 0 is likelier than not."""
        return [float(logits[0]) for logits in self._run([(query, passage) for passage in passages])]


def load_meanwhile(*encoders: _Encoder) -> None:
    """Loads those that are on disk in a thread. That needs no GIL, so a command can go on with its imports."""

    def load() -> None:
        for encoder in encoders:
            with suppress(Exception):  # Whoever uses the model meets the same error, and reports it.
                if is_prepared(encoder.name):
                    encoder.load()

    threading.Thread(target=load, name="load-models").start()


def unit_length(rows: Sequence[Sequence[float]] | Sequence[Vectors]) -> Vectors:
    vectors = np.array(rows, np.float32, ndmin=2)[: len(rows)]
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return scaled
