"""Columns as a dictionary's file holds them."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.records import COLUMN, Columns

_WORDS = COLUMN.itemsize // 8  # the last holds the letters


def pack(columns: Columns) -> dict[str, NDArray[Any]]:
    """Neighbouring columns are somewhat alike, so an archive shrinks the changes of their signs more than the signs."""
    changes = columns["signs"].copy()
    changes[1:] ^= columns["signs"][:-1]
    return {"sign_changes": changes, "letters": np.frombuffer(zlib.compress(columns["letters"].tobytes()), np.uint8)}


def unpack(tensors: Mapping[str, NDArray[Any]], count: int) -> Columns:
    changes = tensors["sign_changes"].view(np.uint64).reshape(count, _WORDS - 1)
    words = np.empty((count, _WORDS), np.uint64)
    for word in range(_WORDS - 1):
        np.bitwise_xor.accumulate(changes[:, word], out=words[:, word])
    letters = zlib.decompressobj().decompress(tensors["letters"].data, 8 * count + 1)
    words[:, -1] = np.frombuffer(letters, np.uint64).reshape(count)
    return words.view(COLUMN).reshape(count)
