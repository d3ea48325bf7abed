"""How often a motif would score as well by chance.

A rate is the number of chance hits as good in a protein of STANDARD_LENGTH, and a hit's bits are -log2 of its rate.
A motif's `location` is the score that one piece of background in twenty passes, and its `spread` is how far that lies
above the median.
"""

import math
from dataclasses import dataclass

import numpy as np

from cavscan.records import PIECE, Hits, MotifStats, Numbers

STANDARD_LENGTH = 400
QUANTILES = 0.5, 0.95
DEFAULT_RATE = 1 / 1000  # the highest of a default call
DEFAULT_BITS = -math.log2(DEFAULT_RATE)
CHANCE_LETTERS = 22  # bits; by chance, letters hardly ever agree better

_MEDIAN_RATE, _RATE = (-math.log(quantile) * STANDARD_LENGTH / PIECE for quantile in QUANTILES)
_SLOPE = math.log(_MEDIAN_RATE / _RATE)


def surplus_letters(hits: Hits) -> Numbers:
    """The bits past CHANCE_LETTERS. A hit that has any is taken for a true relative when a motif is calibrated."""
    return np.asarray(np.maximum(hits.letter_score - hits.bias - CHANCE_LETTERS, 0), np.float64)


def call_scores(bits: Numbers) -> Numbers:
    """-log2 of the P-value 1 - exp(-rate). It is never negative, and from 10 on it equals the bits."""
    rates = np.exp2(-bits.clip(max=60))
    return np.asarray(bits - np.log2(-np.expm1(-rates) / rates)).clip(0)


@dataclass(frozen=True)
class Tail:
    """The strengths at which chance hits have these bits. Past the last, a unit of strength adds `slope` bits."""

    strengths: list[float]
    bits: list[float]
    slope: float

    def __call__(self, strengths: Numbers) -> Numbers:
        past = (strengths - self.strengths[-1]).clip(0)
        return np.asarray(np.interp(strengths, self.strengths, self.bits) + self.slope * past)


@dataclass(frozen=True)
class NullCurve:
    """For motifs that no regression serves. Far out, the rate falls as a power of the score."""

    power: float

    def __call__(self, scores: Numbers, stats: MotifStats) -> Numbers:
        """The bits of each score."""
        past = _SLOPE * (scores - stats.location) / stats.spread
        nats = past.clip(-10, 0) + self.power * np.log1p(past.clip(0) / self.power) - math.log(_RATE)
        return np.asarray(nats / math.log(2))


def default_rates(stats: MotifStats) -> Numbers:
    """The highest rate of a call where significance decides. Motifs trained together may hit one protein in 200."""
    return np.minimum(DEFAULT_RATE, 0.005 * stats.share.astype(np.float64))
