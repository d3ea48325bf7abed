"""Fit a bundle's regressions, and the tail that gives P-values, on the proteins that are set aside for tuning.

python recipes/fit_judging.py DATA CACHE BUNDLE.json [--recipe NAME]

The file is rewritten with the new values. Features, dictionaries and hits stay in CACHE, so a stopped run goes on.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import numpy as np
from network import Network, minimized
from tuning import Tuning
from tuning_hits import SAMPLED, Sample, arguments, collect, part_of, stacked, together

from cavscan.judge.competition import WON, compete, rivals
from cavscan.judge.evidence import DEFAULT_PRESENCE
from cavscan.judge.regression import (
    Regressions,
    Terms,
    Weights,
    chances,
    context_terms,
    log_odds,
)
from cavscan.judge.significance import STANDARD_LENGTH, Tail
from cavscan.records import Hits

SMALL_WEIGHT = 0.3  # of a small dictionary's hit, since the twelve meet the same domains three times
HOLDER_WEIGHT = 0.9  # in a protein that holds one of its motifs, since users scan such proteins above all
UNITS = 8


def by_chance(each: Sample) -> np.ndarray:
    """A reversed collagen is a collagen, so a hit in the reverse of a protein of its own clan is not one of chance."""
    return each.clan <= 0


def fit_relatedness(samples: dict[str, list[Sample]]) -> Weights:
    """True hits against chance ones. An unlabelled hit with many bits of letters is a relative that the labels lack."""
    real, decoys = samples["real"], samples["reversed"]
    rows = [(s.family >= 0.5) | by_chance(s) & (s.weight > 0) & (s.terms["surplus_letters"] < 0.4) for s in real]
    rows += [by_chance(s) for s in decoys]
    right = np.concatenate([s.family[r] >= 0.5 for s, r in zip([*real, *decoys], rows, strict=True)])
    return Network(stacked([*real, *decoys], rows)).regress(right)


def fit_tail(samples: dict[str, list[Sample]], residues: int, values: Callable[[Sample], np.ndarray]) -> Tail:
    """The rates that were seen on reversed proteins, which go on at the slope that they had where hits were few."""
    motifs = sum(len(each.dictionary.motifs) for each in samples["reversed"])
    seen = [
        (values(s)[by_chance(s)], weight)
        for kind, weight in (("reversed", 1), ("hidden", SAMPLED))
        for s in samples[kind]
    ]
    found, weights = np.concatenate([v for v, _ in seen]), np.concatenate([np.full(len(v), w) for v, w in seen])
    order = np.argsort(-found)
    decades = np.log10(np.cumsum(weights[order]) / (motifs * residues / STANDARD_LENGTH))
    knots = np.linspace(decades[-1], decades[min(9, len(decades) // 2)], 12)
    passed = np.interp(knots, decades, found[order])
    slope = (knots[6] - knots[-1]) / max(passed[-1] - passed[6], 1)
    # Now and then a coiled coil stands far out, which a last point at the third best hit allows for.
    passed, knots = np.append(passed, max(passed[-1], found[order[2]])), np.append(knots, min(knots[-1], decades[2]))
    return Tail(passed.round(2).tolist(), knots.round(2).tolist(), round(float(slope), 3))


def in_context(each: Sample, relatedness: np.ndarray) -> Terms:
    rows, first = [], 0
    for hits in each.hits:
        part = slice(first, first := first + len(hits))
        own = {name: term[part] for name, term in each.terms.items()}
        rows.append(context_terms(hits, each.dictionary.stats[hits.motif], own, relatedness[part]))
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def leaders(each: Sample, odds: np.ndarray, merits: np.ndarray) -> np.ndarray:
    """The hits that could become calls, since none with more merit takes their residues. `odds` are of relatedness."""
    first, leading = 0, []
    for hits in each.hits:
        own = first + np.flatnonzero(odds[first : first + len(hits)] > -9)
        outcome = compete(hits, (own[np.argsort(-merits[own])] - first).tolist())
        leading += [first + index for index, winner in outcome.items() if winner == WON]
        first += len(hits)
    return np.array(leading, int)


def hit_weights(real: Sequence[Sample], rows: Sequence[np.ndarray]) -> np.ndarray:
    """The large dictionary comes first."""
    weights = [real[0].weight]
    for each in real[1:]:
        protein = np.repeat(np.arange(len(each.hits)), [len(hits) for hits in each.hits])
        holds = np.bincount(protein, each.family >= 0.5)[protein] > 0
        weights.append(each.weight * np.where(holds, HOLDER_WEIGHT, SMALL_WEIGHT))
    return np.concatenate([weight[r] for weight, r in zip(weights, rows, strict=True)])


def fit_presence(real: Sequence[Sample], *rounds: Sequence[np.ndarray]) -> Weights:
    """On each round's leaders. Fitted on all hits, it would credit a weak call with the truth of its strong sisters."""
    rows = [np.concatenate(parts) for parts in zip(*rounds, strict=True)]
    right = np.concatenate([each.clan[r] >= 0.5 for each, r in zip(real, rows, strict=True)])
    return Network(stacked(real, rows), ["bias"], UNITS).regress(right, hit_weights(real, rows) / len(rounds))


