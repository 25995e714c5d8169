"""Converts a BERT, (XLM-)RoBERTa or MPNet checkpoint from safetensors to 8-bit ONNX, without torch."""

import json
import logging
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from rich.console import Console
from rich.progress import track
from safetensors.numpy import load_file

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
_RUNTIME_OPERATORS = "com.microsoft"


def _name_in_bert(name: str) -> str:
    for theirs, berts in _AS_IN_BERT.items():
        name = name.replace(theirs, berts)
    return name.removeprefix("bert.").removeprefix("roberta.").removeprefix("mpnet.")


class _Network:
    """Builds the graph for one unpadded sequence, which is how the encoders run it: no mask is needed."""

    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self.config = config
        self.weights = {_name_in_bert(name): array for name, array in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        kind = {"i": "int64", "u": "uint8"}.get(array.dtype.kind, "f4")
        self.constants.append(numpy_helper.from_array(array.astype(kind), name))
        return name

    def linear(self, hidden: str, name: str) -> str:
        product = self.node("MatMul", hidden, self.weights[f"{name}.weight"].T)
        return self.node("Add", product, self.weights[f"{name}.bias"])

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
        words, positions, types = (
            self.weights.get(f"embeddings.{kind}_embeddings.weight", np.zeros((1, self.config["hidden_size"])))
            for kind in ("word", "position", "token_type")
        )
        if self.config["model_type"] == "bert":
            segment = self.node("Gather", types, "token_type_ids")
        else:
            segment = self.node("Identity", types[0])
            positions = positions[self.config["pad_token_id"] + 1 :]
        length = self.node("Shape", "input_ids", start=1)
        place = self.node("Add", segment, self.node("Slice", positions, np.array([0]), length))
        return self.add_and_normalise(self.node("Gather", words, "input_ids"), place, "embeddings")

    def distance_bias(self) -> list[str]:
        """MPNet adds a learned amount to each attention score, by how far apart the two tokens are."""
        if (table := self.weights.get("encoder.relative_attention_bias.weight")) is None:
            return []
        # Each direction has 16 buckets: one for each distance under 8, then widening ones up to 128.
        offsets = np.arange(1 - _MOST_TOKENS, _MOST_TOKENS)
        far = 8 + (2 * np.log2(np.maximum(abs(offsets), 8) / 8)).astype(int)
        buckets = 16 * (offsets > 0) + np.where(abs(offsets) < 8, abs(offsets), np.minimum(far, 15))
        places = self.node("Slice", np.arange(_MOST_TOKENS), np.array([0]), self.node("Shape", "input_ids", start=1))
        rows = self.node("Unsqueeze", self.node("Sub", places, np.array(_MOST_TOKENS - 1)), np.array([1]))
        by_offset = self.node("Identity", table[buckets].T[None])  # Not a constant, or it would be quantised.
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
    network = _Network(config, load_file(source / "model.safetensors"))
    console = Console(stderr=True)
    output, bias = network.embeddings(), network.distance_bias()
    layers, classifies = config["num_hidden_layers"], config["architectures"][0].endswith("SequenceClassification")
    for layer in track(range(layers), "Converting the model (once)", console=console):
        is_last = classifies and layer == layers - 1 and not bias
        output = network.layer(output, f"encoder.layer.{layer}", bias, first_token_only=is_last)
    shape: list[int | str] = [1, "length", config["hidden_size"]]
    if classifies:
        output, shape = network.classifier(output), [1, "labels"]
    inputs = ["input_ids", "token_type_ids"] if config["model_type"] == "bert" else ["input_ids"]
    graph = helper.make_graph(
        network.nodes,
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"]) for name in inputs],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)],
        network.constants,
    )
    operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=9)
    with console.status("Quantising"):
        # Seven-bit weights: with eight, the sums overflow on processors that lack VNNI.
        options = {"DefaultTensorType": TensorProto.FLOAT}
        quantize_dynamic(model, target, per_channel=True, reduce_range=True, extra_options=options)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    export(Path(sys.argv[1]), Path(sys.argv[2]))
