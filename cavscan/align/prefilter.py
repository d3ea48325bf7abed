"""Guessing cheaply which motifs a stretch of protein may hold, from blocks of columns and blocks of residues."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cavscan import native
from cavscan.alignment import FEATURE_LENGTH, FEATURES, Columns, Features, Query, to_features, work_space
from cavscan.native import Floats

BLOCK = 8
TOLL = 0.2 * FEATURE_LENGTH  # a pair of blocks adds to a chain if its cosine is above 0.2
SLIP = 0.05 * FEATURE_LENGTH


def pool_residues(features: Features) -> Features:
    """The direction of each BLOCK residues, every half BLOCK."""
    half = BLOCK // 2
    padded = np.pad(features, ((0, -len(features) % half + half), (0, 0)))
    halves = padded.reshape(-1, half, FEATURES).sum(axis=1, dtype=np.int16)
    return to_features((halves[:-1] + halves[1:]).astype(np.float32))


def block_starts(starts: NDArray[np.int64], ends: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The first column of each whole block, centred in its motif, and that motif's place in `starts`."""
    counts, spare = np.divmod(ends - starts, BLOCK)
    owners = np.repeat(np.arange(len(starts), dtype=np.int32), counts)
    places = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    return (starts + spare // 2)[owners] + BLOCK * places, owners


class Prefilter(Protocol):
    def chains(self, stretches: Sequence[Features]) -> Floats:
        """[stretch, motif]: the score of the best chain of blocks."""


class CpuPrefilter:
    """For motifs of BLOCK columns or more, which lie from `starts` to `ends` in `columns`."""

    def __init__(self, columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> None:
        firsts, owners = block_starts(starts, ends)
        self._count = len(starts)
        padding = (0, -len(firsts) % 8)
        self._owners = np.pad(owners, padding, constant_values=self._count)
        self._matrix = native.Matrix(len(self._owners), FEATURES)
        native.call("pool_columns", self._matrix, columns, np.pad(firsts, padding))

    def chains(self, stretches: Sequence[Features]) -> Floats:
        best = np.zeros((len(stretches), self._count + 1), np.float32)
        for row, features in zip(best, stretches, strict=True):
            query = Query(pool_residues(features))
            arguments = query.words, query.length, TOLL, SLIP, work_space(10 * (query.padded + native.PANEL))
            native.call("chain_blocks", self._matrix, self._owners, *arguments, row)
        return best[:, :-1]
