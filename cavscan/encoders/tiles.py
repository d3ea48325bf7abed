"""Embedding sequences of any length in overlapping tiles."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.parallel import Workers, batched

TILE = 638  # with its two end tokens, a whole number of panels; attention's cost a residue grows with it
OVERLAP = 64


class _Piece(NamedTuple):
    text: str
    kept: slice
    last: bool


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


def embed_stream(
    embed: Callable[[Sequence[str]], Sequence[NDArray[Any]]], sequences: Iterable[str], workers: Workers, budget: int
) -> Iterator[NDArray[Any]]:
    """For each sequence, one row a residue. Tiles go to `embed` in batches of about `budget` residues."""

    def pieces() -> Iterator[_Piece]:
        for sequence in sequences:
            for tile in tiles(len(sequence)):
                yield _Piece(sequence[tile.start : tile.end], tile.kept, tile.end == len(sequence))

    def run(batch: list[_Piece]) -> list[tuple[_Piece, NDArray[Any]]]:
        return list(zip(batch, embed([piece.text for piece in batch]), strict=True))

    parts = []
    for batch in workers.map(run, batched(pieces(), lambda piece: len(piece.text), budget), 4 if budget == 1 else 1):
        for piece, rows in batch:
            parts.append(rows[piece.kept])
            if piece.last:
                yield np.concatenate(parts)
                parts = []
