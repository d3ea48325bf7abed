"""Fit a bundle's regressions, and the tail that gives P-values, on the proteins that are set aside for tuning.

python recipes/fit_judging.py DATA CACHE BUNDLE.json [--recipe NAME]

The file is rewritten with the new values. Features, dictionaries and hits stay in CACHE, so a stopped run goes on.
"""

import argparse
import json
import operator
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from tuning import Tuning

from cavscan import Dictionary, Protein
from cavscan.align.aligner import Aligner
from cavscan.bundle import bundle_for
from cavscan.dictionary import merge
from cavscan.dictionary.selection import Choice
from cavscan.judge.competition import WON, compete, rivals
from cavscan.judge.evidence import DEFAULT_PRESENCE
from cavscan.judge.regression import (
    HIDDEN,
    SHORTEST,
    Regressions,
    Terms,
    Weights,
    chances,
    context_terms,
    hit_terms,
    log_odds,
)
from cavscan.judge.significance import STANDARD_LENGTH, Tail
from cavscan.records import Hits
from cavscan.system.parallel import Workers

EXAMPLES = 5, 40, 2, 8, 20, 5, 5, 1, 3, 2, 1, 5  # of each motif, in each of the small dictionaries
SMALL_WEIGHT = 0.3  # of a small dictionary's hit, since the twelve meet the same domains three times
HOLDER_WEIGHT = 0.9  # in a protein that holds one of its motifs, since users scan such proteins above all
HUMAN_WEIGHT = 1.3  # their labels are of a later release of Pfam
UNITS, DECAY = 8, 12
SAMPLED = 24  # one motif in so many is also aligned without the prefilter, to count the chance hits that it hides


def small_dictionaries(tuning: Tuning) -> Iterator[Dictionary]:
    """As users make them: the main family of each clan, a few examples picked blindly, and no sisters."""
    leaders: dict[str, Choice] = {}
    for motif, choice in sorted(tuning.unseen.items(), key=lambda item: (-len(item[1].distinct), item[0])):
        leaders.setdefault(choice.chosen[0].motif.clan or motif, choice)
    common = [each for each in leaders.values() if each.chosen[0].motif.id not in tuning.paper_families][:240]
    for number, count in enumerate(EXAMPLES):
        picked = [
            random.Random(number).sample(each.chosen, min(count, len(each.chosen))) for each in common[number % 4 :: 4]
        ]
        yield tuning.dictionary(Choice(examples, examples) for examples in picked)


def tuning_dictionary(tuning: Tuning, cache: Path) -> Dictionary:
    if not (file := cache / "tuning.cavs").exists():
        tuning.whole(tuning.unseen, "tuning").save(file)
    return Dictionary.load(file)


def find(
    tuning: Tuning, file: Path, dictionary: Dictionary, proteins: Sequence[Protein], exhaustive: bool = False
) -> list[Hits]:
    """Each protein's hits, which are kept in the file."""
    if not file.exists():
        aligner = Aligner(
            dictionary.vectors, dictionary.bounds, bundle_for(dictionary.weights, dictionary.layer).costs, exhaustive
        )
        with Workers() as workers:
            found = list(
                workers.map(
                    lambda e: aligner.hits([e.protein.sequence], [e.features])[0], tuning.embedded(proteins, workers)
                )
            )
        np.savez(file, hits=Hits.join(found).rows, ends=np.cumsum([len(hits) for hits in found]))
    with np.load(file) as saved:
        return [Hits(rows) for rows in np.split(saved["hits"], saved["ends"][:-1])]


@dataclass
class Sample:
    """The hits of one dictionary in many proteins, with their terms and what the labels say of them."""

    dictionary: Dictionary
    hits: list[Hits]
    terms: Terms
    family: np.ndarray  # the best overlap (IoU) with a true region of the hit's family
    clan: np.ndarray  # and with one of its clan
    weight: np.ndarray  # 0 if the protein was not searched for the hit's family


