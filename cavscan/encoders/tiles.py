"""Embedding sequences of any length in overlapping tiles."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

TILE = 638  # with its two end tokens, a whole number of panels; attention's cost a residue grows with it
OVERLAP = 64

Rows = TypeVar("Rows", bound=NDArray[Any])


class Tile(NamedTuple):
    """The model sees `start` to `end`, and speaks for `kept`, which counts from `start`."""

    start: int
    end: int
    kept: slice


def tiles(length: int) -> list[Tile]:
    """The fewest equal tiles. Neighbours hand over in the middle of their overlap."""
    count = max(1, math.ceil((length - OVERLAP) / (TILE - OVERLAP)))
    margin = OVERLAP // 2
    joins = [0, *(margin + (length - OVERLAP) * n // count for n in range(1, count)), length]
    found = []
    for first, last in pairwise(joins):
        start = max(0, first - margin)
        found.append(Tile(start, min(length, last + margin), slice(first - start, last - start)))
    return found


def embed_tiled(embed: Callable[[Sequence[str]], Sequence[Rows]], sequences: Sequence[str]) -> list[NDArray[Any]]:
    """One row for every residue of each sequence."""
    plans = [tiles(len(sequence)) for sequence in sequences]
    rows = iter(embed([s[tile.start : tile.end] for s, plan in zip(sequences, plans, strict=True) for tile in plan]))
    return [np.concatenate([next(rows)[tile.kept] for tile in plan]) for plan in plans]
