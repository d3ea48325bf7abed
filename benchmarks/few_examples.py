"""Recall from 1, 2, 5 and 20 examples at equal numbers of false calls, beside HMMER (phmmer's model for one example).

The examples are the paper's, of 69 families that the learned projection never saw. Families do not compete. True
instances are those of paper/test and human-dev; false calls are counted on human-dev, whose labels are complete.
"""

import random
from collections import Counter
from collections.abc import Sequence

import common
import hmmer

from cavscan import Call, Protein, Trainer, read_examples, read_proteins, read_regions
from cavscan.analysis.evaluation import by_iou, match, ranked
from cavscan.core import Region
from cavscan.dictionary.selection import group_examples

FALSE_CALLS = 10, 100  # in 69 x 1,456 pairs of family and protein: about 1 in 10,000 and 1 in 1,000


def main() -> None:
    args = common.parser(__doc__).parse_args()
    clans, trainer = common.clans_of(args.data), Trainer(threads=args.threads, cache=args.work / "features")
    groups = group_examples(read_examples(args.data / "paper/train.faa.gz", args.data / "paper/train.bed"))
    human = {protein.id: protein for protein in read_proteins(args.data / "pfam/human-dev.faa.gz")}
    proteins: dict[str, Protein] = {p.id: p for p in read_proteins(args.data / "paper/test.faa")} | human
    labels = read_regions(args.data / "pfam/human-dev.bed")
    complete = ranked(labels)
    truth = [r for r in labels if r.motif.id in groups]
    truth += [r for r in read_regions(args.data / "paper/test.bed") if r.protein not in human]

    def found(calls: Sequence[Call], false_calls: int) -> Sequence[Region]:
        wrong = (c for c in calls if c.protein in human and common.is_unrelated(c, complete.get(c.protein, ()), clans))
        limit = [*sorted(call.evalue for call in wrong), *[float("inf")] * (false_calls + 1)][false_calls]
        return match([call for call in calls if call.evalue < limit], truth, by_iou(0.5)).found

    rows = []
    for count in (1, 2, 5, 20):
        chosen = {motif: random.Random(0).sample(examples, count) for motif, examples in groups.items()}
        dictionary = trainer.train(example for examples in chosen.values() for example in examples)
        ours = common.scan(dictionary, proteins.values(), args, probability=0, evalue=1e3, keep_losers=True)
        hmms = hmmer.build_hmms(chosen, args.work / "hmm")
        theirs = hmmer.search(hmms, list(proteins.values()), args.threads, E=1e4, domE=1e4)
        bins = {
            r: common.identity_bin(
                proteins[r.protein].sequence[r.start : r.end], [e.segment for e in chosen[r.motif.id]]
            )
            for r in truth
        }
        hits = [Counter(bins[r] for r in found(calls, n)) for n in FALSE_CALLS for calls in (ours, theirs)]
        for name in common.IDENTITY_BINS:
            total = Counter(bins.values())[name]
            rows.append([count, name, total])
            for we, they in zip(hits[::2], hits[1::2], strict=True):
                rows[-1] += [we[name] / total, they[name] / total, f"{we[name] / max(1, they[name]):.2f}"]
    header = [title for n in FALSE_CALLS for title in (f"cavscan, {n} false", "HMMER", "ratio")]
    common.table(["examples", "identity", "instances", *header], rows)


if __name__ == "__main__":
    main()
