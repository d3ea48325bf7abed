"""Embed: sequences in, features out. Nothing here knows a motif, and nothing elsewhere a model's runtime."""

import importlib.util
from collections.abc import Sequence
from typing import Protocol

from cavscan.embed.cpu import CpuEncoder
from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.models import Weights
from cavscan.embed.projection import Projection
from cavscan.errors import MissingExtraError, UsageError
from cavscan.native.devices import choose_device
from cavscan.records import Features, Floats


class Encoder(Protocol):
    """A model cut off after the last layer needed. Its methods take single tiles, and any thread may call them."""

    width: int
    """The number of hidden states a residue, over all layers read."""
    batch_residues: int
    """How many residues to hand over at once."""

    def embed(self, sequences: Sequence[str]) -> list[Floats]:
        """For each sequence, [residue, width]."""

    def features(self, sequences: Sequence[str], projections: Sequence[Projection]) -> list[Features]:
        """For each sequence, the features under each projection, side by side."""


def open_encoder(weights: Weights, layers: Sequence[int], device: str = "auto") -> Encoder:
    """Layer n is the output of block n, counted from 1; ESM-2's last includes the closing norm."""
    if wrong := [layer for layer in layers if not 1 <= layer <= weights.depth]:
        raise UsageError(f"{weights.model.id} has layers 1 to {weights.depth}, and no layer {wrong[-1]}")
    device = choose_device(device)
    if weights.is_esm2 and device == "cpu":
        return CpuEncoder(Checkpoint(weights), layers)
    if not weights.is_esm2 and importlib.util.find_spec("esm") is None:
        raise MissingExtraError("ESM-C, on Python 3.12 or later,", "esm")
    from cavscan.embed.gpu import TorchEncoder

    return TorchEncoder(weights, layers, device)
