"""The compiled kernels, in the best build that this processor runs. They release the interpreter's lock."""

import ctypes
import importlib.util
import math
import os
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cavscan.errors import UsageError

Floats = NDArray[np.float32]
BUILDS = ("portable", "avx2", "vnni")


def _open(build: str) -> ctypes.CDLL:
    spec = importlib.util.find_spec(f"{__name__}._{build}")
    if spec is None:
        raise ImportError(
            f"{os.path.dirname(__file__)} has no compiled kernels. Install cavscan with pip; "
            "in its checkout, start Python with -P, or the source hides the installed package"
        )
    return ctypes.CDLL(spec.origin)


USABLE = BUILDS[: _open("portable").processor_level() + 1]
BUILD = os.environ.get("CAVSCAN_KERNELS") or USABLE[-1]
if BUILD not in USABLE:
    raise UsageError(f"CAVSCAN_KERNELS is {BUILD}, but this processor runs only: {', '.join(USABLE)}")
_library = _open(BUILD)
PANEL: int = _library.panel_size()


def call(name: str, *arguments: int | float | NDArray[Any] | ctypes.Structure | None) -> int:
    """Run a kernel. Arrays and structures go by address, integers as long, and other numbers as float."""
    function = getattr(_library, name)
    function.restype = ctypes.c_long
    return int(function(*map(_convert, arguments)))


def _convert(argument: int | float | NDArray[Any] | ctypes.Structure | None) -> object:
    if isinstance(argument, np.ndarray):
        if not argument.flags.c_contiguous:
            raise ValueError("kernels take contiguous arrays")
        return ctypes.c_void_p(argument.ctypes.data)
    if isinstance(argument, ctypes.Structure):
        return ctypes.byref(argument)
    if argument is None:
        return None
    return ctypes.c_float(argument) if isinstance(argument, float) else ctypes.c_long(argument)


def aligned(*shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An unfilled array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    offset = -raw.ctypes.data % 64
    return raw[offset : offset + size].view(dtype).reshape(shape)


def to_panels(rows: Floats) -> Floats:
    """[residue, feature] as [panel, feature, lane], padded with zeros."""
    padded = np.pad(rows, ((0, -len(rows) % PANEL), (0, 0)))
    panels = aligned(len(padded) // PANEL, rows.shape[1], PANEL)
    panels[...] = padded.reshape(-1, PANEL, rows.shape[1]).transpose(0, 2, 1)
    return panels


class Matrix(ctypes.Structure):
    """Rows of weights, laid out for the kernels: 8-bit integers in the vnni build, float32 in the others."""

    _fields_ = (
        ("rows", ctypes.c_long),
        ("width", ctypes.c_long),
        *((name, ctypes.c_void_p) for name in ("words", "start", "scale", "bias")),
    )

    def __init__(self, rows: int, width: int) -> None:
        if rows % 8 or width % 32:
            raise ValueError(f"kernels cannot multiply by {rows} rows of {width}")
        self.words_array = aligned(rows, width, dtype=np.int8 if BUILD == "vnni" else np.float32)
        self.extras = np.zeros((3, rows), np.float32)  # start, scale and bias
        super().__init__(rows, width, self.words_array.ctypes.data, *(row.ctypes.data for row in self.extras))

    @classmethod
    def of(cls, weights: NDArray[Any], bias: NDArray[Any]) -> "Matrix":
        matrix = cls(*weights.shape)
        matrix.extras[2] = bias
        call("pack_matrix", matrix, np.ascontiguousarray(weights, np.float32), aligned(matrix.width, PANEL))
        return matrix

    def apply(self, x: Floats) -> Floats:
        """x @ weights.T + bias."""
        if x.shape[1] != self.width:
            raise ValueError(f"{x.shape[1]} features cannot meet weights for {self.width}")
        out = np.empty((len(x), self.rows), np.float32)
        work = aligned(self.rows + self.width, PANEL)
        call("apply_matrix", self, np.ascontiguousarray(x, np.float32), len(x), out, work)
        return out
