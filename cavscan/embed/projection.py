"""The map from a model's hidden states to the space in which CAVs lie."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native import PANEL, aligned
from cavscan.native.transformer import Matrix, to_panels
from cavscan.records import FEATURES, Features, Floats, to_features

NEIGHBOURS = 15  # on each side
SHARED = 0.9


def layers_read(layer: int) -> tuple[int, ...]:
    """The layers that features come from. The earlier two cost nothing more, and remember the sequence better."""
    return tuple(sorted({max(1, layer // 3), max(1, 3 * layer // 4), layer}))


def sharpen(features: Features) -> Features:
    """Take away most of what each residue shares with its neighbours.

    That part tells the fold or the disorder of a whole region. Counted again at every residue, it would let a long,
    vague match outscore a short, exact one.
    """
    window = 2 * NEIGHBOURS + 1
    sums = np.zeros((len(features) + window, features.shape[1]), np.int16)
    sums[NEIGHBOURS + 1 : -NEIGHBOURS] = features
    np.cumsum(sums, axis=0, out=sums)  # may wrap
    return to_features(features - (sums[window:] - sums[:-window]) * np.float32(SHARED / window))


@dataclass(frozen=True, eq=False)
class Projection:
    """features = direction of (hidden - mean) / scale @ weights.T, with the hidden states of `layers` side by side.

    It is linear, so a direction among the features is still a direction in the model's embedding space.
    """

    layers: tuple[int, ...]
    mean: Floats
    scale: Floats
    weights: NDArray[np.float16]

    def __post_init__(self) -> None:
        width = len(self.mean)
        if (self.mean.shape, self.scale.shape, self.weights.shape) != ((width,), (width,), (FEATURES, width)):
            raise ValueError("the projection's tensors do not fit together")

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, NDArray[Any]]) -> "Projection":
        layers, mean, scale, weights = (tensors[f"projection.{field.name}"] for field in fields(cls))
        return cls(tuple(map(int, layers)), mean.astype("f4"), scale.astype("f4"), weights.astype("f2"))

    def tensors(self) -> dict[str, NDArray[Any]]:
        return {f"projection.{field.name}": np.asarray(getattr(self, field.name)) for field in fields(self)}

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(b"".join(tensor.tobytes() for tensor in self.tensors().values())).hexdigest()

    @cached_property
    def _matrix(self) -> Matrix:
        return Matrix.of(np.ascontiguousarray(self.weights, np.float32))

    @cached_property
    def _in_lanes(self) -> list[Floats]:
        return [np.repeat(each[:, None], PANEL, axis=1) for each in (self.mean, self.scale)]

    def of_panels(self, hidden: Floats) -> Features:
        """From hidden states as `to_panels` lays them out, with a row for each lane."""
        mean, scale = self._in_lanes
        centred = np.subtract(hidden, mean, out=aligned(*hidden.shape))
        return to_features(self._matrix.apply_panels(np.divide(centred, scale, out=centred)))

    def apply(self, hidden: Floats) -> Features:
        return self.of_panels(to_panels(hidden))[: len(hidden)]
