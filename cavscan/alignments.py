"""A motif's columns set against a protein's residues, and what a search returns. Positions are 0-based, half-open."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Motif, Protein

SIGNIFICANT = 0.01  # the highest E-value of a significant hit
HMMER_BITS = 4.6  # a hit of HMMER's with a P-value of 2 ** -n scores this much less than n bits
COLUMNS = (
    *("query", "protein", "start", "end", "query_start", "query_end", "score", "evalue", "significant", "identity"),
    *("query_coverage", "protein_coverage", "query_length", "protein_length", "description"),
    *("query_aligned", "protein_aligned"),
)


@dataclass(frozen=True, slots=True, eq=False)
class Hit:
    """Residues `start` to `end` of a protein align to columns `motif_start` to `motif_end` of a motif."""

    motif: Motif
    consensus: str = field(repr=False)
    """One letter for each column of the motif: a query's own sequence, or the likeliest amino acids."""
    protein: Protein = field(repr=False)
    start: int
    end: int
    motif_start: int
    motif_end: int
    score: float
    """In bits, on HMMER's scale."""
    evalue: float
    path: NDArray[np.int16] = field(repr=False)
    """For each residue from `start` to `end` its column, or -1 in an insertion."""
    matched: int
    """The residues that lie in a column."""
    identical: int
    """Those of them that are the column's letter."""
    gaps: int

    @property
    def significant(self) -> bool:
        return self.evalue <= SIGNIFICANT

    @property
    def length(self) -> int:
        """Of the alignment, with its gaps."""
        return self.end - self.start + self.motif_end - self.motif_start - self.matched

    @property
    def identity(self) -> float:
        return self.identical / self.length

    @property
    def motif_coverage(self) -> float:
        return (self.motif_end - self.motif_start) / len(self.consensus)

    @property
    def protein_coverage(self) -> float:
        return (self.end - self.start) / len(self.protein.sequence)

    def rows(self) -> tuple[str, str]:
        """The motif's letters and the protein's, with dashes for gaps."""
        residues, upper, lower = self.protein.sequence[self.start : self.end], "", ""
        column, path = self.motif_start, self.path
        lasts = (path[1:] != path[:-1] + (path[:-1] >= 0)).nonzero()[0].tolist()  # of runs, matched or inserted
        for before, last in pairwise([-1, *lasts, len(path) - 1]):
            run, first = residues[before + 1 : last + 1], path.item(before + 1)
            if first < 0:
                upper, lower = upper + "-" * len(run), lower + run
            else:
                upper += self.consensus[column : first + len(run)]
                lower += "-" * (first - column) + run
                column = first + len(run)
        return upper, lower

    def record(self) -> dict[str, str | int | float | bool]:
        """The columns of a search's TSV. Positions are 1-based and inclusive, as they are there."""
        places = self.start + 1, self.end, self.motif_start + 1, self.motif_end
        shares = self.identity, self.motif_coverage, self.protein_coverage
        lengths = len(self.consensus), len(self.protein.sequence)
        judged = self.score, self.evalue, self.significant
        values = self.motif.id, self.protein.id, *places, *judged, *shares, *lengths, self.protein.description
        return dict(zip(COLUMNS, (*values, *self.rows()), strict=True))


@dataclass(frozen=True, eq=False)
class Ranking:
    """A query's hits. Proteins come in the order of their best hits, and a protein's hits lie together, best first."""

    motif: Motif
    consensus: str = field(repr=False)
    hits: tuple[Hit, ...] = field(repr=False)
    database_size: int = 0
    """The number of proteins that the E-values are for."""
    rounds: int = 1
    converged: bool = False
    """Whether the last round brought in no new protein."""

    def records(self) -> list[dict[str, str | int | float | bool]]:
        """One flat row a hit, with the TSV's columns, as `pandas.DataFrame` takes them."""
        return [hit.record() for hit in self.hits]
