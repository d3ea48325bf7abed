"""A motif's evidence along a protein."""

import numpy as np

from cavscan.native.alignment import Target, column_scores
from cavscan.records import Columns, Features, Floats

_TRACK_REACH = 4  # residues on each side that a track's value is averaged over


def profile_track(columns: Columns, features: Features) -> Floats:
    """At each residue, the best mean score of nine neighbouring residues in nine neighbouring columns."""
    reach = min(_TRACK_REACH, (len(columns) - 1) // 2)
    width, track = 2 * reach + 1, np.empty(len(features), np.float32)
    padded = np.pad(features, ((reach, reach), (0, 0)))
    for start in range(0, len(features), 1024):
        scores = column_scores(columns, Target(padded[start : start + 1024 + 2 * reach]))
        rows, count = len(columns) - 2 * reach, scores.shape[1] - 2 * reach
        sums = sum(scores[step : step + rows, step : step + count] for step in range(width))
        track[start : start + count] = np.max(sums, axis=0) / width
    return track
