"""Which of a protein's windows may be called for one motif, and what speaks for each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.evidence import DEFAULT_PRESENCE, Evidence, by_significance
from cavscan.judge.significance import STANDARD_LENGTH
from cavscan.methods.window.judge import BORROWED, JUDGE, Peaks
from cavscan.records import Floats, Hits, MotifStats

_NO_MERIT = -1000.0  # under that of any hit


def window_starts(length: int, window: int) -> list[int]:
    """Every half window, and one more that ends at the C-terminus if those fall short of it."""
    last = max(0, length - window)
    return [*range(0, last, max(1, window // 2)), last] if length else []


class Scored(NamedTuple):
    """The CAV's scores for the windows of `size` in a protein of `length`."""

    values: Floats
    size: int
    length: int

    def windows(self) -> Peaks:
        """With no evidence, a window is as common as a peak can be, and ranks by its score."""
        starts = np.array(window_starts(self.length, self.size))
        windows = Peaks.zeros(len(starts), start=starts, end=(starts + self.size).clip(max=self.length))
        windows.score, windows.merit = self.values, _NO_MERIT + self.values
        windows.bits, windows.identity = np.log2(self.size / STANDARD_LENGTH), np.inf
        return windows

    def is_peak(self) -> NDArray[np.bool_]:
        """Whether each window scores above 0 and above both neighbours."""
        around = np.pad(self.values, 1)
        return np.asarray((self.values > around[:-2].clip(0)) & (self.values >= around[2:]))

    def track(self) -> Floats:
        """The mean over the windows that cover each residue."""
        sums, counts = np.zeros((2, self.length), np.float32)
        for start, score in zip(window_starts(self.length, self.size), self.values, strict=True):
            sums[start : start + self.size] += score
            counts[start : start + self.size] += 1
        return np.asarray(sums / counts)


def by_profile(scored: Scored, hits: Hits, evidence: Evidence) -> Peaks:
    """Each hit, the best first, lends its evidence to the best free peak that shares half of the shorter with it.

    Copies side by side make one peak between them, so a hit that claims its region may take any window above 0.
    """
    windows, is_peak = scored.windows(), scored.is_peak()
    free = scored.values > 0
    for index in np.lexsort((-evidence.bits, -evidence.presence)).tolist():
        start, end = hits.start[index], hits.end[index]
        shared = np.minimum(windows.end, end) - np.maximum(windows.start, start)
        fitting = free & (2 * shared >= np.minimum(windows.end - windows.start, end - start))
        if (fitting := fitting & (is_peak | (evidence.presence[index] >= DEFAULT_PRESENCE))).any():
            best = np.where(fitting, scored.values, 0).argmax()
            free[best] = False
            windows.letter_score[best], windows.bias[best] = hits.letter_score[index], hits.bias[index]
            for name in BORROWED:
                windows.rows[name][best] = evidence.rows[name][index]
    return windows[is_peak | (~free & (scored.values > 0))]


def by_check(scored: Scored, checks: Floats, stats: MotifStats) -> Peaks:
    """A motif of format 1 or 2 has no profile, but a calibrated direction whose scores are `checks`."""
    windows, values = scored.windows(), checks.astype(np.float64)
    evidence = by_significance(JUDGE.null_curve(values, stats), stats)
    for name in BORROWED:
        windows.rows[name] = evidence.rows[name]
    return windows[scored.is_peak()]
