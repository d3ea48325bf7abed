"""Measuring a profile against the background."""

from collections.abc import Sequence

import numpy as np

from cavscan.judge.significance import QUANTILES, surplus_letters
from cavscan.native.alignment import Target, Tasks, align
from cavscan.records import PIECE, Columns, Features

LEAST_SPREAD = 2.0


class Calibrator:
    """`features` are those of `sequence`, which is pieces of background end to end."""

    def __init__(self, features: Sequence[Features], sequence: str) -> None:
        self._target = Target(np.concatenate(features), sequence)

    def __call__(self, columns: Columns) -> tuple[float, float]:
        """The motif's location and spread, from its best hit in each piece."""
        starts = np.arange(0, self._target.length, PIECE)
        tasks = Tasks.zeros(len(starts), origin=starts, count=len(columns), end=PIECE, most=1, least=-np.inf)
        hits = align(columns, self._target, tasks)
        # Real background holds true copies of common motifs.
        chance = surplus_letters(hits) == 0
        low, high = np.quantile((hits[chance] if chance.mean() > 0.5 else hits).total, QUANTILES).tolist()
        return high, max(high - low, LEAST_SPREAD)
