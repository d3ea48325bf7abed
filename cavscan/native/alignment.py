"""Bindings of align.h: rows of CAVs against the features of a protein."""

import ctypes
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cavscan.native import BYTE_LANES, aligned, array, call, real, work_space
from cavscan.native.search import PLANES
from cavscan.records import (
    COLUMN,
    FEATURES,
    LETTER_BITS,
    Columns,
    Features,
    Field,
    Floats,
    Hits,
    Table,
    to_letters,
)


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
        # The kernel scores two residues at a time, and so reads one past the end.
        tables, units = aligned(self.length + 1, PLANES, 16, dtype=np.uint8), np.zeros(self.length + 1, np.float32)
        tables[-1], letters = 0, to_letters(sequence.ljust(self.length + 1))
        self.arrays = array(tables, np.uint8), array(units, np.float32), array(letters, np.uint8)
        call("tabulate_residues", array(features, np.int8), self.length, *self.arrays[:2])


def _work(tasks: Tasks) -> ctypes.c_void_p:
    """A residue has two rows of words and one more word. The columns themselves take under 48 rows."""
    row = tasks.count.astype(np.int64) + BYTE_LANES
    return work_space(int(((2 * (tasks.end - tasks.start) + 48) * (row + 1)).max(initial=0)) + 4096)


def align(
    columns: Columns, target: Target, tasks: Tasks, costs: Costs = SCANNING, path: NDArray[np.int32] | None = None
) -> Hits:
    """For each task the best alignment, then the best on each side of it, and so on. `path` gets residues' columns."""
    count, start, end = tasks.count.astype(np.int64), tasks.start, tasks.end
    inside = (start >= 0) & (start <= end) & (end <= target.length) & (tasks.most >= 0)
    if not (inside & (count > 0) & (tasks.first >= 0) & (tasks.first + count <= len(columns))).all():
        raise ValueError("a task lies outside the protein or the columns")
    hits = np.empty(tasks.most.sum(), Hits.DTYPE)
    inputs = array(columns, COLUMN), array(tasks.rows, Tasks.DTYPE), len(tasks), *target.arrays, costs.packed
    outputs = array(hits, Hits.DTYPE), None if path is None else array(path, np.int32, target.length)
    return Hits(hits[: call("align", *inputs, _work(tasks), *outputs)].copy())


def column_scores(columns: Columns, target: Target, costs: Costs = SCANNING) -> Floats:
    """[column, residue]: the score of every residue in every column. Rounding moves each by about 0.07 points."""
    scores = np.empty((len(columns), target.length), np.float32)
    task = Tasks.zeros(1, count=len(columns), end=target.length)
    inputs = array(columns, COLUMN, 1), array(task.rows, Tasks.DTYPE), *target.arrays, costs.packed
    call("score_columns", *inputs, _work(task), array(scores, np.float32))
    return scores
