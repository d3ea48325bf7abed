"""The language models. Nothing outside this package knows a model's runtime."""

import importlib.util
import os
import platform
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cavscan.align.prefilter import Prefilter
from cavscan.alignment import Columns, Features
from cavscan.embed.cpu import CpuEncoder
from cavscan.embed.esm2 import Checkpoint
from cavscan.embed.models import Weights
from cavscan.embed.projection import Projection
from cavscan.errors import MissingExtraError, UsageError
from cavscan.native import Floats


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

    def prefilter(self, columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Prefilter:
        """A prefilter that runs where the model does."""


def choose_device(device: str) -> str:
    """Settle `auto`. Importing torch takes seconds, so it is asked only on a machine that seems to have a GPU."""
    if device == "cpu":
        return device
    if importlib.util.find_spec("torch") is None:
        if device == "auto":
            return "cpu"
        raise MissingExtraError(f"--device {device}", "torch")
    drivers = any(map(os.path.exists, ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")))
    if device == "auto" and not drivers and platform.system() != "Darwin":
        return "cpu"
    import torch

    usable = [name for name, kind in (("cuda", torch.cuda), ("mps", torch.backends.mps)) if kind.is_available()]
    if device == "auto":
        return usable[0] if usable else "cpu"
    if device not in usable:
        raise UsageError(f"--device {device}: torch {torch.__version__} finds no such device here")
    return device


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
