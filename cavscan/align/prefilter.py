"""The prefilter: guessing cheaply which motifs a stretch of protein may hold.

Whether a motif is a candidate depends on that motif and the stretch alone, so no other motif can crowd it out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavscan.native.prefilter import block_tables
from cavscan.native.search import CHAIN_STEPS, Residues, Spans, Strips
from cavscan.records import COLUMN, FEATURES, Columns, Features, Floats

ENOUGH_LETTERS = 33.0  # bits without a gap, with which a motif needs no chain
FULL_CHAIN = 255 / CHAIN_STEPS  # points: chains are counted in a byte, so no more can be asked of one
_BIAS = 3.0  # points: a pair of blocks adds to a chain if its cosine is above 0.15


@dataclass(frozen=True)
class Pass:
    """Chains of blocks of columns along blocks of residues, which start twice as often. Costs are in points."""

    block: int
    features: int  # the first so many are read
    gap: float
    extend: float
    shortest: int  # a motif of fewer columns has too few blocks to be told from chance, costs little, and passes
    longest: int  # up to this length, the chain that is needed is `factor` * length ** `power`
    factor: float
    power: float
    letters: float  # bits; from here to ENOUGH_LETTERS, the chain that is needed falls to none

    def lay(self, columns: Residues, spans: Spans) -> Strips:
        """A block has the signs of most of its columns, of which an odd number vote."""
        return Strips(columns, spans, self.block, self.block - 1)

    def chains(self, strips: Strips, features: Features) -> Floats:
        """The best chain of each motif."""
        tables = block_tables(features, self.block // 2, self.block, self.features, _BIAS)
        peaks = strips.chains(tables, 2, self.gap, self.extend, self.features)
        return np.divide(np.maximum.reduceat(peaks, strips.firsts), CHAIN_STEPS, dtype=np.float32)

    def least(self, lengths: ArrayLike) -> Floats:
        return np.minimum(self.factor * np.minimum(lengths, self.longest) ** self.power, FULL_CHAIN, dtype=np.float32)

    def share(self, letters: Floats) -> Floats:
        """How much of the `least` chain is needed beside a stretch of so many bits."""
        return ((ENOUGH_LETTERS - letters) / (ENOUGH_LETTERS - self.letters)).clip(0, 1)


class Passes(NamedTuple):
    coarse: Pass
    fine: Pass


# With ESM-2 35M these lose about one call in a thousand on the tuning proteins. A bundle may have stricter factors.
LENIENT = Passes(
    Pass(16, FEATURES // 2, gap=2.0, extend=2.0, shortest=40, longest=320, factor=0.085, power=1.0, letters=14.0),
    Pass(4, FEATURES, gap=3.0, extend=1.0, shortest=24, longest=400, factor=1.35, power=0.8, letters=20.0),
)


class Prefilter:
    """For the motifs at these spans of the columns. It lets through those that `unfiltered` marks, or all if True."""

    def __init__(self, columns: Columns, spans: Spans, unfiltered: ArrayLike = False, passes: Passes = LENIENT) -> None:
        signs = np.ascontiguousarray(columns).view(np.uint8).reshape(-1, COLUMN.itemsize)
        self._columns, self._spans, self._passes = Residues(signs, np.zeros(len(columns), np.uint8)), spans, passes
        lengths = np.where(unfiltered, 0, spans[:, 1] - spans[:, 0])
        self._least = [each.least(lengths) * (lengths >= each.shortest) for each in passes]
        self._laid = np.flatnonzero(self._least[0])
        self._strips = passes.coarse.lay(self._columns, spans[self._laid])

    def needed(self, residues: int, letters: Floats) -> list[Floats]:
        """Each motif's chain in each pass. A fragment holds no more of a motif than its own length."""
        return [
            each.share(letters) * np.minimum(least, each.least(max(residues, each.shortest)))
            for each, least in zip(self._passes, self._least, strict=True)
        ]

    def chains(self, each: Pass, motifs: NDArray[np.int64], features: Features) -> Floats:
        return each.chains(each.lay(self._columns, self._spans[motifs]), features)

    def candidates(self, features: Features, letters: Floats) -> NDArray[np.int64]:
        """`letters` are the bits of each motif's best stretch of letters."""
        if not len(features):
            return np.empty(0, np.int64)
        (coarse, fine), chosen = self.needed(len(features), letters), np.ones(len(letters), bool)
        if len(self._laid):
            chosen[self._laid] = self._passes.coarse.chains(self._strips, features) >= coarse[self._laid]
        if len(left := np.flatnonzero(chosen & (fine > 0))):
            chosen[left] = self.chains(self._passes.fine, left, features) >= fine[left]
        return np.flatnonzero(chosen)
