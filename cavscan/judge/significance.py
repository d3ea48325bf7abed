"""How often a motif would score as well by chance.

A motif's `location` is the score that one piece of background in twenty passes, and its `spread` is how far that lies
above the median. Beyond it, all motifs share one curve.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.alignment import Hits

STANDARD_LENGTH = 400
STANDARD_PROTEINS = 1000
PIECE = 192  # residues in one piece of background; a multiple of alignment.GRID
QUANTILES = 0.5, 0.95
DEFAULT_RATE = 1 / 1000  # chance hits of one motif in a protein
# Far out, the rate falls as this power of the score. Fitted on reversed proteins, whose tail is not exponential.
POWER = 3.5
CHANCE_LETTERS = 22  # bits; by chance, letters hardly ever agree better

_MEDIAN_RATE, _RATE = (-math.log(quantile) * STANDARD_LENGTH / PIECE for quantile in QUANTILES)
_SLOPE = math.log(_MEDIAN_RATE / _RATE)

Numbers = NDArray[np.float64]


def total_scores(hits: Hits) -> Numbers:
    """The score that a call reports: the CAVs' and the letters', less what the region's composition alone earns."""
    return np.asarray(np.maximum(hits["score"] / 4 + hits["letter_score"] - 2 * hits["bias"], 0.01), np.float64)


def false_rates(scores: Numbers, facts: NDArray[Any]) -> Numbers:
    """For each score, the chance hits of its motif as good in one protein of STANDARD_LENGTH."""
    past = _SLOPE * (scores - facts["location"]) / facts["spread"]
    return np.asarray(_RATE * np.exp(-past.clip(-10, 0)) * (1 + past.clip(0) / POWER) ** -POWER)


def surplus_letters(hits: Hits) -> Numbers:
    """The bits past CHANCE_LETTERS. A hit that has any is taken for a true relative when a motif is calibrated."""
    return np.asarray(np.maximum(hits["letter_score"] - hits["bias"] - CHANCE_LETTERS, 0), np.float64)


def hit_rates(hits: Hits, facts: NDArray[Any]) -> Numbers:
    """`false_rates`, halved for every two surplus bits: half as fast as theory has it for random letters."""
    return np.asarray(false_rates(total_scores(hits), facts) * 2 ** -(surplus_letters(hits) / 2).clip(max=800))


def _spreads(rate: float) -> float:
    """How far past the location a rate is reached."""
    return float((POWER * ((_RATE / rate) ** (1 / POWER) - 1) if rate < _RATE else math.log(_RATE / rate)) / _SLOPE)


def score_for(rate: float, facts: np.void) -> float:
    """The inverse of `false_rates`."""
    return float(facts["location"] + facts["spread"] * _spreads(rate))


def calibration(low: tuple[float, float], high: tuple[float, float]) -> tuple[float, float]:
    """The location and spread of the curve through two pairs of score and rate."""
    spread = (high[0] - low[0]) / (_spreads(high[1]) - _spreads(low[1]))
    return low[0] - spread * _spreads(low[1]), spread


def default_rate(motifs: int, alone: bool) -> float:
    """The highest rate of a call. If no probability backs it up, all motifs together may hit one protein in 200."""
    return min(DEFAULT_RATE, 0.005 / motifs) if alone else DEFAULT_RATE
