"""The binding of columns.h."""

import numpy as np
from numpy.typing import NDArray

from cavscan.native import array, call
from cavscan.records import COLUMN, FEATURES, Columns


def restore_columns(changes: NDArray[np.uint8], letters: bytes, count: int) -> Columns:
    """From the signs in which each column differs from the one before, and eight bytes of letters for each."""
    if (changes.size, len(letters)) != (count * FEATURES // 8, count * 8):
        raise ValueError("its columns do not add up")
    columns = np.empty(count, COLUMN)
    inputs = array(changes, np.uint8), array(np.frombuffer(letters, np.uint8), np.uint8), count
    call("restore_columns", *inputs, array(columns, COLUMN))
    return columns
