"""ESM-C, loaded by the esm package, whose layers run here on packed tokens."""

import warnings
from collections.abc import Iterator
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor

from cavscan.embed.esm2 import MAX_TOKENS
from cavscan.embed.models import Weights
from cavscan.embed.packing import Pack
from cavscan.errors import ModelError
from cavscan.native.torch_device import Device


def _load(weights: Weights) -> Any:
    if (index := weights.folder / "model.safetensors.index.json").exists():
        # The package would read the shards that it lists, which the checksum does not cover.
        raise ModelError(f"{index} names other weights than {weights.file.name}: remove it")
    # The package warns of the published configurations' field names, and of a kernel that is not used here.
    with warnings.catch_warnings(action="ignore", record=True):
        try:
            from esm.models.esmc import EsmcModel
        except ImportError as error:  # fair-esm, and older releases, install a package of the same name
            raise ModelError(f"ESM-C needs a recent esm package ({error}): pip install 'esm>=3.5.1'") from None
        try:
            return EsmcModel.from_pretrained(weights.folder, device="cpu", dtype=torch.float32)
        except (KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
            cause = " ".join(str(error).split())[:300]
            raise ModelError(f"cannot load {weights.folder} as ESM-C: {cause}") from None


class Esmc:
    """The first `count` blocks, without the closing norm. The residual stream and the norms stay in float32."""

    def __init__(self, weights: Weights, count: int, device: Device) -> None:
        # Branches are scaled by the configured depth, so the whole model is loaded before it is cut.
        model = _load(weights)
        self.width: int = model.config.hidden_size
        self._embed = model.embed.to(device.name)
        self._blocks = model.transformer.blocks[:count]
        angles = torch.outer(torch.arange(MAX_TOKENS), self._blocks[0].attn.rotary.inv_freq)
        self.rotary = torch.cat([angles.cos(), angles.sin()], 1).to(device.name)
        for parameter in self._blocks.parameters():
            parameter.data = parameter.data.to(device.name, device.dtype if parameter.ndim == 2 else torch.float32)

    def states(self, pack: Pack) -> Iterator[Tensor]:
        x = self._embed(pack.tokens)
        for block in self._blocks:
            attention = block.attn
            queries, keys, values = attention.layernorm_qkv(x).chunk(3, 1)
            mixed = pack.attend(attention.q_ln(queries.float()), attention.k_ln(keys.float()), values)
            x = x.add(attention.out_proj(mixed), alpha=1 / block.scaling_factor)
            x = x.add(block.ffn(x), alpha=1 / block.scaling_factor)
            yield x