def claimants(each: Sample, presence: Weights, weight: np.ndarray) -> Sample:
    """The hits that claim their regions."""
    kept = chances(log_odds(each.terms, presence)) >= DEFAULT_PRESENCE
    return replace(part_of(each, kept), weight=weight[kept])


def fit_sharing(real: Sequence[Sample], presence: Weights) -> list[Weights]:
    """Merit and identity together, so that presence times share is the chance of the very family."""
    weights = np.split(hit_weights(real, [slice(None)] * len(real)), np.cumsum([len(each.weight) for each in real]))
    large, *small = (claimants(each, presence, own) for each, own in zip(real, weights, strict=False))
    scans, pairs, count = [large, *small, *(together(large, each) for each in small)], [], 0
    for hits in (hits for each in scans for hits in each.hits if len(hits)):
        pairs.append(count + rivals(hits, np.ones(len(hits), bool)))
        count += len(hits)
    terms, (own, other) = stacked(scans, [slice(None)] * len(scans)), np.hstack(pairs)
    right, weights = np.concatenate([s.family >= 0.5 for s in scans]), np.concatenate([s.weight for s in scans])
    present = chances(log_odds(terms, presence))

    def loss(merits: np.ndarray, identities: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """As competition.shares, less its rule for a hit that is far outscored, which seldom changes the order."""
        absent, against = np.exp(-identities.clip(-50)), np.exp((merits[other] - merits[own]).clip(max=50))
        total = 1 + absent + np.bincount(own, against, count)
        chance = (present / total).clip(1e-30, 1 - 1e-4)
        slope = weights * np.where(right, 1, -chance / (1 - chance)) / total  # of the loss, by `total`
        pull = np.bincount(other, slope[own] * against, count) - np.bincount(own, slope[own] * against, count)
        return -weights @ np.log(np.where(right, chance, 1 - chance)), [pull, -slope * absent]

    # Hidden units gain nothing here on held-out proteins. `bias` is left out as above, being erratic near 0.
    return minimized(loss, Network(terms, ["share", "bias"]), Network(terms, ["bias"]))


def fit(samples: dict[str, list[Sample]], residues: int) -> Regressions:
    """`residues` are those of the reversed proteins."""
    relatedness = fit_relatedness(samples)
    real, odds = samples["real"], [log_odds(each.terms, relatedness) for each in samples["real"]]
    for each, own in zip(real, odds, strict=True):
        each.terms |= in_context(each, own)
    first = [leaders(each, own, own) for each, own in zip(real, odds, strict=True)]
    merit, _ = fit_sharing(real, presence := fit_presence(real, first))

    def merits(each: Sample, own: np.ndarray) -> np.ndarray:
        """Roughly the order of a scan. Hits with hardly any presence come last."""
        present = chances(log_odds(each.terms, presence))
        return np.where(present >= 0.3, log_odds(each.terms, merit) + np.log(present), own - 1000)

    # The second round adds the hits that would then name their regions.
    presence = fit_presence(real, first, [leaders(e, own, merits(e, own)) for e, own in zip(real, odds, strict=True)])

    def letters(each: Sample) -> np.ndarray:
        return (hits := Hits.join(each.hits)).letter_score - hits.bias

    by_odds = fit_tail(samples, residues, lambda each: log_odds(each.terms, relatedness))
    by_letters = fit_tail(samples, residues, letters)
    return Regressions(relatedness, by_odds, by_letters, presence, *fit_sharing(real, presence))


def main() -> None:
    args = arguments(__doc__)
    tuning = Tuning(args.data, args.cache, args.recipe)
    fitted = fit(collect(tuning, args.cache), sum(len(protein.sequence) for protein in tuning.proteins[::4]))
    bundle = json.loads(args.bundle.read_bytes()) | {"regressions": asdict(fitted)}
    args.bundle.write_text(json.dumps(bundle, indent=1) + "\n")


if __name__ == "__main__":
    main()
