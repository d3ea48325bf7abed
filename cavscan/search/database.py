"""Several indexes as one database, and one round of queries against it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from cavscan.core import Protein
from cavscan.index import Index
from cavscan.native.search import Spans, Strips
from cavscan.search.probe import Candidate, Probe, best_proteins
from cavscan.search.significance import Significance
from cavscan.system.parallel import Workers

CHUNK = 1_000_000  # residues of the targets in one piece of work
GROUP = 16  # queries in it at most, which share the chunk's layout

_FIELDS = ["start", "end", "first_column", "end_column", "matched", "identical", "gaps"]


def uncut(candidates: Iterable[Candidate], most: int, sure: float) -> int:
    """How many proteins to keep: `most`, or all those with a hit whose surprise reaches `sure` if they are more."""
    return max(most, len({each.target for each in candidates if each.surprise >= sure}))


@dataclass(frozen=True)
class Database:
    """Keeps the hits with at least this `surprise` and these coverages, in the best `most` proteins.

    A hit whose surprise reaches `sure` is significant, and its protein is kept however many there are.
    """

    indexes: Sequence[Index]
    significance: Significance
    surprise: float
    query_coverage: float
    protein_coverage: float
    most: int
    sure: float

    def best(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        return best_proteins(listed := [*candidates], uncut(listed, self.most, self.sure))

    def search(self, probes: Sequence[Probe], workers: Workers) -> list[list[Candidate]]:
        def run(job: tuple[tuple[int, range], list[int]]) -> list[tuple[int, list[Candidate]]]:
            (part, numbers), group = job
            residues, spans = self.indexes[part].residues, self.indexes[part].spans(numbers)
            laid = {mesh: mesh.lay(residues, spans) for mesh in {probes[n].sieve.mesh for n in group}}
            return [(n, [*self._find(probes[n], part, numbers, spans, laid[probes[n].sieve.mesh])]) for n in group]

        chunks = [(part, numbers) for part, index in enumerate(self.indexes) for numbers in index.chunks(CHUNK)]
        order = sorted(range(len(probes)), key=lambda number: probes[number].sieve.mesh)
        size = max(min(GROUP, len(probes) * len(chunks) // (2 * workers.threads)), 1)
        groups = [order[first : first + size] for first in range(0, len(probes), size)]
        found: list[list[Candidate]] = [[] for _ in probes]
        limits = [2 * self.most] * len(probes)
        for done in workers.map(run, product(chunks, groups)):
            for number, more in done:
                found[number] += more
                if len(found[number]) > limits[number]:
                    found[number] = self.best(found[number])
                    limits[number] = 2 * max(len(found[number]), self.most)
        return [*map(self.best, found)]

    def search_only(self, probe: Probe, targets: Sequence[tuple[int, int]]) -> Iterator[Candidate]:
        parts = defaultdict(list)
        for part, number in targets:
            parts[part].append(number)
        for part, numbers in parts.items():
            spans = self.indexes[part].spans(numbers)
            yield from self._find(probe, part, numbers, spans, probe.sieve.mesh.lay(self.indexes[part].residues, spans))

    def protein(self, candidate: Candidate) -> Protein:
        return self.indexes[candidate.target[0]][candidate.target[1]]

    def signs(self, candidate: Candidate) -> NDArray[np.uint8]:
        return self.indexes[candidate.target[0]].signs(candidate.target[1])[candidate.start : candidate.end]

    def _find(
        self, probe: Probe, part: int, numbers: Sequence[int], spans: Spans, strips: Strips
    ) -> Iterator[Candidate]:
        for (pairs, paths, _), surprise in probe.judged(self.indexes[part].residues, spans, strips, self.significance):
            kept = surprise >= self.surprise
            kept &= (pairs.end_column - pairs.first_column) / len(probe.query.consensus) >= self.query_coverage
            kept &= (pairs.end - pairs.start) / strips.lengths[pairs.span] >= self.protein_coverage
            rows = pairs.rows[["span", "path", *_FIELDS]][kept].tolist()
            for bits, (span, path, start, end, a, b, matched, identical, gaps) in zip(
                surprise[kept].tolist(), rows, strict=True
            ):
                own = paths[path : path + end - start].copy()
                yield Candidate(bits, (part, numbers[span]), start, end, a, b, matched, identical, gaps, own)
