"""The chance that a hit is the right motif in the right place: two logistic regressions, the second seeing rivals."""

import numpy as np
from numpy.typing import NDArray

from cavscan.native.alignment import SCANNING
from cavscan.records import Hits, MotifStats, Numbers

DEFAULT_PROBABILITY = 0.25
SHORTEST = 15  # columns; the regressions saw no shorter motif
COMMONEST = 1 / 60  # nor one with a larger share of its dictionary
# Among this many motifs, a hit's relatives are mostly there to outscore it. Among fewer, it must stand on its own.
CROWD = 1000

Terms = dict[str, Numbers]
Regressions = dict[str, dict[str, dict[str, float]]]

# The terms on which a hit is set against its best rival, and the value that stands in where there is none.
_NO_RIVAL = {"alone": -5.0, "score": 2.3, "cosine": 0.3, "letters": 1.0}


def own_terms(hits: Hits, stats: MotifStats) -> Terms:
    """What speaks for each of a protein's hits, other motifs aside. `stats` has a row a hit."""
    score, matched = hits.score.astype(np.float64), hits.matched
    motifs, which, copies = np.unique(hits.motif, return_inverse=True, return_counts=True)
    best = np.zeros(len(motifs))
    np.maximum.at(best, which, score)
    return {
        "constant": np.ones(len(hits)),
        "score": np.log(score),
        "cosine": (score / matched + SCANNING.bias) / SCANNING.gain,
        "letters": np.log(hits.letter_score + 2.0),
        "bias": np.log(hits.bias + 2.0),
        "coverage": matched / stats.length,
        "inserted": 1 - matched / (hits.end - hits.start),
        "deleted": 1 - matched / (hits.end_column - hits.first_column),
        "length": np.log(stats.length),
        "examples": np.log(np.minimum(stats.examples, 40)),
        "diversity": np.log(np.minimum(stats.diversity, 20)),
        "likeness": stats.likeness.astype(np.float64),
        "share": np.log(np.minimum(stats.share, COMMONEST)),
        "copies": np.log(np.minimum(copies[which], 30)),
        "best_copy": np.log(best[which] / score),
    }


def _shared(these: NDArray[np.int32], those: NDArray[np.int32]) -> NDArray[np.int32]:
    """The residues common to each of these spans and each of those."""
    return np.asarray(np.minimum.outer(these[:, 1], those[:, 1]) - np.maximum.outer(these[:, 0], those[:, 0])).clip(0)


def rival_terms(hits: Hits, terms: Terms) -> Terms:
    """By how much each hit leads the hits of other motifs that overlap it."""
    start, end, motif = hits.start, hits.end, hits.motif
    leads = {name: np.empty(len(hits)) for name in _NO_RIVAL}
    order, spans = np.argsort(start), np.column_stack([start, end])
    for first in range(0, len(hits), 128):  # titin has thousands of hits
        these = order[first : first + 128]
        near = np.flatnonzero((start < end[these].max()) & (end > start[these].min()))
        shared, nested = _shared(spans[these], spans[near]), np.zeros((len(these), len(near)), np.int32)
        for insertions in hits.insertions.swapaxes(0, 1):  # a domain nested in another is not its rival
            if insertions.any():
                nested += np.maximum(_shared(insertions[these], spans[near]), _shared(spans[these], insertions[near]))
        shorter = np.minimum.outer(end[these] - start[these], end[near] - start[near])
        rivals = (shared - nested > 0.4 * shorter) & (motif[these, None] != motif[near])
        for name, floor in _NO_RIVAL.items():
            leads[name][these] = terms[name][these] - np.where(rivals, terms[name][near], floor).max(
                axis=1, initial=floor
            )
    return {f"lead_{name}": lead for name, lead in leads.items()}


def log_odds(terms: Terms, weights: dict[str, float]) -> Numbers:
    return np.asarray(sum(weight * terms[name] for name, weight in weights.items()))


def hit_odds(hits: Hits, stats: MotifStats, motifs: int, regressions: Regressions) -> Numbers:
    """The natural log-odds of each of a protein's hits, in a scan for so many motifs."""
    terms, weights = own_terms(hits, stats), regressions["crowded" if motifs >= CROWD else "sparse"]
    terms["alone"] = log_odds(terms, weights["alone"])
    return log_odds(terms | rival_terms(hits, terms), weights["among_rivals"])
