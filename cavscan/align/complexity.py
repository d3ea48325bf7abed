"""Runs of a few letters, which look alike in any proteins."""

import numpy as np
from numpy.typing import NDArray

from cavscan.records import Numbers, to_letters

WINDOW, FEWEST = 24, 5  # residues, and the effective letters under which they are a run


def _effective(counts: NDArray[np.integer]) -> Numbers:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    return np.asarray(np.exp(-(shares * np.log(shares.clip(1e-9))).sum(axis=-1)))


def effective_letters(region: str) -> float:
    """As many equally common letters as would give it its entropy."""
    return float(_effective(np.bincount(to_letters(region))))


def uninformative(sequence: str) -> NDArray[np.bool_]:
    """For each residue, whether it is unknown or lies in a run."""
    found = np.isin(np.frombuffer(sequence.encode(), np.uint8), [*b"X*"])
    if len(sequence) >= WINDOW:
        sums = np.pad(np.eye(21, dtype=np.int32)[to_letters(sequence)].cumsum(axis=0), ((1, 0), (0, 0)))
        counts = sums[WINDOW:] - sums[:-WINDOW]
        found |= np.convolve((_effective(counts) < FEWEST) & (counts[:, -1] == 0), np.ones(WINDOW)) > 0
    return found
