"""Columns as a dictionary's file holds them."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native.columns import restore_columns
from cavscan.records import Columns


def pack(columns: Columns) -> dict[str, NDArray[Any]]:
    """Neighbouring columns are somewhat alike, so an archive shrinks the changes of their signs more than the signs."""
    changes = columns["signs"].copy()
    changes[1:] ^= columns["signs"][:-1]
    return {"sign_changes": changes, "letters": np.frombuffer(zlib.compress(columns["letters"].tobytes()), np.uint8)}


def unpack(tensors: Mapping[str, NDArray[Any]], count: int) -> Columns:
    letters = zlib.decompressobj().decompress(tensors["letters"].data, 8 * count + 1)
    return restore_columns(tensors["sign_changes"], letters, count)
