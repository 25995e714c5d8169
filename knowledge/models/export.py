"""Converts a BERT, (XLM-)RoBERTa or MPNet checkpoint from safetensors to 8-bit ONNX, without torch.

Each weight is read and quantised by itself. ONNX Runtime's `quantize_dynamic` gives the same numbers, but holds
copies of the whole model, 4.5 GB in all.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization.quant_utils import quantize_data
from rich.console import Console
from rich.progress import track
from safetensors import safe_open

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "mpnet")
_AS_IN_BERT = {
    "attention.attn.q.": "attention.self.query.",
    "attention.attn.k.": "attention.self.key.",
    "attention.attn.v.": "attention.self.value.",
    "attention.attn.o.": "attention.output.dense.",
    "attention.LayerNorm.": "attention.output.LayerNorm.",
}
_MOST_TOKENS = 512
_BLOCK = 128
_ROWS_AT_ONCE = 8192
_RUNTIME_OPERATORS = "com.microsoft"


def _name_in_bert(name: str) -> str:
    for theirs, berts in _AS_IN_BERT.items():
        name = name.replace(theirs, berts)
    return name.removeprefix("bert.").removeprefix("roberta.").removeprefix("mpnet.")


class _Weights:
    """Opens the file for each read, since what has been read of an open one stays in memory."""

    def __init__(self, file: Path) -> None:
        self._file = file
        with safe_open(file, "numpy") as opened:
            self.names = {_name_in_bert(name): name for name in opened.offset_keys()}

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return np.concatenate(list(self.in_parts(name)))

    def in_parts(self, name: str) -> Iterator[NDArray[np.float32]]:
        with safe_open(self._file, "numpy") as opened:
            rows = opened.get_slice(self.names[name]).get_shape()[0]
        for start in range(0, rows, _ROWS_AT_ONCE):
            with safe_open(self._file, "numpy") as opened:
                part = opened.get_slice(self.names[name])[start : min(start + _ROWS_AT_ONCE, rows)]
            yield part.astype(np.float32)


class _Network:
    """Builds the graph for one unpadded sequence, which is how the encoders run it: no mask is needed."""

    def __init__(self, config: dict[str, Any], weights: _Weights) -> None:
        self.config = config
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._quantised: set[str] = set()

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        kind = array.dtype if array.itemsize == 1 else {"i": "int64", "f": "float32"}[array.dtype.kind]
        self.constants.append(numpy_helper.from_array(array.astype(kind, copy=False), name))
        return name

    def linear(self, hidden: str, name: str) -> str:
        """Seven-bit weights: with eight, the sums overflow on processors that lack VNNI."""
        rows = self.weights[f"{name}.weight"]
        each = [quantize_data(row, TensorProto.INT8, symmetric=True, reduce_range=True) for row in rows]
        zeros, scales, levels = map(np.array, zip(*each, strict=True))
        quantised, scale, zero = parts = [f"{hidden}_{part}" for part in ("levels", "scale", "zero")]
        if hidden not in self._quantised:
            self._quantised.add(hidden)
            self.nodes.append(helper.make_node("DynamicQuantizeLinear", [hidden], parts))
        sums = self.node("Cast", self.node("MatMulInteger", quantised, levels.T, zero, zeros), to=TensorProto.FLOAT)
        return self.node("Add", self.node("Mul", sums, self.node("Mul", scale, scales)), self.weights[f"{name}.bias"])

    def look_up(self, ids: str, name: str) -> str:
        """In a table of eight bits with one scale."""
        ends = np.array([(part.min(), part.max()) for part in self.weights.in_parts(name)])
        limits = {"symmetric": False, "rmin_override": ends.min(), "rmax_override": ends.max()}
        parts = [quantize_data(part, TensorProto.UINT8, **limits) for part in self.weights.in_parts(name)]
        zeros, scales, levels = zip(*parts, strict=True)
        return self.node("DequantizeLinear", self.node("Gather", np.concatenate(levels), ids), scales[0], zeros[0])

    def linear_in_blocks(self, hidden: str, name: str) -> str:
        """Quantised with a scale for each block of inputs, so that one very large input does not drown the rest."""
        outputs, inputs = self.weights[f"{name}.weight"].shape
        blocks = self.weights[f"{name}.weight"].reshape(outputs, -1, _BLOCK)
        scales = np.maximum(abs(blocks).max(axis=2), 1e-9) / 127
        levels = (np.round(blocks / scales[..., None]) + 128).astype(np.uint8)
        form = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.node("MatMulNBits", hidden, levels, scales, domain=_RUNTIME_OPERATORS, **form)
        return self.node("Add", product, self.weights[f"{name}.bias"])

    def add_and_normalise(self, first: str, second: str, name: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self.node("Add", first, second)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.config["layer_norm_eps"])

    def embeddings(self) -> str:
        words, types = "embeddings.word_embeddings.weight", "embeddings.token_type_embeddings.weight"
        positions = self.weights["embeddings.position_embeddings.weight"]
        if self.config["model_type"] == "bert":
            segment = self.look_up("token_type_ids", types)
        else:
            first = self.weights[types][0] if types in self.weights.names else np.zeros(self.config["hidden_size"])
            segment = self.node("Identity", first)
            positions = positions[self.config["pad_token_id"] + 1 :]
        length = self.node("Shape", "input_ids", start=1)
        place = self.node("Add", segment, self.node("Slice", positions, np.array([0]), length))
        return self.add_and_normalise(self.look_up("input_ids", words), place, "embeddings")

    def distance_bias(self) -> list[str]:
        """MPNet adds a learned amount to each attention score, by how far apart the two tokens are."""
        if (name := "encoder.relative_attention_bias.weight") not in self.weights.names:
            return []
        # Each direction has 16 buckets: one for each distance under 8, then widening ones up to 128.
        offsets = np.arange(1 - _MOST_TOKENS, _MOST_TOKENS)
        far = 8 + (2 * np.log2(np.maximum(abs(offsets), 8) / 8)).astype(int)
        buckets = 16 * (offsets > 0) + np.where(abs(offsets) < 8, abs(offsets), np.minimum(far, 15))
        places = self.node("Slice", np.arange(_MOST_TOKENS), np.array([0]), self.node("Shape", "input_ids", start=1))
        rows = self.node("Unsqueeze", self.node("Sub", places, np.array(_MOST_TOKENS - 1)), np.array([1]))
        by_offset = self.weights[name][buckets].T[None]
        return ["", "", self.node("Gather", by_offset, self.node("Sub", places, rows), axis=2)]

    def layer(self, hidden: str, name: str, bias: list[str], *, first_token_only: bool) -> str:
        """A classifier reads only the first token of the last layer, so the others need not be worked out."""
        wanted = self.node("Slice", hidden, np.array([0]), np.array([1]), np.array([1])) if first_token_only else hidden
        mixed = self.node(
            "MultiHeadAttention",
            self.linear(wanted, f"{name}.attention.self.query"),
            self.linear(hidden, f"{name}.attention.self.key"),
            self.linear(hidden, f"{name}.attention.self.value"),
            *bias,
            domain=_RUNTIME_OPERATORS,
            num_heads=self.config["num_attention_heads"],
        )
        attended = self.linear(mixed, f"{name}.attention.output.dense")
        hidden = self.add_and_normalise(attended, wanted, f"{name}.attention.output")
        widened = self.node("Gelu", self.linear(hidden, f"{name}.intermediate.dense"))
        # With one scale here, MPNet's vectors keep a cosine of only 0.9 with the exact ones. In blocks, 0.99.
        narrow = self.linear_in_blocks if self.config["model_type"] == "mpnet" else self.linear
        return self.add_and_normalise(narrow(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def classifier(self, hidden: str) -> str:
        is_bert = self.config["model_type"] == "bert"
        pooler, head = ("pooler.dense", "classifier") if is_bert else ("classifier.dense", "classifier.out_proj")
        first_token = self.node("Gather", hidden, np.array(0), axis=1)
        return self.linear(self.node("Tanh", self.linear(first_token, pooler)), head)


def export(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config["model_type"] not in _ARCHITECTURES:
        sys.exit(f"Only {', '.join(_ARCHITECTURES)} models can be converted, not {config['model_type']}.")
    network = _Network(config, _Weights(source / "model.safetensors"))
    console = Console(stderr=True)
    output, bias = network.embeddings(), network.distance_bias()
    shape: list[int | str] = [1, "length", config["hidden_size"]]
    # Without this shape, ONNX Runtime does not fuse each sum with its normalisation.
    embedded = helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)
    layers, classifies = config["num_hidden_layers"], config["architectures"][0].endswith("SequenceClassification")
    for layer in track(range(layers), "Converting the model (once)", console=console):
        is_last = classifies and layer == layers - 1 and not bias
        output = network.layer(output, f"encoder.layer.{layer}", bias, first_token_only=is_last)
    if classifies:
        output, shape = network.classifier(output), [1, "labels"]
    inputs = ["input_ids", "token_type_ids"] if config["model_type"] == "bert" else ["input_ids"]
    graph = helper.make_graph(
        network.nodes,
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"]) for name in inputs],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)],
        value_info=[embedded],
    )
    operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
    with target.open("wb") as file:
        file.write(helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString())
        # Protobuf merges messages that follow each other, so the weights need not be copied into the model.
        for constant in network.constants:
            file.write(onnx.ModelProto(graph=onnx.GraphProto(initializer=[constant])).SerializeToString())


if __name__ == "__main__":
    export(Path(sys.argv[1]), Path(sys.argv[2]))
