"""The map from a model's hidden states to the space in which CAVs lie."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native.features import project, subtract_neighbours
from cavscan.native.transformer import Matrix, to_panels
from cavscan.records import FEATURES, Features, Floats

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
    return subtract_neighbours(features, NEIGHBOURS, SHARED / (2 * NEIGHBOURS + 1))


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

    def of_panels(self, hidden: Floats) -> Features:
        """From hidden states as `to_panels` lays them out, with a row for each lane."""
        return project(self._matrix, self.mean, self.scale, hidden)

    def apply(self, hidden: Floats) -> Features:
        return self.of_panels(to_panels(hidden))[: len(hidden)]
