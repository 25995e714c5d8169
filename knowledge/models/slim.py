"""Writes the forms of a model that take the least memory. The results are the same."""

import base64
import json
import sys
from pathlib import Path

import onnx
from onnx import helper
from sentencepiece import sentencepiece_model_pb2

from knowledge.models.files import ONNX_FILE, PIECES_FILE, SLIM_FILE, WORD_ROWS

_XLM_SPECIAL_TOKENS = ["<s>", "<pad>", "</s>", "<unk>"]


def write_slim(folder: Path) -> None:
    """Leaves the word table on disk: the graph is handed the rows of its tokens instead. See `WordTable`."""
    original = (folder / ONNX_FILE).read_bytes()
    model = onnx.load_from_string(original)
    graph = model.graph
    table = max(graph.initializer, key=lambda tensor: len(tensor.raw_data))
    lookup, *others = (node for node in graph.node if table.name in node.input)
    if lookup.op_type == "Gather" and lookup.input[1] == "input_ids" and not others:
        kind = helper.tensor_dtype_to_np_dtype(table.data_type).name
        where = {"offset": original.index(table.raw_data), "width": table.dims[1], "kind": kind}
        helper.set_model_props(model, {WORD_ROWS: json.dumps(where)})
        graph.input.append(helper.make_tensor_value_info(WORD_ROWS, table.data_type, [1, "length", table.dims[1]]))
        lookup.CopyFrom(helper.make_node("Identity", [WORD_ROWS], lookup.output))
        graph.initializer.remove(table)
    partial = folder / "partial.onnx"
    partial.write_bytes(model.SerializeToString())
    partial.replace(folder / SLIM_FILE)


def write_pieces(folder: Path) -> None:
    """XLM-RoBERTa's vocabulary takes 55 MB in SentencePiece, and 356 MB in `tokenizers`."""
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary, normaliser = tokenizer["model"]["vocab"], tokenizer["normalizer"] or {}
    if normaliser.get("type") != "Precompiled" or tokenizer["model"].get("type") != "Unigram":
        return
    if [piece for piece, _ in vocabulary[:4]] != _XLM_SPECIAL_TOKENS:
        return
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(normaliser["precompiled_charsmap"])
    kinds = {token["content"]: "CONTROL" for token in tokenizer["added_tokens"]} | {"<unk>": "UNKNOWN"}
    for piece, score in vocabulary:
        model.pieces.add(piece=piece, score=score, type=kinds.get(piece, "NORMAL"))
    (folder / PIECES_FILE).write_bytes(model.SerializeToString())


if __name__ == "__main__":
    write_pieces(Path(sys.argv[1]))
    write_slim(Path(sys.argv[1]))
