"""ESM-2's blocks in plain torch."""

from collections.abc import Iterator, Mapping, Sequence

from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear

from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.packing import Pack
from cavscan.native.torch_device import Device

Tensors = Mapping[str, Sequence[Tensor]]  # of one block: a weight and a bias for each field of `Block`


def norm(x: Tensor, pair: Sequence[Tensor]) -> Tensor:
    weight, bias = pair
    return layer_norm(x, x.shape[1:], weight, bias)


def before_attention(x: Tensor, block: Tensors) -> Sequence[Tensor]:
    """Queries, keys and values."""
    return linear(norm(x, block["attention_norm"]), *block["attention_in"]).chunk(3, 1)


def after_attention(x: Tensor, attended: Tensor, block: Tensors) -> Tensor:
    """The block's output."""
    x = x + linear(attended, *block["attention_out"])
    return x + linear(gelu(linear(norm(x, block["feed_norm"]), *block["up"])), *block["down"])


class Esm2:
    """The first `count` blocks. The residual stream and the norms stay in float32."""

    def __init__(self, checkpoint: Checkpoint, count: int, device: Device) -> None:
        self.width = checkpoint.width
        self.rotary = device.put(checkpoint.rotary)
        self._embeddings = device.put(checkpoint.embeddings)
        self._final_norm = [device.put(array) for array in checkpoint.final_norm]
        self._depth = checkpoint.depth
        self._blocks = [
            {
                name: [device.put(array, None if name.endswith("norm") else device.dtype) for array in pair]
                for name, pair in block._asdict().items()
            }
            for block in checkpoint.blocks(count)
        ]

    def states(self, pack: Pack) -> Iterator[Tensor]:
        x = self._embeddings[pack.tokens]
        for layer, block in enumerate(self._blocks, 1):
            x = after_attention(x, pack.attend(*before_attention(x, block)), block)
            yield norm(x, self._final_norm) if layer == self._depth else x
