"""The tensors that a window motif has beside those of its profile."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Motif
from cavscan.dictionary import Dictionary, Window
from cavscan.embed.projection import Projection
from cavscan.records import LONGEST_WINDOW


def pack(dictionary: Dictionary) -> dict[str, NDArray[Any]]:
    windows = [dictionary.windows[motif.id] for motif in dictionary.motifs]
    return {
        "window_lengths": np.array([each.length for each in windows], np.int32),
        "windows": np.array([each.cav for each in windows], np.float32),
    }


def unpack(tensors: Mapping[str, NDArray[Any]], motifs: Sequence[Motif], projection: Projection) -> dict[str, Window]:
    """Raises ValueError, TypeError or LookupError for what `pack` would not have written."""
    width = len(projection.mean) // len(projection.layers)
    lengths = tensors["window_lengths"].astype(np.int32, casting="safe").reshape(len(motifs))
    cavs = tensors["windows"].astype(np.float32, casting="safe").reshape(len(motifs), width + 1)
    if not (((lengths > 0) & (lengths <= LONGEST_WINDOW)).all() and (np.abs(cavs) < 1e20).all()):
        raise ValueError("a window's numbers are out of range")
    return {motif.id: Window(length, cav) for motif, length, cav in zip(motifs, lengths.tolist(), cavs, strict=True)}
