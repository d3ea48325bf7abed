"""ESM-2's blocks in plain torch."""

from collections.abc import Iterator

from torch import Tensor
from torch.nn.functional import gelu, layer_norm, linear

from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.packing import Pack
from cavscan.native.torch_device import Device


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
            inputs = linear(self._norm(x, block["attention_norm"]), *block["attention_in"])
            x = x + linear(pack.attend(*inputs.chunk(3, 1)), *block["attention_out"])
            x = x + linear(gelu(linear(self._norm(x, block["feed_norm"]), *block["up"])), *block["down"])
            yield self._norm(x, self._final_norm) if layer == self._depth else x

    def _norm(self, x: Tensor, pair: list[Tensor]) -> Tensor:
        weight, bias = pair
        return layer_norm(x, (self.width,), weight, bias)