def sample(
    tuning: Tuning, dictionary: Dictionary, proteins: Sequence[Protein], found: Sequence[Hits], reverse: bool = False
) -> Sample:
    """With `reverse`, the hits are those of the reversed proteins, and `clan` is above 0 wherever the clan occurs."""
    ids = np.array([motif.id for motif in dictionary.motifs])
    clans = np.array([tuning.clans.get(motif, motif) for motif in ids])
    found, rows = [hits[dictionary.stats.length[hits.motif] >= SHORTEST] for hits in found], []
    for protein, hits in zip(proteins, found, strict=True):
        (family, clan), start, end = np.zeros((2, len(hits))), hits.start, hits.end
        for true in tuning.truth.get(protein.id, ()):
            iou = (np.minimum(end, true.end) - np.maximum(start, true.start)) / (
                np.maximum(end, true.end) - np.minimum(start, true.start)
            )
            family = np.maximum(family, (not reverse) * iou * (ids[hits.motif] == true.motif.id))
            clan = np.maximum(
                clan, (0.1 if reverse else iou) * (clans[hits.motif] == tuning.clans.get(true.motif.id, true.motif.id))
            )
        weight = HUMAN_WEIGHT if protein.id in tuning.set_aside else 1
        labels = {"family": family, "clan": clan, "weight": weight * (ids[hits.motif] <= tuning.youngest(protein))}
        rows.append(hit_terms(hits, dictionary.stats[hits.motif]) | labels)
    terms = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
    return Sample(dictionary, found, terms, *(terms.pop(name) for name in ("family", "clan", "weight")))


def collect(tuning: Tuning, cache: Path) -> dict[str, list[Sample]]:
    """The large dictionary first and then the small ones, on real proteins and on reversed ones."""
    if not (small_file := cache / "small.cavs").exists():
        small = [
            replace(each, motifs=[replace(m, id=f"{m.id}/{n}") for m in each.motifs])
            for n, each in enumerate(small_dictionaries(tuning))
        ]
        merge(small, "small").save(small_file)
    proteins, few = tuning.proteins, tuning.proteins[::4]
    decoys = [replace(protein, sequence=protein.sequence[::-1]) for protein in few]
    samples: dict[str, list[Sample]] = {"real": [], "reversed": [], "hidden": []}
    for dictionary in (tuning_dictionary(tuning, cache), Dictionary.load(small_file)):
        some = dictionary.subset(motif.id for motif in dictionary.motifs[::SAMPLED])
        real = find(tuning, cache / f"{dictionary.name}-real.npz", dictionary, proteins)
        chance = find(tuning, cache / f"{dictionary.name}-reversed.npz", dictionary, decoys)
        every = find(tuning, cache / f"{dictionary.name}-exhaustive.npz", some, decoys, exhaustive=True)
        hidden = [hits[~np.isin(hits.motif * SAMPLED, seen.motif)] for hits, seen in zip(every, chance, strict=True)]
        samples["hidden"].append(sample(tuning, some, few, hidden, reverse=True))
        parts = np.array([motif.id.partition("/")[2] for motif in dictionary.motifs])
        plain = replace(dictionary, motifs=[replace(m, id=m.id.partition("/")[0]) for m in dictionary.motifs])
        samples["reversed"].append(sample(tuning, plain, few, chance, reverse=True))
        for part in np.unique(parts):
            samples["real"].append(sample(tuning, plain, proteins, [hits[parts[hits.motif] == part] for hits in real]))
    return samples


def stacked(samples: Sequence[Sample], rows: Sequence[np.ndarray]) -> Terms:
    return {
        name: np.concatenate([s.terms[name][r] for s, r in zip(samples, rows, strict=True)])
        for name in samples[0].terms
    }


