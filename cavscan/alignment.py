"""Aligning a row of CAVs to the features of a protein."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan import native
from cavscan.native import Floats

FEATURES = 256
FEATURE_LENGTH = 512  # a residue's features have this Euclidean length, which fills 8 bits
_UNIT = 256

Features = NDArray[np.int8]  # [residue, FEATURES]
Columns = NDArray[Any]  # [column] of COLUMN
COLUMN = np.dtype([("signs", np.uint8, FEATURES // 8), ("gain", "f4"), ("bias", "f4"), ("gap", "f4")])

# In bits: the lowest score of a matched residue; the costs of an inserted residue, of a deleted column and of a
# column missing at an end; and the most that one end can cost.
COSTS = np.array([-3.0, 0.5, 0.5, 0.5, 4.0], np.float32)

_thread = threading.local()


@dataclass(frozen=True, slots=True)
class Alignment:
    """Residues `start` to `end` against columns `first_column` to `end_column`."""

    score: float
    start: int
    end: int
    first_column: int
    end_column: int
    path: NDArray[np.int32]
    """For each of those residues its column, or -1 if it is inserted."""


class Query:
    """Features laid out for the kernels."""

    def __init__(self, features: Features) -> None:
        self.length = len(features)
        self.padded = self.length + -self.length % native.PANEL
        self.words = native.aligned(self.padded, FEATURES, dtype=np.int8 if native.BUILD == "vnni" else np.float32)
        native.call("pack_features", np.ascontiguousarray(features, np.int8), self.length, self.words)

    def work(self, rows: int) -> NDArray[np.int32]:
        """This thread's work space, with room for so many rows."""
        size = rows * (self.padded + native.PANEL)
        if len(getattr(_thread, "work", ())) < size:
            _thread.work = native.aligned(size, dtype=np.int32)
        return np.asarray(_thread.work)


def align(columns: Columns, query: Query, least: float, most: int | None = None) -> list[Alignment]:
    """The best alignment, then the best on each side of it, and so on while they score `least` or more."""
    hits = np.empty((most or query.length, 5), np.int32)
    path = np.full(query.length, -1, np.int32)
    work = query.work(2 * len(columns) + 4)
    count = native.call(
        "align", columns, len(columns), query.words, query.length, COSTS, work, float(least), hits, len(hits), path
    )
    return [
        Alignment(score / _UNIT, start, end, first, last, path[start:end].copy())
        for score, start, end, first, last in hits[:count].tolist()
    ]


def best_ends(columns: Columns, query: Query) -> Floats:
    """For each residue, the best score of an alignment that ends there."""
    ends = np.empty(query.length, np.int32)
    work = query.work(2 * len(columns) + 4)
    native.call("best_ends", columns, len(columns), query.words, query.length, COSTS, work, ends)
    return ends.astype(np.float32) / _UNIT


def column_scores(columns: Columns, query: Query) -> Floats:
    """[column, residue]: the score of every residue in every column."""
    scores = np.empty((len(columns), query.padded), np.int32)
    panels = query.padded // native.PANEL
    native.call("score_columns", columns, len(columns), query.words, panels, COSTS, scores, query.padded)
    return scores[:, : query.length].astype(np.float32) / _UNIT


def to_features(vectors: Floats) -> Features:
    """The directions of vectors."""
    scaled = vectors * (FEATURE_LENGTH / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12))[:, None]
    return np.clip(np.rint(scaled), -127, 127).astype(np.int8)


def to_signs(vectors: NDArray[Any]) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=1, bitorder="little")


def from_signs(columns: Columns) -> Floats:
    """[column, feature] of +1 and -1."""
    return np.unpackbits(columns["signs"], axis=1, bitorder="little").astype(np.float32) * 2 - 1
