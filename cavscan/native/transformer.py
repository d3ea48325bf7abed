"""Bindings of product.h and transformer.h: linear layers, and the blocks of ESM-2."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.native import OPERAND, PANEL, aligned, array, call, work_space
from cavscan.records import Floats

Pair = tuple[Floats, Floats]  # weights and biases
Tokens = NDArray[np.int64]


def _rows(numbers: Tokens, table: Floats) -> ctypes.c_void_p:
    if not 0 <= numbers.min(initial=0) <= numbers.max(initial=0) < max(len(table), 1):
        raise ValueError("a table lacks a row that is asked for")
    return array(numbers, np.int64)


def to_panels(rows: Floats, numbers: Tokens | None = None) -> Floats:
    """[residue, feature] as [panel, feature, lane]. With `numbers`, of those rows."""
    numbers, width = np.arange(len(rows)) if numbers is None else numbers, rows.shape[1]
    panels, table = aligned(-(-len(numbers) // PANEL), width, PANEL), np.ascontiguousarray(rows, np.float32)
    call("pick_rows", array(panels, np.float32), array(table, np.float32), width, _rows(numbers, rows), len(numbers))
    return panels


def from_panels(panels: Floats) -> Floats:
    """With a row for each lane."""
    return panels.transpose(0, 2, 1).reshape(-1, panels.shape[1])


class Matrix(ctypes.Structure):
    """Rows of weights, laid out for the kernels."""

    _fields_ = (
        ("rows", ctypes.c_long),
        ("width", ctypes.c_long),
        *((name, ctypes.c_void_p) for name in ("words", "start", "scale", "bias")),
    )

    def __init__(self, rows: int, width: int, bias: NDArray[Any] | float = 0) -> None:
        if rows % 8 or width % 32:
            raise ValueError(f"kernels cannot multiply by {rows} rows of {width}")
        words, start = aligned(rows, width, dtype=OPERAND), np.zeros(rows * width // 32, np.int32)
        self._arrays = words, start, np.zeros(rows, np.float32), np.full(rows, bias, np.float32)
        super().__init__(rows, width, *(each.ctypes.data for each in self._arrays))

    @classmethod
    def of(cls, weights: Floats, bias: Floats | float = 0) -> "Matrix":
        rows, width = weights.shape
        call("pack_matrix", matrix := cls(rows, width, bias), array(weights, np.float32), work_space(width * PANEL))
        return matrix

    def apply(self, x: Floats) -> Floats:
        """x @ weights.T + bias."""
        if x.shape[1:] != (self.width,):
            raise ValueError(f"rows of shape {x.shape[1:]} cannot meet weights for {self.width}")
        out, work = np.empty((len(x), self.rows), np.float32), work_space((self.width + self.rows) * PANEL)
        call("apply_matrix", self, array(np.ascontiguousarray(x), np.float32), len(x), array(out, np.float32), work)
        return out


class Block(NamedTuple):
    """One block of ESM-2."""

    attention_in: Pair  # queries, keys and values
    attention_out: Pair
    up: Pair
    down: Pair
    attention_norm: Pair
    feed_norm: Pair


class PackedBlock(ctypes.Structure):
    """`reach` has for each head how many tokens far it looks, besides at the first and the last.

    The first block is given the `embeddings` of all tokens, and so has their queries, keys and values ready.
    """

    _fields_ = tuple((name, ctypes.c_void_p) for name in (*Block._fields, "reach"))

    def __init__(self, block: Block, reach: NDArray[np.int32], embeddings: Floats | None = None) -> None:
        layers, norms, heads = block[:4], block[4:], len(reach)
        wide, width = layers[2][0].shape
        shapes = [(3 * width, width), (width, width), (wide, width), (width, wide)]
        if [weights.shape for weights, _ in layers] != shapes or wide < 3 * width or width % (8 * heads):
            raise ValueError("the weights of a block do not fit together")
        self._heads, self._width, self._matrices = heads, width, [Matrix.of(*pair) for pair in layers]
        self._arrays = [*(array(np.stack(pair), np.float32, 2 * width) for pair in norms), array(reach, np.int32)]
        super().__init__(*map(ctypes.addressof, self._matrices), *self._arrays)
        self._known = None
        if embeddings is not None:
            normalize(states := to_panels(embeddings), block.attention_norm)
            self._known = self._matrices[0].apply(from_panels(states)[: len(embeddings)])

    def run(self, tokens: Tokens, states: Floats, rotary: Floats) -> None:
        """Update the hidden states in place. Both arrays come from `to_panels`."""
        if not (count := len(tokens)):
            raise ValueError("a block needs a token")
        size = (count + -count % PANEL) * self._width
        arrays = array(states, np.float32, size), array(rotary, np.float32, size // self._heads)
        known = (None, None) if self._known is None else (array(self._known, np.float32), _rows(tokens, self._known))
        work = work_space(call("block_work", self, self._heads, count))
        call("run_block", self, self._heads, count, *arrays, *known, work)


def normalize(states: Floats, norm: Pair) -> None:
    """The model's closing norm, in place."""
    panels, width, _ = states.shape
    arrays = array(states, np.float32, panels * width * PANEL), array(np.stack(norm), np.float32, 2 * width)
    call("normalize", arrays[0], panels, width, arrays[1])
