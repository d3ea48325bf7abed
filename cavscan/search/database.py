"""Several indexes as one database, and one round of queries against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Protein
from cavscan.index import Index
from cavscan.native.chains import Strips
from cavscan.records import Hits, Signs
from cavscan.search.probe import Probe, best_proteins, layouts
from cavscan.system.parallel import Workers
from cavscan.system.stages import stage

CHUNK = 3_000_000  # residues of the targets in one piece of work
GROUP = 32  # queries in it at most, which share the chunk's layout


@dataclass(frozen=True)
class Database:
    """Keeps the hits with at least this `surprise` and these coverages, in the best `most` proteins.

    A hit whose surprise reaches `sure` is significant, and its protein is kept however many there are.
    Proteins are numbered through all the indexes.
    """

    indexes: Sequence[Index]
    surprise: float
    query_coverage: float
    protein_coverage: float
    most: int
    sure: float

    @cached_property
    def firsts(self) -> NDArray[np.int64]:
        """The number of each index's first protein."""
        return np.cumsum([0, *map(len, self.indexes)])

    def _place(self, protein: int) -> tuple[Index, int]:
        part = int(self.firsts.searchsorted(protein, "right")) - 1
        return self.indexes[part], int(protein - self.firsts[part])

    def protein(self, number: int) -> Protein:
        index, own = self._place(number)
        return index[own]

    def signs(self, number: int) -> Signs:
        index, own = self._place(number)
        return index.signs(own)

    def chunks(self, residues: int) -> list[tuple[int, range]]:
        """Runs of an index's proteins, with that index's number."""
        return [(part, numbers) for part, index in enumerate(self.indexes) for numbers in index.chunks(residues)]

    def passing(self, hits: Hits, columns: int, lengths: NDArray[np.int64]) -> Hits:
        """`lengths` are those of the hits' proteins."""
        kept = (hits.surprise >= self.surprise) & (
            (hits.end_column - hits.first_column) / columns >= self.query_coverage
        )
        return hits[kept & ((hits.end - hits.start) / lengths >= self.protein_coverage)].compact()

    def best(self, found: Sequence[Hits]) -> Hits:
        return best_proteins(Hits.join(found), self.most, self.sure)

    def search(self, probes: Sequence[Probe], workers: Workers) -> list[Hits]:
        def run(job: tuple[tuple[int, range], list[int]]) -> list[tuple[int, Hits]]:
            (part, numbers), group = job
            residues, spans = self.indexes[part].residues, self.indexes[part].spans(numbers)
            with stage("layout", len(spans)):
                laid = layouts([probes[n] for n in group], residues, spans)
            return [(n, self._find(probes[n], part, numbers, laid[probes[n].mesh])) for n in group]

        chunks, order = self.chunks(CHUNK), sorted(range(len(probes)), key=lambda number: probes[number].mesh or ())
        size = max(min(GROUP, len(probes) * len(chunks) // (2 * workers.threads)), 1)
        groups = [order[first : first + size] for first in range(0, len(probes), size)]
        found: list[list[Hits]] = [[] for _ in probes]
        for done in workers.map(run, product(chunks, groups)):
            for number, more in done:
                own = found[number]
                own.append(more)
                if sum(map(len, own)) > 2 * max(len(own[0]), self.most):
                    own[:] = [self.best(own)]
        return [*map(self.best, found)]

    def search_only(self, probe: Probe, proteins: NDArray[np.int32]) -> Iterator[Hits]:
        parts = self.firsts.searchsorted(proteins, "right") - 1
        for part in np.unique(parts).tolist():
            yield self._find(probe, part, (proteins[parts == part] - self.firsts[part]).tolist())

    def _find(self, probe: Probe, part: int, numbers: Sequence[int], laid: Strips | None = None) -> Hits:
        spans = self.indexes[part].spans(numbers)
        hits = probe.hits(self.indexes[part].residues, spans, laid)
        hits = self.passing(hits, len(probe.query.consensus), spans[hits.protein, 1] - spans[hits.protein, 0])
        hits.protein = [self.firsts[part] + numbers[place] for place in hits.protein.tolist()]
        return hits
