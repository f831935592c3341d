"""Writes an encoder as the files that the product loads."""

import gzip
from pathlib import Path

import onnx
import torch
from onnxruntime import GraphOptimizationLevel, InferenceSession, SessionOptions
from onnxruntime.quantization import QuantType, quantize_dynamic
from tokenizers import Tokenizer

from layers import Encoder
from nibbles import Packed
from rounding import Rounded

PACKED_FILE = "weights.bin"


def export(encoder: Encoder, tokenizer: Tokenizer, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    full_precision, rounded, final = (folder / f"{name}.onnx" for name in ("float", "int8", "model"))
    torch.onnx.export(
        encoder.eval(),
        (torch.tensor([[0, 10, 11, 2]]),),
        full_precision,
        input_names=["input_ids"],
        output_names=["logits"],
        dynamic_axes={"input_ids": {1: "length"}},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(full_precision, rounded, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8)
    # Optimising the graph here saves a second each time that the worker wakes.
    options = SessionOptions()
    options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(final)
    InferenceSession(rounded, options)
    full_precision.unlink()
    rounded.unlink()
    move_out({name: step.packed for name, step in encoder.named_modules() if isinstance(step, Rounded)}, final)
    (folder / "tokenizer.json.gz").write_bytes(gzip.compress(tokenizer.to_str().encode(), mtime=0))


def move_out(matrices: dict[str, Packed], path: Path) -> None:
    """Puts the packed matrices in a file of their own. The graph points into that file as it is once expanded."""
    model = onnx.load(path)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    offset = 0
    for name, packed in matrices.items():
        tensors[f"{name}.weight_scale"].ClearField("float_data")
        tensors[f"{name}.weight_scale"].raw_data = packed.scales.numpy().tobytes()
        tensor = tensors[f"{name}.weight_quantized"]
        onnx.external_data_helper.set_external_data(tensor, PACKED_FILE, offset, packed.weight.numel())
        tensor.ClearField("raw_data")
        offset += packed.weight.numel()
    path.with_name(PACKED_FILE).write_bytes(b"".join(packed.data for packed in matrices.values()))
    path.write_bytes(model.SerializeToString())
