"""Fit the thresholds of a scan's filter, and say how many calls on the tuning proteins each stage would lose.

python recipes/fit_filter.py DATA CACHE BUNDLE.json [--recipe NAME]

Run fit_judging.py first, with the same arguments. The meshes and P-values are those of engine.json, beside the bundle's
file, and the thresholds are written there. The calls are found with far lower thresholds than it has so far.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from thresholds import fit_stage, save_stages
from tuning import Tuning
from tuning_hits import arguments, tuning_dictionary

from cavscan import Dictionary, Protein, Scanner
from cavscan.align.aligner import COMMON, Aligner, pair_terms
from cavscan.align.filter import Pipeline
from cavscan.judge.calling import Caller
from cavscan.native.chains import Strips
from cavscan.records import Embedded, column_signs
from cavscan.system.parallel import Workers

LENIENCE = 0.5  # the natural logarithm of the factor by which the thresholds are lowered
LONGEST = 1600  # residues; a longer protein is filtered in windows
FRAGMENTS, SAMPLE = 1500, 10  # pieces of 25 to 150 residues; unrelated motifs for each protein
CALL = 10  # unrelated pairs of the usual cost that a call is worth


def fragments(proteins: Sequence[Protein]) -> list[Protein]:
    generator, found = random.Random(0), []
    for protein in generator.sample(proteins, min(FRAGMENTS, len(proteins))):
        length = min(round(25 * 6 ** generator.random()), len(protein.sequence))
        start = generator.randint(0, len(protein.sequence) - length)
        found.append(replace(protein, sequence=protein.sequence[start : start + length]))
    return found


class Measure:
    def __init__(self, dictionary: Dictionary, caller: Caller, pipeline: Pipeline) -> None:
        lenient = [
            replace(s, weights={**s.weights, "constant": s.weights["constant"] - LENIENCE}) for s in pipeline.stages
        ]
        self._aligner = Aligner(dictionary.vectors, dictionary.stats, replace(pipeline, stages=tuple(lenient)))
        self._caller, self._stages, self._numbers = caller, pipeline.stages, {m: n for n, m in enumerate(caller.motifs)}

    def __call__(self, embedded: Embedded) -> np.ndarray:
        """For the called motifs and some others: the motif, the length, its calls, whether it is seeded, its chains."""
        (protein, features), aligner = embedded, self._aligner
        calls = self._caller(protein, aligner.hits([protein.sequence], [features])[0])
        called = [self._numbers[call.motif] for call in calls]
        motifs = np.union1d(
            called, random.Random(protein.sequence).choices(range(len(aligner.spans)), k=SAMPLE)
        ).astype(int)
        signs, spans = column_signs(aligner.columns), aligner.spans[motifs]
        chains = [each.best(each.tables(features), Strips(signs, spans, each.mesh)) for each in self._stages]
        seeded = np.isin(motifs, aligner.seeds(protein.sequence).motif)
        return np.array([motifs, [len(features)] * len(motifs), [*map(called.count, motifs)], seeded, *chains])


def main() -> None:
    args = arguments(__doc__)
    tuning, engine = Tuning(args.data, args.cache, args.recipe), args.bundle.with_name("engine.json")
    dictionary, pipeline = tuning_dictionary(tuning, args.cache), Pipeline.of(json.loads(engine.read_bytes())["scan"])
    proteins = [each for each in tuning.proteins if len(each.sequence) <= LONGEST]
    with Workers() as workers:
        measure = Measure(dictionary, Scanner(dictionary).caller, pipeline)
        rows = np.hstack([*workers.map(measure, tuning.embedded(proteins + fragments(proteins), workers))])
    (motifs, lengths, calls, seeded, *chains), stages = rows, []
    stats = dictionary.stats[motifs]
    terms, cost = pair_terms(stats, lengths), (calls == 0) * stats.length * lengths
    for stage, own in zip(pipeline.stages, chains, strict=True):
        filtered = (stats.share < COMMON) & (stats.length >= stage.shortest) & (seeded == 0)
        stages.append(fit_stage(stage, own, terms, CALL * filtered * (calls > 0), filtered * cost / cost.mean()))
        lost = calls * (filtered & (own < stages[-1].needed(terms)))
        short = lengths <= 150
        print(
            f"{stage.name}: {lost[~short].sum()} of {calls[~short].sum()} calls are lost, and in short proteins",
            end=" ",
        )
        print(f"{lost[short].sum()} of {calls[short].sum()}")
    save_stages(engine, "scan", stages)


if __name__ == "__main__":
    main()
