"""Judging windows. A mean knows little of order, so a window takes its evidence from the hit of a profile in it."""

from collections import Counter

import numpy as np

from cavscan.bundle import judging
from cavscan.judge.evidence import Evidence, is_one_word
from cavscan.judge.regression import Flags, Rules
from cavscan.judge.significance import NullCurve
from cavscan.records import Field, Hits, MotifStats, Numbers

FEW_LETTERS = 6  # as many equally common letters as would give a region its entropy
BORROWED = "bits", "presence", "merit", "identity"


class Peaks(Hits):
    """Windows as hits, each with the evidence for it. The score is the CAV's."""

    bits = Field(np.float64)
    presence = Field(np.float64)
    merit = Field(np.float64)
    identity = Field(np.float64)


Peaks.DTYPE = np.dtype(Hits.DTYPE.descr + Peaks.DTYPE.descr)


class WindowJudge:
    null_curve = NullCurve(power=3.5)  # windows without a profile were calibrated under this curve

    @property
    def rules(self) -> Rules:
        return judging().rules

    def fitted(self, stats: MotifStats) -> Flags:
        """No regression saw a window's bounds, so an E-value that is given decides alone."""
        return np.zeros(len(stats), bool)

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        return Evidence.zeros(len(hits), **{name: hits.rows[name] for name in BORROWED})

    def scores(self, hits: Hits, bits: Numbers) -> Numbers:
        """The paper's, by which it ranks windows."""
        return hits.score.astype(np.float64)

    def is_plain(self, region: str) -> bool:
        """A profile's score has lost what composition alone earns, and a window's has not."""
        shares = np.array([*Counter(region).values()]) / len(region)
        few = len(region) >= 24 and np.exp(-shares @ np.log(shares)) < FEW_LETTERS
        return few or is_one_word(region, self.rules)


JUDGE = WindowJudge()
