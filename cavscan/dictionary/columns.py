"""Columns as a dictionary's file holds them, and the frequencies that their letters stand for."""

import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native.columns import REMEMBERED, VOTERS, missed_signs, restore_columns, restore_signs
from cavscan.records import FEATURES, LETTER_BITS, USUAL_SHARES, Columns, Floats, letter_bits

VOTED_FROM = 1_000_000  # columns
_VOTE = 0.03  # the weight of one vote in a least-squares fit of a sign
_LOWEST_BITS = -3.5  # what the lowest level, which has no floor, stands for in real families


def _voters(columns: Columns) -> NDArray[np.uint16]:
    """[feature, voter]: the earlier signs that predict it, each the one that best explains what the others leave."""
    places = np.linspace(REMEMBERED, len(columns) - 1, 60_000, dtype=np.int64)[:, None] - np.arange(REMEMBERED)
    signs = np.unpackbits(columns["signs"][places].reshape(len(places), -1), axis=1, bitorder="little") - np.float32(
        0.5
    )
    products = signs.T @ signs
    left, voters = products[:FEATURES].copy(), np.zeros((FEATURES, VOTERS), np.uint16)
    left[np.triu_indices(FEATURES)] = np.nan  # of its own column, only the signs before it are known
    for number in range(VOTERS):
        voters[:, number] = np.nanargmax(left * (-1) ** number, axis=1)
        left -= products[voters[:, number]] * (-1) ** number * _VOTE
    return voters


def pack(columns: Columns) -> dict[str, NDArray[Any]]:
    """A column is somewhat like those before it, so an archive shrinks a guess's misses more than the signs.

    The guess is the column before or, where the room matters, a vote.
    """
    letters = {"letters": np.frombuffer(zlib.compress(columns["letters"].tobytes()), np.uint8)}
    if len(columns) >= VOTED_FROM:
        voters = _voters(columns)
        return letters | {"sign_voters": voters, "sign_misses": missed_signs(columns, voters)}
    changes = columns["signs"].copy()
    changes[1:] ^= columns["signs"][:-1]
    return letters | {"sign_changes": changes}


def unpack(tensors: Mapping[str, NDArray[Any]], count: int) -> Columns:
    inflate = partial(zlib.decompressobj().decompress, tensors["letters"].data, 8 * count + 1)
    if "sign_changes" in tensors:
        return restore_columns(tensors["sign_changes"], inflate(), count)
    with ThreadPoolExecutor(1) as beside:  # the two take about as long
        letters = beside.submit(inflate)
        columns = restore_signs(tensors["sign_misses"], tensors["sign_voters"], count)
    columns["letters"] = np.frombuffer(letters.result(), np.uint64).reshape(count)
    return columns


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
