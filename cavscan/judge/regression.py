"""What speaks for a hit, and the regressions that weigh it. No term looks at another motif."""

from dataclasses import dataclass

import numpy as np

from cavscan.judge.significance import Tail, total_scores
from cavscan.native.alignment import SCANNING
from cavscan.records import Hits, MotifStats, Numbers

SHORTEST = 15  # columns; the regressions saw no shorter motif
COMMONEST = 1 / 60  # nor one with a larger share of the examples that it was trained among

Terms = dict[str, Numbers]
Weights = dict[str, list[float]]
"""Each term's weight, and then its weights in any hidden units. Under HIDDEN stand the weights of those units."""
HIDDEN = "hidden"


@dataclass(frozen=True)
class Regressions:
    """Weights give natural log-odds from a hit's terms. recipes/fit_judging.py fits them all."""

    relatedness: Weights
    """That the hit is of a relative, and not of chance."""
    relatedness_tail: Tail
    letters_tail: Tail
    """Of the letters' bits beyond those of composition."""
    presence: Weights
    """That a curated annotation has this family or a relative here."""
    merit: Weights
    """Its claim to a region, against another motif's."""
    identity: Weights
    """That it is this very family, and not a sister that the scan lacks."""


def hit_terms(hits: Hits, stats: MotifStats) -> Terms:
    """The evidence of each hit itself. `stats` has a row a hit."""
    score, matched = np.maximum(hits.score - hits.letter_points, 1).astype(np.float64), hits.matched
    return {
        "constant": np.ones(len(hits)),
        "score": np.log(score + 10),
        "cosine": (score / matched + SCANNING.bias) / SCANNING.gain,
        "total": np.sqrt(total_scores(hits)),
        "letters": np.log(hits.letter_score + 2.0),
        "letters_a_residue": (hits.letter_score / matched).astype(np.float64),
        "surplus_letters": np.log1p((hits.letter_score - hits.bias - 20.0).clip(0) / 10),
        "bias": np.log(hits.bias + 2.0),
        "bias_a_residue": (hits.bias / matched).astype(np.float64),
        "over_background": np.arcsinh((total_scores(hits) - stats.location) / stats.spread),
        "coverage": matched / stats.length,
        "inserted": 1 - matched / (hits.end - hits.start),
        "deleted": 1 - matched / (hits.end_column - hits.first_column),
        "length": np.log(stats.length),
        "location": np.log(stats.location.clip(0) + 5.0),
        "spread": np.log(stats.spread.astype(np.float64)),
        "likeness": stats.likeness.astype(np.float64),
        "examples": np.log(np.minimum(stats.examples, 40)),
        "diversity": np.log(np.minimum(stats.diversity, 20)),
    }


def context_terms(hits: Hits, stats: MotifStats, own: Terms, relatedness: Numbers) -> Terms:
    """What else bears on whether each of one protein's hits is annotated: its other copies, and how common it is."""
    motifs, which = np.unique(hits.motif, return_inverse=True)
    best = np.zeros(len(motifs))
    np.maximum.at(best, which, own["score"])
    weight = (relatedness + 4).clip(0)  # 0 for a hit that is ordinary by chance
    others = np.log1p((np.bincount(which, weight)[which] - weight).clip(0))
    # Every motif of a small dictionary has a large share, which its few examples cannot vouch for.
    commonness = np.log(np.minimum(stats.share, 1e-5 * np.minimum(stats.examples, 40) ** 2))
    with_others = {name: others * own[name] for name in ("coverage", "cosine", "bias_a_residue")}
    return {
        "relatedness": relatedness.clip(-9, 4),
        "share": np.log(np.minimum(stats.share, COMMONEST)),
        "commonness": commonness,
        "very_common": (commonness + 8).clip(0),
        "best_copy": best[which] - own["score"],
        "copies": np.log(np.bincount(which, own["score"] > best[which] - 1)[which].clip(max=30)),
        "others": others,
        "others_by_commonness": others * commonness,
    } | {f"others_by_{name}": term for name, term in with_others.items()}


def log_odds(terms: Terms, weights: Weights) -> Numbers:
    # No matrix product: the last bits of a hit's odds must not depend on how many hits stand beside it.
    sums = np.asarray(sum(np.outer(row, terms[name]) for name, row in weights.items() if name != HIDDEN))
    return np.asarray(
        sum((weight * np.tanh(unit) for weight, unit in zip(weights[HIDDEN], sums[1:], strict=True)), sums[0])
    )


def chances(log_odds: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-50, 50))))
