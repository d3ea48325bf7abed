"""Bindings of blocks.h."""

import numpy as np
from numpy.typing import NDArray

from cavscan.native import OPERAND, PANEL, aligned, array, call, real, work_space
from cavscan.native.transformer import Matrix
from cavscan.records import COLUMN, FEATURES, Columns, Features, Floats

BLOCK = 8  # columns, or residues, that are pooled


class ColumnBlocks:
    """The directions of the BLOCK columns from each of `firsts`. A block's owner is the number of its motif."""

    def __init__(self, columns: Columns, firsts: NDArray[np.int64], owners: NDArray[np.int32], motifs: int) -> None:
        if not ((firsts >= 0) & (firsts + BLOCK <= len(columns)) & (owners >= 0) & (owners < motifs)).all():
            raise ValueError("a block lies outside the columns or the motifs")
        padding, self._motifs = (0, -len(firsts) % 8), motifs
        self._matrix = Matrix(len(firsts) + padding[1], FEATURES)
        self._owners = array(np.pad(owners, padding, constant_values=motifs), np.int32, self._matrix.rows)
        call("pool_columns", self._matrix, array(columns, COLUMN), array(np.pad(firsts, padding), np.int64))

    def chains(self, blocks: Features, link_cost: float, shift_cost: float) -> Floats:
        """For each motif, the best chain of its blocks along those of residues, which start half a BLOCK apart."""
        padded = len(blocks) + -len(blocks) % PANEL
        words = array(aligned(padded, FEATURES, dtype=OPERAND), OPERAND)
        call("pack_features", array(blocks, np.int8, len(blocks) * FEATURES), len(blocks), words)
        best, work = np.zeros(self._motifs + 1, np.float32), work_space(10 * (padded + PANEL))
        inputs = self._matrix, self._owners, words, len(blocks), real(link_cost), real(shift_cost)
        call("chain_blocks", *inputs, work, array(best, np.float32))
        return best[:-1]
