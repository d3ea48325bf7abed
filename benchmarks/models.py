"""Accuracy against speed for each encoder: five examples a family, on a sample of the paper's test set."""

import time

import common
import hmmer

from cavscan import Scanner, Trainer, read_examples, read_proteins, read_regions
from cavscan.dictionary.selection import group_examples


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--families", type=int, default=23)
    parser.add_argument("--proteins", type=int, default=4, help="for each family")
    parser.add_argument("--models", nargs="+", default=["small", "8M", "35M", "150M", "650M"])
    args = parser.parse_args()
    folder, clans = args.data / "paper", common.clans_of(args.data)
    groups = group_examples(read_examples(folder / "train.faa.gz", folder / "train-five.bed"))
    groups = {motif: groups[motif] for motif in list(groups)[:: len(groups) // args.families]}
    by_id = {protein.id: protein for protein in read_proteins(folder / "test.faa")}
    truth = [region for region in read_regions(folder / "test.bed") if region.motif.id in groups]
    holders = [dict.fromkeys(r.protein for r in truth if r.motif.id == motif) for motif in groups]
    ids = sorted({name for names in holders for name in list(names)[: args.proteins]})
    proteins, truth = [by_id[name] for name in ids], [region for region in truth if region.protein in ids]
    residues = sum(len(protein.sequence) for protein in proteins)
    print(f"{len(groups)} families, {len(proteins)} proteins, {residues} residues, {len(truth)} instances")

    rows, seconds = [], {}
    for model in args.models:
        trainer = Trainer(model, threads=args.threads, cache=args.work / "features")
        scanner = Scanner([trainer.train(e for examples in groups.values() for e in examples)], threads=args.threads)
        del trainer
        list(scanner.scan(proteins[:1]))
        started = time.process_time()
        calls = [call for result in scanner.scan(proteins) for call in result.calls]
        seconds[model] = time.process_time() - started
        rows.append([model, *common.figures(calls, truth, clans)[:4], f"{residues / seconds[model]:,.0f}"])
        print(rows[-1], flush=True)
    for row in rows:
        row.append(f"{seconds.get('35M', float('nan')) / seconds[row[0]]:.2f}")
    theirs = hmmer.search(hmmer.build_hmms(groups, args.work / "hmm"), proteins, args.threads)
    rows.append(
        ["HMMER in hindsight", *common.best_figures(hmmer.at_its_best(theirs, truth), truth, clans)[:4], "", ""]
    )
    common.table(["model", *common.FIGURES[:4], "residues a core-second", "speed over 35M"], rows)


if __name__ == "__main__":
    main()
