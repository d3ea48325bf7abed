"""The amino acids that a column allows, from the few that its examples show.

A linear motif's columns are mostly free, or else held to one letter or one chemical class. A mixture of Dirichlet
priors says so: it flattens a column whose letters have nothing in common, and completes a class from a part of it.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cavscan.align.pattern import OUTSIDE, UNKNOWN
from cavscan.align.sites import FLANK
from cavscan.builder.fitting import blosum
from cavscan.core import AMINO_ACIDS
from cavscan.records import Floats, Numbers

_CLASSES = "IV ILV ILM ILVM ILVMF ILVMFYWAC FY FYW FYWLM DE KR ST DEST GAS ASTVC KRQH DENQSG PASGT"
_EXCEPTIONS = 0.1  # the share of a held column's letters that are substitutes
_FREE_FLANK = 25  # times the odds that one of the motif's own columns is free


@cache
def _mixture() -> tuple[Numbers, Numbers]:
    """The components' shares, and their pseudocounts. The first is that of a free column."""
    usual, substitutes = blosum()
    classes = np.array([[letter in each for letter in AMINO_ACIDS] for each in _CLASSES.split()]) * usual
    loosened = (1 - _EXCEPTIONS) * np.eye(UNKNOWN) + _EXCEPTIONS * substitutes
    kinds = [
        (0.35, 50 * usual[None]),
        (0.1, 4 * usual[None]),
        (0.2, 5 * loosened),
        (0.15, 10 * substitutes),
        (0.2, 8 * classes / classes.sum(axis=1, keepdims=True) @ loosened),
    ]
    shares = np.concatenate([np.full(len(priors), share / len(priors)) for share, priors in kinds])
    return shares, np.concatenate([priors for _, priors in kinds])


def counted(windows: NDArray[np.uint8], weights: Numbers) -> Numbers:
    """[column, amino acid], from [example, column] of letters."""
    return np.asarray(np.tensordot(weights, windows[..., None] == np.arange(UNKNOWN), 1))


def log_odds(counts: Numbers) -> Floats:
    """From the counts of a motif's columns with their flanks, the `letters` of its Scoring."""
    from scipy.special import gammaln

    (shares, priors), usual = _mixture(), blosum()[0]
    totals, fits = counts.sum(axis=1)[:, None] + priors.sum(axis=1), np.zeros((len(counts), len(priors)))
    columns, letters = np.nonzero(counts)
    np.add.at(fits, columns, gammaln(counts[columns, letters, None] + priors.T[letters]) - gammaln(priors.T)[letters])
    fits += np.log(shares) + gammaln(priors.sum(axis=1)) - gammaln(totals)
    fits[[*range(FLANK), *range(-FLANK, 0)], 0] += np.log(_FREE_FLANK)
    chances = np.exp(fits - fits.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True) * totals
    table = np.zeros((len(counts), OUTSIDE + 1), np.float32)
    table[:, :UNKNOWN] = np.log((chances @ priors + chances.sum(axis=1, keepdims=True) * counts) / usual)
    table[:, UNKNOWN:] = (table[:, :UNKNOWN] @ usual)[:, None]  # as a random letter would score
    return table
