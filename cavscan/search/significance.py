"""How unlikely a pair is by chance, from the query, the target and the background alone.

A weighted sum of a pair's terms is its strength. A curve, measured on unrelated pairs, turns strength into a P-value.
recipes/fit_search.py fits both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cavscan.native.search import STEPS, Pairs
from cavscan.records import Numbers

if TYPE_CHECKING:
    from cavscan.search.sieve import Sieve

CHANCE_LETTERS = 8  # bits past those that the two lengths explain; by chance, letters hardly ever agree better

Terms = Mapping[str, Numbers | float]


def pair_terms(pairs: Pairs, lengths: NDArray[np.int64], columns: int, sieve: "Sieve") -> Terms:
    """`lengths` are those of the pairs' proteins. `surplus` has no weight: it adds to the bits as it is."""
    letters = (pairs.letter_score - pairs.bias.clip(0)).clip(0).astype(np.float64)
    return {
        "score": np.log(pairs.score / STEPS + 10),
        "letters": np.log(letters + 10),
        "query_length": np.log(columns),
        "protein_length": np.log(lengths),
        "level": np.log(sieve.level + 1),
        "spread": np.log(sieve.spread),
        "fineness": 1 / sieve.mesh.step,  # a finer mesh has a higher level
        "surplus": (letters - np.log2(lengths * columns) - CHANCE_LETTERS).clip(0),
    }


def averaged(diversity: float) -> float:
    """From 0 for one example to 1 for many."""
    return 1 - 1 / max(diversity, 1)


@dataclass(frozen=True)
class Significance:
    """`curve` is pairs of a strength and its -log2 P, and goes on straight beyond its ends.

    The mean of many examples attracts more of the commonest folds than one does, and loses `mean_bits` for that.
    A chance hit that joins a query draws its own relatives in, so the hits of later rounds lose `drift_bits` too.
    """

    weights: Mapping[str, float]
    curve: Sequence[Sequence[float]]
    mean_bits: float
    drift_bits: float = 0.0

    def strengths(self, terms: Terms) -> Numbers:
        return np.asarray(sum(weight * terms[name] for name, weight in self.weights.items()))

    def surprise(self, terms: Terms, diversity: float) -> Numbers:
        """-log2 of the chance that an unrelated protein has so good a hit."""
        strengths = self.strengths(terms)
        knots, bits = np.transpose(self.curve)
        piece = np.searchsorted(knots[1:-1], strengths)
        straight = bits[piece] + (strengths - knots[piece]) * (np.diff(bits) / np.diff(knots))[piece]
        return np.asarray((straight - self.mean_bits * averaged(diversity)).clip(0) + terms["surplus"])
