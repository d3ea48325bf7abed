"""Columns as a dictionary's file holds them, and the frequencies that their letters stand for."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native.columns import restore_columns
from cavscan.records import LETTER_BITS, USUAL_SHARES, Columns, Floats, letter_bits

_LOWEST_BITS = -3.5  # what the lowest level, which has no floor, stands for in real families


def pack(columns: Columns) -> dict[str, NDArray[Any]]:
    """Neighbouring columns are somewhat alike, so an archive shrinks the changes of their signs more than the signs."""
    changes = columns["signs"].copy()
    changes[1:] ^= columns["signs"][:-1]
    return {"sign_changes": changes, "letters": np.frombuffer(zlib.compress(columns["letters"].tobytes()), np.uint8)}


def unpack(tensors: Mapping[str, NDArray[Any]], count: int) -> Columns:
    letters = zlib.decompressobj().decompress(tensors["letters"].data, 8 * count + 1)
    return restore_columns(tensors["sign_changes"], letters, count)


def letter_frequencies(columns: Columns) -> Floats:
    """[column, amino acid], as nearly as eight levels of log-odds tell.

    The highest level has no ceiling, so its letters take the share that the others leave, if that reaches the level.
    """
    bits = letter_bits(columns)
    highest = USUAL_SHARES * (bits == LETTER_BITS[-1])
    others = (USUAL_SHARES - highest) * 2 ** np.where(bits == LETTER_BITS[0], _LOWEST_BITS, bits)
    odds = (1 - others.sum(axis=1, keepdims=True)) / highest.sum(axis=1, keepdims=True).clip(USUAL_SHARES.min())
    shares = others + highest * odds.clip(2 ** LETTER_BITS[-2:].mean())
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)
