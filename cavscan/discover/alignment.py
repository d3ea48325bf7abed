"""What discovery works on. Positions count through all the proteins, laid end to end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cavscan.records import Field, Numbers, Spans, Table

SHORTEST = 20  # columns of a motif
FOLDS = 6  # parts of an alignment, each of which is searched with the mean of the others
MOST_ROWS = 100  # that a motif is made of


def stretches(chosen: NDArray[np.bool_], first: int) -> Spans:
    """The runs of chosen residues that could hold a motif, counted from `first`."""
    spans = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2) + first
    return spans[spans[:, 1] - spans[:, 0] >= SHORTEST]


class Links(Table):
    """Pairs of regions that look alike. `surprise` is -log2 of the chance that an unrelated protein does as well."""

    start = Field(np.int64)
    end = Field(np.int64)
    other_start = Field(np.int64)
    other_end = Field(np.int64)
    surprise = Field(np.float32)

    def reversed(self) -> "Links":
        turned = Links(self.rows.copy())
        turned.start, turned.end = self.other_start, self.other_end
        turned.other_start, turned.other_end = self.start, self.end
        return turned


class Match(NamedTuple):
    """`path` has the column of each residue from `start` on, or -1 in an insertion. It starts and ends in a column."""

    surprise: float
    protein: int
    start: int
    path: NDArray[np.int16]

    @property
    def end(self) -> int:
        return self.start + len(self.path)

    @property
    def matched(self) -> int:
        return int((self.path >= 0).sum())


@dataclass(frozen=True)
class Alignment:
    width: int
    rows: Sequence[Match]

    @property
    def occupancy(self) -> Numbers:
        """The share of the rows that have a residue in each column."""
        held = np.bincount(np.concatenate([row.path for row in self.rows]) + 1, minlength=self.width + 1)
        return np.asarray(held[1:] / len(self.rows))

    def sample(self) -> "Alignment":
        """Rows from the best to the worst. The best alone would all be the seed's close relatives."""
        count = min(len(self.rows), MOST_ROWS)
        return Alignment(self.width, [self.rows[n * len(self.rows) // count] for n in range(count)])

    def keeping(self, columns: NDArray[np.int64]) -> "Alignment":
        """With only these columns, and the rows that reach them."""
        places = np.full(self.width + 1, -1, np.int16)
        places[columns] = range(len(columns))
        rows = []
        for row in self.rows:
            if len(held := np.flatnonzero((path := places[row.path]) >= 0)):
                rows.append(row._replace(start=row.start + int(held[0]), path=path[held[0] : held[-1] + 1]))
        return Alignment(len(columns), rows)


class Engine(Protocol):
    """What compares regions. The benchmark puts HMMER in the language model's place."""

    def links(self, queries: Spans, targets: Spans, least: float) -> Links:
        """Each query against each target, down to this surprise."""

    def search(self, alignment: Alignment, targets: Spans) -> list[Match]:
        """A protein that has rows is compared with the rows of others alone, so that it cannot vouch for itself."""

    def conservation(self, alignment: Alignment) -> Numbers:
        """For each column how alike the rows are in it, where 0 is not at all."""
