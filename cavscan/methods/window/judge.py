"""Judging windows, which have no alignment and no letters: significance decides alone."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.calling import Judge
from cavscan.judge.significance import NullCurve
from cavscan.records import Hits, MotifStats, Numbers

FEW_LETTERS = 6  # as many equally common letters as would give a region its entropy


class WindowJudge(Judge):
    def fitted(self, stats: MotifStats) -> NDArray[np.bool_]:
        return np.zeros(len(stats), bool)

    def scores(self, hits: Hits) -> Numbers:
        return hits.score.astype(np.float64)

    def merits(self, scores: Numbers, odds: Numbers) -> Numbers:
        return scores

    def is_plain(self, region: str) -> bool:
        """A profile's score has lost what composition alone earns, and a window's has not."""
        shares = np.array([*Counter(region).values()]) / len(region)
        return (len(region) >= 24 and np.exp(-shares @ np.log(shares)) < FEW_LETTERS) or super().is_plain(region)


JUDGE = WindowJudge(NullCurve(power=3.5), {})  # saved windows were calibrated under this curve
