"""Fit a bundle's regressions, and the tail that gives P-values, on the proteins that are set aside for tuning.

python recipes/fit_judging.py DATA CACHE BUNDLE.json [--recipe NAME]

The file is rewritten with the new values. Features, dictionaries and hits stay in CACHE, so a stopped run goes on.
"""

import json
from dataclasses import asdict
from functools import partial

import numpy as np
from network import Loss, fit_network, logistic
from tuning import Tuning
from tuning_hits import EXAMPLES, Collected, Sample, arguments, collect, joined

from cavscan.bundle import judging
from cavscan.judge.competition import Contest, Entrants
from cavscan.judge.evidence import DEFAULT_PRESENCE
from cavscan.judge.regression import SHORT_REPEAT, Network, Regressions, Rules, chances, context_terms, hit_terms
from cavscan.judge.significance import DEFAULT_BITS, Tail, surplus_letters

SMALL_WEIGHT = 0.3  # of a small dictionary's hit, since the twelve meet the same domains three times
HOLDER_WEIGHT = 0.9  # in a protein that holds one of its motifs, since users scan such proteins above all
MIXED_WEIGHT = 0.3  # of a hit in a scan for the large dictionary and a small one together
MISSED = 0.01  # the share of sure domains that the labels lack or bound otherwise
WHOLE = 0.6  # the share of its motif's columns that makes a hit a copy, and not a piece
COPY_BITS = 30  # with which an unlabelled copy is credible. A short repeat needs fewer
# So many credible copies of a motif of at most so many columns count as present, each with this weight.
ROW, ROW_COLUMNS, ROW_WEIGHT = 3, 25, 0.4
UNITS, ROUNDS = 8, 2
FEWEST_BITS = 6  # a hit with fewer is never called, and is left out of the second fit


def is_whole(real: Sample) -> np.ndarray:
    return real.hits.matched >= WHOLE * real.stats.length


def is_spare(real: Sample) -> np.ndarray:
    """Whole, and where nothing is labelled."""
    return (real.labels.in_any < 0.1) & is_whole(real)


def may_be_copy(real: Sample) -> np.ndarray:
    """Pfam's thresholds leave many true copies unlabelled, so one in a protein that holds its clan is not known."""
    return real.labels.clan_held & is_spare(real)


def fit_strength(real: Sample, chance: Sample) -> Network:
    """True hits against chance ones. An unlabelled hit whose letters pass chance is a relative that the labels lack."""
    labels = real.labels
    false = (labels.in_clan <= 0) & ~may_be_copy(real) & (labels.weight > 0) & (surplus_letters(real.hits) < 3)
    both = joined(real.where(labels.in_family >= 0.5), real.where(false), chance)
    right = np.arange(len(both.hits)) < np.sum(labels.in_family >= 0.5)
    return fit_network(hit_terms(both.hits, both.stats), logistic(right))


