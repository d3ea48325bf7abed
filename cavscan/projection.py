"""The map from a model's hidden states to the space in which CAVs lie."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.alignment import FEATURES, Features, to_features
from cavscan.native import Floats, Matrix


def layers_read(layer: int) -> tuple[int, ...]:
    """The layers that features come from. The earlier two cost nothing more, and remember the sequence better."""
    return tuple(sorted({max(1, layer // 3), max(1, 3 * layer // 4), layer}))


@dataclass(frozen=True, eq=False)
class Projection:
    """features = direct x + down gelu(up x), where x is the standardised hidden states of `layers`, side by side.

    `tensors` holds mean, scale, direct and direct_bias; a learned projection adds up, up_bias and down.
    """

    layers: tuple[int, ...]
    tensors: Mapping[str, NDArray[Any]]

    def __post_init__(self) -> None:
        width, hidden = len(self.tensors["mean"]), len(self.tensors.get("up", ()))
        shapes = {"mean": (width,), "scale": (width,), "direct": (FEATURES, width), "direct_bias": (FEATURES,)}
        if hidden:
            shapes |= {"up": (hidden, width), "up_bias": (hidden,), "down": (FEATURES, hidden)}
        if shapes != {name: tensor.shape for name, tensor in self.tensors.items()} or width % 32 or hidden % 32:
            raise ValueError("the projection's tensors do not fit together")

    @property
    def width(self) -> int:
        return len(self.tensors["mean"])

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(repr(self.layers).encode())
        for name in sorted(self.tensors):
            digest.update(self.tensors[name].tobytes())
        return digest.hexdigest()

    @cached_property
    def _matrices(self) -> list[Matrix]:
        names = [name for name in ("direct", "up", "down") if name in self.tensors]
        return [Matrix.of(self.tensors[name], self.tensors.get(f"{name}_bias", np.zeros(1))) for name in names]

    def apply(self, hidden: Floats) -> Features:
        x = (hidden - self.tensors["mean"]) / self.tensors["scale"]
        direct, *learned = self._matrices
        vectors = direct.apply(x)
        if learned:
            vectors += learned[1].apply(learned[0].apply(x, gelu=True))
        return to_features(vectors)
