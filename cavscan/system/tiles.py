"""Cutting a long protein into overlapping tiles."""

import math
from itertools import pairwise
from typing import NamedTuple

TILE = 638  # with its two end tokens, a whole number of panels; attention's cost a residue grows with it
OVERLAP = 64


class Tile(NamedTuple):
    """The model sees `start` to `end`, and speaks for `kept`, which counts from `start`."""

    start: int
    end: int
    kept: slice


def tiles(length: int, size: int = TILE) -> list[Tile]:
    """The fewest equal tiles. Neighbours hand over in the middle of their overlap."""
    count = max(1, math.ceil((length - OVERLAP) / (size - OVERLAP)))
    margin = OVERLAP // 2
    joins = [0, *(margin + (length - OVERLAP) * n // count for n in range(1, count)), length]
    found = []
    for first, last in pairwise(joins):
        start = max(0, first - margin)
        found.append(Tile(start, min(length, last + margin), slice(first - start, last - start)))
    return found
