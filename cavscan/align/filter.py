"""The filter: guessing cheaply where an alignment could be good.

One side has whole vectors, and the other has owners of which only signs are known. In a scan those are a protein and
the motifs, and in a search the query and the proteins. Each stage chains blocks of the two, more finely than the stage
before and only where that one found a chain that chance seldom reaches. No owner can crowd out another.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cavscan.native.alignment import Costs
from cavscan.native.chains import FULL_CHAIN, Mesh, Strips, block_tables
from cavscan.records import Features, Field, Signs, Spans, Table, Terms, weighted

OFFSET = 10  # steps, which keep the logarithm of a short chain from falling away


class Boxes(Table):
    """Rows `start` to `end` of an owner's signs may align to the vectors from `low` to `high`."""

    owner = Field(np.int64)
    start = Field(np.int64)
    end = Field(np.int64)
    low = Field(np.int64)
    high = Field(np.int64)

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
    """Costs are in points. A motif of under `shortest` columns has too few blocks to be told from chance, and passes.

    A chain passes if log(chain + OFFSET) reaches a weighted sum of terms, which say what is known of the pair before
    it is chained. The weights are fitted so that `p_value` of all unrelated pairs pass.
    """

    mesh: Mesh
    bias: float
    gap: float
    extend: float
    shortest: int
    p_value: float
    weights: Mapping[str, float]
    least_in_peptide: int = 1  # the weights were fitted on longer sequences, and there ask for next to nothing

    @property
    def name(self) -> str:
        return f"chains, every {self.mesh.step}"

    def needed(self, terms: Terms) -> NDArray[np.uint8]:
        return np.asarray(np.ceil(np.exp(weighted(self.weights, terms)) - OFFSET).clip(1, FULL_CHAIN), np.uint8)

    def tables(self, vectors: Features) -> NDArray[np.uint8]:
        return block_tables(vectors, self.mesh, self.bias)

    def best(self, tables: NDArray[np.uint8], strips: Strips) -> NDArray[np.uint8]:
        """Each span's best chain."""
        return np.maximum.reduceat(strips.chains(tables, self.gap, self.extend).peaks, strips.firsts)


@dataclass(frozen=True)
class Pipeline:
    """How a verb filters and aligns in one feature space.

    The model sees a peptide, or a domain beside its copy, quite otherwise than usual. So a word of `word` letters that
    extends to `seed` bits passes by itself, and is also aligned with `letter_costs`.
    """

    stages: tuple[Stage, ...]
    costs: Costs
    letter_costs: Costs
    word: int
    seed: float

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Pipeline":
        stages = tuple(Stage(**each | {"mesh": Mesh(**each["mesh"])}) for each in fields["stages"])
        return cls(stages, Costs(**fields["costs"]), Costs(**fields["letter_costs"]), fields["word"], fields["seed"])


class Side:
    """The owners, which lie at these spans of the signs, against so many vectors."""

    def __init__(self, signs: Signs, spans: Spans, vectors: int) -> None:
        self.signs, self.spans, self.vectors = signs, spans, vectors

    def whole(self, owners: NDArray[np.int64]) -> Boxes:
        return Boxes.zeros(len(owners), owner=owners, end=self._lengths(owners), high=self.vectors)

    def _lengths(self, owners: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.asarray(self.spans[owners, 1] - self.spans[owners, 0])

    def around(self, owners: NDArray[np.int64], diagonals: NDArray[np.int64]) -> Boxes:
        """What alignments with gaps could reach from where an owner's row 0 meets these vectors."""
        lengths = self._lengths(owners)
        slack = np.minimum(lengths, self.vectors) // 4 + 24
        boxes = Boxes.zeros(
            len(owners), owner=owners, start=(-diagonals - slack).clip(0), low=(diagonals - slack).clip(0)
        )
        boxes.end = np.minimum(self.vectors - diagonals + slack, lengths)
        boxes.high = np.minimum(diagonals + lengths + slack, self.vectors)
        return boxes.merged()

    def lay(self, boxes: Boxes, mesh: Mesh) -> Strips:
        return Strips(self.signs, np.column_stack([boxes.start, boxes.end]) + self.spans[boxes.owner, :1], mesh)

    def passed(
        self, stage: Stage, tables: NDArray[np.uint8], boxes: Boxes, needed: NDArray[np.uint8], laid: Strips | None
    ) -> Boxes:
        """The boxes around the chains that reach what each of these boxes needs. One that needs none stays as it is.

        Boxes that are `laid` already meet all of the vectors. Others are laid so that like bands lie together.
        """
        free, bands = boxes[needed == 0], None
        if not laid:
            order = np.flatnonzero(needed)[np.argsort((boxes.low + boxes.high)[needed > 0], kind="stable")]
            boxes, needed = boxes[order], needed[order]
            laid, bands = self.lay(boxes, stage.mesh), np.column_stack([boxes.low, boxes.high])
        chains = laid.chains(tables, stage.gap, stage.extend, bands)
        places = np.flatnonzero(chains.peaks > np.repeat(needed - np.uint8(1), laid.places))  # 0 wraps to 255
        passed = np.searchsorted(laid.firsts, places, "right") - 1
        rows = boxes.start[passed] + (places - laid.firsts[passed]) * stage.mesh.step
        diagonals = chains.ends[places].astype(np.int64) * chains.unit - rows
        return Boxes.join([self.around(boxes.owner[passed], diagonals), free])
