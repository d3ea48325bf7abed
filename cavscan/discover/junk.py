"""What looks alike in any proteins: masked stretches, and runs of a few letters."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Protein, Region
from cavscan.discover.alignment import Alignment

FEWEST_LETTERS = 6
_UNKNOWN = re.compile(r"[X*]{5,}")


def free_residues(protein: Protein, calls: Iterable[Region] = ()) -> NDArray[np.bool_]:
    """Those in which a motif may lie."""
    free = np.ones(len(protein.sequence), np.bool_)
    for start, end in [
        *(run.span() for run in _UNKNOWN.finditer(protein.sequence)),
        *((c.start, c.end) for c in calls),
    ]:
        free[start:end] = False
    return free


def is_simple(alignment: Alignment, letters: NDArray[np.uint8]) -> bool:
    """Whether most rows have less entropy than FEWEST_LETTERS equally common letters."""
    shares = (np.unique(letters[row.start : row.end], return_counts=True)[1] / len(row.path) for row in alignment.rows)
    return bool(np.median([-each @ np.log(each) for each in shares]) < np.log(FEWEST_LETTERS))
