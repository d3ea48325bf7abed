"""What looks alike in any proteins: runs of a few letters."""

import numpy as np
from numpy.typing import NDArray

from cavscan.discover.alignment import Alignment

FEWEST_LETTERS = 6


def is_simple(alignment: Alignment, letters: NDArray[np.uint8]) -> bool:
    """Whether most rows have less entropy than FEWEST_LETTERS equally common letters."""
    shares = (np.unique(letters[row.start : row.end], return_counts=True)[1] / len(row.path) for row in alignment.rows)
    return bool(np.median([-each @ np.log(each) for each in shares]) < np.log(FEWEST_LETTERS))
