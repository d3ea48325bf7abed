"""Judging windows, which have no alignment and no letters: the significance of the check decides alone."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.evidence import Evidence, by_significance, is_one_word
from cavscan.judge.significance import NullCurve
from cavscan.records import Hits, MotifStats

FEW_LETTERS = 6  # as many equally common letters as would give a region its entropy


class WindowJudge:
    null_curve = NullCurve(power=3.5)  # saved windows were calibrated under this curve

    def fitted(self, stats: MotifStats) -> NDArray[np.bool_]:
        return np.zeros(len(stats), bool)

    def weigh(self, hits: Hits, stats: MotifStats) -> Evidence:
        scores, checks = hits.score.astype(np.float64), hits.letter_score.astype(np.float64)
        return by_significance(scores, self.null_curve.rates(checks, stats), stats)

    def is_plain(self, region: str, letters_a_residue: float) -> bool:
        """A profile's score has lost what composition alone earns, and a window's has not."""
        shares = np.array([*Counter(region).values()]) / len(region)
        return (len(region) >= 24 and np.exp(-shares @ np.log(shares)) < FEW_LETTERS) or is_one_word(region)


JUDGE = WindowJudge()
