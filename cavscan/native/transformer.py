"""Bindings of product.h and transformer.h: linear layers, and the blocks of ESM-2."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.native import OPERAND, PANEL, aligned, array, call, work_space
from cavscan.records import Floats

Pair = tuple[Floats, Floats]  # weights and biases


def to_panels(rows: Floats) -> Floats:
    """[residue, feature] as [panel, feature, lane], padded with zeros."""
    padded = np.concatenate([rows, np.zeros((-len(rows) % PANEL, rows.shape[1]), rows.dtype)])
    panels = aligned(len(padded) // PANEL, rows.shape[1], PANEL)
    panels[...] = padded.reshape(-1, PANEL, rows.shape[1]).transpose(0, 2, 1)
    return panels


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
        return self.apply_panels(to_panels(x))[: len(x)]

    def apply_panels(self, x: Floats) -> Floats:
        """With a row for each lane of these panels, which are overwritten."""
        if x.shape[1:] != (self.width, PANEL):
            raise ValueError(f"panels of shape {x.shape[1:]} cannot meet weights for {self.width}")
        out = np.empty((len(x) * PANEL, self.rows), np.float32)
        call("apply_matrix", self, array(x, np.float32), len(x), array(out, np.float32), work_space(self.rows * PANEL))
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
    """`reach` has for each head how many tokens far it looks, besides at the first and the last."""

    _fields_ = tuple((name, ctypes.c_void_p) for name in (*Block._fields, "reach"))

    def __init__(self, block: Block, reach: NDArray[np.int32]) -> None:
        layers, norms, heads = block[:4], block[4:], len(reach)
        wide, width = layers[2][0].shape
        shapes = [(3 * width, width), (width, width), (wide, width), (width, wide)]
        if [weights.shape for weights, _ in layers] != shapes or wide < 3 * width or width % (8 * heads):
            raise ValueError("the weights of a block do not fit together")
        self._heads, self._width, self._matrices = heads, width, [Matrix.of(*pair) for pair in layers]
        self._arrays = [*(array(np.stack(pair), np.float32, 2 * width) for pair in norms), array(reach, np.int32)]
        super().__init__(*map(ctypes.addressof, self._matrices), *self._arrays)

    def run(self, tokens: int, states: Floats, rotary: Floats) -> None:
        """Update the hidden states in place. Both arrays come from `to_panels`."""
        if tokens < 1:
            raise ValueError("a block needs a token")
        size = (tokens + -tokens % PANEL) * self._width
        arrays = array(states, np.float32, size), array(rotary, np.float32, size // self._heads)
        call("run_block", self, self._heads, tokens, *arrays, work_space(call("block_work", self, self._heads, tokens)))


def normalize(states: Floats, norm: Pair) -> None:
    """The model's closing norm, in place."""
    panels, width, _ = states.shape
    arrays = array(states, np.float32, panels * width * PANEL), array(np.stack(norm), np.float32, 2 * width)
    call("normalize", arrays[0], panels, width, arrays[1])
