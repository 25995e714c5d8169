"""Converts a BERT or (XLM-)RoBERTa checkpoint from safetensors to 8-bit ONNX, without torch."""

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

_ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
_RUNTIME_OPERATORS = "com.microsoft"


class _Network:
    """Builds the graph for one unpadded sequence, which is how the encoders run it: no mask is needed."""

    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self.config = config
        self.weights = {name.removeprefix("bert.").removeprefix("roberta."): array for name, array in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array.astype("int64" if array.dtype.kind == "i" else "f4"), name))
        return name

    def linear(self, hidden: str, name: str) -> str:
        product = self.node("MatMul", hidden, self.weights[f"{name}.weight"].T)
        return self.node("Add", product, self.weights[f"{name}.bias"])

    def add_and_normalise(self, first: str, second: str, name: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self.node("Add", first, second)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.config["layer_norm_eps"])

    def embeddings(self) -> str:
        words, positions, types = (
            self.weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        if self.config["model_type"] == "bert":
            segment = self.node("Gather", types, "token_type_ids")
        else:
            segment = self.node("Identity", types[0])
            positions = positions[self.config["pad_token_id"] + 1 :]
        length = self.node("Shape", "input_ids", start=1)
        place = self.node("Add", segment, self.node("Slice", positions, np.array([0]), length))
        return self.add_and_normalise(self.node("Gather", words, "input_ids"), place, "embeddings")

    def layer(self, hidden: str, name: str, *, first_token_only: bool) -> str:
        """A classifier reads only the first token of the last layer, so the others need not be worked out."""
        wanted = self.node("Slice", hidden, np.array([0]), np.array([1]), np.array([1])) if first_token_only else hidden
        mixed = self.node(
            "MultiHeadAttention",
            self.linear(wanted, f"{name}.attention.self.query"),
            self.linear(hidden, f"{name}.attention.self.key"),
            self.linear(hidden, f"{name}.attention.self.value"),
            domain=_RUNTIME_OPERATORS,
            num_heads=self.config["num_attention_heads"],
        )
        attended = self.linear(mixed, f"{name}.attention.output.dense")
        hidden = self.add_and_normalise(attended, wanted, f"{name}.attention.output")
        widened = self.node("Gelu", self.linear(hidden, f"{name}.intermediate.dense"))
        return self.add_and_normalise(self.linear(widened, f"{name}.output.dense"), hidden, f"{name}.output")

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
    output = network.embeddings()
    layers, classifies = config["num_hidden_layers"], config["architectures"][0].endswith("SequenceClassification")
    for layer in track(range(layers), "Converting the model (once)", console=console):
        output = network.layer(output, f"encoder.layer.{layer}", first_token_only=classifies and layer == layers - 1)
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
