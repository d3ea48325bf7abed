"""Bindings of prefilter.h: blocks of residues for chains, and stretches of plain letters."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cavscan.native import BYTE_LANES, aligned, array, call, real, work_space
from cavscan.native.search import GAIN, PLANES, STEPS, Spans
from cavscan.records import COLUMN, FEATURES, Columns, Features, Floats, to_letters

_TILE = 11  # columns


def block_tables(features: Features, step: int, width: int, used: int, bias: float) -> NDArray[np.uint8]:
    """As `make_tables`, for the direction of the `width` residues from every `step`th, in the first `used` features."""
    if features.shape[1:] != (FEATURES,) or step < 1 or not 1 <= width <= 16 or used not in range(16, FEATURES + 1, 16):
        raise ValueError(f"features of shape {features.shape} have no such blocks")
    count = -(-len(features) // step)
    tables = np.zeros((count + count % 2, PLANES, 16), np.uint8)
    inputs = array(features, np.int8), len(features), step, width, used, real(GAIN * STEPS), round(bias * STEPS)
    call("tabulate_blocks", *inputs, array(tables, np.uint8))
    return tables


class MotifLetters:
    """The letters of the motifs that lie at these spans of the columns, laid out side by side."""

    def __init__(self, columns: Columns, spans: Spans) -> None:
        starts, ends = spans.T
        if not ((starts >= 0) & (starts <= ends) & (ends <= len(columns))).all():
            raise ValueError("a motif lies outside the columns")
        order = np.argsort(starts - ends, kind="stable")
        firsts = np.cumsum([0, *-((starts - ends)[order[::BYTE_LANES]] // _TILE)], dtype=np.int64)
        tiles = aligned(int(firsts[-1]), _TILE, 10, BYTE_LANES, dtype=np.uint8)
        tiles[...] = 0
        self._places, self._groups = np.argsort(order), len(firsts) - 1
        self._tiles, self._firsts = array(tiles, np.uint8), array(firsts, np.int64)
        call(
            "lay_letters", array(columns, COLUMN), array(spans[order], np.int64), len(spans), self._firsts, self._tiles
        )

    def stretches(self, sequences: Sequence[str]) -> Floats:
        """[sequence, motif]: the bits of the best stretch of letters without gaps. The count stops at 127.5."""
        letters, bounds = to_letters("".join(sequences)), np.cumsum([0, *map(len, sequences)], dtype=np.int64)
        best = np.empty((len(sequences), self._groups * BYTE_LANES), np.uint8)
        inputs = array(letters, np.uint8), array(bounds, np.int64), len(sequences)
        outputs = work_space(len(letters) * BYTE_LANES // 4), array(best, np.uint8)
        call("letter_stretches", self._tiles, self._firsts, self._groups, *inputs, *outputs)
        return np.divide(best.take(self._places, axis=1), 2, dtype=np.float32)
