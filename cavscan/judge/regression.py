"""What speaks for a hit, and the regressions that weigh it. No term looks at another motif."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cavscan.judge.significance import DEFAULT_BITS, Tail
from cavscan.records import Hits, MotifStats, Numbers, Terms

SHORTEST = 15  # columns; the regressions saw no shorter motif
SHORT_REPEAT = 38  # columns; one copy of a shorter motif is seldom significant by itself
DIGITS = 3  # of a weight
CLOSE_COPY = 1.0  # bits a residue that its letters earn beyond their composition

Flags = NDArray[np.bool_]
Indexes = NDArray[np.int64]

RISING = frozenset(
    [
        *("points", "points_a_residue", "total", "over_background", "letters", "letters_a_residue", "surplus_letters"),
        *("letter_sum", "margin", "bits", "log_bits", "decisive", "to_best_copy", "copy_bits"),
    ]
)
"""The terms that rise with a hit's scores. No other term depends on those, and no weight of these is negative."""


@dataclass(frozen=True)
class Network:
    """A row of `inner` has a term's weight in each output and then in each tanh unit, and a row of `outer` a unit's.

    Since no weight in `outer` is negative either, a better score never lowers an output.
    """

    inner: dict[str, list[float]]
    outer: list[list[float]]

    @cached_property
    def _whole(self) -> tuple[Numbers, Numbers]:
        inner = np.rint(np.array([*self.inner.values()]) * 10**DIGITS)
        return inner, np.rint(np.reshape(self.outer, (-1, inner.shape[1] - len(self.outer))) * 10**DIGITS)

    def __call__(self, terms: Terms) -> Numbers:
        """[output, hit]"""

        def product(weights: Numbers, values: Numbers) -> Numbers:
            """Sums of whole numbers are exact, so no last bit depends on how many hits stand beside this one."""
            return np.asarray(weights.T @ np.rint(values * 2**20) / (2**20 * 10**DIGITS))

        inner, outer = self._whole
        sums, outputs = product(inner, np.array([terms[name] for name in self.inner])), outer.shape[1]
        return sums[:outputs] + product(outer, np.tanh(sums[outputs:])) if self.outer else sums


@dataclass(frozen=True)
class Rules:
    """The judging's numbers that are set by hand."""

    overlap: float  # the share of the smaller of two calls that both may hold
    inside: int  # residues of a host on each side of a domain that it holds
    decisive: float  # bits that make a hit present, and a lead in bits that wins a region, whatever the other terms say
    lead: float  # the weight of a smaller lead
    array: float  # the number of places at which two motifs' mean merits count as much as their merits in one place
    plain_words: float  # a region is plain if under this share of its words of three letters are distinct
    own_repeat: float  # bits a residue, beyond composition, that show a plain region to be the motif's own


@dataclass(frozen=True)
class Regressions:
    """recipes/fit_judging.py fits all but the rules."""

    strength: Network
    """The log-odds that a hit is of a relative, and not of chance."""
    tail: Tail
    standing: Network
    """The log-odds of presence, the merit against rivals, and the log-odds against a sister that the scan lacks."""
    rules: Rules

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        """From what `dataclasses.asdict` gives."""
        strength, standing = Network(**fields["strength"]), Network(**fields["standing"])
        return cls(strength, Tail(**fields["tail"]), standing, Rules(**fields["rules"]))


def hit_terms(hits: Hits, stats: MotifStats) -> dict[str, Numbers]:
    """The evidence of each hit itself. `stats` has a row a hit."""
    points, matched = np.maximum(hits.score - hits.letter_points, 1).astype(np.float64), hits.matched
    total, letters = hits.total, (hits.letter_score - hits.bias).astype(np.float64)
    return {
        "constant": np.ones(len(hits)),
        "points": np.log(points + 10),
        "points_a_residue": points / matched,
        "total": np.sqrt(total),
        "over_background": np.arcsinh((total - stats.location) / stats.spread),
        "letters": np.log(hits.letter_score + 2.0),
        "letters_a_residue": (hits.letter_score / matched).astype(np.float64),
        "surplus_letters": np.log1p((letters - 20).clip(0) / 10),
        "letter_sum": (hits.letter_sum / matched).astype(np.float64),
        "margin": np.log(hits.margin + 5.0),
        "rivals": (hits.rivals / matched).astype(np.float64),
        "penalties": np.sqrt(hits.penalties.clip(0) / matched),
        "bias_a_residue": (hits.bias / matched).astype(np.float64),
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


def context_terms(hits: Hits, stats: MotifStats, bits: Numbers, decisive: float) -> dict[str, Numbers]:
    """What else bears on whether a hit is annotated: its significance, its other copies, and how common it is."""
    order = np.lexsort((hits.start, hits.motif, hits.protein))
    follows = np.zeros(len(hits), bool)  # whether the hit before it in that order is a copy
    follows[1:] = (np.diff(hits.motif[order]) == 0) & (np.diff(hits.protein[order]) == 0)
    group = np.empty_like(order)
    group[order] = np.cumsum(~follows) - 1
    own, best = np.log(bits.clip(1)), np.zeros(len(hits))
    np.maximum.at(best, group, own)
    support = (bits - 8).clip(0)
    others = np.log1p((np.bincount(group, support, len(hits))[group] - support).clip(0))
    later, earlier = order[follows], order[np.flatnonzero(follows) - 1]
    close = np.exp(-abs(hits.start[later] - hits.end[earlier]) / stats.length[later])
    tandem, lent = np.zeros(len(hits)), np.log1p(support)
    tandem[later] = close * lent[earlier]
    tandem[earlier] += close * lent[later]
    short = (1 - stats.length / SHORT_REPEAT).clip(0)
    # Every motif of a small dictionary has a large share, which its few examples cannot vouch for.
    commonness = np.log(np.minimum(stats.share, 1e-5 * np.minimum(stats.examples, 40) ** 2))
    return {
        "bits": np.sqrt(bits.clip(0)),
        "log_bits": own,
        "decisive": towards(array_bits(hits, bits, order), decisive),
        "share": np.log(np.minimum(stats.share, 1 / 60)),
        "commonness": commonness,
        "very_common": (commonness + 8).clip(0),
        "to_best_copy": own - best[group],
        "others": others,
        "tandem": tandem,
        "others_by_coverage": others * hits.matched / stats.length,
        "others_by_commonness": others * commonness,
        "short_tandem": tandem * short,
        "short_tandem_by_commonness": tandem * short * (commonness + 8).clip(0),
    }


def array_bits(hits: Hits, bits: Numbers, order: Indexes) -> Numbers:
    """Close copies that lie end to end each have the bits of all, since where a run of one word is cut is arbitrary."""
    close = hits.letter_score - hits.bias >= CLOSE_COPY * (hits.end - hits.start)
    rows = order[(close & (bits >= DEFAULT_BITS))[order]]
    copies, first, together = hits[rows], np.ones(len(rows), bool), bits.copy()
    first[1:] = (np.diff(copies.motif) != 0) | (np.diff(copies.protein) != 0) | (copies.start[1:] > copies.end[:-1])
    arrays = np.cumsum(first) - 1
    together[rows] = np.bincount(arrays, bits[rows])[arrays]
    return together


def towards(bits: Numbers, decisive: float) -> Numbers:
    """Small for a few bits, and past anything that other terms could offset from the `decisive` number on."""
    return np.asarray(np.arctanh((bits / decisive).clip(-1 + 1e-15, 1 - 1e-15)))


def chances(log_odds: Numbers) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(-50, 50))))
