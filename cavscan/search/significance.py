"""How unlikely a hit is by chance, from the query, the target and the background alone.

A weighted sum of a hit's terms is its strength. A curve, measured on unrelated pairs, turns strength into a P-value.
recipes/fit_search.py fits both.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cavscan.background import REAL
from cavscan.records import USUAL_SHARES, Hits, Numbers, Terms, to_letters, weighted

CHANCE_LETTERS = 8  # bits past those that the two lengths explain; by chance, letters hardly ever agree better
QUANTILES = 0.3, 0.8  # of the background's best chains; few pieces are true relatives, which lie above
USUAL_RESIDUES = 8  # that a word's own composition is weighed against


def _letters(hits: Hits) -> Numbers:
    return (hits.letter_score - hits.bias).clip(0).astype(np.float64)


def surplus_bits(hits: Hits, lengths: NDArray[np.int64], columns: int) -> Numbers:
    return np.asarray((_letters(hits) - np.log2(lengths * columns) - CHANCE_LETTERS).clip(0))


def exact_bits(word: bytes, places: int) -> float:
    """-log2 of the chance of this word at any of so many places. Proteins repeat their letters, so a letter that the
    word has had is likelier."""
    letters = to_letters(word.decode())
    letters = letters[letters < len(USUAL_SHARES)][:200]
    seen, usual = np.tril(letters[:, None] == letters, -1).sum(axis=1), USUAL_SHARES[letters]
    repeating = (USUAL_RESIDUES * usual + seen) / (USUAL_RESIDUES + np.arange(len(letters)))
    return float(-max(np.log2(usual).sum(), np.log2(repeating).sum()) - np.log2(places))


def query_terms(columns: int, chains: NDArray[np.uint8]) -> Terms:
    """From the query's best chain in each piece of the background, of which those from REAL on are shuffled.

    Sequences in which the model sees no fold look alike. Such a query does better on the shuffled pieces.
    """

    def quantile(ranked: NDArray[np.uint8], share: float) -> float:
        """Chains are small whole numbers, so it is the mean of its neighbours."""
        return float(ranked[int((share - 0.1) * len(ranked)) : int((share + 0.1) * len(ranked))].mean())

    real, shuffled = np.sort(chains[:REAL]), np.sort(chains[REAL:])
    low, level = (quantile(real, share) for share in QUANTILES)
    return {
        "constant": 1.0,
        "query_length": math.log(columns),
        "query_length_squared": math.log(columns / 150) ** 2,
        "level": math.log(level + 5),
        "spread": math.log(level - low + 2),
        "unfolded": math.log((quantile(shuffled, QUANTILES[1]) + 10) / (level + 10)),
    }


def pair_terms(query: Terms, lengths: NDArray[np.int64]) -> Terms:
    """Unfolded sequences agree the more, the longer they both are."""
    shorter = np.minimum(own := np.log(lengths.clip(1)), query["query_length"])
    unfolded = np.maximum(query["unfolded"], 0) * (shorter - 4).clip(0) ** 2
    return {**query, "protein_length": own, "shorter": shorter, "unfolded": unfolded}


def hit_terms(hits: Hits, query: Terms, columns: int, lengths: NDArray[np.int64], distinct: float) -> Terms:
    """`lengths` are those of the hits' proteins. `surplus` has no weight: it adds to the bits as it is.

    Unfolded sequences align at length, but each residue would do as well in other columns. A margin of `distinct`
    clears a hit of that.
    """
    pairs = pair_terms(query, lengths)
    return {
        **pairs,
        "score": np.log(hits.score + 10.0),
        "letters": np.log(_letters(hits) + 10),
        "margin": np.log(hits.margin + 10.0),
        "indistinct": pairs["unfolded"] * (1 - hits.margin / distinct).clip(0),
        "surplus": surplus_bits(hits, lengths, columns),
    }


def averaged(diversity: float) -> float:
    """From 0 for one example to 1 for many."""
    return 1 - 1 / max(diversity, 1)


@dataclass(frozen=True)
class Significance:
    """`curve` is pairs of a strength and its -log2 P, and goes on straight beyond its ends.

    The mean of many examples attracts more of the commonest folds than one does, and loses `mean_bits` for that.
    A chance hit that joins a query draws its own relatives in, so the hits of later rounds lose `drift_bits` too.
    That is for 20 such hits. With fewer, the excess of false hits is in proportion to their number.
    """

    weights: Mapping[str, float]
    curve: Sequence[Sequence[float]]
    mean_bits: float
    drift_bits: float = 0.0

    def __call__(self, terms: Terms, diversity: float) -> Numbers:
        """-log2 of the chance that an unrelated protein has so good a hit."""
        strengths = weighted(self.weights, terms)
        knots, bits = np.transpose(self.curve)
        piece = np.searchsorted(knots[1:-1], strengths)
        straight = bits[piece] + (strengths - knots[piece]) * (np.diff(bits) / np.diff(knots))[piece]
        return np.asarray((straight - self.mean_bits * averaged(diversity)).clip(0) + terms["surplus"])