def fit_tail(strength: Network, chance: Sample) -> Tail:
    """The rates that were seen on reversed proteins, which go on at the slope that they had where hits were few."""
    (found,) = strength(hit_terms(chance.hits, chance.stats))
    order = np.argsort(-found)
    bits = -np.log2(np.cumsum(chance.labels.weight[order], dtype=float))
    knots = np.linspace(bits[-1], bits[min(9, len(bits) // 2)], 12)
    passed = np.interp(-knots, -bits, found[order])
    slope = (knots[-1] - knots[6]) / max(passed[-1] - passed[6], 1)
    # Now and then a coiled coil stands far out, which a last point at the third best hit allows for.
    passed, knots = np.append(passed, max(passed[-1], found[order[2]])), np.append(knots, max(knots[-1], bits[2]))
    return Tail(passed.round(2).tolist(), knots.round(2).tolist(), round(float(slope), 3))


def with_mixed(real: Sample, sure: np.ndarray) -> Sample:
    """Adds scans for each small dictionary beside a Pfam that lacks the families that it finds."""
    labels, parts = real.labels, [real]
    for scan in np.unique(labels.scan[labels.scan > 0]):
        small = (labels.scan == scan) & np.isin(labels.protein, labels.protein[sure & (labels.scan == scan)])
        large = (labels.scan == 0) & np.isin(labels.protein, labels.protein[small])
        mixed = real.where(small | large & ~np.isin(labels.family, labels.family[small]))
        mixed.hits.motif += (mixed.labels.scan > 0) * (real.hits.motif.max() + 1)
        mixed.labels.scan, mixed.labels.weight = len(EXAMPLES) + scan, MIXED_WEIGHT * (mixed.labels.weight > 0)
        parts.append(mixed)
    return joined(*parts)


def credible_copies(real: Sample, bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unlabelled hits that may be true, and those of them that lie in a row of a short repeat."""
    size = (real.stats.length / SHORT_REPEAT).clip(max=1)
    credible = is_whole(real) & (bits >= (COPY_BITS * size**2).clip(DEFAULT_BITS))
    group = np.unique(real.lanes << 20 | real.hits.motif, return_inverse=True)[1]
    in_row = (
        credible & is_spare(real) & (real.stats.length <= ROW_COLUMNS) & (np.bincount(group, credible)[group] >= ROW)
    )
    # A motif of coiled coils makes such rows too, but hardly ever in a protein that holds its clan.
    in_row &= (np.bincount(real.labels.family, in_row * (real.labels.clan_held - 0.5)) > 0)[real.labels.family]
    return in_row | credible & may_be_copy(real), in_row


def hit_weights(real: Sample) -> np.ndarray:
    labels, lanes = real.labels, real.lanes
    small = np.where(np.isin(lanes, lanes[labels.in_family >= 0.5]), HOLDER_WEIGHT, SMALL_WEIGHT)
    return labels.weight * np.where(labels.scan > 0, small, 1)


def contest_of(sample: Sample, bits: np.ndarray, claims: np.ndarray, rules: Rules) -> Contest:
    return Contest(Entrants(sample.hits, sample.lanes, sample.labels.family, sample.labels.clan, bits, claims), rules)


def fit_standing(real: Sample, bits: np.ndarray, rules: Rules) -> Network:
    """Presence, merit and identity together, so that presence times share is the chance of the very family.

    The presence is fitted on the hits that lead their regions. On all, it would credit a weak hit with the truth of
    its strong sisters. Each round takes the leaders and the claims from the one before, and the first goes by bits.
    """
    terms = hit_terms(real.hits, real.stats) | context_terms(real.hits, real.stats, bits, rules.decisive)
    (credible, in_row), apart = credible_copies(real, bits), real.labels.scan <= len(EXAMPLES)
    present, full = (real.labels.in_clan >= 0.5) | in_row, hit_weights(real)
    named = full * ~credible
    weights = named + ROW_WEIGHT * full * in_row

    def leaders(merits: np.ndarray, claims: np.ndarray) -> np.ndarray:
        own, other, _ = contest_of(real, bits, claims, rules).rivals
        return apart & (np.bincount(own, merits[other] > merits[own], len(bits)) == 0)

    first = leaders(bits, bits > 2 * DEFAULT_BITS)
    presence_loss = logistic(present[first], weights[first], MISSED)
    presence = chances(fit_network({name: term[first] for name, term in terms.items()}, presence_loss)(terms)[0])
    later = first
    for _ in range(ROUNDS):
        claims = (presence >= DEFAULT_PRESENCE) & (bits >= DEFAULT_BITS)
        rows = np.flatnonzero(first | later | claims)
        some, own_claims = real.where(rows), claims[rows]
        contest = contest_of(some, bits[rows], own_claims, rules)
        presence_loss = logistic(present[rows], (weights * (1 * first + later) / 2)[rows], MISSED)
        naming = partial(naming_loss, contest, presence[rows], some.labels.in_family >= 0.5, (named * claims)[rows])

        def loss(outputs: np.ndarray, presence_loss: Loss = presence_loss, naming: Loss = naming) -> tuple:
            values, slopes = zip(presence_loss(outputs[:1]), naming(outputs[1:]), strict=True)
            return sum(values), np.vstack(slopes)

        standing = fit_network({name: term[rows] for name, term in terms.items()}, loss, 3, UNITS)
        odds, merit, identity = standing(terms)
        presence, probability = chances(odds), np.zeros(len(bits))
        probability[rows] = presence[rows] * contest.shares(merit[rows], identity[rows])
        later = leaders(np.where(claims, 1 + probability, presence), claims)
    return standing


def naming_loss(
    contest: Contest, presence: np.ndarray, right: np.ndarray, weights: np.ndarray, outputs: np.ndarray
) -> tuple[float, np.ndarray]:
    """Of merits and identities."""
    absent, against, count = np.exp(-outputs[1].clip(-50)), contest.against(outputs[0]), len(right)
    total = 1 + absent + np.bincount(contest.own, against, count)
    chance = presence * (1 - MISSED) / total
    seen = np.where(right, chance + MISSED**2, 1 - chance)
    slope = weights * np.where(right, chance, -chance) / seen / total  # of the loss, by `total`
    pulls = contest.pooled(slope[contest.own] * against)
    by_merit = np.bincount(contest.other, pulls, count) - np.bincount(contest.own, pulls, count)
    return -weights @ np.log(seen), np.array([by_merit, -slope * absent])


def fit(collected: Collected, rules: Rules) -> Regressions:
    real, chance = collected
    strength = fit_strength(real, chance)
    tail = fit_tail(strength, chance)

    def bits_of(sample: Sample) -> np.ndarray:
        return tail(strength(hit_terms(sample.hits, sample.stats))[0]) + surplus_letters(sample.hits) / 2

    real = real.where(bits_of(real) >= FEWEST_BITS)
    real = with_mixed(real, bits_of(real) >= 2 * DEFAULT_BITS)
    real = real.where(np.lexsort((real.hits.start, real.lanes)))
    real.hits.protein = real.lanes
    return Regressions(strength, tail, fit_standing(real, bits_of(real), rules), rules)


def main() -> None:
    args = arguments(__doc__)
    fitted = fit(collect(Tuning(args.data, args.cache, args.recipe), args.cache), judging().rules)
    bundle = json.loads(args.bundle.read_bytes()) | {"regressions": asdict(fitted)}
    args.bundle.write_text(json.dumps(bundle, indent=1) + "\n")


if __name__ == "__main__":
    main()
