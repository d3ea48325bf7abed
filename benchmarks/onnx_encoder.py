"""ESM-2 as a graph of ONNX Runtime's own fused operators, with its weights in 8 bits. It needs onnx and onnxruntime."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from cavscan.embed.esm2 import Checkpoint

FUSED = "com.microsoft"


def graph(model: Checkpoint) -> onnx.ModelProto:
    """From tokens [1, position] to the last hidden states."""
    nodes, constants = [], []

    def node(kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        names = [each if isinstance(each, str) else f"constant {len(nodes)} {n}" for n, each in enumerate(inputs)]
        given = zip(inputs, names, strict=True)
        constants.extend(numpy_helper.from_array(x.copy(), name) for x, name in given if not isinstance(x, str))
        made = [f"value {len(nodes)} {n}" for n in range(outputs)]
        nodes.append(helper.make_node(kind, names, made, **attributes))
        return made if outputs > 1 else made[0]

    def linear(x: str, weights: Any, bias: Any) -> str:
        return node("Add", node("MatMul", x, weights.T), bias)

    x, angles = node("Gather", model.embeddings, "tokens"), np.hsplit(model.rotary, 2)
    for block in model.blocks(model.depth):
        mixed = linear(node("LayerNormalization", x, *block.attention_norm), *block.attention_in)
        *turned, values = node("Split", mixed, outputs=3, axis=2)
        turned = [node("RotaryEmbedding", each, np.zeros(1, np.int64), *angles, domain=FUSED) for each in turned]
        attended = node("MultiHeadAttention", *turned, values, num_heads=model.heads, domain=FUSED)
        x = node("Add", x, linear(attended, *block.attention_out))
        wide = linear(node("LayerNormalization", x, *block.feed_norm), *block.up)
        x = node("Add", x, linear(node("Gelu", wide, domain=FUSED), *block.down))
    tokens = helper.make_tensor_value_info("tokens", onnx.TensorProto.INT64, [1, "position"])
    last = node("LayerNormalization", x, *model.final_norm)
    states = helper.make_tensor_value_info(last, onnx.TensorProto.FLOAT, [1, "position", model.width])
    sets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(
        helper.make_graph(nodes, "esm2", [tokens], [states], constants), opset_imports=sets, ir_version=9
    )


def encoder(model: Checkpoint) -> Callable[[Any], Any]:
    """It runs in the calling thread. Without VNNI its sums overflow unless the weights have only 7 bits."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with TemporaryDirectory() as folder:
        file, extra = Path(folder, "model.onnx"), {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(graph(model), file, ["MatMul"], per_channel=True, reduce_range=True, extra_options=extra)
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    return lambda tokens: session.run(None, {"tokens": tokens[None]})[0][0]
