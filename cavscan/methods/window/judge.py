"""Judging windows. A mean knows little of order, so a window takes its evidence from the hit of a profile in it."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.evidence import OWN_REPEAT, Evidence, is_one_word
from cavscan.judge.significance import NullCurve
from cavscan.records import Field, Hits, MotifStats

FEW_LETTERS = 6  # as many equally common letters as would give a region its entropy
BORROWED = "rate", "presence", "merit", "identity"


class Peaks(Hits):
    """Windows as hits, each with the evidence for it. The score is the CAV's."""

    rate = Field(np.float64)
    presence = Field(np.float64)
    merit = Field(np.float64)
    identity = Field(np.float64)


Peaks.DTYPE = np.dtype(Hits.DTYPE.descr + Peaks.DTYPE.descr)


class WindowJudge:
    null_curve = NullCurve(power=3.5)  # windows without a profile were calibrated under this curve

    def fitted(self, stats: MotifStats) -> NDArray[np.bool_]:
        """No regression saw a window's bounds, so an E-value that is given decides alone."""
        return np.zeros(len(stats), bool)

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        return Evidence.zeros(len(hits), score=hits.score, **{name: hits.rows[name] for name in BORROWED})

    def is_plain(self, region: str, letters_a_residue: float) -> bool:
        """A profile's score has lost what composition alone earns, and a window's has not."""
        shares = np.array([*Counter(region).values()]) / len(region)
        few = len(region) >= 24 and np.exp(-shares @ np.log(shares)) < FEW_LETTERS
        return letters_a_residue < OWN_REPEAT and (few or is_one_word(region))


JUDGE = WindowJudge()
