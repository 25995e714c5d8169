"""Turns a text, or a question and a passage, into a model's token ids."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, Truncation

from knowledge.models.files import PIECES_FILE

Tokenise = Callable[[str | tuple[str, str]], tuple[list[int], list[int]]]
"""Gives the ids, and for each the text that it belongs to: 0 or 1."""

_MOST_TOKENS = 384
_START, _END = 0, 2
_shared: dict[bytes, Tokenise] = {}


def tokeniser(folder: Path) -> Tokenise:
    """Models that cut text alike share one."""
    file = folder / PIECES_FILE if (folder / PIECES_FILE).exists() else folder / "tokenizer.json"
    with file.open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").digest()
    if digest not in _shared:
        _shared[digest] = _from_pieces(file) if file.name == PIECES_FILE else _from_json(file)
    return _shared[digest]


def _from_json(file: Path) -> Tokenise:
    tokenizer = Tokenizer.from_file(file)
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()

    def tokenise(text: str | tuple[str, str]) -> tuple[list[int], list[int]]:
        tokens = compiled.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS), encode_special_tokens=True)
        return list(tokens.ids), list(tokens.type_ids)

    return tokenise


def _from_pieces(file: Path) -> Tokenise:
    pieces = SentencePieceProcessor(model_file=str(file))

    def tokenise(text: str | tuple[str, str]) -> tuple[list[int], list[int]]:
        if isinstance(text, str):
            ids = [_START, *pieces.encode(text)[: _MOST_TOKENS - 2], _END]
        else:
            first, second = map(pieces.encode, text)
            room = _MOST_TOKENS - 4
            first = first[: max(room - len(second), room // 2)]  # The longer one is cut first.
            ids = [_START, *first, _END, _END, *second[: room - len(first)], _END]
        return ids, [0] * len(ids)

    return tokenise
