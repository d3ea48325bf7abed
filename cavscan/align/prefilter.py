"""Guessing cheaply which motifs a stretch of protein may hold, from blocks of columns and blocks of residues."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cavscan.native.blocks import BLOCK, ColumnBlocks
from cavscan.records import FEATURE_LENGTH, FEATURES, Columns, Features, Floats, to_features

LINK_COST = 0.2 * FEATURE_LENGTH  # a pair of blocks adds to a chain if its cosine is above 0.2
SHIFT_COST = 0.05 * FEATURE_LENGTH  # for a step of half a block more or less, as over a gap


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


class CpuPrefilter:
    """For motifs of BLOCK columns or more, which lie from `starts` to `ends` in `columns`."""

    def __init__(self, columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64]) -> None:
        self._blocks = ColumnBlocks(columns, *block_starts(starts, ends), len(starts))

    def chains(self, stretches: Sequence[Features]) -> Floats:
        return np.array([self._blocks.chains(pool_residues(each), LINK_COST, SHIFT_COST) for each in stretches])
