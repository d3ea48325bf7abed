"""The filter before the alignment: chains of pooled columns along pooled residues."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.native.search import CHAIN_FEATURES, FULL_CHAIN, Residues, Spans, Strips, make_tables
from cavscan.records import Floats
from cavscan.search.query import unit
from cavscan.search.reference import PIECE, Reference

BIAS, GAP, EXTEND = 2.0, 3.0, 0.7  # points
QUANTILES = 0.3, 0.8  # of the background's best chains; few pieces are true relatives, which lie above
SPREADS = 2.3  # by which a chain must pass the upper quantile
LENGTH_SPREADS = 0.7  # more for each factor of e in the target's length


class Mesh(NamedTuple):
    """A place starts every `step` residues of a target, `rise` rows of the query lie in it, and both pool `width`."""

    step: int
    rise: int
    width: int

    def lay(self, residues: Residues, spans: Spans) -> Strips:
        return Strips(residues, spans, self.step, self.width)


def mesh_for(columns: int) -> Mesh:
    """A short query needs a fine mesh, and can afford one."""
    return Mesh(6, 2, 3) if columns >= 54 else Mesh(3, 1, 3) if columns >= 24 else Mesh(1, 1, 1)


class Sieve:
    """For one query. `level` is what its chains reach by chance, and `spread` how much that varies."""

    def __init__(self, vectors: Floats, reference: Reference, exhaustive: bool = False) -> None:
        self.mesh = mesh_for(len(vectors))
        padded = np.pad(vectors[:, :CHAIN_FEATURES], ((0, self.mesh.width), (0, 0)))
        pooled = np.sum(
            [padded[k : k + len(vectors) : self.mesh.step // self.mesh.rise] for k in range(self.mesh.width)], 0
        )
        rows = unit(pooled)
        self._tables = make_tables(rows, np.zeros((len(rows), len(AMINO_ACIDS)), np.float32), BIAS)
        best = self.best(self.mesh.lay(reference.residues, reference.spans))
        # Scores are small whole numbers, so each quantile is the mean of its neighbours.
        ranked, near = np.sort(best), len(best) // 10
        low, self.level = (ranked[int(q * len(best)) - near :][: 2 * near].mean() for q in QUANTILES)
        self.spread, self._bounds = max(self.level - low, 1.0), (0, 0) if exhaustive else (1, FULL_CHAIN)

    def best(self, strips: Strips) -> NDArray[np.uint8]:
        """Each span's best chain."""
        return np.maximum.reduceat(strips.chains(self._tables, self.mesh.rise, GAP, EXTEND), strips.firsts)

    def passed(self, strips: Strips) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each place at which a good chain ends, the number of its span and its residue in that."""
        peaks = strips.chains(self._tables, self.mesh.rise, GAP, EXTEND)
        spreads = SPREADS + LENGTH_SPREADS * np.log(strips.lengths.clip(40) / PIECE)
        needed = (self.level + self.spread * spreads).clip(*self._bounds)
        places = np.flatnonzero(peaks >= np.repeat(np.ceil(needed).astype(np.uint8), strips.places))
        owners = np.searchsorted(strips.firsts, places, "right") - 1
        return owners, (places - strips.firsts[owners]) * self.mesh.step


def windows(
    owners: NDArray[np.int64], ends: NDArray[np.int64], lengths: NDArray[np.int64], columns: int
) -> tuple[NDArray[np.int64], Spans]:
    """The stretches to align around these residues, which rise, of spans of these lengths; and the span of each."""
    reach = columns * 5 // 4 + 32
    opens = np.flatnonzero((np.diff(owners, prepend=-1) > 0) | (np.diff(ends, prepend=0) > 2 * reach))
    closes = np.append(opens[1:], len(ends))[: len(opens)] - 1
    owners, starts = owners[opens], np.maximum(ends[opens] - reach, 0)
    ends = np.minimum(ends[closes] + reach, lengths[owners])
    # A long stretch is cut into windows that overlap, which bounds the memory of an alignment.
    stride = columns + 2048
    counts = np.maximum(-(-(ends - starts - reach) // stride), 1)
    which = np.repeat(np.arange(len(owners)), counts)
    starts = starts[which] + (np.arange(len(which)) - (np.cumsum(counts) - counts)[which]) * stride
    return owners[which], np.stack([starts, np.minimum(starts + stride + reach, ends[which])], axis=1)
