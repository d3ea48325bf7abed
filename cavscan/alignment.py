"""Aligning rows of CAVs to the features of a protein."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan import native
from cavscan.core import AMINO_ACIDS
from cavscan.native import Floats

FEATURES = 256
FEATURE_LENGTH = 512  # a residue's features have this Euclidean length, which fills 8 bits
MAX_COLUMNS = 4000
GRID = 32  # a task starts at a multiple of this, which every build's panel divides
_UNIT = 256

Features = NDArray[np.int8]  # [residue, FEATURES]
Columns = NDArray[Any]  # of COLUMN
Hits = NDArray[Any]  # of HIT

COLUMN = np.dtype(
    [
        ("signs", np.uint8, FEATURES // 8),  # the CAV, one bit a feature, lowest bit first: 1 is +1 and 0 is -1
        ("letters", np.uint64),  # three bits for each of AMINO_ACIDS, lowest first: its place in LETTER_BITS
    ]
)
LETTER_BITS = np.array([-3.0, -1.9, -1.1, -0.4, 0.4, 1.3, 2.3, 3.6], np.float32)

HIT = np.dtype(
    [
        *((name, "i4") for name in ("motif", "start", "end", "first_column", "end_column")),
        ("matched", "i4"),  # residues that lie in a column
        ("holes", "i4", (3, 2)),  # the starts and ends of long insertions, where another domain may nest
        ("score", "f4"),  # from the CAVs
        ("letter_score", "f4"),  # the amino acids' log-odds over the best part of the same alignment, in bits
        ("bias", "f4"),  # the bits that the same letters would earn in any order
    ]
)
TASK = np.dtype(
    [
        *((name, "i4") for name in ("motif", "first", "count")),  # the motif is `count` columns from `first`
        *((name, "i4") for name in ("start", "end")),  # the residues to search
        ("most", "i4"),  # hits to keep
        ("least", "f4"),  # their lowest score
    ]
)

GAIN, BIAS = 20.0, 4.0  # a residue in a column scores GAIN * cosine - BIAS


def _costs(bias: float, gap: float, extend: float) -> Floats:
    floor, end, end_limit = -3, 1, 8  # a residue's lowest score; the cost of a column missing at an end, and of all
    letter_gap, letter_extend = 4, 0.5
    return np.array([GAIN, bias, floor, gap, extend, end, end_limit, letter_gap, letter_extend, *LETTER_BITS], "f4")


SEARCHING = _costs(BIAS, gap=7, extend=0.7)
LINING_UP = _costs(0, gap=5, extend=0.8)  # an example, known to belong, aligns from end to end

_PLACES = np.full(256, len(AMINO_ACIDS), np.uint8)
_PLACES[list(AMINO_ACIDS.encode())] = range(len(AMINO_ACIDS))
_thread = threading.local()


def to_letters(sequence: str) -> NDArray[np.uint8]:
    """Each residue's place in AMINO_ACIDS, or 20."""
    return _PLACES[np.frombuffer(sequence.encode("ascii", "replace"), np.uint8)]


class Query:
    """A protein's features, and its sequence if letters are to be scored, laid out for the kernels."""

    def __init__(self, features: Features, sequence: str = "") -> None:
        self.length = len(features)
        self.letters = to_letters(sequence.ljust(self.length))
        self.padded = self.length + -self.length % native.PANEL
        self.words = native.aligned(self.padded, FEATURES, dtype=np.int8 if native.BUILD == "vnni" else np.float32)
        native.call("pack_features", np.ascontiguousarray(features, np.int8), self.length, self.words)


def work_space(size: int) -> NDArray[np.int32]:
    """This thread's scratch memory."""
    if len(getattr(_thread, "work", ())) < size:
        _thread.work = native.aligned(size, dtype=np.int32)
    return np.asarray(_thread.work)


def align(
    columns: Columns,
    query: Query,
    tasks: NDArray[Any],
    costs: Floats = SEARCHING,
    path: NDArray[np.int32] | None = None,
) -> Hits:
    """For each task the best alignment, then the best on each side of it, and so on. `path` gets residues' columns."""
    if not len(tasks):
        return np.empty(0, HIT)
    count, start, end = tasks["count"].astype(np.int64), tasks["start"], tasks["end"]
    inside = (start >= 0) & (start % GRID == 0) & (start <= end) & (end <= query.length)
    if not (inside & (count > 0) & (tasks["first"] >= 0) & (tasks["first"] + count <= len(columns))).all():
        raise ValueError("a task lies outside the protein or the columns")
    work = work_space(int(((2 * count + 4) * (end - start + 2 * native.PANEL)).max()))
    hits = np.empty(tasks["most"].sum(), HIT)
    found = native.call("align", columns, tasks, len(tasks), query.words, query.letters, costs, work, hits, path)
    return hits[:found].copy()


def column_scores(columns: Columns, query: Query) -> Floats:
    """[column, residue]: the score of every residue in every column."""
    scores = np.empty((len(columns), query.padded), np.int32)
    panels = query.padded // native.PANEL
    native.call("score_columns", columns, len(columns), query.words, panels, SEARCHING, scores, query.padded)
    return np.divide(scores[:, : query.length], _UNIT, dtype=np.float32)


def to_features(vectors: NDArray[Any]) -> Features:
    """The directions of vectors."""
    scaled = vectors * (FEATURE_LENGTH / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12))[:, None]
    return np.asarray(np.clip(np.rint(scaled), -127, 127), np.int8)


def to_columns(vectors: Floats, letter_bits: Floats | None = None) -> Columns:
    """From [column, feature] and, if letters are to be scored, [column, amino acid]."""
    columns = np.zeros(len(vectors), COLUMN)
    columns["signs"] = np.packbits(vectors > 0, axis=1, bitorder="little")
    if letter_bits is not None:
        levels = np.digitize(letter_bits, (LETTER_BITS[1:] + LETTER_BITS[:-1]) / 2).astype(np.uint64)
        columns["letters"] = (levels << np.arange(0, 60, 3, dtype=np.uint64)).sum(axis=1)
    return columns
