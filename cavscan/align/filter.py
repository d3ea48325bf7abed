"""The filter: guessing cheaply where an alignment could be good.

One side has whole vectors, and the other has owners of which only signs are known. In a scan those are a protein and
the motifs, and in a search the query and the proteins. A stage chains blocks of the two. A later one does so more
finely, and only near the diagonals on which an earlier one found a chain that chance seldom reaches. No owner can crowd
out another.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cavscan.native.alignment import Costs
from cavscan.native.chains import FULL_CHAIN, Ballots, Chains, Mesh, Strips
from cavscan.records import MAX_COLUMNS, Field, Spans, Table, Terms, weighted

OFFSET = 10  # votes, which keep the logarithm of a short chain from falling away
CLASSES = 6  # of lengths that share their thresholds, from one power of 2 to the next
CLASS_LENGTHS = np.rint(2 ** (np.arange(32 * CLASSES) / CLASSES)).astype(np.int64)


def length_classes(lengths: ArrayLike) -> NDArray[np.int64]:
    """Places in CLASS_LENGTHS."""
    return np.asarray(np.rint(CLASSES * np.log2(np.maximum(lengths, 1))), np.int64)


class Boxes(Table):
    """Rows `start` to `end` of an owner's signs may align to the vectors from `low` to `high`."""

    owner = Field(np.int64)
    start = Field(np.int64)
    end = Field(np.int64)
    low = Field(np.int64)
    high = Field(np.int64)

    @classmethod
    def around(cls, owners: NDArray[Any], diagonals: NDArray[Any], spans: Spans, vectors: int) -> "Boxes":
        """What alignments with gaps could reach from where an owner's row 0 meets these of so many vectors."""
        lengths = spans[owners, 1] - spans[owners, 0]
        slack = np.minimum(lengths, vectors) // 4 + 24
        ends, highs = np.minimum(vectors - diagonals + slack, lengths), np.minimum(diagonals + lengths + slack, vectors)
        starts, lows = np.maximum(-diagonals - slack, 0), np.maximum(diagonals - slack, 0)
        return cls.zeros(len(owners), owner=owners, start=starts, end=ends, low=lows, high=highs)

    @classmethod
    def whole(cls, owners: NDArray[Any], spans: Spans, vectors: int) -> "Boxes":
        return cls.zeros(len(owners), owner=owners, end=spans[owners, 1] - spans[owners, 0], high=vectors)

    def merged(self) -> "Boxes":
        """One box round those whose rows of an owner overlap."""
        order = np.argsort(starts := (self.owner << 32) + self.start, kind="stable")
        reached = np.maximum.accumulate(((self.owner << 32) + self.end)[order])
        opens = np.flatnonzero(starts[order] > np.append(-1, reached)[:-1])
        boxes = self[order[opens]]
        boxes.end, boxes.high = (np.maximum.reduceat(each[order], opens) for each in (self.end, self.high))
        boxes.low = np.minimum.reduceat(self.low[order], opens)
        return boxes


@dataclass(frozen=True)
class Stage:
    """It reads the motifs of `shortest` to `longest` columns: a shorter one has too few blocks to tell its diagonal.

    A chain passes if log(chain + OFFSET) reaches a weighted sum of terms, which say what is known of the pair before
    it is chained. The weights are fitted so that `p_value` of all unrelated pairs are left after it.
    Costs are in votes.
    """

    mesh: Mesh
    bias: int
    gap: int
    shortest: int
    p_value: float
    weights: Mapping[str, float]
    longest: int = MAX_COLUMNS
    surcharge: int = 0  # on the bias, for a block with several ballots, which see more of what unrelated proteins share

    @property
    def name(self) -> str:
        return f"chains, every {self.mesh.step}"

    def needed(self, terms: Terms) -> NDArray[np.uint8]:
        return np.asarray(np.ceil(np.exp(weighted(self.weights, terms)) - OFFSET).clip(1, FULL_CHAIN), np.uint8)

    def best(self, blocks: Ballots, strips: Strips) -> NDArray[np.uint8]:
        """Each span's best chain."""
        return self.chains(blocks, strips, np.full(strips.spans, 255, np.uint8)).best

    def chains(self, blocks: Ballots, strips: Strips, needed: NDArray[np.uint8]) -> Chains:
        return strips.chains(blocks, self.bias + self.surcharge * (blocks.shape[1] > 1), self.gap, needed)

    def reads(self, columns: Any) -> Any:
        return (self.shortest <= columns) & (columns <= self.longest)


@dataclass(frozen=True)
class Pipeline:
    """How a verb filters and aligns in one feature space.

    The model sees a peptide, or a domain beside its copy, quite otherwise than usual. So a word of `word` letters that
    extends to `seed` bits passes by itself, and is also aligned with `letter_costs`.
    """

    stages: tuple[Stage, ...]
    band: int  # residues on each side of the last stage's diagonal that the next one reads
    costs: Costs
    letter_costs: Costs
    word: int
    seed: float

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Pipeline":
        stages = tuple(Stage(**each | {"mesh": Mesh(**each["mesh"])}) for each in fields["stages"])
        costs = {name: Costs(**fields[name]) for name in ("costs", "letter_costs")}
        return cls(**{**fields, **costs, "stages": stages})
