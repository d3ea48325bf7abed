"""One query against some targets: filter, align, and tell how unlikely each pair is."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.native.search import PairAligner, PairCosts, Pairs, Residues, Spans, Strips, make_tables
from cavscan.search.query import Query
from cavscan.search.reference import Reference
from cavscan.search.sieve import Sieve
from cavscan.search.significance import Terms, pair_terms

BIAS = 2.0  # points
LETTER_WEIGHT = 0.3  # points for a bit of the letters
COSTS = PairCosts(gap=5.0, extend=0.5, end=0.5, end_limit=12.0, least=20.0)


class Candidate(NamedTuple):
    """A hit before its protein is read. `target` is the number of its index, and its number there."""

    surprise: float
    target: tuple[int, int]
    start: int
    end: int
    first_column: int
    end_column: int
    matched: int
    identical: int
    gaps: int
    path: NDArray[np.int16]


class Probe:
    """A query, made ready for the kernels and measured against the background."""

    def __init__(self, query: Query, reference: Reference, exhaustive: bool = False) -> None:
        self.query, vectors = query, reference.weighted(query.vectors)
        self.sieve = Sieve(vectors, reference, exhaustive)
        tables = make_tables(vectors, LETTER_WEIGHT * query.letter_bits.clip(-4, 4), BIAS)
        self._align = PairAligner(tables, query.letter_bits, query.consensus, COSTS)

    def pairs(self, residues: Residues, spans: Spans, strips: Strips) -> tuple[Pairs, NDArray[np.int16], Terms]:
        """With their paths and terms. The spans are proteins, and `strips` are those under the sieve's mesh."""
        owners, windows = self.sieve.windows(strips)
        pairs, paths = self._align(residues, windows + spans[owners, :1])
        pairs.start, pairs.end = pairs.start + windows[pairs.span, 0], pairs.end + windows[pairs.span, 0]
        pairs.span = owners[pairs.span]
        return pairs, paths, pair_terms(pairs, strips.lengths[pairs.span], len(self.query.consensus), self.sieve)


def best_proteins(candidates: Iterable[Candidate], most: int) -> list[Candidate]:
    """The hits of the best proteins, each protein's together. Of two that neighbouring windows found, one stays."""
    proteins: dict[tuple[int, int], list[Candidate]] = {}
    for new in sorted(candidates, key=lambda each: (-each.surprise, each.target, each.start)):
        if new.target in proteins or len(proteins) < most:
            kept = proteins.setdefault(new.target, [])
            if all(
                2 * (min(new.end, old.end) - max(new.start, old.start)) <= min(new.end - new.start, old.end - old.start)
                for old in kept
            ):
                kept.append(new)
    return [candidate for kept in proteins.values() for candidate in kept]
