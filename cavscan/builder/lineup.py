"""Lining up a motif's examples by their features, with no multiple alignment to start from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cavscan.core import AMINO_ACIDS
from cavscan.native.alignment import Costs, SignedTarget, Target, Tasks, Vectors, align, best_path
from cavscan.records import FEATURE_LENGTH, FEATURES, Features, Floats, Hits, Residues, to_columns, to_letters

ROUNDS = 3
LINING_UP = Costs(bias=0.0, gap=5.0, extend=0.8)  # an example, known to belong, aligns from end to end
BY_LETTERS = Costs(gain=0.0, bias=0.0, gap=5.0, extend=0.5, end=0.3, letter_weight=1.0, second_copy=1e4)
GAP = len(AMINO_ACIDS)

Path = NDArray[np.signedinteger]  # for each residue of an example its column, or -1
Rows = NDArray[np.uint8]  # [example, column]: a place in AMINO_ACIDS, or GAP


@dataclass(frozen=True)
class Lineup:
    """Examples' features, and where each residue goes among `width` columns."""

    examples: Sequence[Features]
    paths: Sequence[Path]
    width: int

    def sums(self, weights: Floats) -> Floats:
        """Each column's weighted sum of unit features."""
        sums = np.zeros((self.width, FEATURES), np.float32)
        for features, path, weight in zip(self.examples, self.paths, weights, strict=True):
            if weight:
                sums[path[path >= 0]] += features[path >= 0] * np.float32(weight / FEATURE_LENGTH)
        return sums


def line_up(examples: Sequence[Features], weights: Floats) -> Lineup:
    """Start from a typical example; then, in turns, align all to the columns' means and revise the columns."""
    sums = examples[_typical(examples)].astype(np.float32)
    if len(examples) == 1:
        return Lineup(examples, [np.arange(len(sums), dtype=np.int32)], len(sums))
    targets = [Target(features) for features in examples]
    for turn in range(ROUNDS):
        columns = to_columns(sums)
        lineup = Lineup(examples, [best_path(columns, target, LINING_UP) for target in targets], len(columns))
        if turn < ROUNDS - 1:
            lineup = _widened(lineup)
        lineup = _narrowed(lineup)
        sums = lineup.sums(weights)
    return lineup


def letter_rows(segments: Sequence[str], paths: Sequence[Path], width: int) -> Rows:
    rows = np.full((len(segments), width + 1), GAP, np.uint8)
    for row, segment, path in zip(rows, segments, paths, strict=True):
        row[path] = to_letters(segment)
    return rows[:, :-1]


def line_up_letters(bits: Floats, segments: Sequence[str]) -> tuple[Rows, Hits]:
    """Segments that have no features, in the columns of these log-odds, and each one's alignment."""
    blank, lengths = np.zeros((len(bits), FEATURES), np.int8), np.array([*map(len, segments)], np.int64)
    letters = np.frombuffer("".join(segments).encode(), np.uint8)
    target = SignedTarget(Residues(np.zeros((len(letters), FEATURES // 8), np.uint8), letters), Vectors(blank))
    tasks = Tasks.zeros(len(segments), origin=lengths.cumsum() - lengths, count=len(bits), end=lengths, most=1)
    tasks.least = -np.inf
    hits = align(to_columns(blank, bits), target, tasks, BY_LETTERS)
    aligned = [segment[start:end] for segment, start, end in zip(segments, hits.start, hits.end, strict=True)]
    return letter_rows(aligned, [*map(hits.path_of, range(len(hits)))], len(bits)), hits


def _typical(examples: Sequence[Features]) -> int:
    """Of the examples near the median length, the one most like the others."""
    means = np.array([features.sum(axis=0, dtype=np.int32) for features in examples], np.float32)
    means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-6
    lengths = np.log([len(features) for features in examples])
    return int((means @ means.mean(axis=0) - np.abs(lengths - np.quantile(lengths, 0.6))).argmax())


def _widened(lineup: Lineup) -> Lineup:
    """With new columns wherever most examples have residues between two columns or beyond an end."""
    inserted = np.zeros((len(lineup.paths), lineup.width + 1), np.int32)  # residues before each column
    for counts, path in zip(inserted, lineup.paths, strict=True):
        matched = np.flatnonzero(path >= 0)
        counts[path[matched]] = np.diff(matched, prepend=-1) - 1
        counts[path[matched[-1]] + 1] = len(path) - 1 - matched[-1]
    added = np.sort(inserted, axis=0)[(len(inserted) - 1) // 2]
    place = np.arange(lineup.width + 1) + np.cumsum(added)  # each old column's new number
    paths = []
    for counts, path in zip(inserted, lineup.paths, strict=True):
        new = np.where(path >= 0, place[path], -1).astype(np.int32)
        for column in np.flatnonzero(np.minimum(counts, added)):
            taken = min(counts[column], added[column])
            after = np.flatnonzero(path == column)
            residue = after[0] if len(after) else len(path) - counts[column] + taken
            last = place[column] if len(after) else place[column] - added[column] + taken
            new[residue - taken : residue] = np.arange(last - taken, last)
        paths.append(new)
    return Lineup(lineup.examples, paths, int(place[-1]))


def _narrowed(lineup: Lineup) -> Lineup:
    """Without the columns that most examples lack."""
    held = np.bincount(np.concatenate(lineup.paths) + 1, minlength=lineup.width + 1)[1:]
    kept = held >= min(0.4 * len(lineup.paths), np.median(held[held > 0]))
    place = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
    return Lineup(lineup.examples, [place[path] for path in lineup.paths], int(kept.sum()))
