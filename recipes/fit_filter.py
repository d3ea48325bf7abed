"""Fit the thresholds of a scan's filter, and say how many calls on the tuning proteins each stage would lose.

python recipes/fit_filter.py DATA CACHE BUNDLE.json [--recipe NAME]

Run fit_judging.py first, with the same arguments. The meshes and P-values are those of engine.json, beside the bundle's
file, and the thresholds are written there. The calls are found with lower thresholds than it has so far.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from thresholds import fit_stage, lowered, save_stages
from tuning import Tuning
from tuning_hits import arguments, tuning_dictionary

from cavscan import Dictionary, Protein, Scanner
from cavscan.align.aligner import COMMON, Aligner, pair_terms
from cavscan.align.filter import Pipeline, Stage
from cavscan.records import Embedded
from cavscan.system.parallel import Workers

LENIENCE = 0.3  # the natural logarithm of the factor by which the thresholds are lowered
LONGEST = 1600  # residues; a longer protein is filtered in windows
FRAGMENTS, SAMPLE = 1200, 10  # pieces of 10 to 150 residues; unrelated motifs of each stage for each protein
CALL = 10  # unrelated pairs of the usual cost that a call is worth


def fragments(proteins: Sequence[Protein]) -> list[Protein]:
    generator, found = random.Random(0), []
    for protein in generator.sample(proteins, min(FRAGMENTS, len(proteins))):
        length = min(round(10 * 15 ** generator.random() ** 0.7), len(protein.sequence))
        start = generator.randint(0, len(protein.sequence) - length)
        found.append(replace(protein, sequence=protein.sequence[start : start + length]))
    return found


class Measure:
    def __init__(self, dictionary: Dictionary, pipeline: Pipeline) -> None:
        self._aligner = Aligner(dictionary.vectors, dictionary.stats, lowered(pipeline, LENIENCE))
        self._caller, self._stages = Scanner(dictionary).caller, len(pipeline.stages)
        self._numbers = {(motif.id, motif.variant): number for number, motif in enumerate(self._caller.motifs)}

    def __call__(self, embedded: Embedded) -> np.ndarray:
        """For the called motifs and some others: the motif, the length, its calls, the pairs that it stands for,
        whether it is seeded, and its chains. The further that a motif came, the likelier it is drawn."""
        (protein, features), aligner = embedded, self._aligner
        chains = aligner.chains(protein.sequence, features)
        made = self._caller(protein, aligner.hits([protein.sequence], [features])[0])
        called = np.array([self._numbers[call.motif.id, call.motif.variant] for call in made], int)
        calls, reached = np.bincount(called, minlength=len(aligner.spans)), np.zeros(len(aligner.spans), int)
        for number, each in enumerate(chains, 1):
            reached[each.passed.owner] = number
        pairs = np.where(calls, 1, (np.bincount(reached)[reached] / SAMPLE).clip(1))
        motifs = np.flatnonzero(np.random.default_rng([*protein.sequence.encode()]).random(len(pairs)) * pairs < 1)
        seeded = np.isin(motifs, aligner.seeds(protein.sequence).motif)
        best = [each.best[motifs] for each in chains] or [0 * motifs] * self._stages  # a small dictionary skips them
        return np.array([motifs, [len(features)] * len(motifs), calls[motifs], pairs[motifs], seeded, *best], "f4")


def fit(rows: np.ndarray, dictionary: Dictionary, given: Sequence[Stage]) -> list[Stage]:
    (motifs, lengths, calls, pairs, seeded, *chains), stages = rows.astype(float), []
    stats = dictionary.stats[motifs.astype(int)]
    terms, left = pair_terms(stats, lengths), (stats.share < COMMON) & (seeded == 0)
    # A pair that passes is chained again along its diagonal, or after the last stage is aligned in its box.
    diagonal, box = np.minimum(stats.length, lengths + 64) + 20, np.minimum(lengths, 2 * stats.length) + 60
    for stage, own in zip(given, chains, strict=True):
        cost = (calls == 0) * pairs * ((stats.length + 30) * box if stage is given[-1] else diagonal)
        met, short, cost = left & (own > 0), lengths <= 150, cost / cost.mean()
        whole = cost @ stage.reads(stats.length)
        stages.append(fit_stage(stage, own, terms, CALL * met * (calls > 0), met * cost, whole))
        lost = met & (own < stages[-1].needed(terms))
        left &= ~lost
        counts = (f"{calls[lost & part].sum():.0f} of {calls[part].sum():.0f}" for part in (~short, short))
        print("{}: {} calls are lost, and in short proteins {}".format(stage.name, *counts))
    return stages


def main() -> None:
    args = arguments(__doc__)
    tuning, engine = Tuning(args.data, args.cache, args.recipe), args.bundle.with_name("engine.json")
    dictionary, pipeline = tuning_dictionary(tuning, args.cache), Pipeline.of(json.loads(engine.read_bytes())["scan"])
    proteins = [each for each in tuning.proteins if len(each.sequence) <= LONGEST]
    with Workers() as workers:
        embedded = tuning.embedded(proteins + fragments(proteins), workers)
        rows = np.hstack([*workers.map(Measure(dictionary, pipeline), embedded)])
    save_stages(engine, "scan", fit(rows, dictionary, pipeline.stages))


if __name__ == "__main__":
    main()
