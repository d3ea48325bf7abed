"""How often a motif would score as well by chance, as a rate: the chance hits in a protein of STANDARD_LENGTH.

A motif's `location` is the score that one piece of background in twenty passes, and its `spread` is how far that lies
above the median.
"""

import math
from dataclasses import dataclass

import numpy as np

from cavscan.records import Hits, MotifStats, Numbers

STANDARD_LENGTH = 400
PIECE = 192  # residues in one piece of background
QUANTILES = 0.5, 0.95
DEFAULT_RATE = 1 / 1000  # the highest of a default call
CHANCE_LETTERS = 22  # bits; by chance, letters hardly ever agree better

_MEDIAN_RATE, _RATE = (-math.log(quantile) * STANDARD_LENGTH / PIECE for quantile in QUANTILES)
_SLOPE = math.log(_MEDIAN_RATE / _RATE)


def total_scores(hits: Hits) -> Numbers:
    """The score that a call reports: the CAVs' and the letters', less what the region's composition alone earns."""
    total = (hits.score - hits.letter_points) / 4 + hits.letter_score - 2 * hits.bias
    return np.asarray(np.maximum(total, 0.01), np.float64)


def surplus_letters(hits: Hits) -> Numbers:
    """The bits past CHANCE_LETTERS. A hit that has any is taken for a true relative when a motif is calibrated."""
    return np.asarray(np.maximum(hits.letter_score - hits.bias - CHANCE_LETTERS, 0), np.float64)


@dataclass(frozen=True)
class Tail:
    """The values that chance hits pass at these log10 rates. Past the last, it falls by `slope` decades a unit."""

    values: list[float]
    decades: list[float]
    slope: float

    def rates(self, values: Numbers) -> Numbers:
        decades = np.interp(values, self.values, self.decades) - self.slope * (values - self.values[-1]).clip(0)
        return np.asarray(10 ** decades.clip(-300))


@dataclass(frozen=True)
class NullCurve:
    """For motifs that no regression serves. Far out, the rate falls as a power of the score."""

    power: float

    def rates(self, scores: Numbers, stats: MotifStats) -> Numbers:
        """For each score, the chance hits of its motif as good in one protein of STANDARD_LENGTH."""
        past = _SLOPE * (scores - stats.location) / stats.spread
        return np.asarray(_RATE * np.exp(-past.clip(-10, 0)) * (1 + past.clip(0) / self.power) ** -self.power)

    def spreads(self, rate: float) -> float:
        """How far past the location a rate is reached."""
        far = self.power * ((_RATE / rate) ** (1 / self.power) - 1)
        return float((far if rate < _RATE else math.log(_RATE / rate)) / _SLOPE)


def default_rates(stats: MotifStats) -> Numbers:
    """The highest rate of a call where significance decides. Motifs trained together may hit one protein in 200."""
    return np.minimum(DEFAULT_RATE, 0.005 * stats.share.astype(np.float64))
