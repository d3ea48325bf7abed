"""Searching the proteins against each other, and finding the regions on which many hits pile up."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cavscan.discover.alignment import SHORTEST, Engine, Links, stretches
from cavscan.records import MAX_COLUMNS, Spans
from cavscan.system.tiles import tiles

LINKED = 20  # the highest E-value of a link
BATCH = 16  # pieces that share one pass over the others
LONGEST_QUERY = 400  # a longer one would make the aligner read far around each chance hit
# A region with this many sure links is no query any more, or a large family would cost its size squared.
ENOUGH = 24
SURE_BITS = 20  # past an E-value of 1
FULL_VOTE = 10.0  # bits past an E-value of 1. A close relative counts no more, so many remote ones outweigh it
EDGE = 0.5  # of a pile's height, at which a seed ends


class Seed(NamedTuple):
    votes: float
    start: int
    end: int


class Graph:
    """The links among `pieces`, each in both directions. `owners` are the pieces' proteins.

    `chance_bits` is the surprise of a hit with an E-value of 1.
    """

    def __init__(
        self, engine: Engine, pieces: Spans, owners: NDArray[np.int64], progress: Callable[[int], object]
    ) -> None:
        self.pieces, self.owners, self._starts = pieces, owners, pieces[:, 0].copy()
        self.chance_bits = math.log2(len(pieces))
        found, depth = [], np.zeros(pieces[-1, 1], np.int32)
        for first in range(0, len(pieces), BATCH):
            batch = pieces[first : first + BATCH]
            queries = [
                (start + tile.start, start + tile.end)
                for piece in batch
                for start, end in stretches(depth[slice(*piece)] < ENOUGH, piece[0]).tolist()
                for tile in tiles(end - start, LONGEST_QUERY)
            ]
            if queries:
                links = engine.links(np.array(queries), pieces[first:], self.chance_bits - math.log2(LINKED))
                links = links[self._proteins(links.start) != self._proteins(links.other_start)]
                sure = links[links.surprise > self.chance_bits + SURE_BITS]
                for start, end in zip(sure.other_start, sure.other_end, strict=True):
                    depth[start:end] += 1
                found += [links, links.reversed()]
            progress(first + len(batch))
        links = Links.join(found)
        self._links = links[np.argsort(links.start, kind="stable")]
        self._bounds = np.searchsorted(self._links.start, [*pieces[:, 0], pieces[-1, 1]])

    def _piece(self, residues: NDArray[np.int64] | int) -> NDArray[np.int64]:
        return np.asarray(np.searchsorted(self._starts, residues, "right") - 1)

    def pieces_at(self, residues: Sequence[int]) -> Spans:
        return self.pieces[self._piece(np.array(residues, np.int64))]

    def _proteins(self, residues: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.owners[self._piece(residues)]

    def _of(self, piece: int) -> Links:
        return self._links[self._bounds[piece] : self._bounds[piece + 1]]

    def neighbours(self, start: int, end: int) -> set[int]:
        """The pieces that are linked to these residues, and their own."""
        links = self._of(own := int(self._piece(start)))
        return {own, *self._piece(links.other_start[(links.start < end) & (links.end > start)]).tolist()}

    def seed(self, piece: int, taken: NDArray[np.bool_], tried: NDArray[np.bool_]) -> Seed:
        """The region of this piece for which most other proteins vote, with residues that no motif has taken."""
        (first, last), links = self.pieces[piece].tolist(), self._of(piece)
        links = links[(links.surprise > self.chance_bits) & ~taken[(links.other_start + links.other_end) // 2]]
        voters, voter = np.unique(self._proteins(links.other_start), return_inverse=True)
        votes = np.zeros((len(voters), last - first), np.uint8)
        strengths = np.minimum(links.surprise - self.chance_bits, FULL_VOTE).round()
        for link in np.argsort(strengths):
            votes[voter[link], links.start[link] - first : links.end[link] - first] = strengths[link]
        votes[:, taken[first:last] | tried[first:last]] = 0
        floors = sliding_window_view(votes.sum(axis=0), SHORTEST).min(axis=1)
        if not floors[peak := int(floors.argmax())]:
            return Seed(0, first, last)
        # Only those that vote at the peak say how far it reaches: the next domain has voters of its own.
        middle = peak + SHORTEST // 2
        sides = (np.minimum.accumulate(side, axis=1).sum(axis=0) for side in (votes[:, middle::-1], votes[:, middle:]))
        before, after = (min(int((side >= EDGE * side[0]).sum()), MAX_COLUMNS // 2) for side in sides)
        return Seed(floors.item(peak), first + middle + 1 - before, first + middle + after)
