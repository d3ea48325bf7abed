"""Embedding sequences of any length in overlapping tiles."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.system.parallel import Workers, batched
from cavscan.system.tiles import Tile, tiles


class _Piece(NamedTuple):
    text: str
    kept: slice
    last: bool


def _copy_distance(text: str, word: int, share: float) -> int:
    """How far apart copies usually are, if more than that share of the words of this length are repeats; else 0."""
    last_seen: dict[str, int] = {}
    distances = []
    for start in range(len(text) - word + 1):
        if distance := start - last_seen.get(found := text[start : start + word], start):
            distances.append(distance)
        last_seen[found] = start
    return int(median(distances)) if len(distances) > share * len(text) else 0


def _apart_from_copies(text: str) -> list[Tile]:
    """Shorter tiles for one that is largely copies of itself, exact or, as in an array of zinc fingers, close.

    A model that sees such a copy reads the answer off it, and its embedding says little of the fold.
    """
    if _copy_distance(text, word=5, share=0.12) < 20:
        return tiles(len(text))
    exact = _copy_distance(text, word=24, share=0.25)
    return tiles(len(text), max(exact, 112) if exact >= 48 else 192)


def _pieces(sequence: str) -> Iterator[_Piece]:
    for tile in tiles(len(sequence)):
        text = sequence[tile.start : tile.end]
        for part in _apart_from_copies(text):
            start = max(part.kept.start, tile.kept.start - part.start)
            end = min(part.kept.stop, tile.kept.stop - part.start)
            if start < end or not sequence:
                yield _Piece(
                    text[part.start : part.end], slice(start, end), tile.start + part.start + end == len(sequence)
                )


def embed_stream(
    embed: Callable[[Sequence[str]], Sequence[NDArray[Any]]], sequences: Iterable[str], workers: Workers, budget: int
) -> Iterator[NDArray[Any]]:
    """For each sequence, one row a residue. Tiles go to `embed` in batches of about `budget` residues."""

    def run(batch: list[_Piece]) -> list[tuple[_Piece, NDArray[Any]]]:
        return list(zip(batch, embed([piece.text for piece in batch]), strict=True))

    parts, pieces = [], chain.from_iterable(map(_pieces, sequences))
    for batch in workers.map(run, batched(pieces, lambda piece: len(piece.text), budget), 4 if budget == 1 else 1):
        for piece, rows in batch:
            parts.append(rows[piece.kept])
            if piece.last:
                yield np.concatenate(parts)
                parts = []
