"""The binding of columns.h."""

import numpy as np
from numpy.typing import NDArray

from cavscan.native import array, call
from cavscan.records import COLUMN, FEATURES, Columns

RUNS, VOTERS, REMEMBERED = 256, 128, 3


def restore_columns(changes: NDArray[np.uint8], letters: bytes, count: int) -> Columns:
    """From the signs in which each column differs from the one before, and eight bytes of letters for each."""
    if (changes.size, len(letters)) != (count * FEATURES // 8, count * 8):
        raise ValueError("its columns do not add up")
    columns = np.empty(count, COLUMN)
    inputs = array(changes, np.uint8), array(np.frombuffer(letters, np.uint8), np.uint8), count
    call("restore_columns", *inputs, array(columns, COLUMN))
    return columns


def _code(columns: Columns, voters: NDArray[np.uint16], misses: NDArray[np.uint8], restoring: bool) -> None:
    if voters.shape != (FEATURES, VOTERS) or voters.max() >= REMEMBERED * FEATURES or misses.shape != _shape(columns):
        raise ValueError("its columns do not add up")
    call("code_signs", array(columns, COLUMN), len(columns), array(voters, np.uint16), array(misses, "u1"), restoring)


def _shape(columns: Columns) -> tuple[int, int, int]:
    return -(-len(columns) // RUNS), FEATURES, RUNS // 8


def missed_signs(columns: Columns, voters: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Where the signs differ from what the voters guess."""
    _code(np.ascontiguousarray(columns), voters, misses := np.empty(_shape(columns), np.uint8), False)
    return misses


def restore_signs(misses: NDArray[np.uint8], voters: NDArray[np.uint16], count: int) -> Columns:
    """Columns whose letters are yet to be filled in."""
    if count > misses.size * 8 // FEATURES:
        raise ValueError("its columns do not add up")
    _code(columns := np.empty(count, COLUMN), voters, misses, True)
    return columns
