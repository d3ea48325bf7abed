"""Fitting a motif's row of CAVs to its examples."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cavscan.core import AMINO_ACIDS, Example
from cavscan.dictionary.selection import shared_words
from cavscan.errors import InputError
from cavscan.methods.profile.lineup import Lineup, line_up
from cavscan.records import (
    FEATURE_LENGTH,
    FEATURES,
    MAX_COLUMNS,
    USUAL_SHARES,
    Columns,
    Features,
    Floats,
    to_columns,
    to_letters,
)

FLANK = 32
CONTEXT = 128  # the fewest residues that the model sees of a protein that has them
USUAL_LIKENESS = 0.5
PSEUDOCOUNTS = 5


class Crop(NamedTuple):
    """An example with its flanks; it lies from `start` to `end` in `sequence`."""

    sequence: str
    start: int
    end: int

    @property
    def segment(self) -> str:
        return self.sequence[self.start : self.end]


def crop(example: Example) -> Crop:
    length = example.end - example.start
    if length > MAX_COLUMNS:
        raise InputError(
            f"the example of {example.motif.id} in {example.protein.id} has {length:,} residues, "
            f"over the limit of {MAX_COLUMNS:,} for a motif"
        )
    flank = max(FLANK, (CONTEXT - length) // 2)
    first = max(0, example.start - flank)
    return Crop(example.protein.sequence[first : example.end + flank], example.start - first, example.end - first)


def example_weights(crops: Sequence[Crop]) -> Floats:
    """Near duplicates share a weight of one."""
    return np.asarray(1 / shared_words([each.segment for each in crops]).sum(axis=1))


def fit_profile(crops: Sequence[Crop], features: Sequence[Features]) -> tuple[Columns, float, float]:
    """The columns, and the diversity and likeness of the examples."""
    weights = example_weights(crops)
    lineup = line_up([rows[each.start : each.end] for each, rows in zip(crops, features, strict=True)], weights)
    sums = lineup.sums(weights)
    columns = to_columns(sums, _letter_bits(lineup, crops, weights))
    return columns[:MAX_COLUMNS], float(weights.sum()), _likeness(lineup, sums, weights)


def _likeness(lineup: Lineup, sums: Floats, weights: Floats) -> float:
    """The usual value counts as most of one more example, and is all that a single example has."""
    total, counted = 0.7 * USUAL_LIKENESS, 0.7
    for features, path, weight in zip(lineup.examples, lineup.paths, weights, strict=True):
        if len(weights) > 1 and (matched := path >= 0).any():
            own = features[matched] / np.float32(FEATURE_LENGTH)
            total += weight * (np.sign(sums[path[matched]] - weight * own) * own).sum(axis=1).mean() / FEATURES**0.5
            counted += weight
    return float(total / counted)


def _letter_bits(lineup: Lineup, crops: Sequence[Crop], weights: Floats) -> Floats:
    """[column, amino acid] of log-odds, with pseudocounts from BLOSUM62."""
    counts = np.zeros((lineup.width, len(AMINO_ACIDS) + 1))
    for each, path, weight in zip(crops, lineup.paths, weights, strict=True):
        counts[path[path >= 0], to_letters(each.segment)[path >= 0]] += weight
    usual, substitutes = _blosum()
    counts = counts[:, :-1] + 1e-3 * usual
    total = counts.sum(axis=1, keepdims=True)
    seen, trust = counts / total, np.maximum(total - 0.7, 0)
    return np.asarray(
        np.log2((trust * seen + PSEUDOCOUNTS * seen @ substitutes) / (trust + PSEUDOCOUNTS) / usual), "f4"
    )


@cache
def _blosum() -> tuple[Floats, Floats]:
    """The amino acids' usual frequencies, and for each the chances of those that replace it."""
    from Bio.Align import substitution_matrices

    half_bits = substitution_matrices.load("BLOSUM62")
    odds = 2 ** (np.array([[half_bits[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS]) / 2)
    usual = USUAL_SHARES
    return usual, odds * usual / (odds * usual).sum(axis=1, keepdims=True)
