"""Bindings of align.h and prefilter.h: rows of CAVs against the features of a protein."""

import ctypes
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cavscan.native import OPERAND, PANEL, aligned, array, call, real, work_space
from cavscan.native.transformer import Matrix
from cavscan.records import (
    COLUMN,
    FEATURES,
    LETTER_BITS,
    MAX_COLUMNS,
    Columns,
    Features,
    Field,
    Floats,
    Hits,
    Table,
    to_letters,
)

GRID = 32  # a task starts at a multiple of this, which every build's panel divides
BLOCK = 8  # columns, or residues, that the prefilter pools
_UNIT = 256  # integer steps in one point of score


class Tasks(Table):
    """Where to look for motifs."""

    motif = Field(np.int32)
    first = Field(np.int32)  # the motif is `count` columns from this one
    count = Field(np.int32)
    start = Field(np.int32)  # the residues to search
    end = Field(np.int32)
    most = Field(np.int32)  # hits to keep
    least = Field(np.float32)  # their lowest score


@dataclass(frozen=True)
class Costs:
    """A residue in a column scores `gain` * cosine - `bias`, and at least `floor`."""

    gain: float = 20.0
    bias: float = 4.0
    floor: float = -3.0
    gap: float = 7.0
    extend: float = 0.7
    end: float = 1.0  # for each column that is missing at an end
    end_limit: float = 8.0  # for all of them
    second_copy: float = 10.0  # what two alignments must gain over one with a long insertion, gaps aside
    letter_weight: float = 0.0  # points for a bit of the letters
    letter_gap: float = 4.0  # bits
    letter_extend: float = 0.5

    @cached_property
    def packed(self) -> ctypes.c_void_p:
        return array(np.array([*(real(cost).value for cost in astuple(self)), *LETTER_BITS], np.float32), np.float32)


SCANNING = Costs()


class Target:
    """A protein's features, and its sequence if letters are to be scored, laid out for the kernels."""

    def __init__(self, features: Features, sequence: str = "") -> None:
        self.length = len(features)
        if features.shape[1:] != (FEATURES,) or len(sequence) not in (0, self.length):
            raise ValueError(f"features of shape {features.shape} are not those of {len(sequence)} residues")
        self.letters = array(to_letters(sequence.ljust(self.length)), np.uint8)
        self.padded = self.length + -self.length % PANEL
        self.words = array(aligned(self.padded, FEATURES, dtype=OPERAND), OPERAND)
        call("pack_features", array(features, np.int8), self.length, self.words)


def align(
    columns: Columns, target: Target, tasks: Tasks, costs: Costs = SCANNING, path: NDArray[np.int32] | None = None
) -> Hits:
    """For each task the best alignment, then the best on each side of it, and so on. `path` gets residues' columns."""
    count, start, end = tasks.count.astype(np.int64), tasks.start, tasks.end
    inside = (start >= 0) & (start % GRID == 0) & (start <= end) & (end <= target.length) & (tasks.most >= 0)
    if not (inside & (count > 0) & (tasks.first >= 0) & (tasks.first + count <= len(columns))).all():
        raise ValueError("a task lies outside the protein or the columns")
    work = work_space(int(((2 * count + 4) * (end - start + 2 * PANEL)).max(initial=0)))
    hits = np.empty(tasks.most.sum(), Hits.DTYPE)
    inputs = array(columns, COLUMN), array(tasks.rows, Tasks.DTYPE), len(tasks), target.words, target.letters
    outputs = array(hits, Hits.DTYPE), None if path is None else array(path, np.int32, target.length)
    return Hits(hits[: call("align", *inputs, costs.packed, work, *outputs)].copy())


def column_scores(columns: Columns, target: Target, costs: Costs = SCANNING) -> Floats:
    """[column, residue]: the score of every residue in every column."""
    scores = np.empty((len(columns), target.padded), np.int32)
    inputs = array(columns, COLUMN), len(columns), target.words, target.padded // PANEL, costs.packed
    call("score_columns", *inputs, array(scores, np.int32), target.padded)
    return np.divide(scores[:, : target.length], _UNIT, dtype=np.float32)


class ColumnBlocks:
    """The directions of the BLOCK columns from each of `firsts`. A block's owner is the number of its motif."""

    def __init__(self, columns: Columns, firsts: NDArray[np.int64], owners: NDArray[np.int32], motifs: int) -> None:
        if not ((firsts >= 0) & (firsts + BLOCK <= len(columns)) & (owners >= 0) & (owners < motifs)).all():
            raise ValueError("a block lies outside the columns or the motifs")
        padding, self._motifs = (0, -len(firsts) % 8), motifs
        self._matrix = Matrix(len(firsts) + padding[1], FEATURES)
        self._owners = array(np.pad(owners, padding, constant_values=motifs), np.int32, self._matrix.rows)
        call("pool_columns", self._matrix, array(columns, COLUMN), array(np.pad(firsts, padding), np.int64))

    def chains(self, target: Target, link_cost: float, shift_cost: float) -> Floats:
        """For each motif, the best chain of its blocks along the target's, which start half a BLOCK apart."""
        best, work = np.zeros(self._motifs + 1, np.float32), work_space(10 * (target.padded + PANEL))
        inputs = self._matrix, self._owners, target.words, target.length, real(link_cost), real(shift_cost)
        call("chain_blocks", *inputs, work, array(best, np.float32))
        return best[:-1]


def letter_stretches(columns: Columns, starts: NDArray[np.int64], ends: NDArray[np.int64], sequence: str) -> Floats:
    """For each motif, the bits of the best stretch of letters without gaps. The count stops at about 120."""
    if not ((starts >= 0) & (starts < ends) & (ends <= len(columns)) & (ends - starts <= MAX_COLUMNS)).all():
        raise ValueError("a motif lies outside the columns")
    best, work = np.empty(len(starts), np.uint8), work_space(21 * (MAX_COLUMNS + 128) // 4)
    motifs = array(columns, COLUMN), array(starts, np.int64), array(ends, np.int64, len(starts)), len(starts)
    call("letter_stretches", *motifs, array(to_letters(sequence), np.uint8), len(sequence), work, array(best, np.uint8))
    return np.asarray(best / 2, np.float32)
