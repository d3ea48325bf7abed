"""The paper's 69 families, trained on its training set and scored on its test set, beside HMMER."""

import common
import hmmer
import numpy as np

from cavscan import Trainer, read_examples, read_proteins, read_regions
from cavscan.analysis.evaluation import top_k
from cavscan.dictionary.selection import group_examples
from cavscan.embed.models import DEFAULT_MODEL

TABLE_1 = 0.881, 0.879, 0.872, 0.870, 0.851, 0.803, 0.712, 0.591, 0.405, 0.196  # as published


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--examples", nargs="+", default=["train", "train-five"], help="BED files of paper/")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    args = parser.parse_args()
    folder, clans = args.data / "paper", common.clans_of(args.data)
    proteins, truth = list(read_proteins(folder / "test.faa")), read_regions(folder / "test.bed")
    trainer = Trainer(args.model, threads=args.threads, cache=args.work / "features")

    rows, ranked = [], [["the paper's Table 1", *TABLE_1]]
    for bed in args.examples:
        examples = read_examples(folder / "train.faa.gz", folder / f"{bed}.bed")
        dictionary = trainer.train(examples, bed)
        dictionary.save(args.work / f"paper-{bed}.cavs")
        common.write_bed(calls := common.scan(dictionary, proteins, args), args.work / f"paper-{bed}.bed")
        rows.append([f"{bed}.bed", "cavscan", *common.figures(calls, truth, clans)[:4]])
        ranked.append([f"cavscan, {bed}.bed", *(tally.f1 for tally in top_k(calls, truth).values())])
        hmms = hmmer.build_hmms(group_examples(examples), args.work / "hmm")
        theirs = hmmer.at_its_best(hmmer.search(hmms, proteins, args.threads), truth)
        rows.append(
            [f"{bed}.bed", "HMMER, best threshold in hindsight", *common.best_figures(theirs, truth, clans)[:4]]
        )
        best = np.max([[tally.f1 for tally in top_k(calls, truth).values()] for calls in theirs], axis=0)
        ranked.append([f"HMMER, {bed}.bed", *best.tolist()])
    common.table(["examples", "method", *common.FIGURES[:4]], rows)
    common.table(["top-k F1, by share of the truth covered", *(f"{n}%" for n in range(10, 101, 10))], ranked)


if __name__ == "__main__":
    main()
