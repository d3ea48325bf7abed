"""Fitting a motif's row of CAVs to its examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.builder.lineup import GAP, Lineup, Rows, letter_rows, line_up, line_up_letters
from cavscan.core import AMINO_ACIDS, Example
from cavscan.dictionary.selection import shared_words
from cavscan.errors import InputError
from cavscan.records import (
    FEATURE_LENGTH,
    FEATURES,
    MAX_COLUMNS,
    USUAL_SHARES,
    Columns,
    Features,
    Floats,
    Numbers,
    to_columns,
)

FLANK = 32
CONTEXT = 128  # the fewest residues that the model sees of a protein that has them
USUAL_LIKENESS = 0.5
PSEUDOCOUNTS = 5
NEARBY = 4  # columns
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


@dataclass(frozen=True)
class Mean:
    """The weighted mean of lined-up examples, whose letters are `segments`. Training, a search's rounds and discovery
    all make their motifs of one."""

    lineup: Lineup
    segments: Sequence[str]
    weights: Floats

    def of(self, kept: NDArray[np.bool_]) -> "Mean":
        """Of these examples alone. An example would score well against a mean that holds itself."""
        return replace(self, weights=self.weights * kept)

    @cached_property
    def sums(self) -> Floats:
        return self.lineup.sums(self.weights)

    @cached_property
    def rows(self) -> Rows:
        return letter_rows(self.segments, self.lineup.paths, self.lineup.width)

    @property
    def bits(self) -> Floats:
        return log_odds(self.rows, self.weights)

    @property
    def diversity(self) -> float:
        return float(self.weights.sum())

    @property
    def likeness(self) -> float:
        """The usual value counts as most of one more example, and is all that a single example has."""
        total, counted = 0.7 * USUAL_LIKENESS, 0.7
        for features, path, weight in zip(self.lineup.examples, self.lineup.paths, self.weights, strict=True):
            if len(self.weights) > 1 and (matched := path >= 0).any():
                own = features[matched] / np.float32(FEATURE_LENGTH)
                others = np.sign(self.sums[path[matched]] - weight * own)
                total, counted = total + weight * (others * own).sum(axis=1).mean() / FEATURES**0.5, counted + weight
        return float(total / counted)

    @property
    def conservation(self) -> Numbers:
        """In each column, by how much the examples' cosines with the others' mean pass those with any column nearby.

        Disordered regions align with high cosines too, but would do as well a few columns off.
        """
        total, shifts = np.zeros(self.lineup.width), np.delete(np.arange(-NEARBY, NEARBY + 1), NEARBY)
        for features, path, weight in zip(self.lineup.examples, self.lineup.paths, self.weights, strict=True):
            columns, own, others = path[path >= 0], features[path >= 0] / np.float32(FEATURE_LENGTH), self.sums.copy()
            others[columns] -= weight * own
            others = np.pad(others / (np.linalg.norm(others, axis=1, keepdims=True) + 1e-6), ((NEARBY,) * 2, (0, 0)))
            fit, *rivals = ((others[columns + NEARBY + shift] * own).sum(axis=1) for shift in (0, *shifts))
            total[columns] += weight * (fit - np.max(rivals, axis=0))
        return np.asarray(total / self.weights.sum())


def fit_profile(
    crops: Sequence[Crop], features: Sequence[Features], others: Sequence[str] = ()
) -> tuple[Columns, float, float]:
    """The columns, and the diversity and likeness of the examples.

    `others` are the segments of examples that were not embedded. They teach only the letters.
    """
    segments, weights = [each.segment for each in crops], example_weights(crops)
    lineup = line_up([rows[each.start : each.end] for each, rows in zip(crops, features, strict=True)], weights)
    mean = Mean(lineup, segments, weights)
    bits = mean.bits
    if others:
        more, hits = line_up_letters(bits, others)
        related = np.flatnonzero(hits.letter_score >= LEAST_BITS).tolist()
        bits = log_odds(np.vstack([mean.rows, more[related]]), segment_weights(segments + [others[n] for n in related]))
    return to_columns(mean.sums, bits)[:MAX_COLUMNS], mean.diversity, mean.likeness


def log_odds(rows: Rows, weights: Floats) -> Floats:
    """[column, amino acid], with pseudocounts from BLOSUM62."""
    cells = rows + (GAP + 1) * np.arange(width := rows.shape[1])
    counts = np.bincount(cells.ravel(), np.repeat(weights, width), (GAP + 1) * width).reshape(width, -1)
    usual, substitutes = blosum()
    counts = counts[:, :-1] + 1e-3 * usual
    total = counts.sum(axis=1, keepdims=True)
    seen, trust = counts / total, np.maximum(total - 0.7, 0)
    return np.asarray(
        np.log2((trust * seen + PSEUDOCOUNTS * seen @ substitutes) / (trust + PSEUDOCOUNTS) / usual), "f4"
    )


@cache
def blosum() -> tuple[Floats, Floats]:
    """The amino acids' usual frequencies, and for each the chances of those that replace it."""
    from Bio.Align import substitution_matrices

    half_bits = substitution_matrices.load("BLOSUM62")
    odds = 2 ** (np.array([[half_bits[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS]) / 2)
    usual = USUAL_SHARES
    return usual, odds * usual / (odds * usual).sum(axis=1, keepdims=True)
