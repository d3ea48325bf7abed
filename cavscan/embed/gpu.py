"""The encoder that runs on torch: ESM-2 on a GPU, and ESM-C anywhere."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn.functional import linear, normalize

from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.esmc import Esmc
from cavscan.embed.models import Weights
from cavscan.embed.packing import Pack
from cavscan.embed.projection import Projection
from cavscan.embed.torch_esm2 import Esm2
from cavscan.native.torch_device import Device
from cavscan.records import FEATURE_LENGTH, Features, Floats


class TorchEncoder:
    """`dtype` and `batch_residues` default to what suits the device. In a batch, the last bits depend on company."""

    def __init__(
        self,
        weights: Weights,
        layers: Sequence[int],
        device: str,
        *,
        dtype: torch.dtype | None = None,
        batch_residues: int | None = None,
    ) -> None:
        self._device = Device(device, dtype, batch_residues)
        self._layers = layers
        self._projections: WeakKeyDictionary[Projection, tuple[Tensor, ...]] = WeakKeyDictionary()
        with self._device.loading(weights.model.id):
            depth, place = max(layers), self._device
            self._model = Esm2(Checkpoint(weights), depth, place) if weights.is_esm2 else Esmc(weights, depth, place)
        self.width = self._model.width * len(layers)
        self.batch_residues = self._device.batch_residues

    def embed(self, sequences: Sequence[str]) -> list[Floats]:
        def work(batch: Sequence[str]) -> list[Floats]:
            pack, hidden = self._run(batch)
            return pack.unpack(hidden)

        return self._device.map(work, sequences)

    def features(self, sequences: Sequence[str], projections: Sequence[Projection]) -> list[Features]:
        def work(batch: Sequence[str]) -> list[Features]:
            pack, hidden = self._run(batch)
            return pack.unpack(torch.cat([self._project(each, hidden) for each in projections], 1))

        return self._device.map(work, sequences)

    def _run(self, sequences: Sequence[str]) -> tuple[Pack, Tensor]:
        pack = Pack(sequences, self._model.rotary, self._device)
        with self._device.fast_products():
            kept = {layer: x for layer, x in enumerate(self._model.states(pack), 1) if layer in self._layers}
        return pack, torch.cat([kept[layer] for layer in self._layers], 1)

    def _project(self, projection: Projection, hidden: Tensor) -> Tensor:
        """As Projection.apply."""
        if projection not in self._projections:
            put = self._device.put
            tensors = put(projection.mean), put(projection.scale), put(projection.weights, self._device.dtype)
            self._projections[projection] = tensors
        mean, scale, weights = self._projections[projection]
        vectors = linear(((hidden - mean) / scale).to(weights.dtype), weights).float()
        return (normalize(vectors, dim=1) * FEATURE_LENGTH).round().clamp(-127.0, 127.0).to(torch.int8)
