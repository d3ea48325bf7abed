"""Bindings of align.h: rows of CAVs against proteins. One of the two has whole vectors, and the other their signs."""

import ctypes
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cavscan.native import BYTE_LANES, aligned, array, call, real, work_space
from cavscan.records import COLUMN, FEATURES, LETTER_BITS, Columns, Features, Field, Floats, Hits, Residues, Table

PLANES = FEATURES // 4  # of 16 bytes each, in the tables of one vector


class Tasks(Table):
    """Where to look for motifs. Their hits get `motif` and `protein` as they are."""

    origin = Field(np.int64)  # where the protein starts among the target's residues
    motif = Field(np.int32)
    protein = Field(np.int32)
    first = Field(np.int32)  # the motif is `count` columns from this one
    count = Field(np.int32)
    start = Field(np.int32)  # the residues to search, counted from the protein's start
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
    least: float = 0.0  # the lowest score of a hit that a filter's task keeps

    @cached_property
    def packed(self) -> ctypes.c_void_p:
        return array(
            np.array([*(real(cost).value for cost in astuple(self)[:-1]), *LETTER_BITS], np.float32), np.float32
        )


SCANNING = Costs()


class _Scoring(ctypes.Structure):
    _fields_ = [(name, ctypes.c_void_p) for name in ("tables", "units", "signs", "letters")]


class Vectors:
    """Laid out for the kernels, which score two at a time and so read one past the end."""

    def __init__(self, vectors: Features) -> None:
        if vectors.shape[1:] != (FEATURES,):
            raise ValueError(f"vectors of shape {vectors.shape} do not have {FEATURES} features")
        self.count, tables = len(vectors), aligned(len(vectors) + 1, PLANES, 16, dtype=np.uint8)
        tables[-1], self.arrays = 0, (array(tables, np.uint8), array(np.zeros(len(tables), np.float32), np.float32))
        call("tabulate_vectors", array(vectors, np.int8), self.count, *self.arrays)


class Target:
    """Residues with their whole features, for the signs of any columns. Letters are scored if there is a sequence."""

    columns: int | None = None
    arrays: tuple[ctypes.c_void_p | None, ...]

    def __init__(self, features: Features, sequence: str = "") -> None:
        if len(sequence) not in (0, len(features)):
            raise ValueError(f"{len(features)} features are not those of {len(sequence)} residues")
        self.length, self.letters = len(features), np.frombuffer(sequence.ljust(len(features)).encode("ascii"), "u1")
        self.arrays = *Vectors(features).arrays, None, array(self.letters, np.uint8)


class SignedTarget(Target):
    """Residues with only their signs, for columns that have these whole vectors."""

    def __init__(self, residues: Residues, vectors: Vectors) -> None:
        self.length, self.letters, self.columns = len(residues.letters), residues.letters, vectors.count
        signs = array(residues.signs, np.uint8, self.length * FEATURES // 8)
        self.arrays = *vectors.arrays, signs, array(self.letters, np.uint8)


def _arguments(
    columns: Columns, target: Target, tasks: Tasks, costs: Costs
) -> tuple[ctypes.Structure, ctypes.c_void_p, ctypes.c_void_p]:
    count, start, end = tasks.count.astype(np.int64), tasks.origin + tasks.start, tasks.origin + tasks.end
    inside = (start >= 0) & (start <= end) & (end <= target.length) & (tasks.most >= 0)
    inside &= (count > 0) & (tasks.first >= 0) & (tasks.first + count <= len(columns))
    if not inside.all() or target.columns not in (None, len(columns)):
        raise ValueError("a task lies outside the protein or the columns")
    # A residue has two rows of words and two more words. The columns take under 48 rows, and their tables 256.
    rows = 2 * (end - start) + 48 + (PLANES * 4 if target.columns else 0)
    words = int((rows * (count + BYTE_LANES + 1)).max(initial=0)) + (128 * PLANES * 4 if target.columns else 4096)
    return _Scoring(*target.arrays), costs.packed, work_space(words)


def align(columns: Columns, target: Target, tasks: Tasks, costs: Costs = SCANNING) -> Hits:
    """For each task the best alignment, then the best on each side of it, and so on."""
    inputs = array(columns, COLUMN), array(tasks.rows, Tasks.DTYPE), len(tasks)
    checked = _arguments(columns, target, tasks, costs)
    rows, paths = np.empty(tasks.most.sum(), Hits.DTYPE), np.empty((tasks.end - tasks.start).sum(), np.int16)
    hits = Hits(rows[: call("align", *inputs, *checked, array(rows, Hits.DTYPE), array(paths, np.int16))].copy())
    hits.paths = paths[: (hits.end - hits.start).sum()].copy()
    return hits


def whole(columns: Columns, target: Target, most: int = 1, least: float = -np.inf) -> Tasks:
    """The task of aligning all of the columns to all of the target."""
    return Tasks.zeros(1, count=len(columns), end=target.length, most=most, least=least)


def best_path(columns: Columns, target: Target, costs: Costs = SCANNING, least: float = -np.inf) -> NDArray[np.int32]:
    """For each residue its column in the best alignment, or -1."""
    path, hits = np.full(target.length, -1, np.int32), align(columns, target, whole(columns, target, 1, least), costs)
    if len(hits):
        path[hits.start[0] : hits.end[0]] = hits.paths
    return path


def column_scores(columns: Columns, target: Target, costs: Costs = SCANNING) -> Floats:
    """[column, residue]: the score of every residue in every column. Rounding moves each by about 0.07 points."""
    scores, task = np.empty((len(columns), target.length), np.float32), whole(columns, target)
    inputs = array(columns, COLUMN), array(task.rows, Tasks.DTYPE), *_arguments(columns, target, task, costs)
    call("score_columns", *inputs, array(scores, np.float32))
    return scores
