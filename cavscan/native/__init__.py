"""The compiled kernels, in the best build that this processor runs. They release the interpreter's lock.

C trusts its arguments, so each binding of this package passes them through `array`, `real` and `call`, which check.
"""

import ctypes
import importlib.util
import math
import operator
import os
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cavscan.errors import UsageError

BUILDS = ("portable", "avx2", "avxvnni", "vnni", "neon")  # of those that run, the last is the best


def _open(build: str) -> ctypes.CDLL:
    spec = importlib.util.find_spec(f"{__name__}._{build}")
    if spec is None:
        raise ImportError(
            f"{os.path.dirname(__file__)} has no compiled kernels. Run `pip install --editable .` in this checkout, "
            "or start Python with -P to use the installed package"
        )
    return ctypes.CDLL(spec.origin)


# An old compiler leaves a build out.
_RUNNING = [build for bit, build in enumerate(BUILDS) if _open("portable").usable_builds() >> bit & 1]
USABLE = tuple(build for build in _RUNNING if importlib.util.find_spec(f"{__name__}._{build}"))
BUILD = os.environ.get("CAVSCAN_KERNELS") or USABLE[-1]
if BUILD not in USABLE:
    raise UsageError(f"CAVSCAN_KERNELS is {BUILD}, but this processor runs only: {', '.join(USABLE)}")
_library = _open(BUILD)
_thread = threading.local()
PANEL: int = _library.panel_size()
BYTE_LANES: int = _library.byte_lanes()
OPERAND = np.int8 if _library.has_integer_products() else np.float32  # what products are made of


def array(values: NDArray[Any], dtype: DTypeLike, size: int = 0) -> ctypes.c_void_p:
    """The address of at least `size` contiguous values of exactly this type. It keeps them alive."""
    if not isinstance(values, np.ndarray) or values.dtype != dtype:
        raise TypeError(f"a kernel needs an array of {np.dtype(dtype)}, not {getattr(values, 'dtype', type(values))}")
    if not (values.flags.c_contiguous and values.flags.aligned):
        raise ValueError("a kernel needs a contiguous, aligned array")
    if values.size < size:
        raise ValueError(f"a kernel needs {size} values, not {values.size}")
    return values.ctypes.data_as(ctypes.c_void_p)


def real(value: float) -> ctypes.c_float:
    if not isinstance(value, float):
        raise TypeError(f"a kernel needs a float, not {value!r}")
    return ctypes.c_float(value)


def call(name: str, *arguments: int | ctypes.c_void_p | ctypes.c_float | ctypes.Structure | None) -> int:
    """Run a kernel. Structures go by address, and integers as long."""
    function = getattr(_library, name)
    function.restype = ctypes.c_long
    return int(function(*map(_convert, arguments)))


def _convert(argument: Any) -> object:
    if isinstance(argument, ctypes.c_void_p | ctypes.c_float | None):
        return argument
    return ctypes.byref(argument) if isinstance(argument, ctypes.Structure) else ctypes.c_long(operator.index(argument))


def aligned(*shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An unfilled array that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    offset = -raw.ctypes.data % 64
    return raw[offset : offset + size].view(dtype).reshape(shape)


def work_space(words: int) -> ctypes.c_void_p:
    """This thread's scratch memory, of at least so many words of 32 bits. A large one is not kept."""
    if words > 1 << 22:
        return array(aligned(words), np.float32)
    if not hasattr(_thread, "work") or len(_thread.work) < words:
        _thread.work = aligned(words)
    return array(_thread.work, np.float32)