class Network:
    """A linear function of standardised terms, plus some hidden units, as a function of its parameters."""

    def __init__(self, terms: Terms, without: Sequence[str] = (), units: int = 0) -> None:
        self.names = [name for name in terms if name not in without]
        x = np.column_stack([terms[name] for name in self.names])
        self.mean, self.scale = x.mean(axis=0), x.std(axis=0) + 1e-3
        self.mean[0], self.scale[0] = 0, 1  # the constant
        self.x, self.units = (x - self.mean) / self.scale, units
        self.start = np.random.default_rng(0).normal(0, 0.1, len(self.names) * (1 + units) + units)
        # Hidden units are kept small, so that the linear part decides wherever hits are few.
        self.decay = np.r_[np.tile([1] + [DECAY] * units, len(self.names)), [DECAY] * units]

    def _split(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values[: len(values) - self.units].reshape(len(self.names), -1), values[len(values) - self.units :]

    def __call__(self, values: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """The outputs, and what turns a loss's slopes by them into its gradient."""
        inner, outer = self._split(values)
        sums = self.x @ inner
        hidden = np.tanh(sums[:, 1:])

        def gradient(slopes: np.ndarray) -> np.ndarray:
            by_sums = np.column_stack([slopes, slopes[:, None] * outer * (1 - hidden**2)])
            return np.r_[(self.x.T @ by_sums).ravel(), slopes @ hidden]

        return sums[:, 0] + hidden @ outer, gradient

    def weights(self, values: np.ndarray) -> Weights:
        inner, outer = self._split(values)
        inner = inner / self.scale[:, None]
        inner[0] -= self.mean @ inner
        return dict(zip(self.names, inner.round(3).tolist(), strict=True)) | {HIDDEN: outer.round(3).tolist()}

    def regress(self, right: np.ndarray, weights: np.ndarray | float = 1) -> Weights:
        def loss(odds: np.ndarray) -> tuple[float, list[np.ndarray]]:
            return np.sum(weights * (np.logaddexp(0, odds) - right * odds)), [weights * (chances(odds) - right)]

        return minimized(loss, self)[0]


def minimized(loss: Callable[..., tuple[float, list[np.ndarray]]], *networks: Network) -> list[Weights]:
    """`loss` takes each network's outputs, and gives its value and its slopes by them."""
    cuts, decay = np.cumsum([len(each.start) for each in networks])[:-1], np.concatenate([n.decay for n in networks])

    def penalised(values: np.ndarray) -> tuple[float, np.ndarray]:
        outputs, gradients = zip(*map(operator.call, networks, np.split(values, cuts)), strict=True)
        value, slopes = loss(*outputs)
        return value + decay @ values**2 / 2, np.concatenate([*map(operator.call, gradients, slopes)]) + decay * values

    start = np.concatenate([each.start for each in networks])
    values = minimize(penalised, start, jac=True, method="L-BFGS-B", options={"maxiter": 1000}).x
    return [each.weights(part) for each, part in zip(networks, np.split(values, cuts), strict=True)]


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


def fit_sharing(real: Sequence[Sample], presence: Weights) -> list[Weights]:
    """Merit and identity together, so that presence times share is the chance of the very family."""
    rows, pairs, count = [], [], 0
    for each in real:
        claims = chances(log_odds(each.terms, presence)) >= DEFAULT_PRESENCE
        rows.append(claims)
        for hits, own in zip(each.hits, np.split(claims, np.cumsum([len(h) for h in each.hits])[:-1]), strict=True):
            pairs.append(count + rivals(hits[own], own[own]))
            count += own.sum()
    terms, (own, other), weights = stacked(real, rows), np.hstack(pairs), hit_weights(real, rows)
    right = np.concatenate([each.family[r] >= 0.5 for each, r in zip(real, rows, strict=True)])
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


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "cache", "bundle"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--recipe", default="pfam-held-out", help="of the bundle's encoder; that of 35M is teacher")
    return parser.parse_args()


def main() -> None:
    args = arguments(__doc__)
    tuning = Tuning(args.data, args.cache, args.recipe)
    fitted = fit(collect(tuning, args.cache), sum(len(protein.sequence) for protein in tuning.proteins[::4]))
    bundle = json.loads(args.bundle.read_bytes()) | {"regressions": asdict(fitted)}
    args.bundle.write_text(json.dumps(bundle, indent=1) + "\n")


if __name__ == "__main__":
    main()
