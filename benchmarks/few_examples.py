"""Recall from 1, 2, 5 and 20 examples at equal numbers of false calls, beside HMMER (phmmer's model for one example).

The examples are the paper's, of 69 families that the learned projection never saw. Families do not compete. True
instances are those of paper/test and human-dev; false calls are counted on human-dev, whose labels are complete.
Each figure is the mean over draws of the examples.
"""

import random
from collections import Counter
from collections.abc import Sequence

import common
import hmmer
import numpy as np

from cavscan import Call, Protein, Trainer, read_examples, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, match, ranked
from cavscan.core import Region
from cavscan.dictionary.selection import group_examples

FALSE_CALLS = 10, 100  # in 69 x 1,456 pairs of family and protein: about 1 in 10,000 and 1 in 1,000


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--examples", type=int, nargs="+", default=[1, 2, 5, 20])
    args = parser.parse_args()
    clans, trainer = common.clans_of(args.data), Trainer(threads=args.threads, cache=args.work / "features")
    groups = group_examples(read_examples(args.data / "paper/train.faa.gz", args.data / "paper/train.bed"))
    dev, labels = common.dev_set(args.data, "human-dev")
    human, complete = {protein.id: protein for protein in dev}, ranked(labels)
    proteins: dict[str, Protein] = {p.id: p for p in read_proteins(args.data / "paper/test.faa")} | human
    truth = [r for r in labels if r.motif.id in groups]
    truth += [r for r in read_regions(args.data / "paper/test.bed") if r.protein not in human]

    def found(calls: Sequence[Call], false_calls: int) -> Sequence[Region]:
        wrong = (c for c in calls if c.protein in human and common.is_unrelated(c, complete.get(c.protein, ()), clans))
        limit = [*sorted(call.evalue for call in wrong), *[float("inf")] * (false_calls + 1)][false_calls]
        return match([call for call in calls if call.evalue < limit], truth, by_iou(0.5)).found

    def recalls(count: int, draw: int) -> np.ndarray:
        """[identity bin, instances and then recall]: at each number of false calls, ours and HMMER's two."""
        chosen = {motif: random.Random(draw).sample(examples, count) for motif, examples in groups.items()}
        dictionary = trainer.train(example for examples in chosen.values() for example in examples)
        ours = common.scan(dictionary, proteins.values(), args, presence=0, evalue=0.2, keep_losers=True)
        theirs = hmmer.kept_search(
            args.work / f"few-{count}-{draw}",
            lambda: hmmer.search(
                hmmer.build_hmms(chosen, args.work / "hmm"), [*proteins.values()], args.threads, E=1e4, domE=1e4
            ),
        )
        segments = {r: proteins[r.protein].sequence[r.start : r.end] for r in truth}
        bins = {r: common.identity_bin(segments[r], [e.segment for e in chosen[r.motif.id]]) for r in truth}
        tallies = [truth, *(found(calls, n) for n in FALSE_CALLS for calls in (ours, *theirs))]
        counts = np.array([[Counter(bins[r] for r in each)[name] for each in tallies] for name in common.IDENTITY_BINS])
        return np.column_stack([counts[:, 0], counts[:, 1:] / counts[:, :1].clip(1)])

    rows = []
    for count in args.examples:
        means = np.mean([recalls(count, draw) for draw in range(args.draws)], axis=0)
        for name, (instances, *row) in zip(common.IDENTITY_BINS, means.tolist(), strict=True):
            rows.append([count, name, round(instances), row[0], max(row[1:3]), row[3], max(row[4:6])])
    header = [title for n in FALSE_CALLS for title in (f"cavscan, {n} false", "HMMER")]
    common.table(["examples", "identity", "instances", *header], rows)


if __name__ == "__main__":
    main()
