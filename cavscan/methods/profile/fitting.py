"""Fitting a motif's row of CAVs to its examples."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cavscan.core import AMINO_ACIDS, Example
from cavscan.dictionary.selection import shared_words
from cavscan.errors import InputError
from cavscan.methods.profile.lineup import GAP, Lineup, Rows, letter_rows, line_up, line_up_letters
from cavscan.records import (
    FEATURE_LENGTH,
    FEATURES,
    MAX_COLUMNS,
    USUAL_SHARES,
    Columns,
    Features,
    Floats,
    to_columns,
)

FLANK = 32
CONTEXT = 128  # the fewest residues that the model sees of a protein that has them
USUAL_LIKENESS = 0.5
PSEUDOCOUNTS = 5
LEAST_BITS = 8  # letters alone cannot place an example that scores less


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
    return segment_weights([each.segment for each in crops])


def segment_weights(segments: Sequence[str]) -> Floats:
    """Near duplicates share a weight of one."""
    return np.asarray(1 / shared_words(segments).sum(axis=1))


def fit_profile(
    crops: Sequence[Crop], features: Sequence[Features], others: Sequence[str] = ()
) -> tuple[Columns, float, float]:
    """The columns, and the diversity and likeness of the examples.

    `others` are the segments of examples that were not embedded. They teach only the letters.
    """
    weights = example_weights(crops)
    lineup = line_up([rows[each.start : each.end] for each, rows in zip(crops, features, strict=True)], weights)
    sums = lineup.sums(weights)
    segments = [each.segment for each in crops]
    rows = letter_rows(segments, lineup.paths, lineup.width)
    bits = log_odds(rows, weights)
    if others:
        more, hits = line_up_letters(bits, others)
        related = np.flatnonzero(hits.letter_score >= LEAST_BITS)
        bits = log_odds(np.vstack([rows, more[related]]), segment_weights(segments + [others[n] for n in related]))
    columns = to_columns(sums, bits)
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
    return log_odds(letter_rows([each.segment for each in crops], lineup.paths, lineup.width), weights)


def log_odds(rows: Rows, weights: Floats) -> Floats:
    """[column, amino acid], with pseudocounts from BLOSUM62."""
    cells = rows + (GAP + 1) * np.arange(width := rows.shape[1])
    counts = np.bincount(cells.ravel(), np.repeat(weights, width), (GAP + 1) * width).reshape(width, -1)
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
