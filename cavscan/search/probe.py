"""One query against some targets: filter, align, and tell how unlikely each pair is."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavscan.native.search import Letters, PairAligner, PairCosts, Pairs, Residues, Spans, Strips, make_tables
from cavscan.records import Numbers
from cavscan.search.query import Query
from cavscan.search.reference import Reference
from cavscan.search.sieve import Sieve, windows
from cavscan.search.significance import Significance, Terms, pair_terms

BIAS = 2.0  # points
LETTER_WEIGHT = 0.3  # points for a bit of the letters
COSTS = PairCosts(gap=4.0, extend=0.4, end=0.5, end_limit=12.0, least=20.0)
SEED_BITS = 24.0
LETTERS_ALONE = 3.0  # points for a bit, where there are no features
LETTER_COSTS = PairCosts(gap=16.0, extend=1.5, end=0.0, end_limit=0.0, least=LETTERS_ALONE * 20)


class Aligned(NamedTuple):
    """A pair's `span` is its protein's place among those given, and its positions count from that one's start."""

    pairs: Pairs
    paths: NDArray[np.int16]
    terms: Terms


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
        self._letters = Letters(query.consensus, query.letter_bits)
        self._by_features = PairAligner(tables, self._letters, COSTS)
        tables = make_tables(None, LETTERS_ALONE * query.letter_bits.clip(-4, 4), 0)
        self._by_letters = PairAligner(tables, self._letters, LETTER_COSTS)

    def pairs(self, residues: Residues, spans: Spans, strips: Strips) -> Aligned:
        """The spans are proteins, and `strips` are those under the sieve's mesh."""
        return self._aligned(self._by_features, residues, spans, *self.sieve.passed(strips))

    def letter_pairs(self, residues: Residues, spans: Spans) -> Aligned | None:
        """By letters alone. The model sees a peptide or a piece of a domain quite otherwise than the whole."""
        seeds = self._letters.seeds(residues, spans, SEED_BITS)
        return self._aligned(self._by_letters, residues, spans, seeds[:, 0], seeds[:, 1]) if len(seeds) else None

    def judged(
        self, residues: Residues, spans: Spans, strips: Strips, significance: Significance
    ) -> Iterator[tuple[Aligned, Numbers]]:
        """The pairs of both kinds, and the surprise of each."""
        aligned = self.pairs(residues, spans, strips)
        yield aligned, significance.surprise(aligned.terms, self.query.diversity)
        if by_letters := self.letter_pairs(residues, spans):
            surplus = np.asarray(by_letters.terms["surplus"])
            yield by_letters, np.where(surplus > 0, surplus, -np.inf)

    def _aligned(
        self, align: PairAligner, residues: Residues, spans: Spans, owners: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> Aligned:
        lengths, columns = spans[:, 1] - spans[:, 0], len(self.query.consensus)
        owners, parts = windows(owners, ends, lengths, columns)
        pairs, paths = align(residues, parts + spans[owners, :1])
        pairs.start, pairs.end = pairs.start + parts[pairs.span, 0], pairs.end + parts[pairs.span, 0]
        pairs.span = owners[pairs.span]
        return Aligned(pairs, paths, pair_terms(pairs, lengths[pairs.span], columns, self.sieve))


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
